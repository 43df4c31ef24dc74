"""The watcher's upkeep beyond passes: expiry once a day, and the remote every few minutes."""

from collections.abc import Callable
from datetime import date

from minne_git import clock
from minne_git.settings import Settings, number_from_environment
from minne_git.text.strings import count
from minne_git.upkeep.pruning import Pruned
from minne_git.upkeep.remote.pulling import Exchanged
from minne_git.upkeep.watch.job import Job
from minne_git.upkeep.watch.telling import log, show_on_desktop

_PRUNE_SECONDS, _REMOTE_MS = 60, 300_000


class Chores:
    def __init__(
        self, settings: Settings, prune: Callable[[], Pruned], push: Callable[[], Exchanged]
    ) -> None:
        self._settings, self._prune, self._push = settings, prune, push
        self._pruned_on: date | None = None

    def jobs(self) -> list[Job]:
        jobs = [Job("expiry", _PRUNE_SECONDS, self._expire)]
        if wait := number_from_environment("MINNE_REMOTE_INTERVAL_MS", _REMOTE_MS, minimum=0):
            jobs.append(Job("remote", wait / 1000, self._exchange))
        return jobs

    def _expire(self) -> None:
        if (today := clock.now().date()) != self._pruned_on:
            pruned, self._pruned_on = self._prune(), today
            if pruned.days:
                unread = f" No pass had read {pruned.unread:,}." if pruned.unread else ""
                log(f"Erased {count(pruned.snapshots, 'expired snapshot')}.{unread}")

    def _exchange(self) -> None:
        if not self._settings.text("remote"):
            return
        done = self._push()
        if done.files:
            log(f"Pulled changes to {count(len(done.files), 'file')} from {done.remote}.")
        if done.forgotten:
            log("Erased what was forgotten on another machine.")
        if done.conflicts:
            log(message := "Two machines changed the same lines: `minne review`")
            show_on_desktop(message)
