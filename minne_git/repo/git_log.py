"""Reading the log of some other repository, in order to capture it."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import SortMode

from minne_git.errors import MinneError
from minne_git.repo.git import GitError, run_git
from minne_git.repo.opening import UnreadableFormat, open_git
from minne_git.repo.repository import time_of


class LoggedCommit(NamedTuple):
    author: str  # `Name <address>`, as the repository's mailmap spells it.
    written_address: bytes
    time: datetime
    message: str


class GitLog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Where a later reading can start. It is known once `commits` has run to its end.
        self.tip: str | None = None

    def commits(self, since: str | None) -> Iterator[tuple[str, LoggedCommit | None]]:
        """Yield each commit that is no merge with its id, oldest first. A corrupt one is None."""
        try:
            git = open_git(self._folder)
            if git.head_is_unborn:
                return
            tip = git.head.target
            walker = git.walk(tip, SortMode.TOPOLOGICAL | SortMode.REVERSE)
            if since and since in git and not git.is_shallow:
                walker.hide(since)
            names = pygit2.Mailmap.from_repository(git)
            for commit in walker:
                if len(commit.parent_ids) < 2:
                    yield str(commit.id), _logged(commit, names)
            # A shallow clone may yet be given the commits beneath its tip.
            self.tip = None if git.is_shallow else str(tip)
        except UnreadableFormat as refusal:
            yield from _commits_from_git(self._folder, refusal)
        except (pygit2.GitError, KeyError) as error:
            hint = "run `git fsck` there"
            raise MinneError(f"its log cannot be read: {error}", hint=hint) from None


def _commits_from_git(
    folder: Path, refusal: UnreadableFormat
) -> Iterator[tuple[str, LoggedCommit | None]]:
    """Yield the whole log of a reftable or SHA-256 repository, as `GitLog.commits` would."""
    order = ("--reverse", "--topo-order", "--no-merges")
    shape = ("-z", "--format=%H%n%aN <%aE>%n%ae%n%aI%n%B")
    try:
        output = run_git(folder, "log", *order, *shape, "--ignore-missing", "HEAD", "--")
    except GitError as error:
        if "repository extension" in error.output:  # This git is too old for it as well.
            raise refusal from None
        raise
    for entry in output.split("\0")[:-1]:
        commit_id, author, address, written, message = entry.split("\n", 4)
        try:
            time = datetime.fromisoformat(written)
        except ValueError:
            yield commit_id, None
        else:
            email = address.encode(errors="surrogateescape")
            yield commit_id, LoggedCommit(author, email, time, message)


def _logged(commit: pygit2.Commit, names: pygit2.Mailmap) -> LoggedCommit | None:
    try:
        author = names.resolve_signature(commit.author)
        who = f"{author.name} <{author.email}>"
        return LoggedCommit(who, commit.author.raw_email, time_of(commit.author), commit.message)
    except (ValueError, LookupError, OverflowError, OSError, pygit2.GitError):
        return None
