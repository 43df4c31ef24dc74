"""Getting text in."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from minne_git import clock
from minne_git.callbacks import Progress, silent
from minne_git.errors import MinneError
from minne_git.memory.core import Core

if TYPE_CHECKING:
    from minne_git.capture.listing import PluginInfo
    from minne_git.capture.pipeline import Captured
    from minne_git.upkeep.moving_in.importing import MovedIn


class Capturing(Core):
    def capture(
        self,
        text: str,
        *,
        app: str = "Note",
        window: str = "",
        url: str | None = None,
        at: datetime | None = None,
        to: str | None = None,
    ) -> Captured:
        """Store one snapshot, to be filed under the page `to` if given.

        It is on disk and in git when this returns.
        """
        from minne_git.capture.item import Item
        from minne_git.capture.pipeline import open_pipeline

        if not text.strip():
            raise MinneError("there is no text to capture", hint='try `minne capture "a note"`')
        time = at or clock.now()
        item = Item(text=text, app=app, window=window, url=url, time=time, page=to)
        with open_pipeline(self._repo, self._settings) as pipeline:
            return pipeline.add(item, time, cap=True)[0]

    def import_paths(
        self, *paths: str | Path, again: bool = False, progress: Progress | None = None
    ) -> MovedIn:
        """Import files and folders. What cannot be read is listed, and the rest goes in.

        Another memory tool's notes become a proposal: once, or with `again` once more.
        """
        from minne_git.capture.plugins import load_plugins
        from minne_git.upkeep.moving_in.importing import import_paths

        result = import_paths(
            self._repo,
            self._settings,
            load_plugins(),
            [Path(path).expanduser() for path in paths],
            again=again,
            prepare=self._save_hand_edits,
            progress=progress or silent,
        )
        self._announce("opened", map(self.proposal, result.proposals))
        return result

    def plugins(self) -> list[PluginInfo]:
        """Every backend and plugin, with those that failed to load."""
        from minne_git.capture.listing import list_plugins

        return list_plugins(self._settings)
