"""The loop. It reads its settings every second, so a switch takes effect without a restart."""

import gc
import threading
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from minne_git import clock
from minne_git.caches import drop_caches
from minne_git.capture.intake import Imported, Intake
from minne_git.capture.plugin import Plugin
from minne_git.capture.plugins import load_plugins
from minne_git.capture.poll import Folders, poll
from minne_git.errors import MinneError, with_hint
from minne_git.forget.prune import Pruned
from minne_git.proposals.stack import open_stack
from minne_git.remote.pull import Exchanged
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.settings import Settings, number_from_environment
from minne_git.text.strings import count, listing
from minne_git.watch.embedding import Backlog
from minne_git.watch.jobs import Job, log, logging_to, show_on_desktop
from minne_git.watch.state import Pass, Pauses, Schedule, watch_lock
from minne_git.writers.passes import Synced

_TICK, _POLL_SECONDS, _FOLDER_SECONDS, _SOURCES_SECONDS = 1, 60, 5, 30
_RENEW_SECONDS, _PASS_SECONDS, _STOP_PATIENCE = 60, 3, 3

_PRUNE_SECONDS, _EMBEDDING_SECONDS, _REMOTE_MS = 60, 300, 300_000


def watch(
    root: Path,
    run_pass: Callable[[Pass], Synced],
    chores: list[Job],
    *,
    once: bool,
    stop: threading.Event | None,
) -> list[str]:
    """Run until `stop` is set. Return the problems that still stand."""
    state, stop = Settings(root).state_folder(), stop or threading.Event()
    # Some patience, because `minne service status` takes the lock for a moment to test it.
    with watch_lock(state, patience=0.5)(), logging_to(state):
        watcher = _Watcher(root, run_pass, chores, once)
        steering = Job("settings", 0, watcher.choose_jobs)
        while not stop.is_set():
            steering.run()
            for job in watcher.jobs:
                if once:
                    job.run()
                else:
                    job.start_if_due()
            if once or stop.wait(_TICK):
                break
        for job in watcher.jobs:
            job.wait(_STOP_PATIENCE)
        watcher.close()
        return [problem for job in (steering, *watcher.jobs) for problem in job.problems]


def _collect_cycles() -> None:
    """Collect garbage. Python does so by allocations, so an idle process never would."""
    gc.collect(1)


class _Watcher:
    def __init__(
        self, root: Path, run_pass: Callable[[Pass], Synced], chores: list[Job], once: bool
    ) -> None:
        self._root, self._run_pass, self._once = root, run_pass, once
        self._settings = Settings(root)
        self._state = self._settings.state_folder()
        self._plugins = load_plugins()
        self._plugins.warn_of_failures()
        self._schedule = Schedule(self._state)
        self._schedule.start()
        self._folders = Folders()
        self._sources_seen: object = None
        self._failures: dict[Pass, str] = {}
        self._doing = ""
        self._polls: dict[str, Job] = {}
        self._scanning = Job("folders", _FOLDER_SECONDS, self._scan, thrifty=True)
        self._upkeep = [
            Job("sources", _SOURCES_SECONDS, self._commit_others_sources),
            Job("garbage", _RENEW_SECONDS, _collect_cycles),
            Job("passes", _PASS_SECONDS, self._run_due_passes),
            *chores,
            Job("embedding", _EMBEDDING_SECONDS, Backlog(root).embed, thrifty=True),
        ]
        self.jobs: list[Job] = []
        self._intakes: dict[str, tuple[Intake, float]] = {}
        self._chosen: tuple[object, list[str], list[str]] = (None, [], [])

    def close(self) -> None:
        while self._intakes:
            self._intakes.popitem()[1][0].close()

    def choose_jobs(self) -> list[str]:
        jobs: list[Job] = []
        try:
            return self._choose(jobs)
        finally:
            self.jobs = jobs  # Settings that cannot be read switch everything off.

    def _choose(self, jobs: list[Job]) -> list[str]:
        chosen, folders = self._switches()
        known = {plugin.name.lower(): plugin for plugin in self._plugins.having("minne_poll")}
        self._polls = {
            name: self._polls.get(name) or self._polling(known[name])
            for name in chosen
            if name in known
        }
        if Pauses(self._state).is_paused:
            doing = "Paused. Nothing is captured until `minne resume`, or the pause ends."
        else:
            jobs += [*self._polls.values(), *([self._scanning] if folders else [])]
            watched = listing([*self._polls, *folders], limit=20)
            idle = "Nothing is switched on, so only passes run. See `minne watch --help`."
            doing = f"Watching {watched}." if watched else idle
        jobs += self._upkeep
        if doing != self._doing:
            log(doing)
        self._doing = doing
        unknown = (name for name in chosen if name not in known)
        return [f"no loaded backend called {name} polls; see `minne plugins`" for name in unknown]

    def _switches(self) -> tuple[list[str], list[str]]:
        """Return the chosen backends and folders, parsing them only after a change."""
        files = (folder / "config.yaml" for folder in (self._state, self._state.parent))
        seen = [(s.st_ino, s.st_mtime_ns) for s in (f.stat() for f in files if f.exists())]
        if seen != self._chosen[0]:
            backends = [name.lower() for name in self._settings.items("backends")]
            self._chosen = (seen, backends, self._settings.items("watch_folders"))
        return self._chosen[1:]

    def _polling(self, plugin: Plugin) -> Job:
        seconds: float = _POLL_SECONDS
        try:
            if "minne_poll_seconds" in plugin.hooks:
                seconds = plugin.call("minne_poll_seconds", float)
        except MinneError as error:
            log(f"error: {error}")
        started = clock.now()

        def work(intake: Intake) -> None:
            since = Pauses(self._state).resumed_after(started)
            # Asked afresh for each item, since a pause may begin during a poll.
            poll(intake, self._settings, plugin, since, lambda t: Pauses(self._state).covers(t))

        return Job(plugin.name, seconds, partial(self._capture, plugin.name, work))

    def _scan(self) -> list[str]:
        scan = partial(self._folders.scan, folders=self._chosen[2], settle=not self._once)
        return self._capture("watched folders", scan)

    def _capture(self, name: str, work: Callable[[Intake], None]) -> list[str]:
        kept = self._intakes.pop(name, None)
        intake, expires = kept or (
            Intake(Repository(self._root), self._settings, self._plugins),
            time.monotonic() + _RENEW_SECONDS,
        )
        is_idle = False
        try:
            work(intake)
            is_idle = intake.result == Imported() and time.monotonic() < expires
        finally:
            # One that has done work is not kept: its repository caches objects, expired ones too.
            if is_idle:
                self._intakes[name] = (intake, expires)
            else:
                intake.close()
        if intake.result.captured:
            log(f"Captured {count(intake.result.captured, 'snapshot')} from {name}.")
        if intake.result.ignored:
            log(f"No backend reads {listing(intake.result.ignored)}.")
        return intake.result.problems

    def _commit_others_sources(self) -> None:
        """Commit source files that the Minne app wrote, which knows no git."""
        sources = Sources(Repository(self._root))
        if (seen := sources.signature()) != self._sources_seen:
            sources.catch_up()
            self._sources_seen = seen

    def _run_due_passes(self) -> list[str]:
        kinds: tuple[Pass, ...] = ("sync", "lint")
        for kind in filter(self._schedule.is_due, kinds):
            # Recorded first, so that a pass that kills the watcher is not run again on restart.
            self._schedule.ran(kind, failed=True)
            before = self._waiting()
            try:
                synced = self._run_pass(kind)
            except MinneError as error:
                if kind not in self._failures:
                    show_on_desktop("A pass failed. `minne service logs` says why.")
                self._failures[kind] = f"the {kind} pass failed: {with_hint(error)}"
            else:
                self._failures.pop(kind, None)
                self._schedule.ran(kind)
                if synced.read:
                    log(f"Read {count(synced.read, 'snapshot')}.")
                if synced.set_aside:
                    log(f"Set aside, since the model keeps failing: {listing(synced.set_aside)}.")
            if (waiting := self._waiting()) - before:
                message = f"{count(len(waiting), 'proposal')} to review: `minne review`"
                log(message)
                show_on_desktop(message)
            drop_caches()
        return list(self._failures.values())

    def _waiting(self) -> set[str]:
        with open_stack(Repository(self._root)) as stack:
            return {record.id for record in stack.open}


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
