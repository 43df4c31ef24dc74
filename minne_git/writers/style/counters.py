"""What has been learned so far, kept in the state folder where no writer can erase it.

`forget` erases text from the file, so anything may be missing, and what holds a mask is dropped.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, TypeVar

from minne_git.formats.secrets import MASK
from minne_git.formats.slugs import name_key
from minne_git.repo.repository import Repository
from minne_git.repo.state import load_state, save_state
from minne_git.review.claims import short_hash
from minne_git.settings import Settings
from minne_git.text.strings import one_line, printable, shorten
from minne_git.writers.style.guidance import edit_rules, is_habit, steer_rule
from minne_git.writers.style.traits import Traits

ANYWHERE = "General"  # The place of a draft for which no app was named.
KEPT_MESSAGES = 64
_KEPT_RULES, _KEPT_REQUESTS = 200, 32

_T = TypeVar("_T")


def style_title(place: str, recipient: str = "") -> str:
    names = (shorten(printable(one_line(n)).replace("—", "-"), 80) for n in (place, recipient))
    return " — ".join(filter(None, ["Style", *names]))


@dataclass(frozen=True)
class Sample:
    time: float
    citation: str
    traits: Traits


@dataclass
class Habits:
    """The counters behind one style page."""

    messages: dict[str, Sample] = field(default_factory=dict)  # By hash, the oldest first.
    has_news: bool = False  # A message has come since the register was last offered.
    rules: dict[str, int] = field(default_factory=dict)
    recurred: list[str] = field(default_factory=list)  # Habits seen since the last offer.
    untouched: int = 0
    requests: list[str] = field(default_factory=list)  # Hashes, to tell a retry from a habit.

    def measure(self, samples: dict[str, Sample]) -> None:
        every = sorted((samples | self.messages).items(), key=lambda pair: (pair[1].time, pair[0]))
        latest = dict(every[-KEPT_MESSAGES:])
        self.has_news |= latest.keys() != self.messages.keys()
        self.messages = latest

    def steer(self, steers: Iterable[str], text: str) -> tuple[list[str], bool]:
        """Count each steer once for one text. Return the habits, and whether any was a retry."""
        by_hash = {short_hash(rule, text): rule for s in steers if (rule := steer_rule(s))}
        new = [digest for digest in by_hash if digest not in self.requests]
        self.requests = [*self.requests, *new][-_KEPT_REQUESTS:]
        return self._count(by_hash[digest] for digest in new), len(new) < len(by_hash)

    def edit(self, draft: str, edited: str) -> list[str]:
        self.untouched += one_line(draft) == one_line(edited)
        return self._count(edit_rules(draft, edited))

    def _count(self, rules: Iterable[str]) -> list[str]:
        habits = []
        for rule in rules:
            self.rules[rule] = self.rules.pop(rule, 0) + 1
            habits += [rule] * is_habit(rule, self.rules[rule], self.untouched)
        while len(self.rules) > _KEPT_RULES:
            del self.rules[min(self.rules, key=self.rules.__getitem__)]
        self.recurred = list(dict.fromkeys([*self.recurred, *habits]))
        return habits


class Counters:
    def __init__(self, repo: Repository, settings: Settings) -> None:
        self._settings = settings
        self._file = settings.state_folder(create=False) / "style.json"
        # Until something is learned there is only a bookmark, for which no state folder is made.
        self._bookmark = repo.private / "style.json"
        stored = load_state(self._file if self._file.exists() else self._bookmark, lambda v: v)
        self.owner = _get(stored, "owner", "")  # A hash of who the profile said that was.
        self.sizes: dict[str, int] = _get(stored, "sizes", {})  # Of the source files measured.
        pages: dict[str, object] = _get(stored, "pages", {})
        self.pages = {title: _habits(page) for title, page in pages.items() if MASK not in title}
        self._titles = {name_key(title): title for title in self.pages}
        self._loaded = deepcopy(self._state())

    def of(self, title: str) -> Habits:
        return self.pages.setdefault(self._titles.setdefault(name_key(title), title), Habits())

    def save(self) -> None:
        if self._state() != self._loaded:
            has_learned = self.pages or self._file.exists()
            self._settings.state_folder(create=bool(has_learned))
            save_state(self._file if has_learned else self._bookmark, self._state())

    def _state(self) -> dict[str, object]:
        return {"owner": self.owner, "sizes": self.sizes, "pages": self.pages}


@contextmanager
def counting(repo: Repository, settings: Settings) -> Iterator[Counters]:
    with repo.writing():
        counters = Counters(repo, settings)
        yield counters
        counters.save()


def _habits(stored: object) -> Habits:
    messages: dict[str, object] = _get(stored, "messages", {})
    rules: dict[str, Any] = _get(stored, "rules", {})
    return Habits(
        messages={digest: _sample(sample) for digest, sample in messages.items()},
        has_news=_get(stored, "has_news", False),
        rules={
            rule: times
            for rule, times in rules.items()
            if isinstance(times, int) and MASK not in rule
        },
        recurred=_texts(stored, "recurred"),
        untouched=_get(stored, "untouched", 0),
        requests=_texts(stored, "requests"),
    )


def _sample(stored: object) -> Sample:
    kept: dict[str, object] = _get(stored, "traits", {})
    words = {key: _get(kept, key, "") for key in ("greeting", "sign_off", "language")}
    traits = Traits(_get(kept, "length", 0), emoji=tuple(_texts(kept, "emoji")), **words)
    return Sample(_get(stored, "time", 0.0), _get(stored, "citation", ""), traits)


def _texts(stored: object, key: str) -> list[str]:
    return [
        item
        for item in _get(stored, key, list[object]())
        if isinstance(item, str) and MASK not in item
    ]


def _get(stored: object, key: str, default: _T) -> _T:
    value = stored.get(key) if isinstance(stored, dict) else None
    is_erased = isinstance(value, str) and MASK in value
    return value if isinstance(value, type(default)) and not is_erased else default
