"""Opening a git repository, and saying why one cannot be used: its format, or a power cut."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

import pygit2
from pygit2.enums import RepositoryOpenFlag

from minne_git.errors import MinneError
from minne_git.text.strings import listing

_SINGLE_FILES = ("config", "HEAD", "ORIG_HEAD", "index")
_SHA1_DIGITS = 40
# Locks, and what a file manager or a syncing service leaves among the refs.
_NO_REF = re.compile(r"^\.|\s|\.lock$")


class UnreadableFormat(MinneError):
    """The repository is of a kind that git can read and libgit2 cannot."""


def open_git(folder: Path) -> pygit2.Repository:
    """Open the repository in exactly this folder."""
    try:
        return pygit2.Repository(folder, RepositoryOpenFlag.NO_SEARCH)
    except (pygit2.GitError, ValueError) as error:
        old = shlex.quote(str(folder))
        if "extensions.refstorage" in str(error):
            raise UnreadableFormat(
                f"the repository in {folder} keeps its refs as a reftable, which Minne cannot use",
                hint=f"convert it with `git -C {old} refs migrate --ref-format=files` "
                "(git 2.48 or newer), then try again",
            ) from None
        if "sha256" in str(error).rpartition(": ")[2]:
            new = shlex.quote(f"{folder.absolute()}-sha1")
            raise UnreadableFormat(
                f"the repository in {folder} uses SHA-256, and a memory needs SHA-1",
                hint=f"copy its history with `{_sha1_copy(old, new)}`, copy over any files that "
                "are not committed, and use that folder",
            ) from None
        raise MinneError(
            f"cannot open the git repository in {folder}: {error}",
            hint="run `git status` there to see what is wrong",
        ) from None


def _sha1_copy(old: str, new: str) -> str:
    """Return a shell command that converts a repository. git cannot do so in place."""
    branch = f'"$(git -C {old} branch --show-current)"'
    steps = (
        f"git init --object-format=sha1 --initial-branch={branch} {new}",
        f"git -C {old} fast-export --all --signed-tags=strip | git -C {new} fast-import",
        f"git -C {new} reset --hard",
    )
    return " && ".join(steps)


def refuse_blank_files(git_dir: Path) -> None:
    """Raise MinneError if a power cut has left one of git's files blank.

    This comes before any work, since git takes a folder with a blank HEAD for no repository, and
    goes on to one above it.
    """
    if blank := blank_files(git_dir):
        names = listing([f".git/{name}" for name in blank])
        raise MinneError(
            f"the memory has git files that are blank, as after a power cut: {names}",
            hint="run `minne doctor --fix`",
        )


def blank_files(git_dir: Path) -> list[str]:
    """Return which of git's own files are blank, by their paths in its folder.

    Of the objects, only those that a ref names are looked at. There are too many to read them all.
    """
    blank = []
    for name in (*_SINGLE_FILES, *_loose_refs(git_dir)):
        start = _start_of(f"{git_dir}/{name}")
        if _is_blank(start):
            blank.append(name)
        elif start and name.startswith("refs/") and start[:_SHA1_DIGITS].isalnum():
            tip = start[:_SHA1_DIGITS].decode()
            stored = f"objects/{tip[:2]}/{tip[2:]}"
            if stored not in blank and _is_blank(_start_of(f"{git_dir}/{stored}")):
                blank.append(stored)
    return blank


def blank_objects(git_dir: Path) -> list[str]:
    """Return all the loose objects that are blank, by their paths in git's folder."""
    files = git_dir.glob("objects/??/" + "[0-9a-f]" * (_SHA1_DIGITS - 2))
    return [f.relative_to(git_dir).as_posix() for f in files if _is_blank(_start_of(str(f)))]


def _loose_refs(git_dir: Path) -> Iterator[str]:
    for folder, _, names in os.walk(git_dir / "refs"):
        prefix = Path(folder).relative_to(git_dir).as_posix()
        for name in names:
            if not _NO_REF.search(name):
                yield f"{prefix}/{name}"


def _start_of(file: str) -> bytes | None:
    try:
        with open(file, "rb", buffering=0) as opened:  # noqa: PTH123 (every command reads hundreds)
            return opened.read(64)
    except OSError:
        return None


def _is_blank(start: bytes | None) -> bool:
    """Say whether a file is empty or all zeros, which is how file systems lose a write."""
    return start is not None and not any(start)
