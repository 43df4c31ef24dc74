"""What only the owner looks at. Unlike `show`, nothing here leaves private text out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from minne_git.memory.core import Core

if TYPE_CHECKING:
    from minne_git.formats.snapshots import Snapshot
    from minne_git.recall.timeline import Day


class Browsing(Core):
    def page_text(self, path: str) -> str:
        """A markdown file of the memory, as it is in the folder."""
        from minne_git.recall.originals import page_text

        return page_text(self._repo, path)

    def snapshot(self, citation: str) -> Snapshot:
        """A snapshot as it was stored. Evidence counts its `start` in this text."""
        from minne_git.recall.originals import snapshot

        return snapshot(self._repo, citation)

    def timeline(self, *, until: str | None = None, limit: int = 14) -> list[Day]:
        """The latest days with captures or spent tokens, from `until` (YYYY-MM-DD) backwards."""
        from minne_git.recall.timeline import timeline

        return timeline(self._repo, self._settings, until, limit)
