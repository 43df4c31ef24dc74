"""Giving a note that was made by hand the frontmatter of a page."""

import re
from collections.abc import Container, Mapping
from datetime import date

from minne_git.errors import MinneError
from minne_git.formats.citations import cited_in, without_citations
from minne_git.formats.pages import (
    FOLDERS,
    MAX_TITLE,
    Overlay,
    is_hidden,
    is_page,
    is_titled,
    read_page,
)
from minne_git.formats.secrets import mask
from minne_git.lint.files import is_real_time
from minne_git.lint.policy import Policy
from minne_git.markdown import frontmatter
from minne_git.markdown.document import parse_document, title_heading
from minne_git.markdown.frontmatter import Value
from minne_git.markdown.links import file_stem, only_labels, unlinked
from minne_git.markdown.quoting import is_marked_private, without_comments, without_private
from minne_git.text.encoding import declared_encoding, decode
from minne_git.text.folding import caseless
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import one_line, printable, shorten

_NEEDED = {"title", "type", "summary", "sources", "last_updated"}
_LONGEST_SUMMARY = 160
_LINE_END = re.compile(r"\r\n|\r|\n")
_OBSIDIAN_COMMENT = re.compile(r"(?s)%%.*?(?:%%|\Z)")
_NOT_PROSE = ("|", "<", "!", "#", ">", "$$")


def add_frontmatter(files: Overlay, policy: Policy, today: date) -> None:
    """Add the keys that each page lacks. Frontmatter that cannot be read is left to its owner."""
    pages = (read_page(files[path]) for path in files if is_titled(path))
    titles = {caseless(page.title) for page in pages if page}
    for path in sorted(files):
        found = _read(files[path]) if is_page(path) and not is_hidden(path) else None
        if found is None or not policy.allows_repair(path, _finding(*found)):
            continue
        text, present = found
        if present.keys() >= _NEEDED:
            continue
        fields = _fields_for(path, text, present, titles, today)
        missing = {key: value for key, value in fields.items() if key not in present}
        files.put(path, _with_fields(files[path], missing))
        titles.add(caseless(str(missing.get("title", ""))))


def _read(data: bytes) -> tuple[str, dict[str, Value]] | None:
    """Return a note's text and fields, or None if adding fields would not mend it."""
    try:
        text = decode(data)
        present = frontmatter.values(text) if text.lstrip().startswith("---") else {}
    except MinneError:
        return None
    return (text, present) if present.get("type", "topic") in list(FOLDERS) else None


def _finding(text: str, present: Mapping[str, Value]) -> str:
    if not frontmatter.split(text)[0]:
        return "frontmatter_invalid"
    return "field_missing" if "type" in present else "type_missing"


def _fields_for(
    path: str, text: str, present: Mapping[str, Value], titles: Container[str], today: date
) -> dict[str, Value]:
    # The title and the summary are repeated in the index, so they hold nothing that is hidden.
    body = "" if is_marked_private(text) else without_private(frontmatter.body(text))
    body = _OBSIDIAN_COMMENT.sub("", without_comments(body))
    heading, stem = title_heading(body), file_stem(path)
    names = (_plain(heading.content, MAX_TITLE) if heading else "", stem)
    free = (name for name in names if name and caseless(name) not in titles)
    title = next(free, path.removesuffix(".md"))
    is_a_day = bool(re.fullmatch(r"\d{4}-\d\d-\d\d", stem)) and is_real_time(stem)
    is_daily = is_a_day and path.startswith(f"{FOLDERS['daily']}/")
    kind = present.get("type") or ("daily" if is_daily else "topic")
    fields: dict[str, Value] = {
        "title": title,
        "type": kind,
        "summary": _first_sentence(body) or title,
        "sources": list(dict.fromkeys(cited_in(body))),
        "last_updated": today.isoformat(),
    }
    return fields | {"date": stem} if kind == "daily" and is_a_day else fields


def _first_sentence(body: str) -> str:
    for block in parse_document(body).walk():
        if block.kind in ("paragraph", "item") and not block.content.startswith(_NOT_PROSE):
            prose = re.sub(r"^\[.\] ", "", _plain(block.content, 10 * _LONGEST_SUMMARY))
            if any(map(str.isalpha, prose)):
                return shorten(sentences_in(prose)[0], _LONGEST_SUMMARY)
    return ""


def _plain(markdown: str, limit: int) -> str:
    text = only_labels(unlinked(without_citations(mask(markdown)[0])))
    return shorten(printable(one_line(text)), limit)


def _with_fields(data: bytes, fields: Mapping[str, Value]) -> bytes:
    """Insert the fields in the file's own encoding and line ends, and change no byte of it."""
    mark, encoding = declared_encoding(data)
    written = data[len(mark) :].decode(encoding)
    ends = list(_LINE_END.finditer(written))
    lines = [line for key in fields for line in frontmatter.render_field(key, fields[key])]
    if block := frontmatter.split(decode(data))[0]:
        at = ends[len(frontmatter.inner_lines(block))].end()  # Ahead of the closing line.
    else:
        at, lines = 0, ["---", *lines, "---", ""]
    end = ends[0][0] if ends else "\n"
    added = "".join(line + end for line in lines)
    return mark + (written[:at] + added + written[at:]).encode(encoding)
