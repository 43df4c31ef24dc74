"""A git repository's log. Name its .git folder."""

from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pygit2
from pygit2.enums import RepositoryOpenFlag, SortMode

from minne_git.capture.hooks import Cursor, hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.errors import MinneError
from minne_git.text.strings import one_line


@hookimpl
def minne_read_folder(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    is_git = (path / "HEAD").is_file() and (path / "objects").is_dir() and (path / "refs").is_dir()
    return _read(path.resolve(), cursor) if is_git else None


@hookimpl(specname="minne_read_file")
def minne_read_linked(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    """In a worktree or a submodule, `.git` is a file that names the folder."""
    return _read(path, cursor) if path.name == ".git" else None


def _read(path: Path, cursor: Cursor) -> Iterator[Item | Problem]:
    folder = path.parent if path.name == ".git" else path
    try:
        git = pygit2.Repository(folder, RepositoryOpenFlag.NO_SEARCH)
        if git.head_is_unborn:
            return
        tip = git.head.target
        walker = git.walk(tip, SortMode.TOPOLOGICAL | SortMode.REVERSE)
        if cursor.get("tip") and cursor["tip"] in git and not git.is_shallow:
            walker.hide(cursor["tip"])
        names = pygit2.Mailmap.from_repository(git)
        for commit in walker:
            if len(commit.parent_ids) < 2:
                yield _item(commit, names, folder)
        # A shallow clone may yet be given the commits beneath its tip.
        cursor["tip"] = None if git.is_shallow else str(tip)
    except (pygit2.GitError, KeyError) as error:
        raise MinneError(f"its log cannot be read: {error}", hint="run `git fsck` there") from None


def _item(commit: pygit2.Commit, names: pygit2.Mailmap, folder: Path) -> Item | Problem:
    try:
        author, message = names.resolve_signature(commit.author), commit.message
        who = f"{author.name} <{author.email}>"
        zone = timezone(timedelta(minutes=commit.author.offset))
        time = datetime.fromtimestamp(commit.author.time, zone)
    except (ValueError, LookupError, OverflowError, OSError, pygit2.GitError):
        return Problem(f"{folder} commit {commit.id}", "its author or date is corrupt")
    subject, _, body = message.strip().partition("\n\n")
    return Item(
        text=f"Author: {who}\nSubject: {one_line(subject)}\n\n{body}".strip(),
        app="Git",
        window=folder.name.removesuffix(".git"),
        url=f"{folder.as_uri()}#{commit.id}",
        time=time,
        # Not the hash, which a rebase changes.
        id=f"{commit.author.time} {commit.author.raw_email!r} {message.strip()}",
    )
