"""Looking after the wiki and the memory."""

from __future__ import annotations

from typing import TYPE_CHECKING

from minne_git.memory.core import Core
from minne_git.notices import notify

if TYPE_CHECKING:
    from minne_git.lint.findings import Finding
    from minne_git.review.proposal import Proposal
    from minne_git.upkeep.moving import Moved
    from minne_git.upkeep.status import Status


class Tending(Core):
    def lint(self) -> list[Finding]:
        """Every finding in the folder as it is now, committed or not."""
        from minne_git.upkeep.linting import lint_folder

        return lint_folder(self.root)

    def propose_repairs(self) -> Proposal | None:
        """Propose lint's safe repairs, if there are any that no open proposal makes."""
        from minne_git.upkeep.fixing import propose_repairs

        self._reseed()
        self._save_hand_edits()
        proposal = propose_repairs(self._repo)
        self._announce("opened", filter(None, [proposal]))
        return proposal

    def move_page(self, page: str, new_name: str, *, title: str | None = None) -> Moved:
        """Rename a page on main, and repoint every link. `new_name` is a title, slug or path."""
        from minne_git.upkeep.moving import move

        return move(self._repo, page, new_name, title, notify)

    def merge_pages(self, page: str, into: str) -> Moved:
        """Join `page` into another on main, and repoint every link."""
        from minne_git.upkeep.moving import merge

        return merge(self._repo, page, into, notify)

    def status(self) -> Status:
        from minne_git.upkeep.status import status

        return status(self._repo, self._settings)
