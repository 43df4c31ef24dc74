"""The numbers, dates and names in a claim. A source has to have every one of them."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta

from minne_git.formats.dates import MONTHS, WEEKDAYS, month_number
from minne_git.review.terms import is_ordinary, plain, terms

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_SPELLED = (
    {word: value for value, word in enumerate(_UNITS.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
    | {"couple": 2, "twice": 2, "dozen": 12, "decade": 10}
)
_SCALES = {"hundred": 100, "k": 1000, "thousand": 1000, "m": 10**6, "million": 10**6}
# These are as often a way of speaking as a count, so a claim is not held to them.
_LOOSE = ("one", "first", "second", "couple")
_NUMBER = re.compile(
    r"(?:(?P<digits>\d{1,3}(?:[, \u00a0\u202f]\d{3})+(?!\d)(?:\.\d+)?|\d+(?:[.,]\d+)*)"
    rf"|\b(?P<word>{'|'.join(_SPELLED)})(?:-(?P<unit>{'|'.join(_UNITS.split()[1:10])}))?\b)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?",
    re.IGNORECASE,
)
_MONTH = "|".join(f"{name[:3].title()}(?:{name[3:]})?" for name in MONTHS)
_DAY = r"\d\d?(?!\d)(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"\b(?:(?P<iso>\d{4}-\d\d-\d\d)"
    rf"|(?:(?P<before>{_DAY})\.? (?:of )?)?(?P<month>{_MONTH})\b"
    rf"(?(before)|(?: (?P<after>{_DAY}))?)(?:,? (?P<year>\d{{4}}))?"
    rf"|(?P<weekday>{'|'.join(name.title() for name in WEEKDAYS)})"
    r"|(?:in|since|of) (?P<only_year>(?:19|20)\d\d))(?!\d)"
)
_RELATIVE_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1}
_CAPITALISED = re.compile(r"(?<![\w'’])[^\W\d_a-z][^\W\d_]+")
_URL = re.compile(r"https?://\S+")

_Date = tuple[int | None, int | None, int | None]  # Year, month and day, where given.


def missing_numbers(claim: str, source: str) -> list[str]:
    stated = [f for f in _NUMBER.finditer(without_dates(claim)) if f[0].lower() not in _LOOSE]
    known = {v for found in _NUMBER.finditer(source) for v in _readings(found)} if stated else set()
    return list(dict.fromkeys(found[0] for found in stated if _value(found) not in known))


def missing_dates(claim: str, source: str, times: Sequence[datetime]) -> list[str]:
    """A date may also be the snapshot's own, or follow from it by a word such as `yesterday`."""
    stated = [found for found in _DATE.finditer(claim) if _is_date(found)]
    if not stated:
        return []
    lowered = source.lower()
    days = [day for time in times for day in _implied_days(time.date(), lowered)]
    written = (_parts(found) for found in _DATE.finditer(source) if not found["weekday"])
    known = [*((day.year, day.month, day.day) for day in days), *written]
    years = {time.year + step for time in times for step in _implied_years(lowered)}
    years |= set(map(int, re.findall(r"\b(?:19|20)\d\d\b", source)))
    months = {(t.month + step - 1) % 12 + 1 for t in times for step in _steps("month", lowered)}
    known += [(None, m, None) for m, name in enumerate(MONTHS, 1) if m in months or name in lowered]

    def is_known(found: re.Match[str]) -> bool:
        if name := (found["weekday"] or "").lower():
            on_that_day = any(WEEKDAYS[time.weekday()] == name for time in times)
            return on_that_day or bool(
                re.search(rf"\b{name[:3]}(?:{name[3:]}s?|[sr]{{0,2}})\b", lowered)
            )
        year, month, day = _parts(found)
        if not month:
            return year in years
        return any(
            month == m and day in (None, d) and (year in (None, y) or (y is None and year in years))
            for y, m, d in known
        )

    return [found["only_year"] or found[0] for found in stated if not is_known(found)]


def without_dates(text: str) -> str:
    return _DATE.sub(lambda found: " " if _is_date(found) else found[0], text)


def _names(claim: str) -> list[str]:
    """Capitalised words. One that opens a sentence counts only if it reads as a subject."""
    text = without_dates(_URL.sub(" ", claim))
    found = []
    for word in _CAPITALISED.finditer(text):
        before = text[max(0, word.start() - 8) : word.start()].rstrip(" *_([“\"'")
        opens = not before or before[-1] in ".!?:—–-|"
        is_subject = re.match(
            r" [A-Z]|: [“\"]|['’]s | (?:has|had|said|says|will|now) ", text[word.end() :]
        )
        if word[0][0].isupper() and not is_ordinary(word[0]) and (not opens or is_subject):
            found.append(word[0])
    return list(dict.fromkeys(found))


def missing_names(claim: str, source: str) -> list[str]:
    known = terms(source)
    # A source may say `Mel` for Melanie.
    short = [plain(word) for word in set(_CAPITALISED.findall(source)) if len(word) > 2]
    lacking = (name for name in _names(claim) if terms(name).keys() - known.keys())
    return [name for name in lacking if not plain(name).startswith(tuple(short))]


def _value(found: re.Match[str]) -> str:
    scale = _SCALES.get((found["scale"] or "").lower(), 1)
    if found["word"]:
        parts = (found["word"], found["unit"] or "zero")
        return str(scale * sum(_SPELLED.get(part.lower(), 0) for part in parts))
    digits = re.sub(r"[, \u00a0\u202f](?=\d{3}(?!\d))", "", found["digits"]).replace(",", ".")
    if digits.count(".") > 1 or len(digits) > 15:
        return digits
    return f"{float(digits) * scale:.6f}".rstrip("0").rstrip(".")


def _readings(found: re.Match[str]) -> Iterator[str]:
    """`3 400` may be one number or two, and `5 m` five million or five metres."""
    yield _value(found)
    for part in re.split(r"[ \u00a0\u202f]|(?<=\d)(?=[a-zA-Z])", found[0]):
        if alone := _NUMBER.fullmatch(part):
            yield _value(alone)


def _is_date(found: re.Match[str]) -> bool:
    """`May` and `Jan` by themselves are more often a verb and a name."""
    return found[0] != found["month"] or len(found[0]) > 3


def _parts(found: re.Match[str]) -> _Date:
    if found["iso"]:
        year, month, day = map(int, found["iso"].split("-"))
        return year, month, day
    written_day = re.sub(r"\D", "", found["before"] or found["after"] or "")
    written_year = found["year"] or found["only_year"]
    return (
        int(written_year) if written_year else None,
        month_number(found["month"]) if found["month"] else None,
        int(written_day) if written_day else None,
    )


def _implied_days(day: date, source: str) -> Iterator[date]:
    yield day
    yield from (day + timedelta(step) for word, step in _RELATIVE_DAYS.items() if word in source)
    nearby = (day + timedelta(step) for step in range(-7, 8))
    yield from (other for other in nearby if WEEKDAYS[other.weekday()] in source)


def _implied_years(source: str) -> Iterator[int]:
    yield from _steps("year", source)
    for found in _NUMBER.finditer(source):
        if source.startswith(" years ago", found.end()) and _value(found).isdecimal():
            yield -int(_value(found))


def _steps(unit: str, source: str) -> list[int]:
    return [0, *(step for word, step in (("last", -1), ("next", 1)) if f"{word} {unit}" in source)]
