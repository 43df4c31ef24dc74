"""Adding a note to a page or profile that is there already. No line of that is lost."""

import re

from minne_git.capture.parts import Paragraph, paragraphs
from minne_git.formats.profile import FIELD
from minne_git.formats.slugs import name_key
from minne_git.markdown import frontmatter
from minne_git.markdown.document import lines_in
from minne_git.markdown.quoting import with_open_spans_closed
from minne_git.migrate.notes import ORIGIN, heading_of
from minne_git.text.strings import one_line

_PRIVATE = re.compile("</?private>", re.IGNORECASE)
_ITEM = re.compile(r"(?:[-*+]|\d+[.)]) ")


def joined_page(old: str, new: str) -> str:
    """Add a note to a page. In a field that differs, a newer import wins, but the owner first."""
    (block, body), own, theirs = frontmatter.split(old), *map(frontmatter.values, (old, new))
    body = _joined(body, frontmatter.body(new))
    changes = {}
    for key, value in theirs.items():
        if key in ("title", "summary"):
            if str(value).rstrip("…") not in one_line(block + body):
                changes[f"original_{key}"] = value
        elif key not in ("type", "sources", "last_updated"):
            is_free = ORIGIN in own or own.get(key) in (None, value)
            changes[key if is_free else f"original_{key}"] = value
    text = frontmatter.update(block, changes) + body
    return (
        frontmatter.update(text, {"last_updated": theirs["last_updated"]}) if text != old else old
    )


def _joined(old: str, new: str) -> str:
    """Add each paragraph or item that `old` lacks to the end of the section of its name."""
    lines, title = with_open_spans_closed(old.rstrip("\n")).split("\n"), name_key(heading_of(old))
    known, present = {_key(paragraph) for paragraph in paragraphs(old)}, set(lines)
    if name_key(heading_of(new)) == title and "<" not in heading_of(new):
        new = re.sub(r"\A\s*# .*", "", new)
    additions: dict[tuple[str, ...], list[str]] = {}
    for paragraph in paragraphs(new):
        if _key(paragraph) not in known and (words := _news(paragraph, present)):
            headings = tuple(h for h in paragraph.headings if not _PRIVATE.search(h))
            additions.setdefault(headings, []).append(words)
    for headings, texts in additions.items():
        at, missing = _end_of(lines, headings)
        continues = not missing and _ITEM.match(texts[0]) and _ITEM.match(lines[at - 1])
        lines[at:at] = ([] if continues else [""]) + "\n\n".join([*missing, *texts]).split("\n")
    # A heading with nothing new under it is words like any other.
    written = {line.strip().lower() for line in lines}
    bare = [line for line in _headings(new).values() if line.strip().lower() not in written]
    lines += (f"\n{line}" for line in bare if not _PRIVATE.search(line))
    return "\n".join(lines) + "\n" if additions or bare else old


def joined_profile(old: str, new: str) -> str:
    """Add a profile to the owner's, filling in the fields that they have left blank."""
    lines = old.split("\n")
    for line, _, _, is_inside in lines_in(new):
        found = None if is_inside or _PRIVATE.search(line) else FIELD.fullmatch(line)
        if found and found[2] and line not in lines:
            blanks = (n for n, blank in enumerate(lines) if _blank_field(blank) == found[1].lower())
            if (number := next(blanks, None)) is not None:
                lines[number] = line
    return _joined("\n".join(lines), new)


def _blank_field(line: str) -> str | None:
    found = FIELD.fullmatch(line)
    return found[1].lower() if found and not found[2] else None


def _key(paragraph: Paragraph) -> str:
    return "".join(_words(paragraph).split())


def _words(paragraph: Paragraph) -> str:
    """Return a paragraph's text, with its headings if a private span opens in one."""
    above = paragraph.text.removesuffix(paragraph.words)
    return (paragraph.text if _PRIVATE.search(above) else paragraph.words).strip("\n")


def _news(paragraph: Paragraph, present: set[str]) -> str:
    own = (words := _words(paragraph)).split("\n")
    is_divisible = not _PRIVATE.search(words) and not re.search("```|~~~", words)
    if is_divisible and all(line in present or _ITEM.match(line) for line in own):
        own = [line for line in own if line not in present]
    return "\n".join(own).strip("\n")


def _end_of(lines: list[str], headings: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
    """Return where a section's own text ends, and the headings that must be added there."""
    starts = list(_headings("\n".join(lines)))
    if headings:
        named = (n for n in starts if lines[n].strip().lower() == headings[-1].lower())
        if (start := next(named, None)) is None:
            return len(lines), tuple(h for h in headings[:-1] if h not in lines) + headings[-1:]
    else:
        start = starts[0] if heading_of("\n".join(lines)) and starts else -1
    end = next((n for n in starts if n > start), len(lines))
    while end > 1 and not lines[end - 1].strip():
        end -= 1
    return end, ()


def _headings(text: str) -> dict[int, str]:
    rows = enumerate(lines_in(text, only_hashes=True))
    return {number: line.text for number, line in rows if line.is_heading}
