"""A proposal's earlier versions, which hold the text of whatever lay beneath it at the time."""

from minne_git.repo.garbage import Stored
from minne_git.repo.repository import Repository
from minne_git.review.messages import PROPOSAL


def drop_reflogs(repo: Repository) -> None:
    logs = repo.git_dir / "logs" / "refs"
    for log in (*logs.glob("heads/proposal/*"), *logs.glob("remotes/*/proposal/*")):
        if log.is_file():
            log.unlink()


def is_a_proposal(found: Stored) -> bool:
    return found.is_commit and f"\n{PROPOSAL}: ".encode() in found.words
