"""The files that hold git's objects: packing loose ones, and taking some out for good."""

import shutil
import struct
from collections.abc import Set
from pathlib import Path

from minne_git.repo.abandoned import remove_abandoned
from minne_git.repo.git import run_git
from minne_git.repo.repository import Repository

_INDEX_V2 = b"\xfftOc\0\0\0\2"
# Caches that name objects or packs. git works without them, and writes them again.
_DERIVED = ("info/commit-graph*", "info/packs", "pack/multi-pack-index*")


def pack_loose(repo: Repository) -> None:
    """A day's captures are versions of a few growing files, and shrink tenfold in a pack."""
    if any((repo.git_dir / "objects").glob("??/*")):
        options = ("-d", "-l", "-n", "-q", "--geometric=2", "--no-write-bitmap-index")
        run_git(repo.root, "repack", *options, inherit=repo.writing.descriptors)


def delete_objects(repo: Repository, doomed: Set[str]) -> None:
    """Loose or packed. Every other object is readable throughout."""
    folder = repo.git_dir / "objects"
    for cache in (path for pattern in _DERIVED for path in folder.glob(pattern)):
        if cache.is_dir():
            shutil.rmtree(cache)
        else:
            cache.unlink()
    for name in doomed:
        (folder / name[:2] / name[2:]).unlink(missing_ok=True)
    for index in sorted(folder.glob("pack/pack-*.idx")):
        if doomed & (packed := _names_in(repo, index)):
            _replace_pack(repo, index, packed - doomed)
    remove_unfinished(repo)
    repo.note_erasure()


def remove_unfinished(repo: Repository) -> None:
    """What a killed git was writing is no object yet, and holds text all the same."""
    folder = repo.git_dir / "objects"
    patterns = ("tmp_*", "??/tmp_*", "pack/tmp_*", "pack/.tmp-*", "pack/pack_git2_*")
    files = [file for pattern in patterns for file in folder.glob(pattern) if file.is_file()]
    files += (f for f in folder.glob("pack/pack-*") if not f.with_suffix(".idx").exists())
    remove_abandoned(repo.root, files)


def _replace_pack(repo: Repository, index: Path, kept: Set[str]) -> None:
    if kept:
        names = "".join(f"{name}\n" for name in sorted(kept)).encode()
        options = ("-q", "--delta-base-offset", str(index.with_name("pack")))
        held = repo.writing.descriptors
        written = run_git(repo.root, "pack-objects", *options, stdin=names, inherit=held)
        for name in written.split() if index.with_suffix(".keep").exists() else ():
            index.with_name(f"pack-{name}.keep").touch()
    # The index goes first: git ignores a pack without one, and complains of the reverse.
    for file in (index, *index.parent.glob(f"{index.stem}.*")):
        file.unlink(missing_ok=True)


def _names_in(repo: Repository, index: Path) -> set[str]:
    data = index.read_bytes()
    if not data.startswith(_INDEX_V2):
        return set(run_git(repo.root, "show-index", stdin=data).split()[1::2])
    start = len(_INDEX_V2) + 256 * 4
    (total,) = struct.unpack_from(">I", data, start - 4)
    return set(data[start : start + total * 20].hex(" ", 20).split())
