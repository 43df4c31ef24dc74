"""The phrases in a text that could name a subject."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from minne_git.markdown.links import only_labels
from minne_git.text.folding import fold
from minne_git.writers.builtin import words

# A ticket, or a document in one of the numbered series that are written with a space.
TICKET = re.compile(
    r"(?<![\w/-])(?:(?!(?:UTF|SHA|ISO|COVID|GPT|AES|CVE)-)(?:[A-Z]{3,10}-\d|[A-Z]{2}-\d\d)\d{0,5}"
    r"|(?:RFC|RFD|ADR|[A-Z]{1,2}[EI]P)[ -]\d{1,5})(?![\w-]|\.\d)"
)
TOKEN = re.compile(r"(?<![@\w])\w+(?:[-.]\w+)*(?:\+\+|#(?!\w))?(?:['’]\w+)?")
_NO_WORDS = re.compile(r"\S+@\S+|:\w+:|\[(?:photo|image)[^\]]*\]|[\w.-]+(?:/[\w.-]+){2,}")
_NUMBER = re.compile(r"v?\d+\.[\dx.]+\w*|\d[\d-]*[a-z]{0,4}|q\d")
_FILE = re.compile(r"\.(?:md|txt|png|jpe?g|pdf|svg|html|com|org|net|io|g|e)$")
_DETERMINERS = frozenset(["the", "our", "my"])
_PREPOSITIONS = frozenset(["in", "at", "from", "with", "by", "to", "for", "into", "via", "and"])
_LONGEST = 3  # Words.


class Phrase(NamedTuple):
    key: str  # The same for its plural, and however its words are joined.
    written: str
    size: int
    telling: int  # How many of its words are not general.
    is_name: bool  # It is spelled as a code name or a proper noun is.
    is_whole: bool  # No telling word beside it could belong to it.
    is_head: bool = True  # No noun follows, which it would only describe.
    is_noun: bool = False  # It follows `the`, `our` or `my`.
    is_aside: bool = False  # It says where or with whom, as in `Signing on Windows`.
    is_ticket: bool = False

    @property
    def is_distinct(self) -> bool:
        """Whether it is a code name such as `agda2hs`, a proper name, or two telling words."""
        if self.size > 1:
            return self.telling > 1 or self.is_name
        is_short = re.fullmatch("[A-Z]{2,3}", self.written)
        return not (is_short or (self.written.isalpha() and self.written[1:].islower()))


class _Word(NamedTuple):
    key: str
    start: int
    end: int
    is_general: bool
    is_name: bool
    may_open: bool
    may_close: bool


@lru_cache(maxsize=65536)
def key_of(name: str) -> str:
    """Return what `RISC-V`, `risc v` and `riscvs` have in common."""
    return "".join(_key(token) for token in TOKEN.findall(name))


@lru_cache(maxsize=65536)
def _key(token: str) -> str:
    parts = re.split(r"[-_.]+", re.sub(r"['’]s$", "", fold(token)))
    return "".join(map(words.singular, parts)).replace("isation", "ization")


@lru_cache(maxsize=16384)
def phrases_in(text: str) -> tuple[Phrase, ...]:
    """Return each ticket, and each run of up to three words that could be a noun phrase."""
    text = _NO_WORDS.sub(" | ", words.URL.sub(" | ", only_labels(text)))
    text = re.sub(r"[`*\\]|\b_(?=[^\W_])|(?<=[^\W_])_\b", "", text)
    found = [
        Phrase(key_of(ticket[0]), ticket[0], 1, 1, is_name=True, is_whole=True, is_ticket=True)
        for ticket in TICKET.finditer(text)
    ]
    for run, leader in _runs(TICKET.sub(lambda ticket: "|" * len(ticket[0]), text)):
        for first in range(len(run)):
            for end in range(first + 1, min(first + _LONGEST, len(run)) + 1):
                if _is_phrase(run[first:end]):
                    found.append(_phrase(text, run, run[first:end], leader))
    return tuple(found)


def _is_phrase(part: list[_Word]) -> bool:
    """One general word is no phrase, and two such as `technical report` are."""
    has_shape = part[0].may_open and part[-1].may_close and all(w.may_close for w in part[1:])
    if len(part) == 1 and re.fullmatch(r"v\d+", part[0].key):
        return False
    return has_shape and (len(part) == 2 or not all(word.is_general for word in part))


def _phrase(text: str, run: list[_Word], part: list[_Word], leader: str) -> Phrase:
    telling = sum(not word.is_general for word in part)
    following = run[run.index(part[-1]) + 1 :]
    is_head = not (following and following[0].may_close)
    return Phrase(
        key="".join(word.key for word in part),
        written=re.sub(r"['’]s$", "", text[part[0].start : part[-1].end]),
        size=len(part),
        telling=telling,
        is_name=all(word.is_name for word in part),
        is_whole=telling == sum(not word.is_general for word in run),
        is_head=is_head,
        is_noun=leader in _DETERMINERS and is_head,
        is_aside=leader in _PREPOSITIONS,
    )


def _runs(text: str) -> Iterator[tuple[list[_Word], str]]:
    """Yield the runs of words between signs and function words, each with the word before it."""
    run: list[_Word] = []
    before = leader = ""
    end = 0
    is_title_case = text.istitle()
    for token in TOKEN.finditer(text):
        gap, end = text[end : token.start()], token.end()
        opens = not before or bool(re.search(r"[.!?:(\"“-]", gap))
        word = _word(token, has_own_capital=not (opens or is_title_case))
        if run and (word is None or gap != " "):
            yield run, leader
            run = []
        if word:
            leader = leader if run else before
            run.append(word)
        before = token[0].lower()
    if run:
        yield run, leader


def _word(token: re.Match[str], *, has_own_capital: bool) -> _Word | None:
    """Describe a word, or return None for one that no phrase holds."""
    written = re.sub(r"['’]s$", "", token[0])
    lower = written.lower().replace("’", "'")
    is_filler = (
        lower in words.FUNCTION_WORDS or lower in words.SMALL_TALK or lower in words.CALENDAR
    )
    if (
        is_filler
        or "'" in lower
        or len(lower) < 2
        or _NUMBER.fullmatch(lower)
        or _FILE.search(lower)
    ):
        return None
    parts = [part for part in re.split(r"[-_.]", lower) if part]
    is_version = bool(re.fullmatch(r"v\d+", lower))
    is_general = is_version or all(len(p) < 3 < len(lower) or words.is_general(p) for p in parts)
    is_general = is_general and "_" not in lower
    is_code = len(parts) > 1 or "_" in lower or not written[1:].islower() or not lower.isalpha()
    is_noun = not is_general or is_version or words.is_among(lower, words.NOUNS)
    is_noun = is_noun and not words.is_among(parts[-1] if is_general and parts else "", words.FORM)
    return _Word(
        key=_key(written),
        start=token.start(),
        end=token.end(),
        is_general=is_general and not is_version,
        is_name=is_code or (has_own_capital and written[0].isupper()),
        may_open=is_noun or (words.is_past(lower) and not words.verb_of(lower)),
        may_close=is_noun,
    )
