"""Which sentences are worth keeping: those that are no noise, say much, and are new."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from minne_git.formats.secrets import MASK
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown.quoting import as_plain_text
from minne_git.pages.draft import Draft
from minne_git.text.strings import one_line
from minne_git.writers.builtin import words
from minne_git.writers.builtin.cues import COMMITMENT, DECISION, NUMBER, OWN_PROMISE, WHEN
from minne_git.writers.builtin.turns import LONGEST_QUOTE, Reading, Sentence

_UNMARKED_QUESTION = re.compile(
    r"(?:(?:how|what|why|when) )?(?:do|does|can|could|should|shall|will|would|is|are)"
    r" (?:we|you|i|there|anyone|anybody)\b(?!.*[.!]$)"
)
_DANGLES = re.compile(r" (?:the|a|of|and|due to|such as|including)$")
_ROUTINE = re.compile(
    r"\b(?:check|test|build|job|backup|ping|sync)s? (?:passed|ok|succeeded|successful|completed?)\b"
)
_CHROME = re.compile(
    r"^(?:click|tap|press|sign (?:in|up|out)|log (?:in|out)|skip to|sent from my|view in|[$%❯] "
    r"|\[(?:photo|image|gif|video|sticker|attachment)\b[^\]]*\]$"
    r"|(?:from|to|cc|subject|date|sent): |merge (?:branch|pull request))"
    r"|\b(?:unsubscribe|all rights reserved|privacy policy|uses? cookies|terms of use|is typing"
    r"|(?:joined|left) the (?:channel|group|call)|intended recipient|do not reply)\b|©"
    r"|\b(?:let (?:me|us) know if|hope (?:you|this|all)|hesitate to|look(?:ing)? forward to hear)"
)
_CODE = re.compile(r"[{};]$|\w\(.*\)[:;]?$|^\S+ ?= ?\S+$|^(?:import|export|def|return|at) \S+[.(=]")
# What minutes say about the meeting itself, and not about its business.
_PROCEDURE = re.compile(
    r"\b(?:no(?:thing)?(?: \w+){0,3} (?:updates?|progress|news|announcements?|discussion)"
    r"|no(?:thing|t much|t)(?: \w+){0,3} (?:discuss(?:ed)?|report|add|share|new)"
    r"|nothing (?:for|this)|agenda|skip(?:ped)?|defer(?:red)?|out of time|(?:not|n't) have time"
    r"|(?:covered|discussed) (?:\w+ )?(?:under|above|earlier|last|already|previously)"
    r"|(?:continu\w+|ongoing) (?:\w+ ){0,2}(?:discussion|in (?:github|the issue))|take a look"
    r"|chime in|(?:gave|provided|give)s? (?:\w+ ){0,2}(?:overview|context|summary))\b"
)
_CEREMONY = re.compile(
    r"\b(?:(?:call(?:ed)?|came) (?:the meeting )?to order|adjourn\w*|quorum (?:was|is) \w+"
    r"|minutes (?:\w+ ){0,8}(?:approved|adopted|accepted|agreed)|approv\w+ (?:of )?the minutes"
    r"|meeting (?:was |is |will be )?(?:opened|closed|ended|recorded)|prior to the meeting)\b"
    r"|^(?:date|time|location|venue|recording|scribe|minutes|minutes by|notes by|chair): "
)
_NARRATION = re.compile(r"^(?:let me|let's|i'll|i will|i need to|i'm going to|now |next,|first,)")
_FINDING = re.compile(r"\b(?:because|cause[ds]?|now|instead|changed|added|removed|renamed)\b")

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

_DISTINCTIVE_WORDS = 5  # Fewer, as in `I will do it`, mean something else on another page.
_OPENS = ("“", "\n", "- ", ". ", "! ", "? ")
_CLOSES = re.compile(r"[.!]* ?(?:”|$|\(?`sources/)|[.!]+ ", re.MULTILINE)


def is_noise(sentence: Sentence, reading: Reading) -> bool:
    if reading.is_owners_note and (not sentence.turn.speaker or len(reading.turns) == 1):
        return _is_idle(sentence)
    if _is_fragment(sentence) or _is_furniture(sentence):
        return True
    if reading.is_terminal and not sentence.turn.speaker:
        return sum(word in words.FUNCTION_WORDS for word in sentence.plain.split()) < 2
    if sentence.turn.speaker == "Assistant":
        return not _is_outcome(sentence.plain)
    return (reading.is_meeting or bool(sentence.turn.threads)) and _is_procedure(sentence, reading)


def _is_idle(sentence: Sentence) -> bool:
    """The little that is dropped even from a note that the owner typed."""
    if all(map(str.isdigit, sentence.content)):
        return not sentence.content or not words.SMALL_TALK.isdisjoint(words.tokens(sentence.text))
    return bool(_ROUTINE.search(sentence.plain)) and len(sentence.content) < 6


def _is_fragment(sentence: Sentence) -> bool:
    text, size = sentence.text, len(words.tokens(sentence.text))
    if len(text) > LONGEST_QUOTE or text.rstrip("*_").endswith(("?", ":")):
        return True
    if _UNMARKED_QUESTION.match(sentence.plain) or _DANGLES.search(text):
        return True
    if size < 6 and ("://" in text or MASK in text):
        return True
    return size < 3 or len(sentence.content) < 2


def _is_furniture(sentence: Sentence) -> bool:
    """Menus, footers, code and status lines."""
    text, plain = sentence.text, sentence.plain
    if _CHROME.search(plain) or (_ROUTINE.search(plain) and len(sentence.content) < 8):
        return True
    if sentence.turn.speaker or text.endswith((".", "!")):
        return False
    is_menu = all(word[0].isupper() or not word[0].isalnum() for word in text.split())
    return (is_menu and text.count(" ") > 1) or bool(_CODE.search(plain) and text.count(" ") < 6)


def _is_outcome(plain: str) -> bool:
    """An agent mostly narrates its steps. What it found or changed is worth keeping."""
    return not _NARRATION.match(plain) and bool(DECISION.search(plain) or _FINDING.search(plain))


def _is_procedure(sentence: Sentence, reading: Reading) -> bool:
    plain, turn = sentence.plain, sentence.turn
    titles = set(words.tokens(turn.thread.title)) if turn.thread else set()
    own = [word for word in sentence.content if word not in titles]
    if not own:
        return True
    if not reading.is_meeting:
        return False
    if _CEREMONY.search(plain) or (turn.is_notice and not _is_specific(plain)):
        return True
    substance = sum(word not in words.PROCEDURAL for word in own)
    if _PROCEDURE.search(plain):
        return substance < (5 if _is_specific(plain) else 8)
    # Minutes are terse, and a few loose words mean nothing once the meeting is forgotten.
    if DECISION.search(plain) or COMMITMENT.search(plain) or _is_specific(plain):
        return substance == 0
    return substance < (3 if sentence.text.endswith(".") else 4)


def _is_specific(plain: str) -> bool:
    return bool(NUMBER.search(plain) or WHEN.search(plain))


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
        if (
            is_next
            and not _opens_a_promise(sentence)
            and sentence.end - last.start <= LONGEST_QUOTE
        ):
            runs[-1] = Sentence(last.turn, last.start, sentence.end)
        else:
            runs.append(sentence)
    return runs


def _lead_in(sentence: Sentence, candidates: list[Sentence]) -> list[Sentence]:
    if not sentence.start or not _DEPENDENT.match(sentence.plain):
        return []
    before = sentence.turn.sentences[sentence.turn.sentences.index(sentence) - 1]
    return [before] if len(before.text) <= _SHORT_LEAD_IN and before in candidates else []


class Novelty:
    """Remembers what it is asked, so a sentence is new only once."""

    def __init__(self, draft: Draft) -> None:
        self._pages = dict(draft.pages)
        self._asked: set[tuple[str | None, str]] = set()

    def is_new_to_wiki(self, sentence: Sentence) -> bool:
        if len(sentence.content) < _DISTINCTIVE_WORDS:
            return True
        return self._is_new(sentence, None, self._everything)

    def is_new_to_page(self, sentence: Sentence, path: str) -> bool:
        page = self._pages.get(path)
        return self._is_new(sentence, path, page.body.lower() if page else "")

    def _is_new(self, sentence: Sentence, path: str | None, text: str) -> bool:
        said = as_plain_text(sentence.text).lower().rstrip(".!") or sentence.text
        is_new = (path, said) not in self._asked and not _says(text, said)
        self._asked.add((path, said))
        return is_new

    @cached_property
    def _everything(self) -> str:
        return "\n".join(page.body for page in self._pages.values()).lower()


def _says(text: str, sentence: str) -> bool:
    """As a whole sentence: `Deposit is 4000` does not say `Deposit is 400`."""
    at = text.find(sentence)
    while at >= 0:
        if text.endswith(_OPENS, 0, at) and _CLOSES.match(text, at + len(sentence)):
            return True
        at = text.find(sentence, at + 1)
    return False


def _opens_a_promise(sentence: Sentence) -> bool:
    """Say whether it is a promise that can be understood without the sentence before it."""
    return bool(OWN_PROMISE.match(sentence.plain)) and not re.search(
        r"\b(?:it|th(?:is|at|em|ese|ose)|there)\b", sentence.plain
    )
