"""Every object in the repository, whether anything refers to it or not, and the words in it."""

import re
from collections.abc import Callable, Iterator
from subprocess import DEVNULL, PIPE, Popen
from typing import NamedTuple

import pygit2

from minne_git.repo.git import git_command, run_git
from minne_git.repo.ledger import REF
from minne_git.repo.repository import Repository

_EVERY_OBJECT = ("cat-file", "--batch-all-objects", "--unordered")
_A_SOURCES_NAME = re.compile(rb"\d{4}-\d\d-\d\d|\d{4}-[^/]+\.md")
_FILE_MODE = b"100644 "
_TREE_ENTRY = re.compile(rb"(?s)\d+ ([^\0]*)\0.{20}")


class Stored(NamedTuple):
    """A git object, as far as it can hold somebody's words."""

    is_commit: bool
    words: bytes  # A blob's or tag's content, a tree's names, or a commit's message and people.


def all_objects(repo: Repository) -> set[str]:
    return set(run_git(repo.root, *_EVERY_OBJECT, "--batch-check=%(objectname)").split())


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


def worded_objects(repo: Repository) -> set[str]:
    """Return all objects but the ledger's, where a short number would turn up by chance."""
    return all_objects(repo) - reachable(repo, REF)


def objects_without(repo: Repository, is_suspect: Callable[[bytes], bool]) -> set[str]:
    """Read the worded objects once, and return those that are neither binary nor suspect.

    An object never changes, so none of these has to be read again.
    """
    ledgers, clean, clean_entries = reachable(repo, REF), set[str](), set[bytes]()
    for object_id, kind, data in _stream(repo):
        if object_id in ledgers:
            continue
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


def _stream(repo: Repository) -> Iterator[tuple[str, str, bytes]]:
    """Yield each object's id, kind and content, in the order in which git reads them quickest."""
    # The usual cache of delta bases is 96 MB, which this order does not need.
    config = ("core.deltaBaseCacheLimit=16m", "core.useReplaceRefs=false")
    command = git_command(*_EVERY_OBJECT, "--batch", "--buffer", config=config)
    with Popen(
        command, cwd=repo.root, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, bufsize=1 << 18
    ) as git:
        while git.stdout and (header := git.stdout.readline().decode().split()):
            if len(header) == 3:  # Otherwise it has gone since it was listed.
                object_id, kind, size = header
                data = git.stdout.read(int(size) + 1)
                if len(data) > int(size):
                    yield object_id, kind, data[:-1]
