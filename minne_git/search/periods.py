"""The days that a question names: `in March`, `on 5 May 2023`, `last week`."""

import math
import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from minne_git.errors import MinneError
from minne_git.formats.dates import (
    MONTH_NAME,
    WEEKDAYS,
    UnclearDate,
    find_time,
    month_number,
    parse_time,
)

_MONTH = rf"(?P<month>{MONTH_NAME})\b\.?"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)[0-9][0-9])\b"
_NUMERIC = re.compile(r"\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})\b")
_CALENDAR = [
    re.compile(rf"(?<![\w-]){spelling}", re.IGNORECASE)
    for spelling in (
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])\b",
        # Alone, `may` and `march` are verbs, and `April` and `Jan` are people.
        rf"(?:in|of|during|early|late|mid|last|this|around|until)[ -]{_MONTH}(?!['’])",
        rf"(?<![#.]){_YEAR}(?!-)",
    )
]
_RELATIVE = re.compile(
    r"\b(?:(?P<word>today|yesterday)|(?P<which>this|last|past) (?P<span>week|month|year)"
    r"|(?P<count>\d{1,3}|a|one|two|three) (?P<unit>day|week|month|year)s? ago"
    rf"|(?:last|on) (?P<weekday>{'|'.join(WEEKDAYS)}))\b",
    re.IGNORECASE,
)
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3}
_YEARS_BACK = 10  # How many years a month without a year may stand for.
# In days. What happened is mostly written down afterwards, and seldom before.
FADES_BEFORE, FADES_AFTER = 2, 10


class Period(NamedTuple):
    first: date
    last: date

    def nearness(self, day: date) -> float:
        """1 inside the period and fading outside it. A whole year says less than a month."""
        early, late = max((self.first - day).days, 0), max((day - self.last).days, 0)
        telling = 0.3 if (self.last - self.first).days > 300 else 1
        return telling * math.exp(-early / FADES_BEFORE - late / FADES_AFTER)


def find_periods(question: str, today: date) -> tuple[list[Period], str]:
    """The periods that the question may mean, and the question without the words for them."""
    periods: list[Period] = []
    for pattern in (_NUMERIC, *_CALENDAR, _RELATIVE):
        # `Last week` beside a date counts from that date, and not from today.
        for found in () if periods and pattern is _RELATIVE else pattern.finditer(question):
            if named := list(_periods(found, today)):
                periods += named
                question = question.replace(found[0], " ", 1)
    return periods[: 4 * _YEARS_BACK], question


def parse_period(written: str | date, today: date) -> Period:
    """The value of `since` or `until`: a day, a month, a year or words such as `last week`."""
    if isinstance(written, date):
        day = date(written.year, written.month, written.day)
        return Period(day, day)
    periods, rest = find_periods(f"in {written}", today)
    if periods and rest.strip() in ("", "in"):
        return next((period for period in periods if period.first <= today), periods[0])
    if not written.strip():
        raise MinneError("the date is empty", hint="write it as 2026-08-17")
    return parse_period(parse_time(written), today)


def _periods(found: re.Match[str], today: date) -> Iterator[Period]:
    if found.re is _RELATIVE:
        with suppress(ValueError, OverflowError):
            yield _relative(found, today)
    elif found.re is _NUMERIC:
        with suppress(UnclearDate):
            if time := find_time(found[0]):
                yield Period(time.date(), time.date())
    else:
        parts = found.groupdict()
        year, name = parts.get("year"), parts.get("month") or "0"
        month = int(name) if name.isdecimal() else month_number(name)
        for each in [int(year)] if year else range(today.year, today.year - _YEARS_BACK, -1):
            with suppress(ValueError):
                yield _calendar(each, month, int(parts.get("day") or 0))


def _calendar(year: int, month: int = 0, day: int = 0) -> Period:
    last = date(year, month or 12, day or monthrange(year, month or 12)[1])
    return Period(date(year, month or 1, day or 1), last)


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
        monday = today - timedelta(days=today.weekday(), weeks=back)
        period = Period(monday, monday + timedelta(days=6))
    else:
        period = Period(today - timedelta(days=back), today - timedelta(days=back))
    return period._replace(last=today) if parts["which"] == "past" else period
