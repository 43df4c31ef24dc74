"""What an entry means: the parts of its body, its kind, and where and until when it holds."""

import re
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from minne_git.formats.dates import UnclearDate, parse_time
from minne_git.formats.entries import KINDS, Entry
from minne_git.formats.links import stem

_USUAL_KINDS = {"feedback": "procedure", "project": "decision"}
_MARKER = re.compile(r"(?:^[ \t]*+(?:[-*] )?)?\*\*(Why|How to apply):\*\*", re.MULTILINE)


class Parts(NamedTuple):
    rule: str
    why: str
    how: str


def parts_of(body: str) -> Parts:
    rule, *rest = _MARKER.split(body)
    said = {"Why": "", "How to apply": ""}
    for marker, words in zip(rest[::2], rest[1::2], strict=True):
        said[marker] = f"{said[marker]} {words.strip()}".strip()
    return Parts(rule.strip(), *said.values())


def kind_of(entry: Entry) -> str:
    return entry.kind if entry.kind in KINDS else _USUAL_KINDS.get(entry.type, "fact")


def has_expired(expires: str, now: datetime) -> bool:
    """A date that cannot be read never comes, and lint says so."""
    with suppress(UnclearDate):
        return bool(expires) and parse_time(expires) <= now
    return False


def name_in(reference: str) -> str:
    """An entry's name, from its path or from a link to it."""
    return stem(reference.strip().strip("[]").partition("|")[0].partition("#")[0])
