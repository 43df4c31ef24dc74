"""From a snapshot's text to its turns: who said each, and under what heading."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

from minne_git.formats.claims import Kind
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, parse_document, with_markdown_headings
from minne_git.markdown.quoting import without_comments
from minne_git.text.dates import without_date
from minne_git.text.sentences import cut, sentences_in
from minne_git.text.strings import one_line
from minne_git.writers.builtin import words
from minne_git.writers.builtin.envelope import open_envelope
from minne_git.writers.builtin.people import (
    Person,
    announces_attendees,
    attendees_in,
    leading_list,
    take_attendance,
)
from minne_git.writers.builtin.speakers import Speakers
from minne_git.writers.builtin.turns import (
    LONGEST_QUOTE,
    Document,
    Reading,
    Thread,
    Turn,
    document_of,
    is_file,
    is_telling,
    numbered_thread,
    reference_in,
    thread_of,
)

_LONGEST_ITEM_TITLE = 25  # Words.
_LONGEST_LIST = 20  # Items that may be quoted together with their lead-in.
_LONGEST_OUTLINE = 200  # Characters of such a list, if it is nested.
_SHORTEST_LEAD_IN = 3  # Words. Fewer are a label, such as `Action items:`.
_BOLD_LINE = re.compile(r"(?m)^\*\*(?!(?:[^\s*:]+ ){3,}[^\s*:]+\**:)([^*:\n]{2,80}):?\*\*:? *$")
_FIELD = re.compile(r"(?m)^\*\*[^*:\n]{2,30}(?::\*\*|\*\*:) +\S")
_BOX = re.compile(r"\s*(?:[-*+]|\d+[.)]) +\[([ xX])\]")
_LISTS: dict[Kind, re.Pattern[str]] = {
    "action": re.compile(
        r"(?:\w+ )?(?:actions?(?: items?| points?)?|to ?dos?|tasks|next steps?|follow ups?)"
        r"|next|(?:plans? for )?tomorrow"
    ),
    "decision": re.compile(r"(?:\w+ )?(?:decisions?(?: made)?|decided|agreed|resolutions)"),
    "status": re.compile(r"done|completed|accomplishments|progress"),
}
_AGENDA = re.compile(r"(?i)agenda|announce|topics|meeting|discussion|business")
_SERIES = re.compile(
    r"(?i)\b(?:meeting|minutes|call|sync|stand-?up|agenda|journal|diary|\w*log|logbook|committee)s?\b"
)
# A title that is numbered, long or a question heads an essay, and names no subject.
_TELLS = re.compile(r"\d+ |(?:\S+ ){6}|.*\?$")
_OLD_MINUTES = re.compile(r"(?:last|previous) (?:week|month|meeting)(?: s)? (?:minutes|notes)")
_OTHER_MARKER = re.compile(r"\s*(?:•|[a-z]\)) ")


def read_all(snapshots: Iterable[Snapshot]) -> list[Reading]:
    """Read snapshots in order. A later part of a file knows who attended an earlier one."""
    parts: dict[Document, list[Reading]] = {}
    readings = []
    for snapshot in snapshots:
        before = parts.setdefault(document_of(snapshot), [])
        readings.append(_read(snapshot, before))
        before.append(readings[-1])
    return readings


def _read(snapshot: Snapshot, earlier_parts: list[Reading]) -> Reading:
    reading = Reading(snapshot)
    if not snapshot.page:
        _Reader(reading, earlier_parts).read()
    if snapshot.page or (reading.is_owners_note and not reading.turns):
        reading.turns = _whole(snapshot.text)
    return reading


def _whole(text: str) -> list[Turn]:
    """Every paragraph and item of a text that the owner asked to keep."""
    lines: list[str] = []
    listed: set[Block] = set()
    blocks = list(parse_document(text).walk())
    for at, block in enumerate(blocks):
        if block.kind == "code":
            lines += map(one_line, block.text.split("\n"))
        elif block not in listed:
            items = _introduced_list(block, block.prose, blocks[at + 1 : at + _LONGEST_LIST + 2])
            lines.append(" ".join([block.prose, *(one_line(item.text) for item in items)]))
            listed.update(items)
    worded = [line for line in lines if re.search(r"\w", line)] or [one_line(text)]
    return [Turn(piece.strip()) for line in worded if line for piece in cut(line, LONGEST_QUOTE)]


@dataclass(frozen=True)
class _Place:
    """What a line inherits from the headings and items above it."""

    threads: tuple[Thread, ...] = ()
    speaker: str | None = None
    presenter: str | None = None  # Whose item it is. Its points may still be anybody's words.
    is_notice: bool = False
    listed_as: Kind | None = None
    is_agenda: bool = False  # A box here marks an item as dealt with, and is no task.
    is_in_item: bool = False
    lead_in: str = ""

    def under(self, thread: Thread | None) -> "_Place":
        if not thread or any(outer.covers(thread) for outer in self.threads):
            return self
        if self.threads and self.threads[0].is_numbered and not thread.is_numbered:
            return self  # A numbered item is never divided.
        return replace(self, threads=(thread,) if thread.is_numbered else (thread, *self.threads))


def _with_bold_lines_as_headings(text: str) -> str:
    """Where items have fields such as `**Summary:** …`, a bold `Analysis:` is one more of those."""
    has_fields = "\n#" in f"\n{text}" and len(_FIELD.findall(text)) > 1
    return _BOLD_LINE.sub(lambda b: b[0] if has_fields and ":" in b[0] else f"###### {b[1]}", text)


def _kind_listed(label: str) -> Kind | None:
    """Return what stands under a heading or lead-in such as `Next steps`."""
    name = words.gist(label) if len(label) < 40 else ""
    return next((kind for kind, heading in _LISTS.items() if heading.fullmatch(name)), None)


class _Reader:
    def __init__(self, reading: Reading, earlier_parts: list[Reading]) -> None:
        self._reading = reading
        self._present = [person for part in earlier_parts for person in part.attendees]
        self._last = [turn for part in earlier_parts[-1:] for turn in part.turns[-1:]]
        self._envelope = open_envelope(reading.snapshot.text)
        self._speakers = Speakers(self._envelope.body, reading.snapshot)
        self._speakers.expect(self._present)

    def read(self) -> None:
        reading, envelope = self._reading, self._envelope
        reading.author, reading.recipients = envelope.author, envelope.recipients
        place = self._enter(_Place(), self._outermost())
        heading = reading.snapshot.window.partition(" › ")[2]
        if heading and not re.match(rf"\s*#+ +{re.escape(heading)}", envelope.body):
            place = self._under_heading(heading, place)
        text = with_markdown_headings(without_comments(envelope.body))
        outline = parse_document(_with_bold_lines_as_headings(text))
        if self._last:
            self._carry_on(outline, replace(place, threads=self._last[0].threads, is_in_item=True))
        self._section(outline, place)
        reading.is_meeting = bool(self._present)
        if reading.author and not reading.is_meeting:
            for turn in reading.turns:
                turn.speaker = turn.speaker or reading.author.name
        if is_file(reading.snapshot) and not reading.is_meeting:
            self._file_under_title()

    def _outermost(self) -> Thread | None:
        """A mail's subject, or the folder that a commit or a coding session is about."""
        title, envelope = self._reading.title, self._envelope
        if envelope.subject is not None:
            thread = thread_of(envelope.subject or title)
            return thread and replace(thread, is_subject_line=True)
        is_coding = envelope.is_commit or envelope.body.startswith(("User: ", "Assistant: "))
        is_folder = re.fullmatch(r"[\w.-]+", title)
        return Thread(title, is_project=True) if is_coding and is_folder else None

    def _carry_on(self, outline: Block, place: _Place) -> None:
        """A part that opens with indented lines was cut out of a long item."""
        inside = list(takewhile(lambda node: node.text[:1].isspace(), outline.children))
        del outline.children[: len(inside)]
        self._section(Block("item", "", children=inside), place)

    def _file_under_title(self) -> None:
        """Put a file's title around its headings. A note that is no journal is about just that."""
        reading = self._reading
        title = thread_of(reading.title)
        if not title or not is_telling(title.title) or _SERIES.search(title.title):
            return
        headings = [reading.snapshot.window, *re.findall(r"(?m)^#+ .*", reading.snapshot.text)]
        is_entry = "date" in frontmatter.read_texts(reading.snapshot.text)
        is_entry = is_entry or any(without_date(heading) != heading for heading in headings)
        title = replace(title, is_dated=is_entry)
        if not is_entry and not _TELLS.match(title.title):
            reading.own_thread = title
        reading.threads.append(title)
        for turn in reading.turns:
            turn.threads = (*(thread for thread in turn.threads if thread != title), title)

    def _enter(self, place: _Place, thread: Thread | None) -> _Place:
        inner = place.under(thread)
        if thread and inner is not place:
            self._reading.threads.append(thread)
        return inner

    def _section(self, parent: Block, outer: _Place) -> None:
        place, speaker = outer, None
        nodes = self._without_attendance(parent.children)
        listed: set[Block] = set()  # Items that were read together with their lead-in.
        for at, node in enumerate(nodes):
            if node.kind == "heading":
                self._heading(node, outer)
            if not node.is_prose or node in listed:
                continue
            if name := self._speakers.alone(node.prose):
                # As in a stand-up's notes, what is listed under a name is that person's.
                self._section(node, replace(outer, speaker=name))
                place = outer = replace(outer, speaker=name) if node.kind == "paragraph" else outer
                continue
            if node.kind == "paragraph" and (kind := _kind_listed(node.prose)):
                place = replace(outer, listed_as=kind)
                continue
            # A paragraph right under an agenda item belongs to it, and a list to its lead-in.
            if node.gap if node.kind == "paragraph" else place.listed_as == outer.listed_as:
                place = outer
            # A message runs on until a blank line, and a coding client's until the next.
            is_coding = speaker in ("User", "Assistant")
            runs_on = (node.kind == "paragraph" and not node.gap) or is_coding
            running = speaker if runs_on and not self._present else None
            items = self._list_of(node, nodes[at + 1 : at + _LONGEST_LIST + 2], place)
            if (place.is_agenda or not items) and (inner := self._item(node, place)):
                place, speaker = inner, None
                continue
            speaker = self._paragraph(node, place, running, items)
            listed.update(items)

    def _item(self, node: Block, outer: _Place) -> _Place | None:
        """Read an agenda item with its points. Return its place, or None if it is no such item."""
        if node.kind != "item":
            return None
        speaker, said = self._speakers.split(node.prose)
        if node.children and (kind := _kind_listed(said)):
            self._section(node, replace(outer, listed_as=kind, speaker=speaker or outer.speaker))
            return outer
        if outer.is_in_item or outer.listed_as or self._box_says(node, outer):
            return None
        numbered = None if speaker else numbered_thread(said)
        if not (numbered or outer.is_agenda or node.children):
            return None
        is_brief = len(words.tokens(said)) <= _LONGEST_ITEM_TITLE
        title = said if is_brief else sentences_in(said)[0]
        thread = numbered or thread_of(title)
        if thread and not thread.reference and node.children:
            below = node.children[0].prose
            is_a_link = len(words.tokens(below)) < 3
            thread = replace(thread, reference=reference_in(below) if is_a_link else "")
        if node.children and thread and not (thread.reference or is_telling(thread.title)):
            # It only groups items, as `Ongoing votes` or a person's name does.
            self._section(node, replace(outer, speaker=speaker or outer.speaker))
            return outer
        place = replace(self._enter(outer, thread), is_in_item=True)
        speaker = speaker or outer.speaker
        if not numbered:
            self._add(Turn(said, speaker, is_item_title=place.threads[:1] == (thread,)), place)
        self._section(node, replace(place, presenter=speaker))
        return place

    def _paragraph(
        self, node: Block, place: _Place, running: str | None, items: list[Block]
    ) -> str | None:
        """Read a paragraph or a point, with what is nested under it. Return who spoke it."""
        speaker, said = self._speakers.split(node.prose)
        speaker = speaker or running or place.speaker
        listed = "".join(f" {one_line(item.text)}" for item in items)
        turn = Turn(said + listed, speaker, listed_as=self._box_says(node, place))
        turn.list_length = len(listed)
        self._add(turn, place)
        if not listed:
            introduces = not said or said.endswith(":") or not self._present
            inner = replace(place, speaker=speaker if introduces else None, lead_in=said)
            self._section(node, replace(inner, listed_as=None, is_in_item=True))
        return speaker

    def _add(self, turn: Turn, place: _Place) -> None:
        if turn.text:
            turn.threads, turn.is_notice, turn.lead_in = (
                place.threads,
                place.is_notice,
                place.lead_in,
            )
            turn.presenter = place.presenter
            before = self._reading.turns[-1:]
            turn.opens_thread = all(t.is_item_title or t.threads != turn.threads for t in before)
            turn.listed_as = turn.listed_as or place.listed_as
            self._reading.turns.append(turn)

    def _box_says(self, node: Block, place: _Place) -> Kind | None:
        """An empty box is a task, and a ticked one reports it done."""
        box = _BOX.match(node.text)
        if not box or (place.is_agenda and not place.listed_as):
            return None
        return "action" if box[1] == " " else "status"

    def _heading(self, node: Block, place: _Place) -> None:
        name = words.gist(node.content).lstrip("0123456789. ")
        if announces_attendees(node.content):
            listed = leading_list(node.children)
            self._attend(attendees_in(listed))
            del node.children[: len(listed)]
            self._section(node, place)
        elif name in words.STANDING_NOTICES:
            self._section(node, replace(place, is_notice=True))
        elif node.level == 1 and (
            node.content in self._reading.snapshot.window or _SERIES.search(name)
        ):
            self._section(node, place)  # The document's title, which the snapshot has already.
        elif name not in words.NAVIGATION and not _OLD_MINUTES.match(name):
            self._section(node, self._under_heading(node.content, place))

    def _under_heading(self, heading: str, outer: _Place) -> _Place:
        speaker, text = self._speakers.split_heading(heading)
        if name := self._speakers.alone(heading):
            speaker, text = name, ""
        place = replace(outer, speaker=speaker or outer.speaker, listed_as=_kind_listed(text))
        thread = thread_of(text)
        if thread and (thread.reference or is_telling(thread.title) or _reports_a_deed(text)):
            return replace(self._enter(place, thread), is_agenda=False)
        is_agenda = bool(_AGENDA.search(text)) and (
            bool(self._present) or _has_boxes(self._envelope.body)
        )
        return replace(place, is_agenda=is_agenda or (outer.is_agenda and not place.listed_as))

    def _without_attendance(self, nodes: list[Block]) -> list[Block]:
        people, rest = take_attendance(nodes)
        self._attend(people)
        return rest

    def _attend(self, people: list[Person]) -> None:
        self._reading.attendees += people
        self._present += people
        self._speakers.expect(people)

    def _list_of(self, node: Block, following: list[Block], place: _Place) -> list[Block]:
        """Return the list that a paragraph leads into, unless its items are turns of their own."""
        items = _introduced_list(node, self._speakers.split(node.prose)[1], following)
        stand_alone = (self._speakers.split(i.prose)[0] or self._box_says(i, place) for i in items)
        return [] if any(stand_alone) else items


def _reports_a_deed(heading: str) -> bool:
    first = words.tokens(heading)[:1]
    return any(words.is_past(word) and words.verb_of(word) != "defer" for word in first)


def _has_boxes(text: str) -> bool:
    return "[ ]" in text or "[x]" in text.lower()


def _introduced_list(node: Block, said: str, following: list[Block]) -> list[Block]:
    """Return the items that finish a sentence such as `We chose three fields:`, if any do."""
    if not said.rstrip("*_").endswith(":") or len(words.tokens(said)) < _SHORTEST_LEAD_IN:
        return []
    outer = node.children if node.kind == "item" else []
    if node.kind == "paragraph":
        outer = list(
            takewhile(lambda b: b.kind == "item" or _OTHER_MARKER.match(b.text), following)
        )
    items = list(dict.fromkeys(inner for item in outer for inner in (item, *item.walk())))
    length = len(sentences_in(said)[-1]) + sum(len(one_line(item.text)) + 1 for item in items)
    # On one line, nothing shows what belongs to what, so only a short outline can be followed.
    longest = _LONGEST_OUTLINE if any(item.children for item in items) else LONGEST_QUOTE
    is_plain = all(item.is_prose for item in items)
    return items if is_plain and len(items) <= _LONGEST_LIST and length <= longest else []
