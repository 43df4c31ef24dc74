"""Recognising the notes that format 1 imported.

It knew a paragraph by a hash that included its time. So a note is dated here as it was then, and
none of this may change.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from minne_git.capture.item import Item
from minne_git.capture.parts import paragraphs
from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, lines_in, title_heading
from minne_git.markdown.quoting import all_private, is_marked_private
from minne_git.text.dates import UnclearDate, find_time, parse_time, without_date
from minne_git.text.encoding import decode_damaged
from minne_git.text.strings import one_line

_SUFFIXES = (".md", ".markdown", ".txt")
_LARGEST = 20_000_000
_DATE_KEYS = ("date", "time", "datetime", "timestamp", "created", "created_at", "date created")
_WEEKDAY = re.compile(r"\b(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?\b", re.IGNORECASE)


def imported_text(item: Item, path: Path | None, knows: Callable[..., bool]) -> str:
    """Return the paragraphs of a document that the ledger knows from format 1."""
    known = []
    with suppress(UnclearDate):  # Such a date ended the reading of a note.
        for part in _items(item, path):
            is_known_whole = knows(part.window, part.time, one_line(part.text))
            seen: Counter[tuple[str, ...]] = Counter()
            for paragraph in paragraphs(part.text):
                key = (*paragraph.headings[-1:], one_line(paragraph.words))
                seen[key] += 1
                if is_known_whole or knows(part.document, part.time, seen[key], *key):
                    known.append(paragraph.text)
    return "".join(known)


def has_imported(path: Path, clean: Callable[[Item], Item], knows: Callable[..., bool]) -> bool:
    """Say whether a file was imported as a note, and has not changed since."""
    if path.suffix.lower() not in _SUFFIXES or path.stat().st_size > _LARGEST:
        return False
    found = Item(text=decode_damaged(path.read_bytes()).lstrip("\n"), app="Notes")
    # Format 1 knew fewer kinds of secret, so it may have stored the text with no mask.
    for item in dict.fromkeys((clean(found), found)):
        with suppress(UnclearDate):
            if all(knows(p.window, p.time, one_line(p.text)) for p in _note(item, path.stem)):
                return True
    return False


def _items(item: Item, path: Path | None) -> Iterator[Item]:
    if not path:
        yield item
    elif path.suffix.lower() in _SUFFIXES and not item.time:
        yield from _note(item, path.stem)
    else:
        yield item
        yield replace(item, time=find_time(path.stem))


def _note(item: Item, name: str) -> Iterator[Item]:
    fields = frontmatter.read_texts(item.text)
    written = next((fields[key] for key in _DATE_KEYS if key in fields), None)
    opening = title_heading(frontmatter.body(item.text))
    heading = opening.content if opening and opening.text.startswith("#") else ""
    own_time = parse_time(written) if written else _day(heading) or _day(name)
    hide = all_private if is_marked_private(item.text) else str
    title = hide(one_line(fields.get("title") or heading or name))
    for time, text in _sections(item.text, own_time):
        yield replace(item, text=hide(text), window=title, time=time)


def _sections(text: str, own_time: datetime | None) -> Iterator[tuple[datetime | None, str]]:
    block, body = frontmatter.split(text)
    times: dict[tuple[Block, ...], datetime | None] = {(): own_time}
    time, lines, has_content = own_time, list[str](), False
    for line in lines_in(body, only_hashes=True):
        if line.is_heading:
            heading = line.headings[-1]
            is_title = heading.level == 1 and len(times) == 1
            named = None if is_title else _section_day(heading.content, bool(own_time))
            times[line.headings] = named or times[line.headings[:-1]]
            if times[line.headings] != time and has_content:
                yield time, block + "\n".join(lines)
                block, lines, has_content = "", [], False
            time = times[line.headings]
        elif line.text.strip():
            has_content = True
        lines.append(line.text)
    yield time, block + "\n".join(lines)


def _section_day(heading: str, is_note_dated: bool) -> datetime | None:
    rest = _WEEKDAY.sub("", heading).strip(" ,[")
    is_an_entry = not is_note_dated or rest[:1].isdigit() or not without_date(rest)
    return _day(heading) if is_an_entry else None


def _day(text: str) -> datetime | None:
    with suppress(UnclearDate):
        return find_time(text)
    return None
