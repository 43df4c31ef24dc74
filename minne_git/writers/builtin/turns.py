"""A snapshot once it has been read: who was there, and who said what under which heading."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from minne_git.formats.slugs import name_key
from minne_git.formats.snapshots import Snapshot
from minne_git.text.dates import without_date
from minne_git.text.sentences import sentence_spans
from minne_git.text.strings import one_line, shorten
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import Mention, Person, has_given_name, mentions

# A ticket, or a document in one of the numbered series that are written with a space.
TICKET = re.compile(
    r"(?<![\w/-])(?:(?!(?:UTF|SHA|ISO|COVID|GPT|AES|CVE)-)(?:[A-Z]{3,10}-\d|[A-Z]{2}-\d\d)\d{0,5}"
    r"|(?:RFC|RFD|ADR|[A-Z]{1,2}[EI]P)[ -]\d{1,5})(?![\w-]|\.\d)"
)
_ISSUE = r"https?://[^/\s]+/(?P<place>[\w.-]+/[\w.-]+)/(?:-/)?[a-z_]+/(?P<number>\d+)[^\s)>]*"
_NUMBERED_LINK = re.compile(rf"\[[\w./-]*?#?\d+\]\({_ISSUE}\)\W*$")
_OTHER_LINK = re.compile(rf"{_ISSUE}\W*$")
_NUMBERING = re.compile(r"^(?:#+|(?i:item|topic) ?\d*[:.]|\d+(?:\.\d+)*[.)]|\d+\.\d+|[a-z]\)) ")
_REPLY = re.compile(r"(?i)^(?:(?:re|fwd?|sv|aw): *)+")
_FILLER = re.compile(
    r"(?i)^(?:updates?|report|discussion) (?:on|of|from|about) (?:the )?"
    r"|(?:[ :–—-]+(?:updates?|status|discussion|notes|follow-up|continued))+$"
)
_ASIDE = re.compile(r" [(\[]([^()\[\]]*)[)\]]$")
_MAX_TITLE_WORDS = 10
_MAX_TITLE = 90

LONGEST_QUOTE = 600
_OWNERS_APP = "Note"  # The app of `minne capture`, unless another is given.
_NOTES_APP = "Notes"  # That of imported markdown.
_OPENS_WITH_LABEL = re.compile(r"[^\n:#]{1,40}: ")
_PROMPT = re.compile(r"(?m)^(?:\S+@\S+ ?\S*)?[$%❯] [a-z.]")

Document = tuple[str, str]


@dataclass(frozen=True)
class Thread:
    title: str
    reference: str = ""  # A ticket or issue number, which outlasts changes of wording.
    written: str = field(default="", compare=False)  # The title with its filler, if it had any.
    is_project: bool = field(default=False, compare=False)

    @property
    def key(self) -> str:
        return name_key(self.reference or self.title)

    @property
    def full_title(self) -> str:
        is_shown = name_key(self.reference) in name_key(self.title)
        return self.title if is_shown else f"{self.title} ({self.reference})"

    def covers(self, other: "Thread") -> bool:
        """`Board` under `Staff and board` is no subject of its own."""
        return not other.reference and {*words.tokens(other.title)} <= {*words.tokens(self.title)}


def referenced_thread(line: str, *, heads_text: bool = False) -> Thread | None:
    """An agenda item: a title, and then a link to a numbered issue.

    A remark can end in an address too, so a bare one counts only on a line that heads others.
    """
    if len(line) > 400:
        return None
    if "://" not in line:
        # Without its address the number could be any tracker's, so the title identifies it.
        title, count = re.subn(r" \(?#\d+\)?$", "", line)
        title = _clean(title) if count and heads_text else ""
        return Thread(title, is_project=True) if title else None
    found = _NUMBERED_LINK.search(line)
    title = line[: found.start()] if found else line
    found = found or (_OTHER_LINK.search(line) if heads_text else None)
    if not found or not (title := _clean(title)):
        return None
    title = title.removesuffix(f"#{found['number']}").strip() or title
    return Thread(title, f"{found['place']}#{found['number']}")


def titled_thread(text: str) -> Thread | None:
    """A heading, subject line or short list item, unless it is one that any document might have."""
    if thread := referenced_thread(text, heads_text=True):
        return thread
    written = _clean(without_date(_REPLY.sub("", text[:300])))
    if ticket := TICKET.search(written):
        return Thread(written, ticket[0])
    title = _capitalised(_FILLER.sub("", _without_aside(written)))
    generic = words.gist(title) in words.LABELS or re.fullmatch(r"\S+/\S+", title)
    telling = words.subject_words(title)
    if generic or len(title.split()) > _MAX_TITLE_WORDS or not any(map(str.isalpha, telling)):
        return None
    return Thread(title, written=written)


def _without_aside(title: str) -> str:
    """Who presents an item, and for how long, is no part of its name."""
    found = _ASIDE.search(title)
    if found and (has_given_name(found[1]) or re.search(r"^@|\d ?min", found[1])):
        return title[: found.start()]
    return title


def _clean(title: str) -> str:
    title = one_line(re.sub(r"[`*\\]", "", words.URL.sub("", words.as_shown(title))))
    return shorten(_capitalised(_NUMBERING.sub("", title).strip(" :-–—.,")), _MAX_TITLE)


def _capitalised(title: str) -> str:
    first = title.partition(" ")[0]
    return title[:1].upper() + title[1:] if first.isalpha() and first.islower() else title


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
            if len(spans) > 1 and self.text.count(" ", *spans[-1]) < 2:
                spans.pop()  # `They are:` belongs to the sentence before it.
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
