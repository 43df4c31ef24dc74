"""Captures: the timeline, one day, and one snapshot."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

from starlette.responses import Response

from minne_git.errors import MinneError
from minne_git.formats.snapshots import Snapshot
from minne_git.recall.browse import Day
from minne_git.web import wording
from minne_git.web.markdown import Prose
from minne_git.web.site import PageRequest, screen_of
from minne_git.web.support import CitingPage, Support

_DAYS_A_SCREEN, _CAPTURES_A_SCREEN = 14, 50
_CHARACTERS_A_SCREEN = 200_000
_COLOURS = 6  # The last is for all the other apps.


@dataclass(frozen=True)
class Share:
    """One app's part of a day's bar, in percent of the busiest day's."""

    app: str
    captures: int
    colour: int
    start: float
    width: float


def timeline(request: PageRequest) -> Response:
    found = request.memory.timeline(until=request.text("until"), limit=_DAYS_A_SCREEN + 1)
    days, older = found[:_DAYS_A_SCREEN], found[_DAYS_A_SCREEN:]
    apps = [app for app, _ in Counter(c.app for d in days for c in d.captures).most_common()]
    busiest = max((len(one.captures) for one in days), default=0)
    return request.render(
        "timeline.html",
        days=[(one, _shares(one, apps, busiest)) for one in days],
        older=older[0].day if older else None,
        is_latest=not request.text("until"),
        expiry=request.memory.expiry(),
        totals=request.memory.status(),
    )


def day(request: PageRequest) -> Response:
    wanted, app = request.text("day"), request.text("app")
    found = [one for one in request.memory.timeline(until=wanted, limit=1) if one.day == wanted]
    if not found:
        raise MinneError(
            f"there are no captures of {wanted[:40]}",
            hint="the timeline lists the days that have any",
        )
    captures = [capture for capture in found[0].captures if app in ("", capture.app)]
    times = [capture.time for capture in captures if wording.time_of_day(capture.time)]
    return request.render(
        "day.html",
        day=found[0],
        app=app,
        apps=Counter(capture.app for capture in found[0].captures).most_common(),
        has_zones=len({wording.zone(time) for time in times}) > 1,
        has_times=bool(times),
        screen=screen_of(captures, request.number("screen"), _CAPTURES_A_SCREEN),
        expiry=request.memory.expiry(),
    )


def snapshot(request: PageRequest) -> Response:
    found = request.memory.snapshot(request.text("citation"))
    start, size, support = request.number("start"), request.number("size"), _support(request, found)
    if support and support.span:
        start, size = support.span[0], support.span[1] - support.span[0]
    if first := request.number("first"):
        start, size = _span(found.text, first - found.line, request.number("last") - found.line)
    starts = range(0, len(found.text) or 1, _CHARACTERS_A_SCREEN)
    screen = screen_of(starts, request.number("screen", start // _CHARACTERS_A_SCREEN + 1), 1)
    text = found.text[screen.items[0] :][:_CHARACTERS_A_SCREEN]
    start, end = (max(at - screen.items[0], 0) for at in (start, start + size))
    return request.render(
        "snapshot.html",
        snapshot=found,
        parts=(text[:start], text[start:end], text[end:]),
        screen=screen,
        support=support,
        page=request.text("page"),
        claim=Prose(request.site.to).line(support.claim) if support else None,
        expiry=request.memory.expiry(),
    )


def _support(request: PageRequest, snapshot: Snapshot) -> Support | None:
    """Check the claim whose citation was followed, unless its page has changed meanwhile."""
    with suppress(MinneError):
        page = CitingPage(request.memory, request.memory.page_text(request.text("page")))
        at, words = request.number("at"), request.text("words")
        return page.support(page.place_of(str(snapshot.citation), words) if words else at, snapshot)
    return None


def _span(text: str, first: int, last: int) -> tuple[int, int]:
    """Where these lines start, and how long they are."""
    lines, first = text.split("\n"), max(first, 0)
    return sum(map(len, lines[:first])) + first, len("\n".join(lines[first : max(last + 1, 0)]))


def _shares(one: Day, apps: list[str], busiest: int) -> list[Share]:
    counts = Counter(capture.app for capture in one.captures)
    present = [(rank, app) for rank, app in enumerate(apps) if app in counts]
    widths = [round(100 * counts[app] / busiest, 2) for _, app in present]
    return [
        Share(app, counts[app], min(rank, _COLOURS - 1), start, width)
        for (rank, app), start, width in zip(
            present, accumulate([0.0, *widths]), widths, strict=False
        )
    ]
