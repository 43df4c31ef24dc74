"""`minne prune`: a day's snapshots go, whole, once its window has passed. The wiki stays."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.formats.citations import day_of
from minne_git.repo.ledger import Ledger
from minne_git.repo.packs import pack_loose
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.review.proposal import KEPT, Record
from minne_git.review.stack import open_stack
from minne_git.search.index import Index
from minne_git.settings import Settings
from minne_git.upkeep.expiry import expiry, has_passed, window_of
from minne_git.upkeep.retention import erase_expired


@dataclass(frozen=True)
class Pruned:
    days: tuple[str, ...]
    snapshots: int
    unread: int  # Those of them that no pass had read.
    proposals: tuple[str, ...]  # Rejected ones, whose text went with their days.


def prune(repo: Repository, settings: Settings, index: Index, *, dry_run: bool = False) -> Pruned:
    with repo.exchanging(), repo.writing():
        _require_on_main(repo)
        sources = Sources(repo)
        sources.catch_up()
        days = [day for day, end in expiry(repo, settings).items() if has_passed(end)]
        window = window_of(settings)
        with open_stack(repo) as stack:
            unread = [citation for citation in sources.unread(stack.ledger) if citation.day in days]
            rejected = _expired_proposals(repo, stack.ledger, days, window)
        files = (sources.file(path) for day in days for path in sources.paths(day, stack.ledger))
        snapshots = sum(len(file.snapshots) for file in files if file)
        if not dry_run:
            # Other machines' proposals leave objects here, even if this one has no day to lose.
            if days or rejected or (window and repo.remotes()):
                erase_expired(repo, settings, index, days, rejected)
            pack_loose(repo)
    return Pruned(tuple(days), snapshots, len(unread), tuple(rejected))


def _require_on_main(repo: Repository) -> None:
    """The window is read from the folder's policy, and another commit may have a shorter one."""
    if repo.checked_out != repo.branch:
        raise MinneError(
            f"nothing expires while the folder is not on {repo.branch}",
            hint=f"run `git switch {repo.branch}` in the memory",
        )


def _expired_proposals(
    repo: Repository, ledger: Ledger, going: Collection[str], window: timedelta | None
) -> list[str]:
    """A rejected proposal goes with the first of its days, or else a window after its rejection."""
    if window is None:
        return []
    oldest = str(clock.now().date() - window)
    here = set(Sources(repo).days()) - set(going)

    def is_due(record: Record) -> bool:
        days = set(map(day_of, record.reads))
        return (record.decided or "") < oldest or any(day < oldest for day in days - here)

    records = (Record.load(ledger, name) for name in repo.refs(KEPT))
    return sorted(r.id for r in records if r and r.status == "rejected" and is_due(r))
