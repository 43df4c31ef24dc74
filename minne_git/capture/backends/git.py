"""A git repository's log. Name its .git folder."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from minne_git.capture.hooks import Cursor, hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.repo.git import GitError, run_git
from minne_git.repo.git_log import GitLog, LoggedCommit
from minne_git.repo.opening import UnreadableFormat, open_git
from minne_git.text.strings import one_line


@hookimpl
def minne_read_folder(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    is_git = (path / "HEAD").is_file() and (path / "objects").is_dir() and (path / "refs").is_dir()
    return _read(path.resolve(), cursor) if is_git else None


@hookimpl(specname="minne_read_file")
def minne_read_linked(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    """Read the log of a worktree or submodule, whose `.git` is a file."""
    return _read(path, cursor) if path.name == ".git" else None


def _read(path: Path, cursor: Cursor) -> Iterator[Item | Problem]:
    folder = path.parent if path.name == ".git" else path
    log = GitLog(folder)
    try:
        open_git(folder)
        commits = log.commits(since=cursor.get("tip"))
    except UnreadableFormat as refusal:
        commits = _commits_from_git(folder, refusal)
    for commit_id, commit in commits:
        if commit:
            yield _item(commit_id, commit, folder)
        else:
            yield Problem(f"{folder} commit {commit_id}", "its author or date is corrupt")
    cursor["tip"] = log.tip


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


def _item(commit_id: str, commit: LoggedCommit, folder: Path) -> Item:
    message = commit.message.strip()
    subject, _, body = message.partition("\n\n")
    return Item(
        text=f"Author: {commit.author}\nSubject: {one_line(subject)}\n\n{body}".strip(),
        app="Git",
        window=folder.name.removesuffix(".git"),
        url=f"{folder.as_uri()}#{commit_id}",
        time=commit.time,
        folder=str(folder.absolute()),
        # Not the hash, which a rebase changes.
        id=f"{int(commit.time.timestamp())} {commit.written_address!r} {message}",
        revision="",
    )
