"""Expiry, and erasing on request."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from minne_git.memory.core import Core

if TYPE_CHECKING:
    from minne_git.upkeep.retention import Pruned


class Forgetting(Core):
    def expiry(self) -> dict[str, date | None]:
        """Each stored day of snapshots, and the day on which it goes. None is never."""
        from minne_git.upkeep.expiry import expiry

        return expiry(self._repo, self._settings)

    def prune(self, *, dry_run: bool = False) -> Pruned:
        """Erase the days that are past the retention window, and pack the rest."""
        from minne_git.upkeep.retention import prune

        return prune(self._repo, self._settings, self._library.own, dry_run=dry_run)
