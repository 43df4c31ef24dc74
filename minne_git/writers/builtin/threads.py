"""What a stretch of text is about, as its own structure says: an item, heading or subject."""

import re
from dataclasses import dataclass, field

from minne_git.formats.slugs import name_key
from minne_git.text.dates import without_date
from minne_git.text.strings import one_line, shorten
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import has_given_name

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
