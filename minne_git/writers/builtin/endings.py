"""Seeing that a claim replaces an earlier one, or reports that an action is done."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from minne_git.evidence.details import without_dates
from minne_git.evidence.terms import terms
from minne_git.formats.claims import Claim, quote_in
from minne_git.text.dates import find_dates
from minne_git.writers.builtin import words
from minne_git.writers.builtin.history import title_of
from minne_git.writers.builtin.kinds import DECIDED

_CHANGE = re.compile(
    r"\b(?:postpon\w+|reschedul\w+|mov(?:e|ed|ing)(?! (?:forward|ahead|on)\b)|instead|after all"
    r"|no longer|cancel\w*|switch\w*|revers\w+|chang(?:e|ed|ing)|replac\w+|push(?:ed)? back)\b"
)
_DONE = re.compile(r"\b(?:\w{3,}ed|done|sent|paid|wrote|written|made|built|bought|got|took|gave)\b")
_NOT_DONE = re.compile(r"\b(?:not|never|no|yet|still|will|if|failed|asked|promised)\b|n't\b|\?")
_REVERSAL = re.compile(r"\b(?:after all|changed (?:our|my) minds?|on second thoughts?)\b")
_FIGURE = re.compile(rf"\b(?:\d\w*|{'|'.join(sorted(words.CALENDAR))})\b")
_WHO_DECIDED = re.compile(r"^.{0,60}?\b(?:agreed|decided|resolved|voted|concluded)\b")
_LATEST = 30  # Claims of a page that a new one is compared with.
_CHANGED_SHARE = 1 / 3  # Of a decision's words, which the one that it changes must have.
_DONE_SHARE = 0.6  # Of an action's words, which the claim that closes it must have.


def ended_by(claim: Claim, earlier: Sequence[Claim], subject: str) -> Claim | None:
    """Return the claim that this one changes or closes. `earlier` has the latest first."""
    before = (c for c in earlier if c.date <= claim.date and c.citations != claim.citations)
    recent = list(islice(before, _LATEST))
    said = _plain(claim.text)
    for other in recent:
        # An edited note gives the same line again, with its box ticked or another figure.
        is_ticked = other.kind == "action" != claim.kind and _plain(other.text) == said
        if is_ticked or (other.date < claim.date and _restates(said, _plain(other.text))):
            return other
    if claim.kind == "decision" and _CHANGE.search(said):
        return _changed_decision(claim, [c for c in recent if c.kind == "decision"], subject)
    if claim.kind != "action" and _DONE.search(said) and not _NOT_DONE.search(said):
        for action in (c for c in recent if c.kind == "action"):
            owed = _telling(action.text)
            if len(owed) > 1 and len(owed & _telling(claim.text)) >= _DONE_SHARE * len(owed):
                return action
    return None


class Elsewhere:
    """Claims on other pages, which a new one may end if it is put beside them."""

    def __init__(self) -> None:
        self._by_form: dict[str, tuple[str, Claim]] = {}
        self._loose: list[tuple[str, Claim]] = []

    def add(self, path: str, claim: Claim, *, has_subject: bool) -> None:
        self._by_form[_form(_plain(claim.text))] = path, claim
        if not has_subject and claim.kind in ("action", "decision"):
            self._loose.append((path, claim))

    def page_for(self, claim: Claim, *, has_subject: bool) -> str | None:
        """Return the page of the line that this is an edit of, or of a loose end that it ties."""
        same = self._by_form.get(_form(_plain(claim.text)))
        loose = [] if has_subject else self._loose[: -_LATEST - 1 : -1]
        for path, other in filter(None, [same, *loose]):
            # `after all` says which decision it reverses only on that decision's own page.
            is_vague = claim.kind == "decision" and not _telling(claim.text) & _telling(other.text)
            if not is_vague and ended_by(claim, [other], ""):
                return path
        return None


def _restates(said: str, other: str) -> bool:
    """Say whether both tell what a thing is, and differ only in a number or a day."""
    form = _form(said)
    is_a_state = bool(re.search(r"\b(?:is|are|costs?|will|due|by|until|\w+s (?:on|at))\b|:", form))
    return said != other and form == _form(other) and is_a_state and _keeps_its_name(said, other)


def _keeps_its_name(said: str, other: str) -> bool:
    """`Shed 1 is locked` and `Shed 2 is locked` are about two sheds."""
    return said.split()[:3] == other.split()[:3] or said.split()[1:2] in (["is"], ["costs"])


def _changed_decision(claim: Claim, decisions: list[Claim], subject: str) -> Claim | None:
    """Return the decision that this one changes. To strike out a wrong one is worse than none."""
    said = _telling(claim.text) - terms(subject).keys()

    def likeness(other: Claim) -> float:
        shared = said & _telling(other.text)
        share = len(shared) / len(said) if len(shared) > 1 else 0
        return share + (_has_a_day(claim) and _has_a_day(other))

    on_this_item = (other for other in decisions if not _is_on_another_item(claim, other))
    best = max(on_this_item, key=likeness, default=None)
    is_reversal = bool(_REVERSAL.search(_plain(claim.text)))
    return best if best and (is_reversal or likeness(best) >= _CHANGED_SHARE) else None


def _is_on_another_item(one: Claim, other: Claim) -> bool:
    """Say whether each was said under a heading or an agenda item, and those mostly differ."""
    first, second = (_telling(title_of(claim)) for claim in (one, other))
    return 2 * len(first & second) < min(len(first), len(second))


@lru_cache(maxsize=16384)
def _plain(text: str) -> str:
    return words.plain(quote_in(text) or text)


@lru_cache(maxsize=16384)
def _form(said: str) -> str:
    return _FIGURE.sub("0", said)


@lru_cache(maxsize=16384)
def _telling(text: str) -> set[str]:
    said = without_dates(DECIDED.sub("", _WHO_DECIDED.sub("", _plain(text))))
    return set(terms(" ".join(words.subject_words(said))))


def _has_a_day(claim: Claim) -> bool:
    return any(written.day for written in find_dates(claim.text))
