"""Which sentences are worth keeping."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from minne_git.formats.cues import COMMITMENT, DECISION, NUMBER, WHEN
from minne_git.formats.snapshots import Snapshot
from minne_git.text.strings import one_line
from minne_git.writers.builtin import words
from minne_git.writers.builtin.noise import is_noise
from minne_git.writers.builtin.turns import LONGEST_QUOTE, Reading, Sentence

_SHARE_KEPT = 0.27  # Of a snapshot's characters.
_ALWAYS_ROOM_FOR = 450
_BOILERPLATE_DAYS = 3
_SHORT_LEAD_IN = 100
# It points back at the sentence before, and means little without it.
_DEPENDENT = re.compile(
    r"(?:but |so |and )?(?:it|its|this|that|these|those|they|he|she)\b(?! week)"
)
_BONUSES = {
    DECISION: 0.6,
    COMMITMENT: 0.4,
    WHEN: 0.4,
    NUMBER: 0.3,
    re.compile(r"\b(?:i|my|we|our|me)\b"): 0.4,
    re.compile(r"\byour?\b"): -0.4,
}


class Salience:
    """Judges a sentence against everything read lately: what is everywhere says little."""

    def __init__(self, snapshots: Sequence[Snapshot]) -> None:
        self._texts = [(snapshot, one_line(snapshot.text)) for snapshot in snapshots]
        lines = [line for snapshot in snapshots for line in snapshot.text.split("\n") if line]
        self._lines = len(lines) + 1
        self._lines_with = Counter(word for line in lines for word in set(words.tokens(line)))

    def choose(self, reading: Reading) -> list[Sentence]:
        """The best sentences that fit the budget, in order."""
        if reading.snapshot.page:
            return [Sentence(turn, 0, len(turn.text)) for turn in reading.turns]
        sentences = [sentence for turn in reading.turns for sentence in turn.sentences]
        candidates = [sentence for sentence in sentences if not is_noise(sentence, reading)]
        if reading.is_owners_note:
            return candidates
        room = max(_ALWAYS_ROOM_FOR, _SHARE_KEPT * len(reading.snapshot.text))
        chosen: set[Sentence] = set()
        for sentence in sorted(candidates, key=self._score, reverse=True):
            if room > 0 and sentence not in chosen and not self._is_boilerplate(sentence, reading):
                for part in {sentence, *_lead_in(sentence, candidates)} - chosen:
                    chosen.add(part)
                    room -= len(part.text)
        return [sentence for sentence in sentences if sentence in chosen]

    def _is_boilerplate(self, sentence: Sentence, reading: Reading) -> bool:
        """Whether it returns day after day, other than in a window that merely stays open."""
        found = [snapshot for snapshot, text in self._texts if sentence.text in text]
        days = len({snapshot.citation.day for snapshot in found})
        windows = days if reading.is_meeting else len({(s.window, s.url) for s in found})
        return min(days, windows) >= _BOILERPLATE_DAYS

    def _score(self, sentence: Sentence) -> float:
        rarity = sum(
            math.log(1 + self._lines / (1 + self._lines_with[word]))
            for word in sorted(set(sentence.content))
        )
        weight = 1 + sum(bonus for cue, bonus in _BONUSES.items() if cue.search(sentence.plain))
        return weight * rarity / math.sqrt(len(sentence.plain) + 20)


def joined(sentences: list[Sentence]) -> list[Sentence]:
    """Neighbours as one quote."""
    runs = sentences[:1]
    for sentence in sentences[1:]:
        last = runs[-1]
        is_next = sentence.turn is last.turn and sentence.start - last.end <= 1
        if is_next and sentence.end - last.start <= LONGEST_QUOTE:
            runs[-1] = Sentence(last.turn, last.start, sentence.end)
        else:
            runs.append(sentence)
    return runs


def _lead_in(sentence: Sentence, candidates: list[Sentence]) -> list[Sentence]:
    if not sentence.start or not _DEPENDENT.match(sentence.plain):
        return []
    before = sentence.turn.sentences[sentence.turn.sentences.index(sentence) - 1]
    return [before] if len(before.text) <= _SHORT_LEAD_IN and before in candidates else []
