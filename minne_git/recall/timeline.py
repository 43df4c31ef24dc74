"""What was captured and spent, a day at a time."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from minne_git.formats.citations import Citation, is_source
from minne_git.recall.originals import is_readable
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.settings import Settings
from minne_git.text.dates import stamp
from minne_git.text.strings import one_line, shorten
from minne_git.writers.spending import days_spent, spent_on

_OPENING_CHARACTERS = 200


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
