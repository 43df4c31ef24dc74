"""From a request to remember something, to an entry."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from minne_git import clock
from minne_git.formats.entries import (
    KINDS,
    REASONED,
    SHARED,
    TYPES,
    Entry,
    Parts,
    compose,
    parts_of,
)
from minne_git.formats.markers import without_markers
from minne_git.formats.secrets import mask
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import without_private
from minne_git.pages.draft import Refused
from minne_git.text.dates import parse_time, stamp
from minne_git.text.encoding import unix_lines
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import one_line, printable, shorten

MAX_CHARACTERS = 8000
_TITLE, _DESCRIPTION = 100, 200
_TEXTS = ("text", "why", "how", "title", "description", "project")
_ORDER = re.compile(
    r"(?i)^(?:please|use|prefer|avoid|run|keep|ask|check|write|stop|do|no|when|before|after)\b"
    r"|^(?:always|never|don['’]t)\b|\b(?:must|should)\b"
)


@dataclass(frozen=True)
class EntryRequest:
    """What somebody asks to have remembered. In an update, what is left out stays."""

    text: str = ""
    type: str | None = None
    why: str | None = None
    how: str | None = None
    title: str | None = None
    description: str | None = None
    kind: str | None = None
    project: str | None = None
    applies_to: Sequence[str] = ()
    visibility: str | None = None
    expires: str | None = None
    sources: Sequence[str] = ()


def masked(request: EntryRequest, masking: Callable[[str], str]) -> EntryRequest:
    """Mask the request's texts as capture would, plugins included."""
    _check(request)
    texts: dict[str, Any] = {
        key: masking(text) for key in _TEXTS if (text := getattr(request, key))
    }
    return replace(request, **texts, applies_to=list(map(masking, request.applies_to)))


def entry_for(request: EntryRequest, old: Entry | None, *, by_owner: bool) -> Entry:
    _check(request)
    was = parts_of(old.body) if old else Parts("", "", "")
    rule, why, how = parts_of(_clean(request.text))
    why, how = _line(request.why or why), _line(request.how or how)
    type = old.type if old else request.type or _likely_type(request, Parts(rule, why, how))
    parts = Parts(rule or was.rule, why or was.why, how or was.how)
    if not (said := one_line(unlinked(without_private(parts.rule)))):
        raise Refused("there is no rule or fact to remember", hint="state it in a sentence")
    if request.type not in (None, type):
        raise Refused(f"that is a {type} entry, and its name says so", hint="supersede it instead")
    if type not in REASONED and (why or how):
        raise Refused(f"a {type} entry is one sentence, with no why or how", hint="leave those out")
    if type in REASONED and not (parts.why and parts.how):
        parts = _completed(parts, request, by_owner)
    entry = old or Entry(type, "", "", "")
    if parts != was:
        entry = replace(entry, body=compose(*parts))
    if parts.rule != was.rule:
        sentence = sentences_in(said)[0].removesuffix(".")
        entry = replace(
            entry, title=shorten(sentence, _TITLE), description=shorten(said, _DESCRIPTION)
        )
    return _with_fields(entry, request)


def _with_fields(entry: Entry, request: EntryRequest) -> Entry:
    def chosen(given: str | None, kept: str) -> str:
        return kept if given is None else _line(given)

    paths = (_line(path).replace("\\", "/").removeprefix("./") for path in request.applies_to)
    return replace(
        entry,
        title=_line(request.title or "") or entry.title,
        description=_line(request.description or "") or entry.description,
        kind=request.kind or entry.kind,
        project=chosen(request.project, entry.project),
        applies_to=tuple(dict.fromkeys(filter(None, paths)))
        if request.applies_to
        else entry.applies_to,
        visibility=request.visibility or entry.visibility,
        expires=chosen(request.expires and _instant(request.expires), entry.expires),
        sources=tuple(dict.fromkeys([*entry.sources, *request.sources])),
    )


def _check(request: EntryRequest) -> None:
    for key, choices in (("type", TYPES), ("kind", KINDS), ("visibility", ("private", *SHARED))):
        if (value := getattr(request, key)) and value not in choices:
            raise Refused(f"there is no {key} `{value[:40]}`", hint=f"use {', '.join(choices)}")
    texts = (getattr(request, key) for key in _TEXTS)
    if sum(len(text or "") for text in (*texts, *request.applies_to)) > MAX_CHARACTERS:
        raise Refused(
            f"an entry is one rule or fact, of at most {MAX_CHARACTERS:,} characters",
            hint="capture a longer text instead",
        )


def _likely_type(request: EntryRequest, parts: Parts) -> str:
    if request.project or request.applies_to or request.kind in ("decision", "warning", "risk"):
        return "project"
    if parts.why or parts.how or request.kind == "procedure" or _ORDER.search(parts.rule):
        return "feedback"
    return "reference" if "://" in parts.rule else "user"


def _completed(parts: Parts, request: EntryRequest, by_owner: bool) -> Parts:
    """Fill in a missing Why or How for the owner. Raise Refused for anyone else."""
    if not by_owner:
        raise Refused(
            "a feedback or project entry needs `why` and `how`",
            hint="say what happened to earn it, and when it applies next",
        )
    where = " or ".join(f"`{_line(path)}`" for path in request.applies_to) or _line(
        request.project or ""
    )
    return Parts(
        parts.rule,
        parts.why or f"The owner asked for this on {clock.now():%Y-%m-%d}.",
        parts.how or (f"When working on {where}." if where else "Whenever it bears on the work."),
    )


def _instant(written: str) -> str:
    time = parse_time(written)
    if time <= clock.now():
        raise Refused(f"{written[:40]} has passed already", hint="give a later date")
    return stamp(time) if ":" in written else f"{time:%Y-%m-%d}"


def _clean(text: str) -> str:
    return without_markers(printable(mask(unix_lines(text))[0])).strip().removeprefix("\ufeff")


def _line(text: str) -> str:
    return one_line(_clean(text))
