"""A git repository's log. Name its .git folder."""

from collections.abc import Iterator
from pathlib import Path

from minne_git.capture.hooks import Cursor, hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.repo.git_log import GitLog, LoggedCommit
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
    for commit_id, commit in log.commits(since=cursor.get("tip")):
        if commit:
            yield _item(commit_id, commit, folder)
        else:
            yield Problem(f"{folder} commit {commit_id}", "its author or date is corrupt")
    cursor["tip"] = log.tip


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
