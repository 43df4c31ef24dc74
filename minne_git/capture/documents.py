"""Which parts of a document are new, and on which day each was written."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from minne_git.capture import format1
from minne_git.capture.changes import Piece, bare_lines, new_paragraphs
from minne_git.capture.file_dates import GUESSED, FileDates, When
from minne_git.capture.item import Item
from minne_git.capture.known import Known
from minne_git.capture.note_dates import Section, dated_sections, stated_change
from minne_git.capture.parts import Paragraph
from minne_git.formats.citations import Citation
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown import frontmatter
from minne_git.markdown.quoting import all_private, is_marked_private
from minne_git.repo.ledger import Ledger
from minne_git.repo.sources import Sources
from minne_git.text.strings import one_line


def sections_of(item: Item, dates: FileDates) -> list[Section]:
    """Split a document into its days, and record in `dates` what dated it."""
    sections = dated_sections(item.text, item.time, dates)
    sources = [section.when.source for section in sections]
    dates.sources[item.document or ""] = GUESSED if GUESSED in sources else sources[-1]
    return sections


class Documents:
    def __init__(
        self,
        known: Known,
        ledger: Ledger,
        sources: Sources,
        withdraw: Callable[[Iterable[Citation]], None],
    ) -> None:
        self._known, self._ledger, self._sources = known, ledger, sources
        self._withdraw = withdraw
        self._first_seen: set[tuple[object, ...]] = set()  # The sections that came just now.

    def new_parts(
        self, item: Item, found_at: datetime, dates: FileDates | None
    ) -> Iterator[tuple[Item, list[Paragraph]]]:
        """Yield the new paragraphs of each day, with an item that has their time."""
        if dates:
            sections = sections_of(item, dates)
        else:
            sections = [Section(item.text, When(item.time or found_at, "metadata"))]
        earlier = self._from_format_1(item, dates.path if dates else None)
        misdated = self._withdraw_misdated(item, dates) if dates else set()
        changed = self._stated_change(item, dates) if dates else None
        is_private = is_marked_private(item.text)
        shown = replace(item, window=all_private(item.window), url=None) if is_private else item
        for section in sections:
            if is_private:
                section = replace(section, text=all_private(section.text))
            new, is_edit = self._new_in(item, section, earlier, misdated)
            time = section.when.time
            if new and is_edit and dates:
                time = max(time, changed or dates.changed())
            if new:
                yield replace(shown, time=time), new

    def _new_in(
        self, item: Item, section: Section, earlier: set[str], misdated: set[str]
    ) -> tuple[list[Paragraph], bool]:
        """Return a section's new paragraphs, and whether it was imported before."""
        name = ("section", item.document, item.time, one_line(section.label))
        if self._known.is_new(*name):
            self._first_seen.add(name)
        is_edit = name not in self._first_seen
        # The whole text is recognised wherever it lies, so a moved folder is not imported again.
        is_own_time = section.when.source in ("heading", "metadata", "path")
        whole = (item.window, section.when.time if is_own_time else None, one_line(section.text))
        has_moved = not self._known.is_new("whole", *whole)

        def is_new(piece: Piece, key: tuple[object, ...]) -> bool:
            nonlocal is_edit
            is_unseen = self._known.is_new(*name, *key)
            if not (earlier or misdated):
                return is_unseen and not has_moved
            lines = bare_lines("\n".join(piece.lines))
            is_edit = is_edit or bool(lines and lines <= earlier)
            return bool(lines & misdated) or (is_unseen and not has_moved and not lines <= earlier)

        block, body = frontmatter.split(section.text)
        new = new_paragraphs(body, is_new)
        is_edit = is_edit and not misdated
        if block and not is_edit and (new or not (body.strip() or has_moved or earlier)):
            new = [Paragraph(block, headings=(), opens_section=False), *new]
        return new, is_edit

    def _from_format_1(self, item: Item, path: Path | None) -> set[str]:
        """Return the lines that format 1 imported. They are looked for once for each document."""
        if not self._known.is_new("document", item.document, item.time):
            return set()
        return bare_lines(format1.imported_text(item, path, self._known.has))

    def _stated_change(self, item: Item, dates: FileDates) -> datetime | None:
        """Return the note's `updated` time, unless it has stood there since the last import."""
        time = stated_change(item.text, dates)
        return time if time and self._known.is_new("updated", item.document, time) else None

    def _withdraw_misdated(self, item: Item, dates: FileDates) -> set[str]:
        """Take back the unread snapshots of a note whose day was a guess and is now known.

        Return their lines, which are then captured again.
        """
        source = dates.sources[item.document or ""]
        if source == GUESSED:
            self._known.is_new("guessed", item.document)
            return set()
        if source == "git" or not self._known.has("guessed", item.document):
            return set()
        if not self._known.is_new("redated", item.document):
            return set()
        snapshots = self._unread.get((item.url or "", item.app), [])
        self._withdraw(snapshot.citation for snapshot in snapshots)
        return bare_lines("\n".join(snapshot.text for snapshot in snapshots))

    @cached_property
    def _unread(self) -> dict[tuple[str, str], list[Snapshot]]:
        found = defaultdict(list)
        for snapshot in filter(None, map(self._sources.snapshot, self._ledger.unread())):
            if snapshot.url:
                found[snapshot.url, snapshot.app].append(snapshot)
        return found
