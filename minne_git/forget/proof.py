"""The scan of every file and git object that follows a forget, and what it can vouch for."""

import io
import os
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from minne_git.forget.files import in_memory, walk
from minne_git.formats.citations import is_source
from minne_git.formats.erasers.eraser import Eraser, exact_text
from minne_git.proposals.record import Record
from minne_git.repo.ledger import Ledger
from minne_git.repo.objects import read_stored, worded_objects
from minne_git.repo.repository import Repository
from minne_git.text.strings import count

_CHUNK, _OVERLAP = 8_000_000, 500_000
_NO_CONTENT = (".DS_Store",)
_WHOLE = (
    "it was saved again meanwhile, or Minne does not edit such a file; edit or delete it yourself"
)
_COPIED = "the search index copies it from a file or a file's name, which `minne search` shows"
_PART = "what may be a part of it, beside a mask; forget the words on each side of that"


@dataclass
class Scan:
    files: int = 0
    objects: int = 0
    left: list[str] = field(default_factory=list)  # Where it still is.
    unread: list[str] = field(default_factory=list)  # What may hold it compressed, or as a picture.


def scan(repo: Repository, state_folder: Path, eraser: Eraser, clean: Set[str]) -> Scan:
    """Look for what was forgotten. `clean` are the objects that have been scanned already."""
    found = Scan()
    top = len(str(repo.root / "a")) - 1
    for entry in in_memory(repo.root, with_other_repositories=True):
        path = entry.path[top:].replace("\\", "/")
        if not is_source(path) and (why := _why_left(path.encode(errors="replace"), eraser)):
            found.left.append(f"the name of {path}: {why}")
        if entry.is_file(follow_symlinks=False):
            is_text = _scan_file(entry.path, path, eraser, found)
            found.unread += [] if is_text or entry.name in _NO_CONTENT else [path]
    objects = repo.git_dir / "objects"
    for entry in (*walk(repo.git_dir, lambda e: Path(e) == objects), *walk(state_folder)):
        if entry.is_file(follow_symlinks=False) and not entry.name.endswith(".sample"):
            file = Path(entry)
            shown = file.relative_to(repo.root) if file.is_relative_to(repo.root) else file
            is_text = _scan_file(entry.path, str(shown), eraser, found)
            # The index files of git and of search are binary too, but hold their words as they are.
            found.unread += [str(shown)] if not is_text and "objects" in shown.parts else []
    found.left += _names_left(repo, eraser)
    _scan_objects(repo, eraser, clean, found)
    found.left.sort()
    return found


def _scan_file(file: str, shown: str, eraser: Eraser, found: Scan) -> bool:
    """Add the file to the scan, and return whether it is text."""
    found.files += 1
    is_text = True
    try:
        for number, data in enumerate(_chunks(file)):
            if number == 0:
                is_text = b"\0" not in data or exact_text(data, shown) is not None
            if why := _why_left(data, eraser):
                found.left.append(f"{shown}: {_COPIED if file.endswith('index.db') else why}")
                break
    except OSError as error:
        found.left.append(f"{shown}: it could not be read ({error.strerror})")
    return is_text


def _chunks(file: str) -> Iterator[bytes]:
    with suppress(FileNotFoundError), io.FileIO(file) as opened:
        data = b""
        size = min(os.fstat(opened.fileno()).st_size + 1, _CHUNK)
        while more := opened.read(size):
            yield (data := data[-_OVERLAP:] + more)


def _why_left(data: bytes, eraser: Eraser) -> str | None:
    if not eraser.may_hold(data):
        return None
    return _WHOLE if eraser.holds(data) else _PART if eraser.holds_a_part(data) else None


def _names_left(repo: Repository, eraser: Eraser) -> Iterator[str]:
    def holds(name: str | None) -> bool:
        return eraser.holds((name or "").encode(errors="replace"))

    for ref in repo.refs(""):
        is_ours = ref.startswith(("refs/captures/", "refs/minne/", "refs/decided/"))
        if not is_ours and "/proposal/" not in ref and holds(ref.split("/", 2)[-1]):
            yield f"the name of {ref}"
    ledger = Ledger(repo)
    records = (Record.load(ledger, name) for name in (*ledger.open_ids(), *ledger.decided_ids()))
    names = {name for r in records if r for name in (r.writer, r.approved_by)}
    if any(map(holds, {*names, *ledger.devices()})):
        yield "the ledger, as the name of a machine, an agent or an approver"


def _scan_objects(repo: Repository, eraser: Eraser, clean: Set[str], found: Scan) -> None:
    objects = worded_objects(repo)
    found.objects = len(objects)
    kept: dict[str | None, list[str]] = {_WHOLE: [], _PART: [], None: []}
    binary = 0
    for name in sorted(set(objects) - clean):
        if stored := read_stored(repo, name):
            kept[_why_left(stored.words, eraser)].append(name)
            binary += exact_text(stored.words) is None
    if whole := kept[_WHOLE]:
        found.left.append(
            f"{count(len(whole), 'git object')} that a file above, another worktree or an author's "
            f"name keeps; `git log --all --find-object={whole[0][:12]}` shows one"
        )
    if parts := kept[_PART]:
        found.left.append(
            f"{count(len(parts), 'git object')}, such as `git show {parts[0][:12]}`: {_PART}"
        )
    found.unread += [f"{count(binary, 'binary file')} in git's history"] if binary else []
