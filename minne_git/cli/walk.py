"""What each key does in `minne review`: in the overview, among the claims, and in bulk."""

import re
from collections.abc import Callable
from dataclasses import fields, replace
from functools import cached_property

from rich.console import Console, Group

from minne_git.admin.reviewing import Reviewing
from minne_git.cli import review_screen
from minne_git.errors import MinneError
from minne_git.proposals.choices import DROP, TAKE
from minne_git.proposals.inbox import unchecked_note
from minne_git.proposals.overview import Overview
from minne_git.proposals.review import Review
from minne_git.proposals.steps import CHECK, DECISIONS, REST, Filter
from minne_git.text.folding import caseless
from minne_git.text.strings import listing

OVERVIEW, CLAIMS, BULK = "overview", "claims", "bulk"
_MOVES = {"j": 1, "down": 1, " ": 1, "k": -1, "up": -1}
_TURNS = {"l": 1, "right": 1, "h": -1, "left": -1}
_ENTER = ("\r", "\n")
_PAGES_A_TURN = 8

# Puts a question with a ready answer, and returns the owner's. It is empty if they go back.
Ask = Callable[[str, str], str]


class Walk:
    def __init__(self, reviewing: Reviewing, overview: Overview, only: str | None) -> None:
        self._reviewing, self._overview, self._only = reviewing, overview, only
        self.screen, self.message = OVERVIEW, ""
        self._position = self._seed = 0

    @cached_property
    def review(self) -> Review:
        """The claims are read when they are first needed, so that the overview opens at once."""
        review, lost = self._reviewing.open(only=self._only)
        if lost:
            self.message = f"Cleared your choice for what has changed: {listing(lost, 3)}"
        self.message = self.message or unchecked_note(review.pages)
        return review

    def show(self, wanted: Filter) -> None:
        earlier = self.review.filter
        self.review.narrow(wanted)
        if self.review.shown:
            self.screen = CLAIMS
        else:
            self.review.narrow(earlier)
            self.message = "No claim fits."

    def draw(self, console: Console) -> Group:
        if self.screen == CLAIMS:
            return review_screen.draw(console, self.review, self.message)
        if self.screen == BULK:
            return review_screen.draw_bulk(console, self.review, self._seed, self.message)
        chosen = self._reviewing.chosen()
        return review_screen.draw_overview(
            console, chosen, self._overview, self._position, self.message
        )

    def press(self, key: str, ask: Ask) -> None:
        self.message = ""
        try:
            if self.screen == OVERVIEW and (key in _MOVES or key in _TURNS or key == "/"):
                self._move_among_pages(key, ask)
                return
            if key == "s":
                self._next_step()
            elif key == "o":
                self.screen = OVERVIEW
            elif key == "u":
                self.review.undo()
            else:
                screens = {OVERVIEW: self._on_page, CLAIMS: self._on_claim, BULK: self._in_bulk}
                screens[self.screen](key, ask)
        except MinneError as error:
            self.message = f"{error}; {error.hint or ''}"
        self.save()

    def save(self) -> None:
        self._reviewing.save(self.review, is_whole=not self._only)

    def current_path(self) -> str:
        if self.screen == OVERVIEW:
            return self._overview.pages[self._position].path
        return self.review.page.path

    def _next_step(self) -> None:
        """Go on to the next step that has anything undecided."""
        order = [OVERVIEW, CHECK, DECISIONS, REST]
        now = REST if self.screen == BULK else self.review.filter.step
        later = order[order.index(now if now and self.screen != OVERVIEW else OVERVIEW) + 1 :]
        step = next((step for step in later if self.review.undecided(step)), OVERVIEW)
        self.review.narrow(Filter("" if step == OVERVIEW else step))
        self.screen = {OVERVIEW: OVERVIEW, REST: BULK}.get(step, CLAIMS)

    def _move_among_pages(self, key: str, ask: Ask) -> None:
        pages = self._overview.pages
        step = _MOVES.get(key) or _TURNS.get(key, 0) * _PAGES_A_TURN
        self._position = min(max(self._position + step, 0), len(pages) - 1)
        if key == "/" and (name := caseless(ask("Go to the page", ""))):
            found = [at for at, page in enumerate(pages) if name in caseless(page.title)]
            self._position = min(found, key=lambda at: len(pages[at].title), default=self._position)
            self.message = "" if found else "No page has that in its title."

    def _on_page(self, key: str, ask: Ask) -> None:
        review, page = self.review, self._overview.pages[self._position]
        review.narrow(Filter())
        if key == "A":
            review.take_rest(of_page=False)
        elif not review.go_to(page.path):
            self.message = "This page only follows from the claims on others."
        elif key in _ENTER:
            self.show(Filter(page=page.path))
        elif key in ("y", "a"):
            review.keep_page()
        elif key in ("n", "d", "N"):
            review.drop_page(never=key == "N")
        else:
            self._change_page(key, ask)
        if key in ("y", "a", "n", "d", "N"):
            self._move_among_pages("j", ask)

    def _change_page(self, key: str, ask: Ask) -> None:
        review, page = self.review, self._overview.pages[self._position]
        alike = (other.title for new, other in self._overview.duplicates if new == page)
        if key == "r" and (title := ask(f"Rename {page.title} to", page.title)):
            review.keep_page(title=title)
        elif key == "t" and (type := ask("Its type: person, project or topic", "")):
            review.keep_page(type=type)
        elif key == "m" and (into := ask(f"Merge {page.title} into", next(alike, ""))):
            review.keep_page(into=into)

    def _on_claim(self, key: str, ask: Ask) -> None:
        review = self.review
        if key in ("y", "n"):
            review.choose(TAKE if key == "y" else DROP)
        elif key in ("a", "A"):
            self._take_unflagged(of_page=key == "a")
        elif key == "d":
            review.drop_rest_of_page()
        elif key in _MOVES:
            review.move(_MOVES[key])
        elif key in _TURNS:
            review.turn_page(_TURNS[key])
        elif key == "m" and (page := ask("Move this claim to the page", "")):
            review.take_as(page=page)
        elif key == "c" and (kind := ask("Its kind: decision, action, status or fact", "")):
            review.take_as(kind=kind)
        elif key == "/":
            question = "Show a page, or any of kind: person: source: since: until:"
            self.show(_filter(ask(question, ""), review.filter.step))
        if review.filter.step and key in "ynaAd" and not review.undecided(review.filter.step):
            self._next_step()

    def _take_unflagged(self, *, of_page: bool) -> None:
        review, chosen = self.review, len(self.review.choices)
        review.take_rest(of_page=of_page)
        if len(review.choices) == chosen and review.claim.flags:
            self.message = "A flagged claim is not taken in bulk. Press y or n on each."

    def _in_bulk(self, key: str, ask: Ask) -> None:
        if key == "A":
            self.review.take_rest(of_page=False)
        elif key == "r":
            self._seed += 1
        elif key in _ENTER:
            self.show(Filter(REST))


def _filter(typed: str, step: str) -> Filter:
    """Read `kind:action person:Ada`. Words without a key are a page's name."""
    keys = "|".join(field.name for field in fields(Filter))
    page, *parts = re.split(rf"\b({keys}):", typed)
    if slip := re.match(r"\s*([a-z]+):\S", page):
        raise MinneError(f"`{slip[1]}` is no filter", hint=f"use {keys.replace('|', ', ')}")
    given = {key: value.strip() for key, value in zip(parts[::2], parts[1::2], strict=True)}
    return replace(Filter(step="" if page.strip() else step, page=page.strip()), **given)
