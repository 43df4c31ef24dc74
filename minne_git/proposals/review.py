"""The state of a review: where the cursor is and what has been chosen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from minne_git.proposals.inbox import Claim, PageReview


@dataclass(frozen=True)
class Choice:
    fate: Literal["take", "drop"]
    text: str | None = None  # The owner's rewording.


TAKE, DROP = Choice("take"), Choice("drop")


class Review:
    def __init__(self, pages: list[PageReview]) -> None:
        self.pages = pages
        self.rows = [(page, claim) for page in pages for claim in page.claims]
        self.choices: dict[str, Choice] = {}
        self.position = 0
        self.places = {claim.id: at for at, (_, claim) in enumerate(self.rows)}
        self._history: list[tuple[dict[str, Choice], int]] = []

    @property
    def page(self) -> PageReview:
        return self.rows[self.position][0]

    @property
    def claim(self) -> Claim:
        return self.rows[self.position][1]

    @property
    def is_done(self) -> bool:
        return len(self.choices) == len(self.rows)

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    def carry_over(self, earlier: "Review") -> int:
        """Keep the choices whose claims still stand as they were shown. Return how many do not."""
        was, now = ({(c.id, c.version) for _, c in review.rows} for review in (earlier, self))
        same = {name for name, _ in was & now}

        def still_valid(choices: dict[str, Choice]) -> dict[str, Choice]:
            return {n: c for n, c in choices.items() if n in same}

        self.choices = still_valid(earlier.choices)
        self._history = [
            (still_valid(choices), self.places[name])
            for choices, at in earlier._history
            if (name := earlier.rows[at][1].id) in same
        ]
        return len(earlier.choices) - len(self.choices)

    def move(self, step: int) -> None:
        self.position = min(max(self.position + step, 0), len(self.rows) - 1)

    def turn_page(self, step: int) -> None:
        wanted = self.pages[min(max(self.pages.index(self.page) + step, 0), len(self.pages) - 1)]
        self.position = next(at for at, (page, _) in enumerate(self.rows) if page is wanted)

    def choose(self, choice: Choice) -> None:
        """Decide the current claim. Its copies are dropped with it, or if it is reworded."""
        copies = dict.fromkeys(self.claim.copies, choice if choice == TAKE else DROP)
        if choice == TAKE:
            own = self.choices.get(self.claim.id)
            copies = {name: TAKE for name in copies if self.choices.get(name, own) == own}
        self._record(copies | {self.claim.id: choice})

    def clear(self) -> None:
        """Leave the claim undecided, and its copies too."""
        names = {self.claim.id, *self.claim.copies}
        self._history.append((self.choices, self.position))
        self.choices = {name: c for name, c in self.choices.items() if name not in names}

    def take_rest(self, *, of_page: bool) -> None:
        """Take every undecided claim that is not flagged."""
        claims = self.page.claims if of_page else (claim for _, claim in self.rows)
        self._record({claim.id: TAKE for claim in self._undecided(claims) if not claim.flags})

    def drop_rest_of_page(self) -> None:
        """Drop the page's undecided claims, and with them their copies that are undecided."""
        undecided = list(self._undecided(self.page.claims))
        copies = {name: DROP for c in undecided for name in c.copies if name not in self.choices}
        self._record(copies | {claim.id: DROP for claim in undecided})

    def drop_rest(self) -> None:
        undecided = self._undecided(claim for _, claim in self.rows)
        self._record({claim.id: DROP for claim in undecided})

    def undo(self) -> None:
        if self._history:
            self.choices, self.position = self._history.pop()

    def named(self, fate: str) -> list[str]:
        return [name for name, choice in self.choices.items() if choice.fate == fate]

    def edits(self) -> dict[str, str]:
        return {name: choice.text for name, choice in self.choices.items() if choice.text}

    def _undecided(self, claims: Iterable[Claim]) -> Iterable[Claim]:
        return (claim for claim in claims if claim.id not in self.choices)

    def _record(self, choices: dict[str, Choice]) -> None:
        self._history.append((self.choices, self.position))
        self.choices = self.choices | choices
        onward = [*range(self.position, len(self.rows)), *range(self.position)]
        open_rows = [at for at in onward if self.rows[at][1].id not in self.choices]
        flagged = [at for at in open_rows if self.rows[at][1].flags]
        self.position = next(iter(flagged or open_rows), self.position)

    def reword(self, text: str) -> None:
        """Take the current claim in these words. No words at all drop it."""
        if not text.strip():
            self.choose(DROP)
        else:
            self.choose(TAKE if text == self.claim.new else Choice("take", text))
