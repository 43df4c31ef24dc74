"""Having plain `git merge`, `rebase` and `revert` merge pages by structure, as Minne does."""

import shlex
import sys

from minne_git.repo.disk import append_durably
from minne_git.repo.hooks import is_program
from minne_git.repo.repository import Repository

_ATTRIBUTES = "info/attributes"
_PATTERNS = ("/index.md", "/log.md", "/wiki/**/*.md")


def install_merge_driver(repo: Repository) -> None:
    """Both parts stay in .git, since a clone elsewhere has another interpreter, or none."""
    python = shlex.quote(sys.executable).replace("%", "%%")
    command = f"{python} -P -m minne_git.cli.merge_driver %O %A %B %P"
    if repo.setting("merge.minne.driver") != command:
        repo.git.config["merge.minne.name"] = "Minne's merge by structure"
        repo.git.config["merge.minne.driver"] = command
    if not _is_named(repo):
        lines = "".join(f"\n{pattern} merge=minne" for pattern in _PATTERNS)
        append_durably(repo.git_dir / _ATTRIBUTES, f"{lines}\n".encode())


def has_merge_driver(repo: Repository) -> bool:
    command = (repo.setting("merge.minne.driver") or "").replace("%%", "%")
    return is_program(command) and _is_named(repo)


def _is_named(repo: Repository) -> bool:
    attributes = repo.git_dir / _ATTRIBUTES
    return attributes.exists() and b"merge=minne" in attributes.read_bytes()
