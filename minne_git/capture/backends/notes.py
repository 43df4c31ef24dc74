"""Markdown and plain text (.md, .txt)."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import yaml

from minne_git.capture.backends._files import require_size
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.formats import frontmatter
from minne_git.formats.dates import UnclearDate, find_time, parse_time, without_date
from minne_git.formats.quoting import all_private, unbreakable
from minne_git.formats.text import decode

_SUFFIXES = (".md", ".markdown", ".txt")
_DATE_KEYS = ("date", "time", "datetime", "timestamp", "created", "created_at", "date created")
_MARKED_PRIVATE = re.compile(
    r"""(?im)^(?:visibility: *["']?private|private: *["']?(?:true|yes))\b"""
)
_HEADING = re.compile(r"(#{1,6})[ \t]+(.{1,300})$")
_WEEKDAY = re.compile(r"\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b", re.IGNORECASE)


@hookimpl
def minne_read_file(path: Path) -> Iterator[Item | Problem] | None:
    return _read(path) if path.suffix.lower() in _SUFFIXES else None


def _read(path: Path) -> Iterator[Item | Problem]:
    require_size(path, 20)
    text = decode(path.read_bytes()).lstrip("\n")
    fields = _fields(text)
    written = next((fields[key] for key in _DATE_KEYS if fields.get(key)), None)
    first_heading = _HEADING.match(frontmatter.split(text)[1].lstrip("\n").partition("\n")[0])
    heading = first_heading[2].strip() if first_heading and first_heading[1] == "#" else ""
    time = parse_time(written) if written else _first_date(heading, path.stem)
    origin = path.resolve()
    title = fields.get("title") or heading or path.stem
    is_private = bool(_MARKED_PRIVATE.search(frontmatter.split(text)[0]))
    for section_time, section in _dated_sections(text, time):
        yield Item(
            text=all_private(section) if is_private else section,
            app="Notes",
            window=all_private(title) if is_private else title,
            url=None if is_private else origin.as_uri(),
            time=section_time,
            document=str(origin),
        )


def _fields(text: str) -> dict[str, str]:
    """Other tools' frontmatter is full YAML, or not quite; one bad line must not hide the date."""
    fields = {}
    for line in frontmatter.split(text)[0].split("\n"):
        key, _, written = line.partition(":")
        key = key.rstrip().lower()
        if key in ("title", *_DATE_KEYS):
            try:
                value = yaml.load(written[:500], yaml.BaseLoader)
            except (yaml.YAMLError, RecursionError):
                value = None
            fields[key] = value if isinstance(value, str) else written.strip()
    return {key: value for key, value in fields.items() if value not in ("null", "~")}


def _first_date(*texts: str) -> datetime | None:
    """An unclear date is an error only when nothing else dates the file."""
    unclear = None
    for text in texts:
        try:
            if time := find_time(text):
                return time
        except UnclearDate as error:
            unclear = error
    if unclear:
        raise unclear
    return None


def _dated_sections(text: str, own_time: datetime | None) -> Iterator[tuple[datetime | None, str]]:
    """A journal holds many days. A dated heading dates everything until its section ends."""
    scopes = [(0, own_time)]
    lines: list[str] = []
    has_content = has_heading = False
    block, body = frontmatter.split(text)
    for line, in_fence in unbreakable(body):
        heading = None if in_fence else _HEADING.match(line)
        if heading:
            level, time = len(heading[1]), scopes[-1][1]
            scopes = [scope for scope in scopes if scope[0] < level]
            is_title = level == 1 and not has_heading
            if not is_title and (found := _section_date(heading[2], is_dated=bool(own_time))):
                scopes.append((level, found))
            if scopes[-1][1] != time and has_content:
                yield time, block + "\n".join(lines)
                block, lines, has_content = "", [], False
            has_heading = True
        lines.append(line)
        has_content = has_content or (not heading and bool(line.strip()))
    yield scopes[-1][1], block + "\n".join(lines)


def _section_date(heading: str, *, is_dated: bool) -> datetime | None:
    try:
        time = find_time(heading)
    except UnclearDate:
        if is_dated:
            return None
        raise
    # In a note that has a date, `## Launch on 2027-01-05` names a subject and not another entry.
    rest = _WEEKDAY.sub("", heading).strip(" ,[")
    return time if not is_dated or rest[:1].isdigit() or not without_date(rest) else None
