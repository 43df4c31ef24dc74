"""Expiry, and erasing on request."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from minne_git.memory.core import Core

if TYPE_CHECKING:
    from minne_git.upkeep.forgetting.receipt import Receipt
    from minne_git.upkeep.pruning import Pruned


class Forgetting(Core):
    def expiry(self) -> dict[str, date | None]:
        """Each stored day of snapshots, and the day on which it goes. None is never."""
        from minne_git.upkeep.expiry import expiry

        return expiry(self._repo, self._settings)

    def prune(self, *, dry_run: bool = False) -> Pruned:
        """Erase the days that are past the retention window, and pack the rest."""
        from minne_git.upkeep.pruning import prune

        return prune(self._repo, self._settings, self._library.own, dry_run=dry_run)

    def forget(
        self,
        *citations: str,
        text: str | None = None,
        day: date | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """Erase snapshots, a text or a day for good. History is rewritten if it reached main."""
        from minne_git.upkeep.forgetting.forget import forget

        return forget(
            self._repo,
            self._settings,
            self._library.own,
            citations=citations,
            text=text,
            day=day,
            dry_run=dry_run,
        )

    def allow(self, text: str) -> bool:
        """Let a forgotten text be captured again. Say whether it was being kept out."""
        from minne_git.upkeep.forgetting.forget import allow

        return allow(self._repo, text)
