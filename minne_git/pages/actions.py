"""When an action is due, and when it has been left alone for so long that it lapses."""

import re
from contextlib import suppress
from datetime import date, timedelta

from minne_git.formats.claims import Claim
from minne_git.text.dates import WEEKDAYS, find_dates
from minne_git.text.strings import lazy_pattern

LAPSES_AFTER = timedelta(days=90)
_BEFORE_A_DEADLINE = lazy_pattern(
    r"(?i)\b(?:by|before|until|on|due|deadline|no later than)\W+"
    rf"(?:(?:is|the|{'|'.join(WEEKDAYS)})\W+)*\Z"
)
_NAMED_DAY = lazy_pattern(
    rf"(?i)\b(?:(?:by|before|until|on|due|this) (?P<weekday>{'|'.join(WEEKDAYS)})"
    r"|(?P<tomorrow>tomorrow)|today|tonight)\b"
)


def due_date(action: Claim) -> date | None:
    """Return the last deadline in an action's words, counting from the day that it was said."""
    said = _day(action.date)
    days = []
    for written in find_dates(action.text):
        is_deadline = _BEFORE_A_DEADLINE().search(action.text[: written.start][-60:])
        year = written.year or (said and said.year)
        if is_deadline and year and written.month and written.day and not written.is_ambiguous:
            with suppress(ValueError):
                day = date(year, written.month, written.day)
                is_next_year = said and not written.year and day < said - LAPSES_AFTER
                days.append(day.replace(year=year + 1) if is_next_year else day)
    if said and not days:
        days = [
            said + timedelta(_days_ahead(found, said))
            for found in _NAMED_DAY().finditer(action.text)
        ]
    return max(days, default=None)


def has_lapsed(action: Claim, latest: str) -> bool:
    """Say whether the wiki's `latest` day is long after the action was said, and was due."""
    said, now = _day(action.date), _day(latest)
    if not said or not now or now - said <= LAPSES_AFTER:
        return False
    return now - (due_date(action) or said) > LAPSES_AFTER


def _days_ahead(found: re.Match[str], said: date) -> int:
    if found["weekday"]:
        return (WEEKDAYS.index(found["weekday"].lower()) - said.weekday()) % 7 or 7
    return 1 if found["tomorrow"] else 0


def _day(written: str) -> date | None:
    with suppress(ValueError):
        day = date.fromisoformat(written)
        return day if day.year < date.max.year else None
    return None
