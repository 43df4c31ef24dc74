"""Pages, snapshots and the timeline for the owner alone, since private spans are included."""

import os
from collections.abc import Iterator, Set
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, is_source
from minne_git.formats.pages import is_hidden
from minne_git.formats.snapshots import Snapshot
from minne_git.repo.folder import MAX_FILE_BYTES, is_inside, read_file
from minne_git.repo.ledger import REF, Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.repo.tombstones import Tombstone
from minne_git.settings import Settings
from minne_git.text.dates import stamp
from minne_git.text.encoding import decode
from minne_git.text.strings import one_line, shorten
from minne_git.writers.budget import days_spent, spent_on

_OPENING_CHARACTERS = 200
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp")  # An SVG can hold scripts.

EXPIRED, FORGOTTEN, ELSEWHERE = "expired", "forgotten", "elsewhere"
_GONE = {
    EXPIRED: ("it has expired", "`retention_days` in minne.yaml says how long captures are kept"),
    FORGOTTEN: ("it was forgotten", "`minne forget` erases for good"),
    ELSEWHERE: (
        "it has expired, or is on another machine",
        "look for it on the machine that captured it",
    ),
    "": ("this memory has no record of it", "check the citation, or run `minne pull`"),
}


def page_text(repo: Repository, path: str) -> str:
    is_named = path.lower().endswith(".md") and not path.startswith(("/", "sources/"))
    if not (is_named and not is_hidden(path) and _size(repo.root, path) is not None):
        raise MinneError(
            f"there is no page `{path[:200]}`", hint="it may have been renamed, so search for it"
        )
    try:
        return decode(read_file(repo.root / path))
    except MinneError as error:
        raise MinneError(f"cannot show {path}: {error}", hint=error.hint) from None


def snapshot(repo: Repository, name: str) -> Snapshot:
    citation = Citation.given(name)
    found = Sources(repo).snapshot(citation) if is_readable(repo, citation.path) else None
    if found is None:
        ledger = Ledger(repo)
        is_known = citation in ledger.captured_on(citation.day)
        cause, hint = _GONE[_why_gone(repo, ledger, [citation]) if is_known else ""]
        raise MinneError(f"the snapshot `{citation}` is not here: {cause}", hint=hint)
    return found


def _why_gone(repo: Repository, ledger: Ledger, citations: list[Citation]) -> str:
    """Say what happened to snapshots that were once captured, and are not here."""
    forgotten = {name for tombstone in Tombstone.every(ledger) for name in tombstone.snapshots}
    if forgotten.issuperset(map(str, citations)):
        return FORGOTTEN
    return EXPIRED if set(ledger.devices()) <= {repo.device} else ELSEWHERE


def is_picture(path: str) -> bool:
    return path.lower().endswith(_PICTURES)


def pictures(root: Path) -> Iterator[str]:
    """Yield the path of every picture in the memory's folder."""
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name[0] != "." and name != "sources"]
        for name in filter(is_picture, names):
            yield Path(folder, name).relative_to(root).as_posix()


def picture_file(root: Path, path: str) -> Path:
    if not is_picture(path) or _size(root, path) is None:
        raise MinneError(f"there is no picture `{path[:200]}`", hint="it may have been renamed")
    return root / path


def is_readable(repo: Repository, path: str) -> bool:
    """Say whether a source may be read. One that is not in the folder may still be in git."""
    try:
        return is_inside(repo.root, path) and (_size(repo.root, path) or 0) <= MAX_FILE_BYTES
    except ValueError:
        return False


def _size(root: Path, path: str) -> int | None:
    file = root / path
    try:
        return file.stat().st_size if is_inside(root, path) and file.is_file() else None
    except (OSError, ValueError):
        return None


@dataclass(frozen=True)
class Capture:
    citation: str
    app: str
    window: str
    time: str
    opening: str
    unread: bool


@dataclass(frozen=True)
class Day:
    day: str
    captures: tuple[Capture, ...]  # Newest first.
    tokens: int  # Spent on that day by this machine, whichever day's captures were read.
    gone: str = ""  # If it had captures and has none now: `expired`, `forgotten` or `elsewhere`.


def timeline(repo: Repository, settings: Settings, until: str | None, limit: int) -> list[Day]:
    sources = Sources(repo)
    sources.catch_up()
    ledger = Ledger(repo)
    unread = set(ledger.unread())
    known = {*sources.days(), *days_spent(settings), *_days_captured(repo)}
    days = []
    for day in sorted((day for day in known if not until or day <= until), reverse=True)[:limit]:
        captures = sorted(_captures(repo, day, unread), key=_moment)
        lost = [] if captures else ledger.captured_on(day)
        gone = _why_gone(repo, ledger, lost) if lost else ""
        days.append(Day(day, tuple(reversed(captures)), spent_on(settings, day).tokens, gone))
    return days


def _moment(capture: Capture) -> datetime:
    return datetime.fromisoformat(capture.time)  # The text would not sort across time zones.


def _days_captured(repo: Repository) -> Iterator[str]:
    """Yield every day that has ever had a capture."""
    ledger = repo.tree(repo.ref(REF))

    def names(path: str) -> list[str]:
        folder = ledger.folder(path)
        return folder.names() if folder is not None else []

    for month in names("captured"):
        yield from (f"{month}-{day}" for day in names(f"captured/{month}"))


def _captures(repo: Repository, day: str, unread: Set[Citation]) -> Iterator[Capture]:
    for file in sorted((repo.root / "sources" / day).glob("*.md")):
        path = f"sources/{day}/{file.name}"
        found = Sources(repo).file(path) if is_source(path) and is_readable(repo, path) else None
        for one in found.snapshots.values() if found else ():
            opening = shorten(one_line(one.text[:1000]), _OPENING_CHARACTERS)
            is_unread = one.citation in unread
            yield Capture(
                str(one.citation), one.app, one.window, stamp(one.time), opening, is_unread
            )
