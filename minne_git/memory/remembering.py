"""Entries, which are rules and facts for agents, and what agents and other tools are handed."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from minne_git.memory.core import Core, notify

if TYPE_CHECKING:
    from minne_git.recall.exporting import Exported
    from minne_git.recall.standing import Listed


class Remembering(Core):
    def entries(self, status: str = "active") -> list[Listed]:
        """Private ones too. `status` is `all`, `active`, `expired`, `superseded` or `retired`."""
        from minne_git.recall.standing import Standing

        return Standing(self.root, notify).listed(status)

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
