"""Markdown and plain text (.md, .txt)."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from minne_git.capture.backends._files import require_size
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, lines_in, title_heading
from minne_git.markdown.quoting import all_private
from minne_git.text.dates import UnclearDate, find_time, parse_time, without_date
from minne_git.text.encoding import decode

_SUFFIXES = (".md", ".markdown", ".txt")
_DATE_KEYS = ("date", "time", "datetime", "timestamp", "created", "created_at", "date created")
_WEEKDAY = re.compile(r"\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b", re.IGNORECASE)


@hookimpl
def minne_read_file(path: Path) -> Iterator[Item | Problem] | None:
    return _read(path) if path.suffix.lower() in _SUFFIXES else None


def _read(path: Path) -> Iterator[Item | Problem]:
    require_size(path, 20)
    text = decode(path.read_bytes()).lstrip("\n")
    fields = frontmatter.read_texts(text)
    written = next((fields[key] for key in _DATE_KEYS if key in fields), None)
    opening = title_heading(frontmatter.body(text))
    heading = opening.content if opening and opening.text.startswith("#") else ""
    time = parse_time(written) if written else _first_date(heading, path.stem)
    origin = path.resolve()
    title = fields.get("title") or heading or path.stem
    is_private = _is_marked_private(fields)
    for section_time, section in _dated_sections(text, time):
        yield Item(
            text=all_private(section) if is_private else section,
            app="Notes",
            window=all_private(title) if is_private else title,
            url=None if is_private else origin.as_uri(),
            time=section_time,
            document=str(origin),
        )


def _is_marked_private(fields: dict[str, str]) -> bool:
    visibility, private = (fields.get(key, "").lower() for key in ("visibility", "private"))
    return visibility.startswith("private") or private.startswith(("true", "yes"))


def _first_date(*texts: str) -> datetime | None:
    """Return the first date in the texts. An unclear one raises only if none is clear."""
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
    """Split a journal into its days. A dated heading dates everything until its section ends."""
    block, body = frontmatter.split(text)
    times: dict[tuple[Block, ...], datetime | None] = {(): own_time}
    time, lines, has_content = own_time, list[str](), False
    # The ledger knows an item by its time, so underlined headings must not start to date any.
    for line in lines_in(body, only_hashes=True):
        if line.is_heading:
            heading = line.headings[-1]
            is_title = heading.level == 1 and len(times) == 1
            named = None if is_title else _section_date(heading.content, is_dated=bool(own_time))
            times[line.headings] = named or times[line.headings[:-1]]
            if times[line.headings] != time and has_content:
                yield time, block + "\n".join(lines)
                block, lines, has_content = "", [], False
            time = times[line.headings]
        elif line.text.strip():
            has_content = True
        lines.append(line.text)
    yield time, block + "\n".join(lines)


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
