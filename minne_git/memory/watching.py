"""The watcher, which captures and runs passes by itself."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from minne_git.memory.writing import Writing

if TYPE_CHECKING:
    import threading

    from minne_git.upkeep.watch.state import Watching
    from minne_git.writers.passes import Synced


class Watch(Writing):
    def watch(self, *, once: bool = False, stop: threading.Event | None = None) -> list[str]:
        """Poll backends and run passes until `stop` is set. Return the problems that stand."""
        from minne_git.upkeep.watch.watcher import watch

        def run_pass(kind: str) -> Synced:
            memory = self.open(self.root)
            return memory.sync(lint=True) if kind == "lint" else memory.sync()

        return watch(self.root, run_pass, once=once, stop=stop)

    def watching(self) -> Watching:
        from minne_git.upkeep.watch.state import watching

        return watching(self._settings)

    def pause(self, duration: timedelta | None = None) -> datetime | None:
        """Stop the watcher capturing. Return when it starts again by itself, if it does."""
        from minne_git.upkeep.watch.pauses import Pauses

        pauses = Pauses(self._settings.state_folder())
        pauses.pause(duration)
        return pauses.until

    def resume(self) -> bool:
        """End a pause, and say whether there was one."""
        from minne_git.upkeep.watch.pauses import Pauses

        return Pauses(self._settings.state_folder()).resume()
