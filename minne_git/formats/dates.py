"""Dates as people write them in frontmatter, headings and file names."""

import re
from contextlib import suppress
from datetime import datetime

from minne_git.errors import MinneError

MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTH_NAME = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|sept"
_MONTH = rf"(?P<month>{MONTH_NAME})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_TIME = (
    r"(?:(?:T|_|,? (?:at )?)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?(?: ?(?P<zone>Z\b|UTC\b|GMT\b|[+-]\d\d:?\d\d))?)?"
)
_SPELLINGS = [
    re.compile(rf"(?<![^\W_]){date}(?!\d){_TIME}", re.IGNORECASE)
    for date in (
        rf"{_YEAR}(?P<mark>[-/._])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        rf"{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
        rf"{_MONTH} {_DAY},? {_YEAR}",
        rf"(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
        rf"{_YEAR}(?P<month>0[1-9]|1[0-2])(?P<day>[0-3]\d)",
    )
]
YEARS = range(1900, 2200)


class UnclearDate(MinneError):
    def __init__(self, written: str, problem: str) -> None:
        super().__init__(
            f"the date {written[:40]!r} {problem}",
            hint="write it year first, as 2026-08-17 or 2026-08-17T14:31+02:00",
        )


def parse_time(written: str) -> datetime:
    """Read a value that should be a date. Without an offset it is local time."""
    written = " ".join(written.split())
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        found = find_time(written)
        if found is None:
            raise UnclearDate(written, "is not one that Minne can read") from None
        return found
    if moment.year not in YEARS:
        raise UnclearDate(written, f"is outside the years {YEARS[0]} to {YEARS[-1]}")
    return aware(moment)


def first_time(*written: str) -> datetime | None:
    """The first of the values that is clearly a date, for when none has to be."""
    for value in filter(None, written):
        with suppress(UnclearDate):
            return parse_time(value)
    return None


def find_time(text: str) -> datetime | None:
    """The date in a heading or file name, if it has one."""
    found = _search(text)
    return _moment(found) if found else None


def without_date(text: str) -> str:
    found = _search(text)
    return " ".join(text.replace(found[0], " ").split()).strip(" -–—:,_()[]") if found else text


def month_number(name: str) -> int:
    """From 1, for anything that `MONTH_NAME` matches."""
    return [month[:3] for month in MONTHS].index(name[:3].casefold()) + 1


def aware(moment: datetime) -> datetime:
    return (moment if moment.tzinfo else moment.astimezone()).replace(microsecond=0)


def stamp(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def _search(text: str) -> re.Match[str] | None:
    return next((found for spelling in _SPELLINGS if (found := spelling.search(text))), None)


def _moment(found: re.Match[str]) -> datetime:
    month, day = _month_and_day(found)
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    zone = found["zone"] or ""
    clock = f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}"
    iso = f"{found['year']}-{month:02}-{day:02}T{clock}{'Z' if zone.isalpha() else zone}"
    try:
        return aware(datetime.fromisoformat(iso))
    except ValueError:
        raise UnclearDate(found[0], "does not exist") from None


def _month_and_day(found: re.Match[str]) -> tuple[int, int]:
    day = int(found["day"])
    if not found["month"].isdigit():
        return month_number(found["month"]), day
    month = int(found["month"])
    if found.start("year") < found.start("day"):
        return month, day
    if month > 12:
        return day, month
    # Nobody writes the month first with dots; with slashes or hyphens both orders are in use.
    if day <= 12 and day != month and found["mark"] != ".":
        raise UnclearDate(found[0], "could be day first or month first")
    return month, day
