"""What every part of the API shares: opening a memory, its settings and its proposals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from minne_git.callbacks import Progress, silent
from minne_git.formats.pages import POLICY_FILE
from minne_git.notices import notify
from minne_git.repo.repository import Repository, open_memory_repository
from minne_git.repo.unfinished import KINDS, Unfinished
from minne_git.settings import OPTIONS, Setting, Settings, Value, chosen_root

if TYPE_CHECKING:
    from minne_git.review.proposal import Proposal, Record
    from minne_git.review.stack import Stack
    from minne_git.search.library import Library
    from minne_git.writers.passes import Run, Synced


class Core:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._settings = Settings(repo.root)

    @classmethod
    def create(cls, path: str | Path | None = None) -> Self:
        """Make a memory, adopt an existing folder as one, or mend one that exists."""
        from minne_git.upkeep.creation import create

        return cls(create(chosen_root(path), notify))

    @classmethod
    def open(cls, path: str | Path | None = None) -> Self:
        """Open the memory at `path`, else at MINNE_MEMORY_ROOT, else at ~/Minne."""
        repo = open_memory_repository(chosen_root(path), is_named=bool(path))
        memory = cls(repo)
        memory._settings.require_known_format()
        repo.recover_if_idle()
        memory._resume()
        return memory

    @property
    def root(self) -> Path:
        return self._repo.root

    def settings(self) -> list[Setting]:
        return [self._settings.get(key) for key in OPTIONS]

    def setting(self, key: str) -> Setting:
        return self._settings.get(key)

    def configure(self, key: str, value: Value | None, *, user: bool = False) -> Setting:
        """Set a key for this memory, or with `user` for all of them. None unsets it."""
        from minne_git.repo.working import commit_as_owner, hand_edits

        with self._repo.writing():
            file = self._settings.set(key, value, user=user)
            if file.name == POLICY_FILE and hand_edits(self._repo, [POLICY_FILE]):
                commit_as_owner(self._repo, [POLICY_FILE], f"Change the setting {key}", notify)
        return self._settings.get(key)

    def proposal(self, proposal_id: str) -> Proposal:
        with self._stack() as stack:
            return self._view(stack.find(proposal_id))

    def _announce(self, event: Literal["opened", "applied"], proposals: Iterable[Proposal]) -> None:
        """Tell plugins. No lock may be held, since they may use the memory."""
        from minne_git.capture.events import announce

        announce(event, proposals, self.root)

    def _view(self, record: Record) -> Proposal:
        from minne_git.review.declined import Reasons

        view = record.view(self._repo)
        if record.status != "rejected":
            return view
        return replace(view, reason=Reasons(self._settings.state_folder()).get(record.id))

    def _stack(self) -> AbstractContextManager[Stack]:
        from minne_git.review.stack import open_stack

        self._resume()
        return open_stack(self._repo)

    def _resume(self) -> None:
        if any(Unfinished(self._repo, work) for work in KINDS):
            from minne_git.upkeep.resuming import resume

            resume(self._repo, self._settings, self._library.own, notify)

    @contextmanager
    def _deciding(self, proposal_ids: Iterable[str] = ()) -> Iterator[Stack]:
        """The stack, once the owner's edits are safe. A mistyped id changes nothing."""
        with self._stack() as stack:
            named = [stack.find(name) for name in proposal_ids]
            if named or stack.open:
                self._reseed()
                self._save_hand_edits()
            with self._stack() as current:
                yield current

    def _reseed(self) -> None:
        from minne_git.upkeep.creation import reseed

        with self._repo.writing():
            reseed(self._repo, notify)

    def _save_hand_edits(self) -> None:
        from minne_git.repo.working import save_hand_edits

        with self._repo.writing():
            save_hand_edits(self._repo, notify)

    def _run(
        self, writer: str | None, approval: str | None = None, progress: Progress | None = None
    ) -> Run:
        from minne_git.writers.passes import Run

        settings = self._settings
        writer, approval = writer or settings.text("writer"), approval or settings.text("approval")
        return Run(
            self._repo, settings, writer, approval, self._save_hand_edits, progress or silent
        )

    def _opened(self, synced: Synced) -> Synced:
        self._announce("opened", map(self.proposal, synced.proposals))
        return synced

    @cached_property
    def _library(self) -> Library:
        from minne_git.search.index import Index
        from minne_git.search.library import Library

        return Library(Index(self._repo, self._settings, notify), notify)
