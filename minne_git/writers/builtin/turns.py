"""A snapshot once it has been read: who was there, and who said what under which heading."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from minne_git.formats.snapshots import Snapshot
from minne_git.text.dates import without_date
from minne_git.text.sentences import sentence_spans
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import Mention, Person, mentions
from minne_git.writers.builtin.threads import Thread

LONGEST_QUOTE = 600
_OWNERS_APP = "Note"  # The app of `minne capture`, unless another is given.
_NOTES_APP = "Notes"  # That of imported markdown.
_OPENS_WITH_LABEL = re.compile(r"[^\n:#]{1,40}: ")
_PROMPT = re.compile(r"(?m)^(?:\S+@\S+ ?\S*)?[$%❯] [a-z.]")

Document = tuple[str, str]


@dataclass(eq=False)
class Sentence:
    """One sentence of a turn, or several that stand together."""

    turn: "Turn"
    start: int
    end: int

    @cached_property
    def text(self) -> str:
        return self.turn.text[self.start : self.end]

    @cached_property
    def plain(self) -> str:
        return words.plain(self.text)

    @cached_property
    def content(self) -> list[str]:
        return words.content_words(self.text)

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(mentions(self.text))


@dataclass(eq=False)
class Turn:
    """A paragraph, list item or message."""

    text: str
    speaker: str | None = None
    threads: tuple[Thread, ...] = ()  # What it stands under, the innermost first.
    is_notice: bool = False  # It stands in a section that is copied from meeting to meeting.
    list_length: int = 0  # So many characters at the end are a list that the text leads into.

    @property
    def thread(self) -> Thread | None:
        return self.threads[0] if self.threads else None

    @cached_property
    def sentences(self) -> list[Sentence]:
        spans = list(sentence_spans(self.text[: len(self.text) - self.list_length]))
        if self.list_length:
            spans[-1] = spans[-1][0], len(self.text)
        return [Sentence(self, start, end) for start, end in spans]


@dataclass(eq=False)
class Reading:
    snapshot: Snapshot
    attendees: list[Person] = field(default_factory=list)
    author: Person | None = None  # Of a mail, commit or document.
    recipients: list[Person] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)  # With those that nobody spoke on.
    own_thread: Thread | None = None  # The title, if this is a note that the owner named.
    turns: list[Turn] = field(default_factory=list)
    is_meeting: bool = False

    @property
    def day(self) -> str:
        return self.snapshot.citation.day

    @cached_property
    def title(self) -> str:
        return without_date(self.snapshot.window.partition(" › ")[0])

    def shows(self, text: str) -> bool:
        return words.gist(text) in self._gist

    @cached_property
    def _gist(self) -> str:
        return words.gist(f"{self.snapshot.window}\n{self.snapshot.text}")

    @cached_property
    def document(self) -> Document:
        return document_of(self.snapshot)

    @property
    def people(self) -> list[Person]:
        return [*self.attendees, *filter(None, [self.author]), *self.recipients]

    @cached_property
    def is_terminal(self) -> bool:
        return bool(_PROMPT.search(self.snapshot.text))

    @cached_property
    def is_owners_note(self) -> bool:
        """Whether the owner typed it in order to have it remembered."""
        is_short = len(self.snapshot.text) <= LONGEST_QUOTE
        return self.snapshot.app == _OWNERS_APP and is_short and not self.people


def is_file(snapshot: Snapshot) -> bool:
    """Whether it is a note or document. Mails, commits and chats are imported from files too."""
    is_prose = snapshot.app == _NOTES_APP or " › " in snapshot.window
    is_message = not is_prose and _OPENS_WITH_LABEL.match(snapshot.text)
    return (snapshot.url or "").startswith("file:") and not is_message


def document_of(snapshot: Snapshot) -> Document:
    """The parts of one imported file share this; every other snapshot has its own."""
    return snapshot.citation.day, str(snapshot.url if is_file(snapshot) else snapshot.citation)
