"""Filters that put values into words."""

import re
from collections.abc import Callable
from datetime import date

from markupsafe import Markup, escape

from minne_git import clock
from minne_git.formats.views import without_old_quote
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import unescaped, without_markup
from minne_git.text.strings import count, listing, printable, shorten

# The library's hints name commands. Where the page has a button for the job, they name that.
_ON_THIS_PAGE = {
    r"^mend it with `minne proposals edit .*": "mend it with “Edit page”, or drop those claims",
    r"^(look again with `minne proposals show|run `minne review`) .*": "look at the inbox again",
    r"^`minne (review|proposals list)` shows what is open": "the inbox shows what is open",
    r"^see `minne proposals list --status \w+`": "History lists what has been decided",
    r"^`minne revert \S+` undoes it": "“Revert” in History undoes it",
    r"^`minne proposals reject \S+` turns it down": "drop its claims in the inbox",
    r"run `minne proposals reject \S+`$": "drop the claims in the inbox",
    r"`minne proposals edit`$": "“Edit page”",
}

# Such as 1,250.50, 2026-11-04, 14:30, 1 200 000 and 4 Nov. Markup is matched to be passed over.
_NUMBER = re.compile(
    r"(?s)<(title|textarea|select|datalist|svg|code)\b.*?</\1>|<[^>]*+>|&#?\w++;"
    r"|(?<![\w.,:/–-])(?P<number>\d{1,2} (?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*+"
    r"|\d{1,3}(?: \d{3}){1,4}(?!\d)|\d{1,9}(?:[.,:/–-]\d{1,9}){1,4})(?![\w/])"
)


class Verbatim(str):
    """Text that is sent back after editing, and so must arrive unchanged."""


def printable_value(value: object) -> object:
    """Replace the control characters in whatever a template prints."""
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, Markup):
        return Markup(printable(value))
    return printable(value) if isinstance(value, str) else value


def with_numbers_whole(html: str) -> str:
    """Keep each number on one line. A browser would break it at a hyphen or a space."""

    def whole(found: re.Match[str]) -> str:
        return f'<span class="number">{found[0]}</span>' if found["number"] else found[0]

    return _NUMBER.sub(whole, html)


def parse_day(written: str) -> date | None:
    try:
        return date.fromisoformat(written[:10])
    except ValueError:
        return None


def day(written: str, *, long: bool = False) -> str:
    found = parse_day(written)
    if found is None:
        return written
    year = "" if found.year == clock.now().year else f" {found.year}"
    return f"{found:%A} {found.day} {found:%B}{year}" if long else f"{found.day} {found:%b}{year}"


def time_of_day(stamp: str) -> str:
    """Spell a time in its own zone. Midnight stands for a note with only a date, and is empty."""
    return "" if stamp[11:16] == "00:00" else stamp[11:16]


def zone(stamp: str) -> str:
    offset = stamp[19:].removesuffix("Z").removesuffix(":00")
    return "UTC" + re.sub(r"(?<=[+-])0", "", offset)


def moment(stamp: str) -> str:
    return ", ".join(filter(None, [day(stamp), time_of_day(stamp)]))


def expiry(goes: date | None) -> str:
    if goes is None:
        return "Never expires"
    left = (goes - clock.now().date()).days
    if left > 14:
        return f"Expires {day(goes.isoformat())}"
    return f"Expires in {count(left, 'day')}" if left > 0 else "Due to expire"


def sentence(message: str) -> Markup:
    """Make a sentence in HTML of an error or hint that was written for a terminal."""
    text = message[:1].upper() + message[1:] + ("" if re.search(r"\n|[.?!]$", message) else ".")
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def advice(hint: str) -> Markup:
    for command, button in _ON_THIS_PAGE.items():
        hint = re.sub(command, button, hint)
    return sentence(hint)


def plain(summary: str) -> str:
    return unescaped(unlinked(without_old_quote(summary[:2000])))


FILTERS: dict[str, Callable[..., object]] = {
    "advice": advice,
    "counted": count,
    "day": day,
    "expiry": expiry,
    "grouped": "{:,}".format,
    "listing": listing,
    "moment": moment,
    "plain": plain,
    "sentence": sentence,
    "shorten": shorten,
    "time_of_day": time_of_day,
    "verbatim": Verbatim,
    "without_markup": without_markup,
    "zone": zone,
}
