"""Pages, snapshots and the timeline for the owner alone, since private spans are included."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, is_source
from minne_git.formats.pages import is_hidden
from minne_git.formats.snapshots import Snapshot
from minne_git.repo.folder import MAX_FILE_BYTES, is_inside, read_file
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.settings import Settings
from minne_git.text.dates import stamp
from minne_git.text.encoding import decode
from minne_git.text.strings import one_line, shorten
from minne_git.writers.budget import days_spent, spent_on

_OPENING_CHARACTERS = 200


def page_text(repo: Repository, path: str) -> str:
    is_named = path.lower().endswith(".md") and not path.startswith(("/", "sources/"))
    if not (is_named and not is_hidden(path) and _size(repo, path) is not None):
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
        raise MinneError(
            f"the snapshot `{citation}` is not here",
            hint="it may have expired or been forgotten, or be on another machine",
        )
    return found


def is_readable(repo: Repository, path: str) -> bool:
    """Say whether a source may be read. One that is not in the folder may still be in git."""
    try:
        return is_inside(repo.root, path) and (_size(repo, path) or 0) <= MAX_FILE_BYTES
    except ValueError:
        return False


def _size(repo: Repository, path: str) -> int | None:
    file = repo.root / path
    try:
        return file.stat().st_size if is_inside(repo.root, path) and file.is_file() else None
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


def timeline(repo: Repository, settings: Settings, until: str | None, limit: int) -> list[Day]:
    sources = Sources(repo)
    sources.catch_up()
    unread = set(Ledger(repo).unread())
    known = {*sources.days(), *days_spent(settings)}
    days = sorted((day for day in known if not until or day <= until), reverse=True)[:limit]
    return [
        Day(
            day,
            tuple(sorted(_captures(repo, day, unread), key=lambda c: c.time)[::-1]),
            spent_on(settings, day).tokens,
        )
        for day in days
    ]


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
