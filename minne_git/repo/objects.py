"""Every object in the repository, whether anything refers to it or not, and the words in it."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import NamedTuple

import pygit2

from minne_git.repo.git import file_of, git_command, run_git
from minne_git.repo.ledger import REF
from minne_git.repo.repository import Repository

_A_SOURCES_NAME = re.compile(rb"\d{4}-\d\d-\d\d|\d{4}-[^/]+\.md")
_FILE_MODE = b"100644 "
_TREE_ENTRY = re.compile(rb"(?s)\d+ ([^\0]*)\0.{20}")


class Stored(NamedTuple):
    """A git object, as far as it can hold somebody's words."""

    is_commit: bool
    words: bytes  # A blob's or tag's content, a tree's names, or a commit's message and people.


def all_objects(repo: Repository) -> list[str]:
    """Return every object's id, in the order in which git reads them quickest."""
    listing = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    return run_git(repo.root, "cat-file", *listing).split()


def reachable(repo: Repository, *tips: str) -> set[str]:
    """Return the objects behind these commits, or else behind any ref, reflog or index."""
    roots = tips or ("--all", "--reflog", "--indexed-objects")
    options = ("--objects", "--no-object-names", "--missing=allow-any")
    return set(run_git(repo.root, "--no-replace-objects", "rev-list", *options, *roots).split())


def read_stored(repo: Repository, object_id: str) -> Stored | None:
    found = repo.git.get(object_id)
    if isinstance(found, pygit2.Tree):
        names = _TREE_ENTRY.findall(found.read_raw())
        return Stored(False, b"\n\n".join(n for n in names if not _A_SOURCES_NAME.fullmatch(n)))
    if isinstance(found, pygit2.Commit):
        parts = [found.raw_message]
        for person in (found.author, found.committer):
            parts += [person.raw_name, person.raw_email]
        return Stored(True, b"\n\n".join(parts))
    return None if found is None else Stored(False, found.read_raw())


def worded_objects(repo: Repository) -> list[str]:
    """Return all objects but the ledger's, where a short number would turn up by chance."""
    ledgers = reachable(repo, REF)
    return [name for name in all_objects(repo) if name not in ledgers]


def objects_without(repo: Repository, is_suspect: Callable[[bytes], bool]) -> set[str]:
    """Read the worded objects once, and return those that are neither binary nor suspect.

    An object never changes, so none of these has to be read again.
    """
    clean, clean_entries = set[str](), set[bytes]()
    for object_id, kind, data in _stream(repo, worded_objects(repo)):
        if kind == "tree":
            # Each version of a folder repeats nearly all entries of the last.
            entries = set(data.split(_FILE_MODE)) - clean_entries
            names = (name for entry in entries for name in _TREE_ENTRY.findall(_FILE_MODE + entry))
            if not is_suspect(b"\n\n".join(names)):
                clean_entries |= entries
                clean.add(object_id)
        elif b"\0" not in data and not is_suspect(data):
            clean.add(object_id)
    return clean


def _stream(repo: Repository, names: list[str]) -> Iterator[tuple[str, str, bytes]]:
    """Yield each object's id, kind and content. One that git cannot read is left out."""
    # The usual cache of delta bases is 96 MB, which the order of `all_objects` does not need.
    config = ("core.deltaBaseCacheLimit=16m", "core.useReplaceRefs=false")
    command = git_command("cat-file", "--batch", "--buffer", config=config)
    with (
        file_of("\n".join(names).encode()) as asked,
        Popen(command, cwd=repo.root, stdin=asked or DEVNULL, stdout=PIPE, stderr=DEVNULL) as git,
    ):
        assert git.stdout
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # With more room, git unpacks while we look.
                fcntl.fcntl(git.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
        while header := git.stdout.readline().decode().split():
            if len(header) == 3:
                object_id, kind, size = header
                data = git.stdout.read(int(size))
                if git.stdout.read(1):
                    yield object_id, kind, data
