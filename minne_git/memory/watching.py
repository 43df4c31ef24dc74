"""The watcher, which captures and runs passes by itself."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from minne_git.memory.forgetting import Forgetting
from minne_git.memory.machines import Machines
from minne_git.memory.writing import Writing

if TYPE_CHECKING:
    import threading

    from minne_git.upkeep.watch.state import Watching
    from minne_git.writers.passes import Synced


class Watch(Forgetting, Machines, Writing):
    def watch(self, *, once: bool = False, stop: threading.Event | None = None) -> list[str]:
        """Poll, run passes, prune and push until `stop` is set. Return the problems that stand."""
        from minne_git.upkeep.watch.chores import Chores
        from minne_git.upkeep.watch.watcher import watch

        # Each job has a thread, and so a memory, of its own.
        fresh = partial(self.open, self.root)

        def run_pass(kind: str) -> Synced:
            memory = fresh()
            if kind == "lint":
                return memory.sync(lint=True)
            memory._reseed()
            return memory._read(replace(memory._run(None), only_own=True), drain=False)

        chores = Chores(self._settings, lambda: fresh().prune(), lambda: fresh().push())
        return watch(self.root, run_pass, chores.jobs(), once=once, stop=stop)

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
