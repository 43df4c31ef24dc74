"""What the owner has chosen and typed in a review, and not applied yet.

It is kept in the state folder, so that it outlasts the program and `forget` reaches it.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from minne_git.repo.state import read_state, save_state


@dataclass(frozen=True)
class Choice:
    fate: Literal["take", "drop"]
    text: str | None = None  # The owner's rewording.
    to: str | None = None  # Another page for it, by path or title.


TAKE, DROP = Choice("take"), Choice("drop")


@dataclass(frozen=True)
class PagePlan:
    """What is to become of a page once its claims are decided."""

    title: str = ""
    type: str = ""
    into: str = ""  # The page that it is merged into.
    never: bool = False

    def __str__(self) -> str:
        parts = [
            self.never and "Never again.",
            self.into and f"Merges into {self.into}.",
            self.title and f"Becomes “{self.title}”.",
            self.type and f"Becomes a {self.type}.",
        ]
        return " ".join(part for part in parts if part)


@dataclass(frozen=True)
class Chosen:
    claims: dict[str, Choice] = field(default_factory=dict)
    pages: dict[str, PagePlan] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=dict)  # Wordings of claims that are undecided.
    paths: dict[str, str] = field(default_factory=dict)  # The page of each of those claims.

    def __len__(self) -> int:
        return len(self.claims) + len(self.pages) + len(self.typed)

    def fate_of_page(self, path: str, claims: int) -> str:
        """Return what is to become of most of a page's claims, or nothing if most are undecided."""
        taken, dropped = self.count("take", path), self.count("drop", path)
        if 2 * (taken + dropped) <= claims and path not in self.pages:
            return ""
        return "take" if taken else "drop" if dropped else ""

    def filtered(self, admitted: Callable[[str], str]) -> Self:
        """Return the choices with everything that the owner has typed put through a filter."""
        claims = {
            name: replace(c, text=c.text and admitted(c.text), to=c.to and admitted(c.to))
            for name, c in self.claims.items()
        }
        pages = {
            path: replace(plan, title=admitted(plan.title), into=admitted(plan.into))
            for path, plan in self.pages.items()
        }
        typed = {name: admitted(text) for name, text in self.typed.items()}
        return replace(self, claims=claims, pages=pages, typed=typed)

    def count(self, fate: str, path: str = "") -> int:
        fated = (name for name, choice in self.claims.items() if choice.fate == fate)
        return sum(path in ("", self.paths.get(name)) for name in fated)


class SavedChoices:
    def __init__(self, state_folder: Path) -> None:
        self._file = state_folder / "review.json"

    def load(self) -> Chosen:
        """Read them. A missing or damaged file reads as nothing chosen."""
        try:
            stored = read_state(self._file, {})
            return Chosen(
                {name: Choice(**fields) for name, fields in stored["claims"].items()},
                {path: PagePlan(**fields) for path, fields in stored["pages"].items()},
                dict(stored["typed"]),
                dict(stored["paths"]),
            )
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return Chosen()

    def save(self, chosen: Chosen) -> None:
        if chosen:
            save_state(self._file, chosen)
        else:
            with suppress(FileNotFoundError):
                self._file.unlink()

    def forget(self, is_gone: Callable[[bytes], bool]) -> None:
        self.save(self.without(is_gone))

    def without(self, is_gone: Callable[[bytes], bool]) -> Chosen:
        """Return the choices and wordings that neither hold nor cite what is being forgotten."""

        def stays(*parts: object) -> bool:
            return not is_gone(json.dumps(parts, default=vars, ensure_ascii=False).encode())

        was = self.load()
        paths = {name: path for name, path in was.paths.items() if stays(path)}
        claims = {name: c for name, c in was.claims.items() if name in paths and stays(c)}
        typed = {name: text for name, text in was.typed.items() if name in paths and stays(text)}
        pages = {path: plan for path, plan in was.pages.items() if stays(path, plan)}
        return Chosen(claims, pages, typed, paths)
