"""The days that a question names: `in March`, `on 5 May 2023`, `last week`."""

import math
import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from minne_git.errors import MinneError
from minne_git.text.dates import WEEKDAYS, WrittenDate, find_dates, parse_time
from minne_git.text.strings import spliced

_RELATIVE = re.compile(
    r"\b(?:(?P<word>today|yesterday)|(?P<which>this|last|past) (?P<span>week|month|year)"
    r"|(?P<count>\d{1,3}|a|one|two|three) (?P<unit>day|week|month|year)s? ago"
    rf"|(?:last|on) (?P<weekday>{'|'.join(WEEKDAYS)}))\b",
    re.IGNORECASE,
)
_WEEK_OF = re.compile(r"(?i)\bweek (?:of|from|starting|beginning)(?: the)? ?$")
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3}
_YEARS_BACK = 10  # How many years a month without a year may stand for.
# In days. What happened is mostly written down afterwards, and seldom before.
FADES_BEFORE, FADES_AFTER = 2, 10


class Period(NamedTuple):
    first: date
    last: date

    def nearness(self, day: date) -> float:
        """Return 1 for a day inside the period, fading outside. A whole year counts less."""
        early, late = max((self.first - day).days, 0), max((day - self.last).days, 0)
        telling = 0.3 if (self.last - self.first).days > 300 else 1
        return telling * math.exp(-early / FADES_BEFORE - late / FADES_AFTER)


def find_periods(question: str, today: date) -> tuple[list[Period], str]:
    """Return the periods that the question may mean, and the question without their words."""
    periods: list[Period] = []
    spans = []
    for written in find_dates(question):
        if named := list(_calendar_periods(written, today)):
            week = _WEEK_OF.search(question, 0, written.start) if written.day else None
            periods += (_week_of(period.first) for period in named) if week else named
            spans.append((week.start() if week else written.start, written.end, " "))
    # `Last week` beside a date counts from that date, and not from today.
    if not periods:
        for found in _RELATIVE.finditer(question):
            with suppress(ValueError, OverflowError):
                periods.append(_relative(found, today))
                spans.append((*found.span(), " "))
    return periods[: 4 * _YEARS_BACK], spliced(question, spans)


def _calendar_periods(written: WrittenDate, today: date) -> Iterator[Period]:
    """Yield the days that a date names. Without a year, it names some in each recent year."""
    # With no word such as `in` before them, `April` and `Jan` are people.
    if written.is_lone and not written.year and (not written.lead or written.may_be_verb):
        return
    if written.is_ambiguous:
        return
    years = [written.year] if written.year else range(today.year, today.year - _YEARS_BACK, -1)
    for year in years:
        with suppress(ValueError):
            yield _calendar(year, written.month or 0, written.day or 0)


def parse_period(written: str | date, today: date) -> Period:
    """Read `since` or `until`: a day, a month, a year, or words such as `last week`."""
    if isinstance(written, date):
        day = date(written.year, written.month, written.day)
        return Period(day, day)
    periods, rest = find_periods(f"in {written}", today)
    if periods and rest.strip() in ("", "in"):
        return next((period for period in periods if period.first <= today), periods[0])
    if not written.strip():
        raise MinneError("the date is empty", hint="write it as 2026-08-17")
    return parse_period(parse_time(written), today)


def _calendar(year: int, month: int = 0, day: int = 0) -> Period:
    last = date(year, month or 12, day or monthrange(year, month or 12)[1])
    return Period(date(year, month or 1, day or 1), last)


def _week_of(day: date) -> Period:
    monday = day - timedelta(days=day.weekday())
    return Period(monday, min(monday, date.max - timedelta(days=6)) + timedelta(days=6))


def _relative(found: re.Match[str], today: date) -> Period:
    parts = {name: (value or "").lower() for name, value in found.groupdict().items()}
    unit = parts["span"] or parts["unit"] or "day"
    if parts["weekday"]:
        back = (today.weekday() - WEEKDAYS.index(parts["weekday"])) % 7 or 7
    elif parts["count"]:
        back = _COUNTS.get(parts["count"]) or int(parts["count"])
    else:
        back = 0 if parts["word"] == "today" or parts["which"] == "this" else 1
    if unit == "year":
        period = _calendar(today.year - back)
    elif unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        period = _calendar(year, month + 1)
    elif unit == "week":
        period = _week_of(today - timedelta(weeks=back))
    else:
        period = Period(today - timedelta(days=back), today - timedelta(days=back))
    return period._replace(last=today) if parts["which"] == "past" else period
