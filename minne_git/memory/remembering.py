"""Entries, which are rules and facts for agents, and what agents and other tools are handed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from minne_git.errors import MinneError
from minne_git.memory.reviewing import Reviewing
from minne_git.notices import notify

if TYPE_CHECKING:
    from minne_git.recall.context import Context
    from minne_git.recall.exporting import Exported
    from minne_git.recall.history import Happening
    from minne_git.recall.standing import Listed
    from minne_git.review.proposal import Proposal
    from minne_git.writers.remembering import Remembered


class Remembering(Reviewing):
    def remember(
        self,
        text: str = "",
        *,
        update: str | None = None,
        new: bool = False,
        supersedes: Sequence[str] = (),
        agent: str | None = None,
        apply: bool = False,
        **fields: Any,
    ) -> Remembered:
        """Propose an entry, or rewrite the one named `update`. Unless it is `new`, nothing is
        proposed while there are `similar` ones.

        The fields are `type`, `why`, `how`, `title`, `description`, `kind`, `project`,
        `applies_to`, `visibility` and `expires`. For a named `agent`, main never moves and
        private entries do not exist.
        """
        from minne_git.writers.remembering import remember
        from minne_git.writers.wishes import Wish

        if agent is None:
            self._save_hand_edits()
        elif apply:
            raise MinneError("an agent cannot apply an entry", hint="leave that to the owner")
        wish = Wish(text, **fields)
        done = remember(
            self._repo, wish, update=update, new=new, supersedes=supersedes, agent=agent
        )
        if done.proposal:
            self._proposed(done.proposal, apply)
        return replace(done, applied=bool(done.proposal and apply))

    def retire(self, *names: str, apply: bool = False) -> Proposal:
        """Propose moving entries to the archive."""
        from minne_git.writers.remembering import retire

        self._save_hand_edits()
        return self._proposed(retire(self._repo, names), apply)

    def promote(self, name: str, *, to: str | None = None, apply: bool = False) -> Proposal:
        """Propose putting an entry's rule on a page or in the profile, and retiring the entry."""
        from minne_git.writers.remembering import promote

        self._save_hand_edits()
        return self._proposed(promote(self._repo, name, to), apply)

    def entries(self, status: str = "active") -> list[Listed]:
        """Private ones too. `status` is `all`, `active`, `expired`, `superseded` or `retired`."""
        from minne_git.recall.standing import Standing

        return Standing(self.root, notify).listed(status)

    def context(
        self,
        task: str = "",
        *,
        path: str | Path | None = None,
        window: str = "",
        budget: int = 2000,
        pages: Sequence[str] = (),
    ) -> Context:
        """What an agent should know for this task and place, in at most `budget` tokens."""
        from minne_git.recall.context import Request, context
        from minne_git.recall.standing import Standing

        request = Request(task, str(path) if path else None, window, budget, pages)
        return context(self._library, Standing(self.root, notify), request)

    def events(self, *, since: datetime | None = None) -> Iterator[Happening]:
        """What became of proposals and of main, oldest first, with nothing private in it."""
        from minne_git.recall.history import history

        with self._stack() as stack:
            return history(self._repo, stack.everything(), since)

    def export(
        self,
        format: str,
        *,
        into: str | Path | None = None,
        check: bool = False,
        project: str | None = None,
    ) -> Exported:
        """The active entries that are not private, as `agents-md`, `claude-md` or `okf`."""
        from minne_git.recall.exporting import export
        from minne_git.recall.standing import Standing

        standing, place = Standing(self.root, notify), Path(into).expanduser() if into else None
        return export(self._repo, standing, format, into=place, check=check, project=project)

    def _proposed(self, proposal_id: str, apply: bool) -> Proposal:
        self._announce("opened", [proposal := self.proposal(proposal_id)])
        try:
            return self.apply(proposal_id).applied[0] if apply else proposal
        except MinneError as error:
            raise MinneError(f"it is proposed and not applied: {error}", hint=error.hint) from None
