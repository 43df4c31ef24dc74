"""A snapshot once it has been read: who was there, and who said what under which heading."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from minne_git.formats.claims import Kind
from minne_git.formats.slugs import name_key
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown.links import only_labels
from minne_git.text.dates import without_date
from minne_git.text.sentences import sentence_spans
from minne_git.text.strings import one_line, shorten
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import Mention, Person, is_name, mentions
from minne_git.writers.builtin.phrases import TICKET, phrases_in

_ISSUE = r"https?://[^/\s]+/(?P<place>[\w.-]+/[\w.-]+)/(?:-/)?[a-z_]+/(?P<number>\d+)[^\s)>]*"
_NUMBERED_LINK = re.compile(rf"\[[\w./-]*?#?\d+\]\({_ISSUE}\)\W*$")
_ISSUE_LINK = re.compile(_ISSUE)
_NUMBERING = re.compile(r"^(?:#+|(?i:item|topic) ?\d*[:.]|\d+(?:\.\d+)*[.)]|\d+\.\d+|[a-z]\)) ")
_REPLY = re.compile(r"(?i)^(?:(?:re|fwd?|sv|aw): *)+")
_MONTH = re.compile(r"^\d{4}-\d\d\b[ _-]*")
_BEFORE_A_DATE = re.compile(r" (?:for|on|of|by|from|until)\W*$")
_FILLER = re.compile(
    r"(?i)^(?:updates?|report|discussion) (?:on|of|from|about) (?:the )?"
    r"|(?: of)?(?:[ :–—-]+(?:updates?|status|discussion|notes|follow-up|continued))+$"
)
_ASIDE = re.compile(r" [(\[]([^()\[\]]*)[)\]]$")
_MAX_TITLE = 90
_NO_SUBJECT = (
    words.FORM | words.ORGANISATIONS | words.MODIFIERS | words.LABELS | {"community", "member"}
)

LONGEST_QUOTE = 600
_OWNERS_APP = "Note"  # The app of `minne capture`, unless another is given.
_NOTES_APP = "Notes"  # That of imported markdown.
_OPENS_WITH_LABEL = re.compile(r"[^\n:#]{1,40}: ")
_PROMPT = re.compile(r"(?m)^(?:\S+@\S+ ?\S*)?[$%❯] [a-z.]")

Document = tuple[str, str]


@dataclass(frozen=True)
class Thread:
    """A heading, subject line or agenda item, under which things are said."""

    title: str
    reference: str = ""  # A ticket or issue number, which outlasts changes of wording.
    is_numbered: bool = field(default=False, compare=False)  # It is that ticket's own title.
    is_project: bool = field(default=False, compare=False)
    is_subject_line: bool = field(default=False, compare=False)
    is_dated: bool = field(default=False, compare=False)  # It heads a day's entry or file.

    @property
    def is_own(self) -> bool:
        """Whether it is a subject as it stands, whatever its words are."""
        return self.is_numbered or self.is_project or self.is_subject_line

    def covers(self, other: "Thread") -> bool:
        """`Board` under `Staff and board` is no subject of its own."""
        return not other.reference and {*words.tokens(other.title)} <= {*words.tokens(self.title)}

    @property
    def full_title(self) -> str:
        is_shown = name_key(self.reference) in name_key(self.title)
        return self.title if is_shown else f"{self.title} ({self.reference})"


def reference_in(text: str) -> str:
    """Return the first issue that a text links, as `club/site#7`."""
    found = _ISSUE_LINK.search(text) if "://" in text else None
    return f"{found['place']}#{found['number']}" if found else ""


def numbered_thread(line: str) -> Thread | None:
    """Read an agenda item that is a title and then an issue's number."""
    if len(line) > 400:
        return None
    if "://" not in line:
        # Without its address the number could be any tracker's, so the title identifies it.
        title, count = re.subn(r" \(?#\d+\)?$", "", line)
        return Thread(_clean(title), is_numbered=True) if count and _clean(title) else None
    found = _NUMBERED_LINK.search(line)
    if not found or not (title := _clean(line[: found.start()])):
        return None
    title = title.removesuffix(f"#{found['number']}").strip() or title
    return Thread(title, f"{found['place']}#{found['number']}", is_numbered=True)


def thread_of(text: str) -> Thread | None:
    """Read a heading, subject line or item, unless it is one that any document might have."""
    if thread := numbered_thread(text):
        return thread
    shown = _REPLY.sub("", only_labels(text[:600])[:300])
    undated = without_date(shown)
    undated = _BEFORE_A_DATE.sub("", undated) if undated != shown else shown
    title = _without_aside(_clean(_MONTH.sub("", undated)))
    if ticket := TICKET.match(title):
        return Thread(title, ticket[0], is_numbered=True)
    is_place = re.fullmatch(r"\S+/\S+", title)
    if is_place or words.gist(title) in words.LABELS or not re.search(r"[^\W\d]{2}", title):
        return None
    title = capitalised(_FILLER.sub("", title)) or title
    return Thread(title, reference_in(text), is_dated=undated != shown)


def is_telling(title: str) -> bool:
    """Say whether a title names something of its own, unlike `New agenda items`."""
    nouns = (w for w in words.tokens(title) if w.endswith("ing") or words.is_among(w, words.NOUNS))
    is_plain = len(title.split()) <= 2 and any(not words.is_among(w, _NO_SUBJECT) for w in nouns)
    return is_plain or bool(phrases_in(title))


def _without_aside(title: str) -> str:
    """Who presents an item, and for how long, is no part of its name."""
    found = _ASIDE.search(title)
    if found and (is_name(found[1]) or re.search(r"^@|\d ?min", found[1])):
        return title[: found.start()]
    return title


def _clean(title: str) -> str:
    title = one_line(re.sub(r"[`*\\]|:[a-z_]+:", "", words.URL.sub("", only_labels(title))))
    return shorten(capitalised(_NUMBERING.sub("", title).strip(" :-–—.,(|")), _MAX_TITLE)


def capitalised(title: str) -> str:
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
    presenter: str | None = None  # Who brought the item that it stands under.
    is_notice: bool = False  # It stands in a section that is copied from meeting to meeting.
    listed_as: Kind | None = None  # What a heading, a lead-in or a box says that it is.
    opens_thread: bool = False  # It is the first under its title.
    is_item_title: bool = False  # It is its own innermost thread.
    lead_in: str = ""  # The point that it is nested under, if that is no thread.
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
