"""What an entry means: the parts of its body, its kind, and how its life ends."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from minne_git.formats.entries import ARCHIVE, KINDS, Entry, compose, is_entry
from minne_git.formats.pages import Files
from minne_git.markdown.links import stem
from minne_git.text.dates import first_time

_USUAL_KINDS = {"feedback": "procedure", "project": "decision"}
_DECLINE = re.compile(r" Declined on \d{4}-\d\d-\d\d: .*")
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
    time = first_time(expires)
    return time is not None and time <= now


def name_in(reference: str) -> str:
    """An entry's name, from its path or from a link to it."""
    return stem(reference.strip().strip("[]").partition("|")[0].partition("#")[0])


def archived(path: str) -> str:
    """Where the entry at `path` lies once it is retired."""
    return f"{ARCHIVE}{stem(path)}.md"


def retired_by(before: Files, after: Files, paths: Iterable[str]) -> list[str]:
    """Those of the paths that the change moves to the archive as they are."""
    gone = (path for path in paths if is_entry(path) and path in before and path not in after)
    return [p for p in gone if archived(p) not in before and after.get(archived(p)) == before[p]]


def with_decline(entry: Entry, day: str, what: str) -> Entry:
    """Fold a decline into the Why line, in the place of any earlier one."""
    rule, why, how = parts_of(entry.body)
    why = f"{_DECLINE.sub('', why)} Declined on {day}: {what.rstrip('.')}."
    return replace(entry, body=compose(rule, why, how))
