"""The profile, an entry, a page and a snapshot as the lines that a context gives of them."""

import re
from collections.abc import Callable, Iterator

from minne_git.formats.entries import Entry
from minne_git.formats.rules import kind_of, parts_of
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown.document import lines_in
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import inert, without_comments
from minne_git.recall.packing import size_of
from minne_git.review.terms import terms
from minne_git.text.sentences import cut
from minne_git.text.strings import one_line, shorten

_SNAPSHOT_CHARACTERS = 500


def profile_lines(text: str) -> Iterator[str]:
    """Without its title, its comments and the fields that were never filled in."""
    for line in without_comments(text).split("\n"):
        if line.strip() and not re.fullmatch(r"# .*|- [\w ]+: *", line):
            yield from cut(re.sub(r"^#+ ", "### ", line), 300)


def entry_line(entry: Entry, *, with_reasons: bool) -> str:
    rule, why, how = (one_line(unlinked(part)) for part in parts_of(entry.body))
    label = inert(", ".join(filter(None, [kind_of(entry), entry.project, *entry.applies_to])))
    reasons = [why and f"Why: {why}", how and f"How to apply: {how}"] if with_reasons else []
    return " ".join(filter(None, [f"- ({label})", rule, *reasons, f"`{entry.path}`"]))


def page_lines(body: str, wanted: set[str], size: int) -> Iterator[str]:
    """The lines that hold most of the `wanted` terms, in the page's order under their headings."""
    rows: list[tuple[int, str, str]] = []
    for line in lines_in(unlinked(body)):
        if line.text.strip() and not line.is_heading:
            above = [f"  {heading.content}:" for heading in line.headings if heading.level > 1]
            rows.append((len(rows), "".join(above[-1:]), f"  {shorten(line.text, 1000)}"))
    kept, headings = [], {""}
    for row in sorted(rows, key=lambda row: -len(wanted & terms(row[2]).keys()) if wanted else 0):
        if (cost := sum(size_of(text) + 1 for text in row[1:] if text not in headings)) <= size:
            kept.append(row)
            headings.add(row[1])
            size -= cost
    for _, heading, text in sorted(kept):
        yield from [heading, text] if heading and heading in headings else [text]
        headings.discard(heading)


def snapshot_line(snapshot: Snapshot, cleaned: Callable[[str], str]) -> str:
    labels = (shorten(cleaned(label), 60) for label in (snapshot.app, snapshot.window))
    about = inert(" · ".join(filter(None, [f"{snapshot.time:%Y-%m-%d %H:%M}", *labels])))
    text = inert(one_line(cleaned(snapshot.text))[: 2 * _SNAPSHOT_CHARACTERS])
    return f"- {about}: “{shorten(text, _SNAPSHOT_CHARACTERS)}” `{snapshot.citation}`"
