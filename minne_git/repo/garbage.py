"""Deleting chosen objects that nothing refers to, at once.

`git gc --prune=now` would also take what another git has written and not yet pointed a ref at,
and a stash that the owner dropped by mistake. So only garbage that is tied to what has to go is
deleted, and only while no git is between writing an object and recording it.
"""

import struct
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from pathlib import Path

import pygit2

from minne_git.errors import MinneError
from minne_git.repo.disk import remove, replace_file
from minne_git.repo.git import run_git
from minne_git.repo.locks import remove_abandoned
from minne_git.repo.objects import Stored, all_objects, reachable, read_stored
from minne_git.repo.repository import Repository
from minne_git.repo.tree import EMPTY_TREE

_IDLE_PATIENCE = 5
_AT_WORK = ("index.lock", "index.stash.*.lock", "worktrees/*/index.lock")

_INDEX_V2 = b"\xfftOc\0\0\0\2"
# Caches that name objects or packs. git works without them, and writes them again.
_DERIVED = ("info/commit-graph*", "info/packs", "pack/multi-pack-index*")


def delete_garbage(
    repo: Repository, seeds: Iterable[str], must_go: Callable[[Stored], bool]
) -> int:
    """Delete the garbage among `seeds`, garbage that `must_go`, and garbage linked to either.

    Return how many objects went. The caller holds the write lock.
    """
    # Listed first, so that whatever another git writes from here on cannot be among them.
    present = set(all_objects(repo))
    require_idle_git(repo)
    garbage = present - reachable(repo) - {EMPTY_TREE}
    # Once some are gone the links between the rest are too, so a kill must not lose the list.
    listed = repo.private / "erasing"
    seeds = {*seeds, *(listed.read_text().split() if listed.exists() else ())}
    doomed = _garbage_to_delete(repo, garbage, garbage & seeds, must_go)
    if doomed or listed.exists():
        replace_file(listed, "\n".join(doomed).encode())
        delete_objects(repo, doomed)
        listed.unlink()
    return len(doomed)


def _garbage_to_delete(
    repo: Repository, garbage: set[str], seeds: set[str], must_go: Callable[[Stored], bool]
) -> set[str]:
    linked: dict[str, list[str]] = defaultdict(list)
    for name in garbage:
        found = repo.git.get(name)
        for other in filter(
            garbage.__contains__, _objects_named_by(found) if found is not None else ()
        ):
            linked[name].append(other)
            linked[other].append(name)
    doomed: set[str] = set()

    def doom(waiting: set[str]) -> None:
        while waiting:
            doomed.add(name := waiting.pop())
            waiting.update(other for other in linked[name] if other not in doomed)

    # The seeds come first, since `must_go` has to read an object and they account for most.
    doom(seeds)
    for name in garbage - doomed:
        if name not in doomed and (stored := read_stored(repo, name)) and must_go(stored):
            doom({name})
    return doomed


def _objects_named_by(found: pygit2.Object) -> Iterator[str]:
    """Yield the objects that this one names."""
    if isinstance(found, pygit2.Commit):
        yield from map(str, (found.tree_id, *found.parent_ids))
    elif isinstance(found, pygit2.Tree):
        yield from (str(entry.id) for entry in found)
    elif isinstance(found, pygit2.Tag):
        yield str(found.target)


def require_idle_git(repo: Repository) -> None:
    deadline = time.monotonic() + _IDLE_PATIENCE
    while lock := next((file for name in _AT_WORK for file in repo.git_dir.glob(name)), None):
        if time.monotonic() >= deadline:
            raise MinneError(
                f"a git command holds {lock}, and erasing now could harm it",
                hint="let it finish and try again; if none is running, run `minne doctor --fix`",
            )
        time.sleep(0.02)


def loose_objects(repo: Repository) -> set[str]:
    files = repo.git_dir.glob("objects/??/" + "[0-9a-f]" * 38)
    return {file.parent.name + file.name for file in files}


def pack_loose(repo: Repository) -> None:
    """Pack the loose objects, and join small packs. The caller holds the write lock."""
    if any(repo.git_dir.glob("objects/??/*")):
        options = ("-d", "-l", "-n", "-q", "--geometric=2", "--no-write-bitmap-index")
        repo.close_packs()
        run_git(repo.root, "prune-packed", "-q", inherit=_held(repo))
        run_git(repo.root, "repack", *options, inherit=_held(repo))


def write_pack(repo: Repository, names: Set[str]) -> list[str]:
    """Copy these objects into new packs, and return the names of those."""
    if not names:
        return []
    listed = "".join(f"{name}\n" for name in sorted(names)).encode()
    options = ("-q", "--delta-base-offset", str(repo.git_dir / "objects/pack/pack"))
    return run_git(repo.root, "pack-objects", *options, stdin=listed, inherit=_held(repo)).split()


def _held(repo: Repository) -> tuple[int, ...]:
    """Return the locks that a git must keep if it outlives this process."""
    return (*repo.exchanging.descriptors, *repo.writing.descriptors)


def delete_objects(repo: Repository, doomed: Set[str]) -> None:
    """Delete these objects, loose or packed. Every other one stays readable throughout."""
    folder = repo.git_dir / "objects"
    for cache in (path for pattern in _DERIVED for path in folder.glob(pattern)):
        remove(cache)
    for name in doomed:
        remove(folder / name[:2] / name[2:])
    for index in sorted(folder.glob("pack/pack-*.idx")):
        if doomed & (packed := _names_in(repo, index)):
            _replace_pack(repo, index, packed - doomed)
    remove_unfinished(repo)
    repo.note_erasure()


def remove_unfinished(repo: Repository) -> None:
    """Delete the half-written objects of a killed git, which hold text too."""
    folder = repo.git_dir / "objects"
    patterns = ("tmp_*", "??/tmp_*", "pack/tmp_*", "pack/.tmp-*", "pack/pack_git2_*")
    files = [file for pattern in patterns for file in folder.glob(pattern) if file.is_file()]
    files += (f for f in folder.glob("pack/pack-*") if not f.with_suffix(".idx").exists())
    repo.close_packs()
    remove_abandoned(repo.root, files)


def _replace_pack(repo: Repository, index: Path, kept: Set[str]) -> None:
    for name in write_pack(repo, kept):
        if index.with_suffix(".keep").exists():
            index.with_name(f"pack-{name}.keep").touch()
    repo.close_packs()
    # The index goes first: git ignores a pack without one, and complains of the reverse.
    for file in (index, *index.parent.glob(f"{index.stem}.*")):
        remove(file)


def _names_in(repo: Repository, index: Path) -> set[str]:
    data = index.read_bytes()
    if not data.startswith(_INDEX_V2):
        return set(run_git(repo.root, "show-index", stdin=data).split()[1::2])
    start = len(_INDEX_V2) + 256 * 4
    (total,) = struct.unpack_from(">I", data, start - 4)
    return set(data[start : start + total * 20].hex(" ", 20).split())
