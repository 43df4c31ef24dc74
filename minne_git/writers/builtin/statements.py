"""Choosing what a snapshot states: its decisions and actions, and the best of the rest."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from minne_git.formats.claims import Kind
from minne_git.writers.builtin import words
from minne_git.writers.builtin.classifier import Classify
from minne_git.writers.builtin.kinds import DECIDED, HEDGE, WHEN, judge
from minne_git.writers.builtin.noise import is_noise
from minne_git.writers.builtin.phrases import phrases_in
from minne_git.writers.builtin.turns import LONGEST_QUOTE, Reading, Sentence, is_file

# Of a snapshot's words. Minutes are terse already, and each of their items has its point kept.
_SHARE_OF_TALK, _SHARE_OF_DOCUMENT, _SHARE_OF_MINUTES = 0.25, 0.24, 0.09
_ALWAYS_ROOM_FOR = 40  # Words.
_SHORT_NOTE = 170  # Words. So much of it is kept that the classifier would change little.
_RIVALRY = 2.5  # Times the room.
_BRIEF_MINUTES = 280  # Words. The further below this they are, the more of them is kept.
_BOILERPLATE_DAYS = 3
_LONGEST_STATEMENT = 60  # Words, with the sentence that it refers to or gives its reason.
_SHORTEST_FACT = 4  # Words that say something.

_CONNECTIVE = r"(?:(?:but|so|and|also|then|however|now|thus|hence|therefore),? )?"
# It points back at the sentence before, and means little without it.
_DEPENDENT = re.compile(
    rf"{_CONNECTIVE}(?:it|its|this|that|these|those|they|he|she|both|such|the (?:latter|same))\b"
    r"(?! (?:week|month|year|morning|afternoon|evening|weekend|is (?:\w+ ){1,2}(?:to|that)))"
    r"|(?:but|however|otherwise|instead|similarly|thus|hence|therefore"
    r"|for (?:example|instance)|e\.g|i\.e)\b"
    r"|(?:\S+ ){1,4}(?:it|this|that|them)(?:\W*$| (?:in|to|for|on|by|up|with)\b)"
)
# The rest of a sentence that began elsewhere, or a question without its mark.
_GOES_ON = re.compile(
    r"(?:where|which|and|or|yes|no,|whether|how|question)\b|(?:\w+ ){0,2}discussion\b|[=-]+>|.*\$"
)
_ASKS = re.compile(r"(?:any|what|how|can|could|should|let's|we would|thoughts|reminder of)\b")
_AUXILIARIES = frozenset(
    ["is", "are", "was", "were", "has", "have", "had", "will", "can", "must", "should", "s", "t"]
)
_REASON = re.compile(
    r"\W*(?:because|since|reason|rationale|why|the (?:main )?reason|th(?:is|at) (?:is because|way)"
    r"|otherwise|(?:it|this|that)(?:'s| is| was| will| would| should| \w+s)\b)"
)
# The claim has a label of its own.
_DECISION_LABEL = re.compile(r"(?i)\*\*(?:decision|resolution|conclusion|outcome)(?::\*\*|\*\*:) +")
_WEIGHTS = {
    WHEN: 0.4,
    re.compile(r"\d"): 0.3,
    re.compile(r"\b(?:i|my|we|our|me)\b"): 0.3,
    re.compile(r"\b(?:because|found|turns out|shows?|means|results?|due to|caused?|new)\b"): 0.3,
    re.compile(r"\byour?\b"): -0.4,
    HEDGE: -0.5,
}
_STATUS_WEIGHT, _OPENING_WEIGHT = 0.7, 0.6
_WORTH = {"decision": 3, "status": 1.5, "none": -1}  # Of the classifier's labels.


@dataclass(frozen=True)
class Statement:
    sentence: Sentence
    kind: Kind
    owner: str | None = None  # Who owes an action, as the text names them.


class Statements:
    """Judges a sentence against everything read lately: what is everywhere says little."""

    def __init__(self, readings: Sequence[Reading], classify: Classify | None = None) -> None:
        self._classify = classify
        self._turns_with: Counter[str] = Counter()
        self._places: dict[str, set[tuple[str, str]]] = defaultdict(set)
        turns = [(reading, turn) for reading in readings for turn in reading.turns]
        self._turns = len(turns) + 1
        for reading, turn in turns:
            self._turns_with.update(set(words.tokens(turn.text)))
            for sentence in turn.sentences:
                window = f"{reading.snapshot.window} {reading.snapshot.url}"
                self._places[sentence.text].add((reading.day, window))

    def of(self, reading: Reading, is_person: Callable[[str], bool]) -> list[Statement]:
        """Return what a snapshot states, in its order."""
        if reading.snapshot.page:
            whole = (Sentence(turn, 0, len(turn.text)) for turn in reading.turns)
            return [Statement(sentence, *judge(sentence, is_person)) for sentence in whole]
        found = [
            Statement(sentence, *judge(sentence, is_person))
            for turn in reading.turns
            for sentence in turn.sentences
            if not is_noise(sentence, reading) and not self._is_boilerplate(sentence)
        ]
        if reading.is_owners_note:
            return _without_overlaps([_whole(one) or one for one in found])
        return _without_overlaps(self._best(found, reading))

    def _best(self, found: list[Statement], reading: Reading) -> list[Statement]:
        """Keep each decision and action, each item's best point, and more while there is room."""
        is_talk = not (is_file(reading.snapshot) or reading.is_meeting)
        room = _room(reading, is_talk=is_talk)
        if not is_talk:
            found = [one for one in found if _is_owed(one) or _has_substance(one, reading)]
        scores = {one: self._score(one) for one in found}
        if self._classify and not is_talk and len(reading.snapshot.text.split()) > _SHORT_NOTE:
            rivals = _rivals(found, scores, room)
            for one, odds in zip(
                rivals, self._classify([one.sentence.text for one in rivals]), strict=True
            ):
                scores[one] += sum(_WORTH.get(label, 0) * share for label, share in odds.items())
        # In a conversation, `it` is mostly what somebody else has just named.
        wholes = {one: _whole(one) or (one if is_talk else None) for one in found}
        ranked = sorted(
            filter(wholes.get, found), key=lambda one: (not _is_owed(one), -scores[one])
        )
        best = {o.sentence.turn.thread: o for o in reversed(ranked) if o.kind != "action"}
        needed = [one for thread, one in best.items() if thread]
        chosen: dict[Statement, Statement] = {}
        for one in dict.fromkeys([*filter(_is_owed, ranked), *needed, *ranked]):
            if (whole := wholes[one]) and (room > 0 or _is_owed(one) or one in needed):
                chosen[one] = whole
                room -= _length(whole)
        turns = [one.sentence.turn for one in chosen]
        with_points = {turn.thread for turn in turns if not turn.is_item_title}

        def is_repeated(one: Statement) -> bool:
            """A point carries its item's title, which then needs no claim of its own."""
            turn = one.sentence.turn
            return turn.is_item_title and one.kind == "fact" and turn.thread in with_points

        return [chosen[one] for one in found if one in chosen and not is_repeated(one)]

    def _is_boilerplate(self, sentence: Sentence) -> bool:
        """Say whether it returns day after day, other than in a window that merely stays open."""
        places = self._places[sentence.text]
        if len(places) < _BOILERPLATE_DAYS or sentence.turn.listed_as or len(sentence.content) < 5:
            return False
        days, windows = map(set, zip(*places, strict=True))
        return min(len(days), len(windows)) >= _BOILERPLATE_DAYS

    def _score(self, statement: Statement) -> float:
        """Rate a sentence by its cues, and by how rare its words are. About 1 is usual."""
        sentence = statement.sentence
        commonness = (self._turns_with[word] for word in sorted(set(sentence.content)))
        rarity = sum(math.log(1 + self._turns / (1 + turns)) for turns in commonness)
        weight = 1 + sum(extra for cue, extra in _WEIGHTS.items() if cue.search(sentence.plain))
        score = weight * rarity / math.sqrt(len(sentence.plain) + 20) / math.log(2 + self._turns)
        if sentence.turn.thread:
            score += _STATUS_WEIGHT * (statement.kind == "status")
            score += _OPENING_WEIGHT * (sentence.turn.opens_thread and not sentence.start)
            score += _STATUS_WEIGHT * (sentence.turn.is_item_title and statement.kind == "status")
        return score


def _room(reading: Reading, *, is_talk: bool) -> float:
    """Return how many of a snapshot's words may be kept."""
    length = len(reading.snapshot.text.split())
    if reading.is_meeting:
        return max(_SHARE_OF_MINUTES * length, _BRIEF_MINUTES - length)
    return max(_ALWAYS_ROOM_FOR, length * (_SHARE_OF_TALK if is_talk else _SHARE_OF_DOCUMENT))


def _rivals(found: list[Statement], scores: dict[Statement, float], room: float) -> list[Statement]:
    """Return the statements that have a chance. The classifier takes too long for them all."""
    ranked = sorted((one for one in found if not _is_owed(one)), key=lambda one: -scores[one])
    firsts = {one.sentence.turn.thread: one for one in reversed(ranked)}.values()
    lengths = accumulate(map(_length, ranked))
    leading = [one for one, length in zip(ranked, lengths, strict=True) if length < _RIVALRY * room]
    return list(dict.fromkeys([*leading, *firsts]))


def _is_owed(statement: Statement) -> bool:
    """Say whether the wiki must have it: a decision, an action, or a box that was ticked."""
    is_ticked = statement.sentence.turn.listed_as == "status"
    return statement.kind in ("decision", "action") or is_ticked


def _length(statement: Statement) -> int:
    return len(words.tokens(statement.sentence.text))


def _has_substance(statement: Statement, reading: Reading) -> bool:
    """Loose words and musings mean nothing once the meeting is forgotten."""
    sentence, plain = statement.sentence, statement.sentence.plain
    if sentence.turn.is_item_title:
        return not _ASKS.match(plain)
    has_figure = bool(re.search(r"\d", plain) or WHEN.search(plain))
    names_a_thing = any(p.is_distinct or p.is_name for p in phrases_in(sentence.text))
    if statement.kind == "status":
        return bool(sentence.turn.thread or has_figure or len(sentence.content) > 1)
    is_specific = has_figure or len(sentence.content) >= _SHORTEST_FACT
    # Most of what is said in a discussion is opinion.
    if reading.is_meeting and not (has_figure or names_a_thing or sentence.turn.opens_thread):
        return False
    # Among full sentences, a scrap is a label or a step of an argument.
    is_a_scrap = not (sentence.text[0].isupper() or sentence.text.endswith(".") or has_figure)
    if is_a_scrap and not (reading.is_meeting or sentence.turn.opens_thread):
        return False
    is_loose = _GOES_ON.match(plain) or HEDGE.search(plain)
    return is_specific and has_predicate(sentence) and not is_loose


def has_predicate(sentence: Sentence) -> bool:
    """Say whether it says something of a thing, and does not just name one."""
    return any(map(_is_predicate, words.tokens(sentence.text)[1:]))


def _is_predicate(word: str) -> bool:
    is_verb = (
        words.verb_of(word)
        and not word.endswith("ing")
        and words.verb_of(word) not in ("update", "support")
    )
    return bool(is_verb) or word in _AUXILIARIES or words.is_past(word) or word.isdigit()


def _whole(statement: Statement) -> Statement | None:
    """Add what a statement refers to, and its reason. Return None if it cannot stand alone."""
    sentence, turn = statement.sentence, statement.sentence.turn
    at = turn.sentences.index(sentence)
    start, end = sentence.start, sentence.end
    if (label := _DECISION_LABEL.match(sentence.text)) and statement.kind == "decision":
        start += label.end() if DECIDED.search(sentence.text[label.end() :]) else 0
    if _DEPENDENT.match(sentence.plain):
        if at and _fits(turn.text[turn.sentences[at - 1].start : end]):
            start = turn.sentences[at - 1].start
        elif statement.kind == "fact" or not (turn.thread or turn.lead_in or turn.listed_as):
            return None
    for following in turn.sentences[at + 1 : at + 2] if statement.kind == "decision" else ():
        if _REASON.match(following.plain) and _fits(turn.text[start : following.end]):
            end = following.end
    return replace(statement, sentence=Sentence(turn, start, end))


def _fits(text: str) -> bool:
    return len(text) <= LONGEST_QUOTE and len(words.tokens(text)) <= _LONGEST_STATEMENT


def _without_overlaps(statements: list[Statement]) -> list[Statement]:
    """Join statements that share a sentence, or neighbours that are both plain facts."""
    kept = statements[:1]
    for one in statements[1:]:
        last, sentence = kept[-1], one.sentence
        is_same_turn = sentence.turn is last.sentence.turn
        shares = is_same_turn and sentence.start < last.sentence.end
        follows = is_same_turn and sentence.start <= last.sentence.end + 1
        both = Sentence(sentence.turn, last.sentence.start, max(sentence.end, last.sentence.end))
        if (shares or (follows and one.kind == last.kind == "fact")) and _fits(both.text):
            kept[-1] = replace(min(last, one, key=_rank), sentence=both)
        elif not shares or _rank(one) < _rank(last):
            kept.append(one)
    return kept


def _rank(statement: Statement) -> int:
    return ("decision", "action", "status", "fact").index(statement.kind)
