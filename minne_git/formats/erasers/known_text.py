"""Erasing a phrase while its text is at hand, which is only during the forget that names it.

The text makes the search many times quicker than its hash does. It also shows the forms that Minne
has given the phrase, such as a title that was cut short. Their hashes go into the tombstone.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import pairwise

from minne_git.formats.erasers.eraser import binary_text, exact_text
from minne_git.formats.erasers.phrases import (
    DISTINCTIVE,
    Phrase,
    TextEraser,
    letters_of,
    plain_letters,
    telling_sentences,
)
from minne_git.formats.erasers.readings import readings
from minne_git.formats.secrets import MASK, mask
from minne_git.formats.slugs import name_key
from minne_git.markdown.document import unwrapped
from minne_git.text.escapes import without_escapes

_LONGEST_PART = 12  # So many of a phrase's first or last letters are a part, however long it is.
_BEFORE_A_CUT = re.compile(r"…|(?<![\w-])[\w-]{40,}+")  # As `phrases.CUT`, and quicker to search.
_MOST_SENTENCES = 50  # Each is looked for in every later capture.
_LONG_FILE, _MOST_PAIRS = 10_000, 20_000
_MASKED = letters_of(MASK)


@dataclass(frozen=True)
class _KnownPhrase(Phrase):
    letters: bytes = field(default=b"", repr=False)

    def _offsets(self, letters: bytes) -> Iterator[int]:
        return _places_of(self.letters, letters)


class KnownTextEraser(TextEraser):
    def __init__(self, phrase: Phrase, text: str) -> None:
        super().__init__(phrase)
        self._letters_of = partial(letters_of, version=phrase.version)
        self._letters = self._letters_of(text)
        words = set(map(self._letters_of, re.split(r"[\W_]+", text.replace("%20", " "))))
        self._words = sorted(words, key=len, reverse=True)
        # How many letters make a part. Digits are left out of the count, as they get masked.
        half = len(self._letters.translate(None, b"0123456789")) // 2
        self._part = min(max(half, DISTINCTIVE), _LONGEST_PART)
        self._known = {
            (self._letters, False): _KnownPhrase(**asdict(phrase), letters=self._letters)
        }
        # A writer quotes a paragraph sentence by sentence, and any quote may have been cut short.
        sentences = list(telling_sentences(unwrapped(text), phrase.version))[:_MOST_SENTENCES]
        self._starts = dict.fromkeys([self._letters, *sentences])
        self._whole = dict.fromkeys([*self._starts, *self._other_spellings(text)])
        for letters in self._whole:
            self._phrase_of(letters)
        self._verdicts: dict[int, bool] = {}
        self._plain_pairs: set[tuple[str, str]] = set()
        size = min(self._part, phrase.length // 2)
        # Wherever something is put into a form, its start or its end stays in one piece.
        self._signs = {end for whole in self._whole for end in (whole[:size], whole[-size:])}

    def may_hold(self, data: bytes) -> bool:
        # A file is looked at before and after the erasing, and git has the same content too.
        if (key := hash(data)) not in self._verdicts:
            self._verdicts[key] = self._look(data)
        return self._verdicts[key]

    def _look(self, data: bytes) -> bool:
        if (letters := plain_letters(data)) is not None and not self._has_signs(letters):
            return False
        if (text := exact_text(data)) is None:
            letters = self._letters_of(binary_text(data, "ignore"))
            return any(form in letters for form in self._whole)
        if len(data) > _LONG_FILE and self._has_only_plain_lines(text):
            return False
        if not any(self._has_signs(self._letters_of(t)) for t in {text, without_escapes(text)}):
            return False
        for reading in readings(text):
            letters = self._with_cuts(reading.text)
            uncut = self._letters_of(reading.text)
            if self._has_a_part(letters) or any(form in uncut for form in self._whole):
                return True
        return False

    def holds_a_part(self, data: bytes) -> bool:
        return self._has_a_part(self._letters_of(without_escapes(exact_text(data) or "")))

    def _phrases_for(self, text: str) -> Iterable[Phrase]:
        yield from map(self._phrase_of, self._whole)
        letters = self._letters_of(text)
        if any(whole[: self._part] in letters for whole in self._starts):
            starts = set(self._cut_starts(self._with_cuts(text)))
            yield from (self._phrase_of(start, is_cut=True) for start in starts)

    def _cut_starts(self, letters: bytes) -> Iterator[bytes]:
        for whole in self._starts:
            yield from _cut_starts(whole, letters, self._part)

    def _phrase_of(self, letters: bytes, *, is_cut: bool = False) -> Phrase:
        if (letters, is_cut) not in self._known:
            self.other_forms.append(hashed := Phrase.of_letters(letters, is_cut=is_cut))
            self._known[letters, is_cut] = _KnownPhrase(**asdict(hashed), letters=letters)
        return self._known[letters, is_cut]

    def _other_spellings(self, text: str) -> Iterator[bytes]:
        """Yield its letters as a file's name, with its escapes read, and with secrets masked."""
        for spelling in (name_key(text), without_escapes(text)):
            if len(letters := self._letters_of(spelling)) >= DISTINCTIVE:
                yield letters
        # With less beside the mask, such as `password`, it would be found at every other secret.
        letters = self._letters_of(mask(text)[0])
        if len(letters.replace(_MASKED, b"")) >= _LONGEST_PART:
            yield letters

    def _has_only_plain_lines(self, text: str) -> bool:
        """Say whether no two neighbouring lines have a sign of the phrase, or its longest word.

        History has a version of the index for each commit, and they share nearly all their lines.
        """
        pairs = set(pairwise(["", *text.split("\n")])) - self._plain_pairs
        unseen = "\n\n".join(map("\n".join, pairs))
        letters = self._letters_of(f"{unseen}\n{without_escapes(unseen)}")
        if any(sign in letters for sign in (self._words[0], *self._signs)):
            return False
        if len(self._plain_pairs) > _MOST_PAIRS:
            self._plain_pairs.clear()
        self._plain_pairs |= pairs
        return True

    def _has_signs(self, letters: bytes) -> bool:
        """Say whether a text has enough of the phrase for some reading of it to have more."""
        has = letters.__contains__
        return all(map(has, self._words)) or any(map(has, self._signs))

    def _has_a_part(self, letters: bytes) -> bool:
        """Say whether the phrase's start stands before a mask, or its end after one."""
        starts = self._cut_starts(letters)
        ends = _cut_starts(self._letters[::-1], letters[::-1], self._part)
        return any(starts) or any(ends)

    def _with_cuts(self, text: str) -> bytes:
        """Return the text's letters, with a mask wherever it may have been cut short."""
        return self._letters_of(_BEFORE_A_CUT.sub(rf"\g<0>{MASK}", text))


def _cut_starts(phrase: bytes, letters: bytes, least: int) -> Iterator[bytes]:
    """Yield each start of the phrase, of `least` letters or more, that a mask follows."""
    for start in _places_of(phrase[:least], letters):
        cut = letters.find(_MASKED, start, start + len(phrase) - 1 + len(_MASKED))
        if cut >= 0 and phrase.startswith(letters[start:cut]):
            yield letters[start:cut]


def _places_of(wanted: bytes, letters: bytes) -> Iterator[int]:
    at = -1
    while (at := letters.find(wanted, at + 1)) >= 0:
        yield at
