"""Finding a forgotten phrase by its hash, and masking it so that pages and links still work.

Only letters and digits count, folded. So one hash finds the phrase in a wrapped line, behind a
markdown escape and in a file name. `readings` adds the forms that change its letters.
"""

import codecs
import hashlib
import os
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import Self

from minne_git.errors import MinneError
from minne_git.formats.citations import is_source
from minne_git.formats.erasers.eraser import Eraser, binary_text, exact_bytes, exact_text
from minne_git.formats.erasers.readings import Reading, Span, readings
from minne_git.formats.pages import POLICY_FILE, is_page
from minne_git.formats.secrets import MASK
from minne_git.formats.snapshots import parse_source
from minne_git.formats.views import has_views, keeping_views
from minne_git.text.encoding import unix_lines
from minne_git.text.escapes import ESCAPE_SIGNS, without_escapes
from minne_git.text.folding import fold
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import spliced

# A shorter phrase is too likely to be part of some other word, so it must stand by itself.
DISTINCTIVE = 6
TELLING = 24  # Letters. A shorter sentence is as likely to be a coincidence as a copy.

_BREAK = "\x01"  # No phrase runs across binary data, or across what has been masked.
_LOWER = bytes(range(256)).lower()
_SIGNS = bytes(c for c in range(128) if not chr(c).isalnum() and (c >= 32 or chr(c) in "\t\r\f"))
_ASCII, _NO_PLAIN_LETTER = bytes(range(128)), _SIGNS + b"\n" + bytes(range(128, 256))
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
_GAP = re.compile(r"[\W_]+")
# Before a word: an escape, or one of the particles that Hebrew and Arabic join to it.
_NO_PART_OF_IT = re.compile(r"(?:\\[nrt]|%[0-9A-F]{2}|(?<!\w)(?:[והבלמשכ]{1,3}|[وفبلك]{1,2}))$")
_BLANK_LINE = re.compile(r"\n\s*\n")
# Where Minne may have cut a text short: before an ellipsis, or at the end of a long file name.
CUT = re.compile(r"[^\w\n]{0,3}…|(?<=[\w-]{40})(?![\w-])")

# How letters are folded before they are hashed. In version 1, `ø` and `o` differ, and a text is
# only read as it is written.
FOLD_VERSION = 2

MAX_PHRASE = 100_000
# Masking an exclusion or an ignored name would let in what it keeps out.
_SETTINGS = (POLICY_FILE, ".gitignore", ".ignore", ".gitattributes")
# Words that hold a memory together. Masking one would make every file unreadable.
_FORMAT_WORDS = """
    sources, wiki, entries, archive, daily, style, index, log, SCHEMA, profile, MEMORY, person,
    project, topic, source, user, feedback, reference, title, type, summary, last_updated, date,
    aliases, status, active, retired, name, description, category, kind, visibility, private,
    applies_to, supersedes, expires, app, bundle_id, hour, started, Snapshot, yaml, text, time,
    window, url, truncated, true, null, redactions, page, repository, sync, lint, chat, bootstrap,
    builtin, owner, forgotten, views, Minne-Views, Minne-Reworded, Minne-Part-Of,
    Minne-Proposal, Minne-Pass, Minne-Writer, Minne-Read, Minne-Tokens,
    Minne-Applied, Minne-Approved-By, Minne-Reverted
"""
# Numbers and names that Minne wrote itself, where a phrase such as `1400` is a coincidence.
_STRUCTURE = re.compile(
    r"""(?mx) sources/\d{4}-\d\d-\d\d/\d{4}-[^\s`/#]+\.md(?:\#[\d,]+)?
    | ^(?:time|started|date|hour|last_updated|expires|redactions|Minne-Tokens):[ ]*"?[\d:TZ+.-]+
    | ^\#\#[ ]Snapshot[ ]\d+(?:[ ]—[ ][\d:]+)? | ^\#\#[ ]\d{4}-[\d:TZ+.-]+[ ]—
    | (?:proposal/|^Minne-[\w-]+:[ ])\d{8}-[0-9a-f]{5} | forgotten-[0-9a-f]{4}"""
)
# Between two words of a phrase, these are markup and stay.
_MARKUP = re.compile(r"""[\W_]*(?:[\n"'`\[\]|()<>{},\\#]|: )[\W_]*""")
_IN_A_LINK = re.compile(r"\[\[[^\]|#]*$|\]\((?![a-z]+:)[^)]*$")
_IN_A_NAME = re.compile(r"(?:title|name|id|aliases|supersedes):.*|[\w-]*")
_HEADER = re.compile(r"---\r?\n(?:.*\n)*?---")
_NEARBY = 300


def letters_of(text: str, version: int = 1) -> bytes:
    """Return only the text's letters and digits, folded."""
    return _letters_by_line(text, version).replace(b"\n", b"")


def telling_sentences(text: str, version: int = 1) -> Iterator[bytes]:
    """Yield the letters of each long sentence. A quote on a page counts as a sentence."""
    for sentence in sentences_in(re.sub("[“”]", "\n", text)):
        if len(letters := letters_of(sentence, version)) >= TELLING:
            yield letters


def plain_letters(data: bytes) -> bytes | None:
    """Return a file's letters quickly, or None if it has an accent, an escape or a zero byte."""
    beyond_ascii = set(data.translate(None, _ASCII).decode(errors="surrogateescape"))
    if any(_character_letters(character, FOLD_VERSION) for character in beyond_ascii):
        return None
    if b"\0" in data or any(map(data.__contains__, ESCAPE_SIGNS)):
        return None
    return data.translate(_LOWER, _NO_PLAIN_LETTER)


@dataclass(frozen=True)
class Phrase:
    salt: str
    length: int
    clue: int  # One byte that rules out nearly every position without a hash being taken.
    digest: str
    version: int = 1  # Of the fold. Phrases that were stored without one have the first.
    is_cut: bool = False  # It is the start of a phrase, and counts only where a text was cut short.

    @classmethod
    def of(cls, text: str) -> Self:
        return cls.of_letters(letters_of(text, FOLD_VERSION))

    @classmethod
    def of_letters(cls, letters: bytes, *, is_cut: bool = False) -> Self:
        salt = os.urandom(16).hex()
        clue = cls(salt, len(letters), 0, "")._clues(letters)[0]
        return cls(salt, len(letters), clue, _hash(salt, letters), FOLD_VERSION, is_cut)

    def is_sound(self) -> bool:
        """Say whether a stored phrase has fields of the right types and ranges."""
        return (
            all(isinstance(text, str) and text.isascii() for text in (self.salt, self.digest))
            and all(isinstance(number, int) for number in (self.length, self.clue))
            and self.length > 0
            and 0 <= self.clue < 256
            and self.version in range(1, FOLD_VERSION + 1)
        )

    def find(self, text: str) -> list[Span]:
        """Return where the phrase is in the text, in order and without overlaps."""
        by_line = _letters_by_line(text, self.version)
        offsets = list(self._offsets(by_line.replace(b"\n", b"")))
        if not offsets:
            return []
        places, spans = _Places(text, by_line, self.version), list[Span]()
        for offset in offsets:
            span = places.span(offset, offset + self.length)
            reached = spans[-1][1] if spans else 0
            if span and reached <= span[0] and self._stands_out(text, *span, reached):
                spans.append(span)
        return spans

    def stand_in(self, written: str) -> str:
        """Return a replacement that is the same in a file's name and in the links to it."""
        name = without_escapes(written) if self.version > 1 else written.replace("%20", " ")
        return "forgotten-" + _hash(self.salt, name.casefold().encode(errors="replace"))[:4]

    def _offsets(self, letters: bytes) -> Iterator[int]:
        clues, at = self._clues(letters), -1
        while (at := clues.find(self.clue, at + 1)) >= 0:
            if _hash(self.salt, letters[at : at + self.length]) == self.digest:
                yield at

    def _clues(self, letters: bytes) -> bytes:
        """Return a byte for each position, mixed from the first, middle and last letter."""
        positions, mixed = max(len(letters) - self.length + 1, 0), 0
        for table, shift in zip(self._tables, (0, self.length // 2, self.length - 1), strict=True):
            mixed ^= int.from_bytes(letters[shift : shift + positions].translate(table))
        return mixed.to_bytes(positions)

    @cached_property
    def _tables(self) -> list[bytes]:
        noise = hashlib.shake_128(self.salt.encode()).digest(3 * 256)
        return [noise[start : start + 256] for start in range(0, len(noise), 256)]

    def _stands_out(self, text: str, start: int, end: int, reached: int) -> bool:
        """Say whether a match is the phrase itself and no chance part of other words.

        The text up to `reached` is about to be masked, so no word goes on from there.
        """
        found = _with_marks_as_letters(unicodedata.normalize("NFC", text[start:end]))
        gaps = _GAP.findall(found.replace("%20", " "))
        before = _with_marks_as_letters(
            _NO_PART_OF_IT.sub(" ", text[max(start - 4, reached) : start])
        )
        after = _with_marks_as_letters(text[end : end + 1])
        opens, closes = _is_edge(before[-1:], found[0]), _is_edge(found[-1], after)
        if _BLANK_LINE.search(found) or (self.is_cut and not CUT.match(text, end)):
            return False
        if len(_GAP.sub("", found)) < DISTINCTIVE:
            is_a_decimal = self.version > 1 and re.fullmatch(r"\d+[.,:]\d+", found)
            return opens and closes and len(gaps) <= 1 and not is_a_decimal
        return opens or not gaps

    def is_all_of(self, text: str) -> bool:
        """Say whether the text is this phrase and no more."""
        return _hash(self.salt, letters_of(text, self.version)) == self.digest


class _Places:
    """Maps positions among a text's letters back to positions in the text."""

    def __init__(self, text: str, by_line: bytes, version: int) -> None:
        self._text, self._version = text, version
        self._lines = text.replace("%20", "   ").split("\n")
        self._in_text = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._in_letters = [0, *accumulate(map(len, by_line.split(b"\n")))]
        self._within: dict[int, list[int]] = {}

    def span(self, first: int, end: int) -> Span | None:
        """Return the span in the text, or None if it would split a character."""
        (start, begins, _), (last, _, ends) = self._character(first), self._character(end - 1)
        if (begins, ends) != (first, end):
            return None
        while "\u0300" <= self._text[last + 1 : last + 2] <= "\u036f":
            last += 1
        return start, last + 1

    def _character(self, offset: int) -> tuple[int, int, int]:
        """Return the position of a letter's character, and the range of letters it gave."""
        line = bisect_right(self._in_letters, offset) - 1
        if line not in self._within:
            sizes = (_size(character, self._version) for character in self._lines[line])
            self._within[line] = list(accumulate(sizes, initial=self._in_letters[line]))
        starts = self._within[line]
        column = bisect_right(starts, offset) - 1
        return self._in_text[line] + column, starts[column], starts[column + 1]


@lru_cache(maxsize=65536)
def _size(character: str, version: int) -> int:
    return len(letters_of(character, version))


def _hash(salt: str, data: bytes) -> str:
    return hashlib.sha256(salt.encode() + data).hexdigest()[:32]


def _with_marks_as_letters(text: str) -> str:
    """Put a letter for each vowel sign, as of Hindi, which a pattern would take for a gap."""
    if text.isascii():
        return text
    return "".join(
        "x" if unicodedata.category(c)[0] == "M" and not _UNSPACED.match(c) else c for c in text
    )


def _is_edge(left: str, right: str) -> bool:
    return not (left.isalnum() and right.isalnum()) or bool(_UNSPACED.search(left + right))


def _letters_by_line(text: str, version: int) -> bytes:
    text = text.replace("%20", "") if "%" in text else text
    for sign in "“”—…":  # They are on every line of a wiki, and the handler is slow to drop them.
        text = text.replace(sign, "")
    return (
        text.replace("\ufffd", _BREAK).encode("ascii", _folding(version)).translate(_LOWER, _SIGNS)
    )


@cache
def _folding(version: int) -> str:
    """Return an error handler that spells what is not ASCII as its letters.

    Encoding passes over the rest of a text many times more quickly than a pattern would.
    """

    def handle(error: UnicodeError) -> tuple[bytes, int]:
        assert isinstance(error, UnicodeEncodeError)
        characters = error.object[error.start : error.end]
        return "".join([_character_letters(c, version) for c in characters]).encode(), error.end

    codecs.register_error(name := f"minne-letters-{version}", handle)
    return name


@lru_cache(maxsize=65536)
def _character_letters(character: str, version: int) -> str:
    if character in MASK:
        return _BREAK
    if "\udc80" <= character <= "\udcff":  # A byte of a file that was saved as Latin-1.
        character = chr(ord(character) - 0xDC00)
    if version > 1:
        character = fold(character)
    # Taken apart, so that a syllable matches however its text was normalised.
    parts = unicodedata.normalize("NFKD", character).casefold()
    kept = (c for c in parts if unicodedata.category(c)[0] in "LMN")
    return "".join(c for c in kept if not "\u0300" <= c <= "\u036f")


def phrase_of(text: str) -> Phrase:
    """Hash a text that is to be forgotten. Raise MinneError if it cannot safely be masked."""
    letters = letters_of(text)
    if len(text) > MAX_PHRASE:
        problem, hint = "is longer than 100,000 characters", "forget its snapshot by citation"
    elif len(letters) < 3:
        problem, hint = "has fewer than three letters or digits", "give more of it"
    elif min(letters) < ord(" ") or re.search(r"\n\s*\n", text.strip()):
        problem = "has a blank line, a mask or a control character in it"
        hint = "forget one paragraph at a time, or the snapshot by its citation"
    elif any(map((phrase := Phrase.of(text)).find, _FORMAT_WORDS.split(","))):
        problem, hint = "is part of the memory's own format", "give a longer phrase"
    else:
        return phrase
    raise MinneError(f"that text {problem}", hint=hint)


class TextEraser(Eraser):
    def __init__(self, phrase: Phrase, other_forms: Iterable[Phrase] = ()) -> None:
        super().__init__()
        self.phrase, self.other_forms = phrase, list(other_forms)

    def path(self, path: str) -> str:
        """Mask the phrase in a path. A source file keeps its name, so that citations hold."""
        if is_source(path) or path in _SETTINGS:
            return path
        stem, dot, suffix = (
            path.rpartition(".") if re.search(r"[^/.]\.\w+$", path) else (path, "", "")
        )
        return "/".join(map(self._name, stem.split("/"))) + dot + suffix

    def file(self, path: str, data: bytes) -> bytes:
        is_wanted = path not in _SETTINGS and self.may_hold(data)
        text = exact_text(data, path) if is_wanted else None
        if text is None or not (spans := self._spans(text, is_captured=is_source(path))):
            return data
        header = _HEADER.match(text)
        names_end = header.end() if header else 0
        edits = []
        for start, end in spans:
            is_name = not is_source(path) and _is_name(text, start, names_end)
            edits.append((start, end, self.phrase.stand_in(text[start:end]) if is_name else MASK))
        masked = spliced(text, edits)
        if is_page(path) and has_views(data):
            masked = keeping_views(unix_lines(text), unix_lines(masked))
            masked = masked.replace("\n", "\r\n") if "\r\n" in text else masked
        return exact_bytes(masked, data)

    def message(self, text: str) -> str:
        text = self.claims.masked(text, only_cut=True)  # The cut may fall inside the phrase.
        return spliced(text, ((start, end, MASK) for start, end in self._spans(text)))

    def holds(self, data: bytes) -> bool:
        if not self.may_hold(data):
            return False
        if (text := exact_text(data)) is not None:
            return bool(self._spans(text, is_captured="\n## Snapshot " in text))
        if self.phrase.length < DISTINCTIVE:  # It would turn up in any large file by chance.
            return False
        text = binary_text(data)
        return any(phrase.find(text) for phrase in self._phrases_for(text))

    def _name(self, name: str) -> str:
        spans = self._spans(name)
        return spliced(name, ((a, b, self.phrase.stand_in(name[a:b])) for a, b in spans))

    def _phrases_for(self, text: str) -> Iterable[Phrase]:
        return self.phrase, *self.other_forms

    def _spans(self, text: str, *, is_captured: bool = False) -> list[Span]:
        """Return the spans to mask, in order: each match's words, and no markup between them."""
        with suppress(UnicodeEncodeError):  # It was not saved as UTF-8.
            if not self.may_hold(text.encode()):
                return []
        matches = [
            [reading.as_written(piece) for piece in _pieces(reading.text, span)]
            for reading in (readings(text) if self.phrase.version > 1 else [Reading(text)])
            for phrase in self._phrases_for(reading.text)
            for span in phrase.find(reading.text)
        ]
        if not matches:
            return []
        # No structure spans lines, and the index has thousands that hold no match.
        lines = {_lines_around(text, piece) for pieces in matches for piece in pieces}
        structure = sorted(
            {found.span() for at in lines for found in _STRUCTURE.finditer(text, *at)}
        )
        captured = list(_captured(text)) if is_captured else []

        def is_free(piece: Span) -> bool:
            return _touches(piece, captured) or not _touches(piece, structure)

        return _joined(piece for pieces in matches if all(map(is_free, pieces)) for piece in pieces)


def _joined(spans: Iterable[Span]) -> list[Span]:
    """Sort the spans, and make one of those that overlap."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(joined[-1][1], end)
        else:
            joined.append((start, end))
    return joined


def _lines_around(text: str, span: Span) -> Span:
    return text.rfind("\n", 0, span[0]) + 1, text.find("\n", span[1]) + 1 or len(text)


def _touches(span: Span, ordered: list[Span]) -> bool:
    at = bisect_right(ordered, (span[1], -1))
    return at > 0 and ordered[at - 1][1] > span[0]


def _captured(text: str) -> Iterator[Span]:
    """Yield the spans of captured text in a source file."""
    starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)))]
    parsed = parse_source("sources/1970-01-01/0000-a.md", text.encode(errors="replace"))
    for snapshot in parsed.snapshots.values():
        yield starts[snapshot.line - 1], starts[snapshot.line + snapshot.text.count("\n")]


def _pieces(text: str, span: Span) -> list[Span]:
    """Return the parts of a span that are not markup."""
    found = _with_marks_as_letters(text[slice(*span)])
    gaps = (span[0] + edge for gap in _MARKUP.finditer(found) for edge in gap.span())
    edges = [span[0], *gaps, span[1]]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


def _is_name(text: str, start: int, header_end: int) -> bool:
    line = text[max(start - _NEARBY, 0) : start].rpartition("\n")[2]
    return bool(_IN_A_LINK.search(line) or (start < header_end and _IN_A_NAME.fullmatch(line)))
