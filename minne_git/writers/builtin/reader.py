"""From a snapshot's text to its turns: who said each, and under what heading."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile

from minne_git.formats.slugs import name_key
from minne_git.formats.snapshots import Snapshot, is_forward, read_mail
from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, parse_document
from minne_git.markdown.quoting import without_comments
from minne_git.text.sentences import cut, sentences_in
from minne_git.text.strings import one_line
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import (
    Person,
    announces_attendees,
    attendees_in,
    has_given_name,
    leading_list,
    looks_like_name,
    parse_people,
    parse_person,
    take_attendance,
)
from minne_git.writers.builtin.turns import (
    LONGEST_QUOTE,
    Document,
    Reading,
    Thread,
    Turn,
    document_of,
    is_file,
    referenced_thread,
    titled_thread,
)

# From here on a mail only signs off, or repeats the one that it answers.
_END_OF_MAIL = re.compile(
    r"(?im)^(?:-- ?|-+ ?original message ?-+|_{10,}"
    r"|(?:(?:best|kind|warm) )?(?:regards|wishes),?|(?:yours )?sincerely,?|(?:best|cheers),)$"
)
_QUOTED = re.compile(r"(?m)^(?:>.*|On .{5,200} wrote:|[A-Z][a-z]+(?:-[a-z]+)*-[Bb]y: .*)$")
_FORWARDED = re.compile(r"(?im)^\W*(?:begin )?forwarded message\W*$")

_LABELLED_SHARE = 0.3  # Of the lines, below which labels are taken for part of a document.
_STAMP = r"(?:\[[\d/.:, APMapm-]{4,24}\] +|(?:[\d/.-]{6,10},? )?\d\d?:\d\d(?::\d\d)?(?: -)? +)?"
_ASIDE = r"(?: \([^()]{1,30}\))?"
LABEL = re.compile(rf"{_STAMP}[*_]*@?([^:*()\n]{{1,40}}?){_ASIDE}[*_]*:[*_]*(?: +|$)")
_LEAD = re.compile(rf"@?([^,–—()]{{2,30}}?){_ASIDE}(?:,| ?[-–—]) +")
_DASH = re.compile(r"^[-–—] +")
_BRACKETED = re.compile(rf"{_STAMP}[\[<]([^\[\]<>]{{2,30}})[\]>]:? +")

_KEPT_READINGS = 300
_LONGEST_ITEM_TITLE = 7
_LONGEST_LIST = 20  # Items that may be quoted together with their lead-in.
_LONGEST_OUTLINE = 200  # Characters of such a list, if it is nested.
_SHORTEST_LEAD_IN = 3  # Words. Fewer are a label, such as `Action items:`.
_BOLD_LINE = re.compile(r"(?m)^\*\*(?!(?:[^\s*:]+ ){3,}[^\s*:]+\**:)([^*:\n]{2,80}):?\*\*:? *$")
_OTHER_MARKER = re.compile(r"\s*(?:•|[a-z]\)) ")


@dataclass(frozen=True)
class Envelope:
    body: str
    author: Person | None = None
    recipients: list[Person] = field(default_factory=list)
    subject: str | None = None  # None for what is not a mail.
    is_commit: bool = False


def open_envelope(text: str) -> Envelope:
    block, text = frontmatter.split(text)
    fields = frontmatter.read_texts(block)
    if written := fields.get("author") or fields.get("authors"):
        authors = parse_people(written.strip("[]"))
        return Envelope(text, authors[0] if len(authors) == 1 else None)
    headers, body = read_mail(text)
    if not {"from", "author"} & headers.keys() or not (body or "subject" in headers):
        return Envelope(text)
    body = _QUOTED.sub("", body)
    if "from" not in headers:
        summary = headers.get("subject", "")
        return Envelope(
            f"{summary}\n\n{body}", parse_person(headers["author"]), is_commit="subject" in headers
        )
    recipients = parse_people(f"{headers.get('to', '')}, {headers.get('cc', '')}")
    if _FORWARDED.search(body) or is_forward(headers.get("subject", "")):
        # Most of the words are somebody else's.
        return Envelope(body, None, recipients, headers.get("subject", ""))
    written_now = _END_OF_MAIL.split(body, maxsplit=1)[0]
    postscripts = re.findall(r"(?m)^P\.? ?S\b.*", body[len(written_now) :])
    body = "\n\n".join([written_now, *postscripts])
    return Envelope(body, parse_person(headers["from"]), recipients, headers.get("subject", ""))


class Speakers:
    def __init__(self, text: str, snapshot: Snapshot) -> None:
        self._window = "" if is_file(snapshot) else snapshot.window
        self._is_chat = not words.CHAT_APPS.isdisjoint(words.tokens(snapshot.app))
        self._present: set[str] = set()
        found = (LABEL.match(line.lstrip("-* ")) for line in text.split("\n") if ":" in line)
        labels = list(filter(None, found))
        self._labels = Counter(label[1] for label in labels)
        lines = sum(bool(line.strip()) for line in text.split("\n"))
        self._is_transcript = len(labels) >= _LABELLED_SHARE * lines
        is_talk = (label for label in labels if label.string[label.end() :].count(" ") > 2)
        self._talkers = {label[1] for label in is_talk}

    def expect(self, people: list[Person]) -> None:
        for name in (name for person in people for name in short_names(person)):
            # Initials count in capitals only, or `So, …` would be said by Sara Olsen.
            self._present |= {name} if name.isupper() else {name, name_key(name)}

    def is_present(self, name: str) -> bool:
        return name in self._present or name_key(name) in self._present

    def split(self, line: str) -> tuple[str | None, str]:
        """The speaker, if the line names one, and what they said."""
        if (label := LABEL.match(line)) and self._is_speaker(label[1]):
            return label[1], _DASH.sub("", line[label.end() :])
        lead = (_BRACKETED.match(line) or _LEAD.match(line)) if self._present else None
        # A guest may be missing from the list. `Ada, …` would as likely be said to her.
        is_guest = lead and "," not in lead[0] and has_given_name(lead[1])
        if lead and (self.is_present(lead[1]) or is_guest):
            said = _DASH.sub("", line[lead.end() :])
            # `Ada, Bo and Cy will go` lists people, and none of them speaks.
            if not self.is_present(re.split(r",| and ", said)[0]):
                return lead[1], said
        return None, line

    def _is_speaker(self, label: str) -> bool:
        if self.is_present(label) or label.lower() in words.ROLES | words.SELF:
            return True
        if has_given_name(label) or (label.islower() and label in words.GIVEN_NAMES):
            return True
        if label.islower() and " " not in label:
            # Elsewhere this opens a setting, a log line or the title of a change.
            return self._is_chat and label in self._talkers - words.LABELS
        # `Deposit: 400` has the same shape, so an unknown name needs a conversation around it.
        is_dialogue = len(self._labels) > 1 and self._labels[label] > 1 and self._is_transcript
        is_message = (self._is_chat or label in self._window) and label in self._talkers
        return looks_like_name(label) and (is_dialogue or is_message)


def short_names(person: Person) -> set[str]:
    """What minutes may call an attendee: `Ada Berg`, `Ada`, `Ada B`, `AB` or a handle."""
    parts = person.name.split()
    names = {person.name, parts[0], person.handle}
    if len(parts) > 1:
        names |= {f"{parts[0]} {parts[-1][0]}", f"{parts[0]} {parts[-1]}"}
        names.add("".join(part[0] for part in parts))
    if re.fullmatch(rf"{re.escape(parts[0][0])}[A-Z]{{1,2}}", person.role):
        names.add(person.role)  # `Ada Berg (ABG)`
    return names - {""}


class Readings:
    """Reads snapshots, and keeps the latest since the next batch looks back at them."""

    def __init__(self) -> None:
        self._kept: dict[Snapshot, Reading] = {}

    def of(self, snapshots: Iterable[Snapshot]) -> list[Reading]:
        readings: list[Reading] = []
        parts: dict[Document, list[Reading]] = {}
        for snapshot in snapshots:
            before = parts.setdefault(document_of(snapshot), [])
            reading = self._kept.pop(snapshot, None) or _read(snapshot, before)
            self._kept[snapshot] = reading
            before.append(reading)
            readings.append(reading)
        self._kept = dict(list(self._kept.items())[-_KEPT_READINGS:])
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
    is_notice: bool = False

    def under(self, thread: Thread | None) -> "_Place":
        if not thread or any(outer.covers(thread) for outer in self.threads):
            return self
        if self.threads and self.threads[0].reference and not thread.reference:
            return self  # A numbered item is never divided.
        return replace(self, threads=(thread,) if thread.reference else (thread, *self.threads))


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
        place = self._enter(place, titled_thread(reading.snapshot.window.partition(" › ")[2]))
        text = _BOLD_LINE.sub(r"###### \1", without_comments(envelope.body))
        outline = parse_document(text)
        if self._last and " › " in reading.snapshot.window:
            self._carry_on(outline, _Place(self._last[0].threads))
        self._section(outline, place)
        reading.is_meeting = bool(self._present)
        if reading.author and not reading.is_meeting:
            for turn in reading.turns:
                turn.speaker = turn.speaker or reading.author.name
        if is_file(reading.snapshot) and not reading.is_meeting:
            self._file_under_title(titled_thread(reading.title))

    def _outermost(self) -> Thread | None:
        """A mail's subject, or the folder that a commit or a coding session is about."""
        title, envelope = self._reading.title, self._envelope
        if envelope.subject is not None:
            return titled_thread(envelope.subject or title)
        is_coding = envelope.is_commit or envelope.body.startswith(("User: ", "Assistant: "))
        is_folder = re.fullmatch(r"[\w.-]+", title)
        return Thread(title, is_project=True) if is_coding and is_folder else None

    def _carry_on(self, outline: Block, place: _Place) -> None:
        """A part that opens with indented lines was cut out of a long item."""
        inside = list(takewhile(lambda node: node.text[:1].isspace(), outline.children))
        del outline.children[: len(inside)]
        self._section(Block("item", "", children=inside), place)

    def _file_under_title(self, title: Thread | None) -> None:
        """A note that is no journal entry is about one thing, whatever its headings are."""
        if not title:
            return
        reading = self._reading
        is_dated = reading.snapshot.window.partition(" › ")[0] != reading.title
        if not is_dated and not re.search(rf"(?m)^#+ .*{reading.day}", reading.snapshot.text):
            reading.own_thread = title
            reading.threads = [thread for thread in reading.threads if thread.reference]
        reading.threads.append(title)
        kept = set(reading.threads)
        for turn in reading.turns:
            turn.threads = (*(thread for thread in turn.threads if thread in kept), title)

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
            # Lines right under an agenda item belong to it, indented or not.
            place = outer if node.gap else place
            # A message runs on until a blank line, and a coding client's until the next.
            runs_on = (node.kind == "paragraph" and not node.gap) or speaker in (
                "User",
                "Assistant",
            )
            running = speaker if runs_on and not self._present else None
            turns = len(self._reading.turns)
            items = self._list_of(node, nodes[at + 1 : at + _LONGEST_LIST + 2])
            place, speaker = self._paragraph(node, place, outer, running, items)
            if any(turn.list_length for turn in self._reading.turns[turns : turns + 1]):
                listed.update(items)

    def _paragraph(
        self, node: Block, place: _Place, outer: _Place, running: str | None, items: list[Block]
    ) -> tuple[_Place, str | None]:
        """Return where the next line stands, and who spoke this one."""
        text = node.prose
        speaker, said = self._speakers.split(text)
        heads = any(child.kind == "item" for child in node.children)
        is_top = node.kind == "item" and not node.text.startswith(("  ", "\t"))
        if is_top and not speaker and (item := referenced_thread(text, heads_text=heads)):
            place = self._enter(outer, item)
            self._section(node, place)
            return place, None
        if is_top and heads and self._is_title(said) and (item := titled_thread(said)):
            self._section(node, replace(self._enter(outer, item), speaker=speaker))
            return outer, None
        speaker = speaker or running or place.speaker
        listed = "".join(f" {one_line(item.text)}" for item in items)
        if said:
            turn = Turn(said + listed, speaker, place.threads, place.is_notice, len(listed))
            self._reading.turns.append(turn)
        if listed:
            return place, speaker
        introduces = not said or said.endswith(":")
        self._section(node, replace(place, speaker=speaker if introduces else None))
        return place, speaker

    def _is_title(self, text: str) -> bool:
        """A few words that name something, and are no sentence or remark."""
        parts = words.tokens(text)
        is_phrase = len(parts) <= _LONGEST_ITEM_TITLE and not re.search(r"[.?!,](?: |$)", text)
        has_clause = any(word in words.FUNCTION_WORDS for word in {*parts} - words.JOINERS)
        return is_phrase and not has_clause and not self._speakers.is_present(text.split(" ")[0])

    def _heading(self, node: Block, place: _Place) -> None:
        name = words.gist(node.content).lstrip("0123456789. ")
        if announces_attendees(node.content):
            listed = leading_list(node.children)
            self._attend(attendees_in(listed))
            del node.children[: len(listed)]
            self._section(node, place)
        elif name == "next meeting":  # No subject, but its lines mean nothing without it.
            self._section(node, _Place((Thread("Next meeting"),)))
        elif name in words.STANDING_NOTICES:
            self._section(node, replace(place, is_notice=True))
        elif name not in words.NAVIGATION:
            # The first heading is the document's title, which the snapshot has already.
            is_title = node.level == 1 and node.content in self._reading.snapshot.window
            _, text = self._speakers.split(node.content)
            self._section(node, self._enter(place, None if is_title else titled_thread(text)))

    def _without_attendance(self, nodes: list[Block]) -> list[Block]:
        people, rest = take_attendance(nodes)
        self._attend(people)
        return rest

    def _attend(self, people: list[Person]) -> None:
        self._reading.attendees += people
        self._present += people
        self._speakers.expect(people)

    def _list_of(self, node: Block, following: list[Block]) -> list[Block]:
        """Return the list that a paragraph leads into, unless its items are turns of their own."""
        items = _introduced_list(node, self._speakers.split(node.prose)[1], following)
        return [] if any(self._speakers.split(item.prose)[0] for item in items) else items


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
