"""What marks a sentence as a decision, a commitment or a status, and as ending an earlier one."""

import re
from collections.abc import Sequence
from functools import lru_cache

from minne_git.evidence.details import without_dates
from minne_git.evidence.terms import terms
from minne_git.formats.claims import Claim, Kind
from minne_git.pages.wiki import newest_first
from minne_git.text.dates import find_dates
from minne_git.writers.builtin import words
from minne_git.writers.builtin.words import CALENDAR

DECISION = re.compile(
    r"\b(?:decid\w+|decision|agreed|agreement|consensus|approv(?:ed|es)|reject(?:ed|s)|resolved"
    r"|conclu\w+|voted|signed|chose|settled|confirmed|cancell?ed|postponed|no objections?|landed"
    r"|released|shipped|launched|elected|appointed|moved|accept(?:ed)?|adopted|carried|fixed)\b"
)
COMMITMENT = re.compile(
    r"\b(?:will|shall|\w+['’]ll|going to|plan(?:s|ned|ning)? to|volunteer(?:s|ed)|promis(?:es?|ed)"
    r"|deadline|due(?! to)|action|must|owes?|next steps?|responsible|takes? over)\b"
)
WHEN = re.compile(
    rf"\b(?:{'|'.join(sorted(CALENDAR))}|yesterday|tomorrow|tonight|ago|recently"
    r"|(?:last|next) (?:week|weekend|month|year|night|summer|winter|spring|autumn|fall))\b"
)
NUMBER = re.compile(r"\d")


OWN_PROMISE = re.compile(r"\bi(?:'ll| will| shall| promise|(?:'m| am) going to)\b")
_DECIDED = re.compile(
    r"\b(?:decided|decision(?: is| was|:)|agreed|consensus|approved|rejected|resolved to"
    r"|voted|chose|settled on|cancell?ed(?! \w+s\b)|postponed|no objections?|adopted|elected"
    r"|appointed|going with|we (?:accept|decide|agree|choose))\b"
)
_UNDECIDED = re.compile(
    r"(?:\b(?:no|not|never|if|once|until|unless|whether|be|needs?|without|lack of)|n't)"
    r"(?: \w+){0,2} (?:decided|decision|agreed|consensus|approved|adopted)\b"
)
_STATUS = re.compile(
    r"\b(?:released|shipped|launched|landed|fixed|merged|done|finished|completed?|blocked|delayed"
    r"|now|still|remains?|stays?|in progress|confirmed|signed|removed|waiting|on leave|granted"
    r"|valid until|takes? over|no longer|ready|opened|closed|moves|moved)\b"
)
_CHANGE = re.compile(
    r"\b(?:postpon\w+|reschedul\w+|mov(?:e|ed|ing)|instead|after all|no longer|cancel\w*|switch\w*"
    r"|revers\w+|chang(?:e|ed|ing)|replac\w+|push(?:ed)? back)\b"
)
_DONE = re.compile(r"\b(?:\w{3,}ed|done|sent|paid|wrote|written|made|built|bought|got|took|gave)\b")
_NOT_DONE = re.compile(r"\b(?:not|never|no|yet|still|will|if|failed|asked|promised)\b|n't\b|\?")
_DONE_SHARE = 0.6  # Of an action's words, which the claim that closes it must have.


def kind_of_sentence(plain: str, *, is_promise: bool) -> Kind:
    if _DECIDED.search(plain) and not _UNDECIDED.search(plain):
        return "decision"
    if is_promise:
        return "action"
    return "status" if _STATUS.search(plain) else "fact"


def ended_by(claim: Claim, earlier: Sequence[Claim], subject: str) -> Claim | None:
    """Return the decision that this one changes, or the action that it reports as done."""
    before = newest_first(
        c for c in earlier if c.date <= claim.date and c.citations != claim.citations
    )
    if _changes_a_decision(claim):

        def likeness(other: Claim) -> int:
            shared = (_telling(claim.text) & _telling(other.text)) - terms(subject).keys()
            return len(shared) + (2 if _has_a_day(claim) and _has_a_day(other) else 0)

        best = max((c for c in before if c.kind == "decision"), key=likeness, default=None)
        return best if best and likeness(best) >= 2 else None
    for action in (c for c in before if c.kind == "action" and _reports_work(claim)):
        owed = _telling(action.text)
        if len(owed) > 1 and len(owed & _telling(claim.text)) >= _DONE_SHARE * len(owed):
            return action
    return None


@lru_cache(maxsize=4096)
def _telling(text: str) -> set[str]:
    said = without_dates(_DECIDED.sub("", words.plain(text)))
    return set(terms(" ".join(words.subject_words(said))))


def _has_a_day(claim: Claim) -> bool:
    return any(written.day for written in find_dates(claim.text))


def may_end_another(claim: Claim) -> bool:
    return _changes_a_decision(claim) or _reports_work(claim)


def _changes_a_decision(claim: Claim) -> bool:
    return claim.kind == "decision" and bool(_CHANGE.search(words.plain(claim.text)))


def _reports_work(claim: Claim) -> bool:
    plain = words.plain(claim.text)
    return claim.kind != "action" and bool(_DONE.search(plain)) and not _NOT_DONE.search(plain)
