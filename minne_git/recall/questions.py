"""What a question asks for, and what it is about once the asking words are taken out."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from minne_git.evidence.terms import terms
from minne_git.search.periods import Period, find_periods
from minne_git.text.strings import one_line

Asked = Literal["owed", "why", "decided", "state", "other"]

# The first that matches says what is asked for.
_ASKING: dict[Asked, str] = {
    "owed": r"ow(?:e[sd]?|ing)|to-?dos?|action items?|(?:open|outstanding) (?:actions?|tasks?)"
    r"|overdue|promised?|(?:supposed|still ha(?:s|ve)|needs?|ha(?:s|ve)) to do|supposed to",
    "why": r"why|reasons? for|how come",
    "decided": r"decid(?:e[ds]?|ing)|decisions?|agreed?|settled? on|cho(?:se|ose)",
    "state": r"(?:current|latest) (?:state|status|news|situation)|state of|status|stands?"
    r"|latest|currently|progress|news|(?:any )?updates? on|going on|happen(?:ed|ing|s)?"
    r"|(?<=what )(?:has )?changed|(?<=what's )new|(?<=what is )new"
    r"|going(?=\W*$)|who is|who's|work(?:s|ing)? on|tell me|know about|summari[sz]e|now(?=\W*$)",
}
# Words that a passage with such an answer tends to have.
_CUES: dict[Asked, str] = {
    "why": r"because|since|due to|so that|reasons?|concerns?|otherwise",
    "decided": r"decid\w+|decision|agreed?|consensus|conclu\w+|settled|chose|opted|going with"
    r"|we(?: will|'ll| won't)",
}
_PATTERNS = {kind: re.compile(rf"(?i)\b(?:{words})\b") for kind, words in _ASKING.items()}


@dataclass(frozen=True)
class Question:
    text: str
    asked: Asked
    topic: str  # Empty if nothing that carries meaning is left.
    period: Period | None
    is_about_me: bool

    def is_cued_in(self, text: str) -> bool:
        return self.asked in _CUES and bool(re.search(rf"(?i)\b(?:{_CUES[self.asked]})\b", text))

    @property
    def is_direct(self) -> bool:
        """Whether it has a question's form, unlike a task or an instruction."""
        return bool(re.search(r"(?i)^\W*(?:wh(?:at|en|ere|ich|o|y)|how)\b|\?\s*$", self.text))

    @property
    def names(self) -> list[str]:
        """The words of a direct question that are spelled as names or versions are."""
        if not self.is_direct or self.text.isupper():
            return []
        found = re.findall(r"\b(?:[A-Z]\w+|[a-z]+\d\w*)", self.topic)
        return [word for word in found if not self.text.startswith(word)]

    @property
    def for_search(self) -> str:
        """The question without its asking words, unless that would lose a date or all of it."""
        return self.text if self.period or not self.topic else self.topic


def parse_question(text: str, today: date) -> Question:
    periods, topic = find_periods(text, today)
    kinds = [kind for kind, pattern in _PATTERNS.items() if pattern.search(topic)]
    for pattern in _PATTERNS.values():
        topic = pattern.sub(" ", topic)
    return Question(
        text=text,
        asked=kinds[0] if kinds else "other",
        topic=one_line(topic) if terms(topic) else "",
        period=next((period for period in periods if period.first <= today), None),
        is_about_me=bool(re.search(r"\b(?:I|[Mm]y)\b|\bi\b", text)),
    )
