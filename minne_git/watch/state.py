"""What the watcher keeps between runs, as any process can see it: its schedule and its pauses."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.repo.locks import Lock
from minne_git.repo.state import load_state, read_state, save_state
from minne_git.settings import Settings, number_from_environment
from minne_git.text.dates import stamp

Pass = Literal["sync", "lint"]
_USUAL = {"sync": timedelta(minutes=30), "lint": timedelta(weeks=1)}
_LONGEST_MS = 10**13

_KEPT = 1000
_FOREVER = datetime.fromisoformat("9000-01-01T00:00Z")
_UNITS = {"s|secs?|seconds?": 1, "m|mins?|minutes?": 60, "h|hrs?|hours?": 3600, "d|days?": 86400}
_UNITS |= {"w|weeks?": 7 * 86400}
_PART = r"(\d{1,6}(?:[.,]\d{1,6})?) *([a-z]+) *"

_LOCK = "watch.lock"


class Schedule:
    """When passes are due. It goes by the calendar, so restarts and sleep do not delay them."""

    def __init__(self, state_folder: Path) -> None:
        self._file = state_folder / "schedule.json"
        self._last = load_state(self._file, lambda t: datetime.fromisoformat(t).astimezone())

    def start(self) -> None:
        """Make the first sync due at once, and the first lint pass after its interval."""
        if "lint" not in self._last:
            self.ran("lint")

    def due(self, kind: Pass) -> datetime | None:
        """Return when the next pass is due, or None if its timer is switched off."""
        wait, now = interval(kind), clock.now()
        if not wait:
            return None
        last = self._last.get(kind, now - wait if kind == "sync" else now)
        return last + wait if last <= now else now  # The clock has been set back.

    def is_due(self, kind: Pass) -> bool:
        due = self.due(kind)
        return due is not None and due <= clock.now()

    def ran(self, kind: Pass, *, failed: bool = False) -> None:
        """Record a pass. A failed one is due again after its interval, or a day at most."""
        early = max(interval(kind) - timedelta(days=1), timedelta(0)) if failed else timedelta(0)
        self._last[kind] = clock.now() - early
        save_state(self._file, {kind: time.isoformat() for kind, time in self._last.items()})


def interval(kind: Pass) -> timedelta:
    usual = _USUAL[kind] // timedelta(milliseconds=1)
    chosen = number_from_environment(f"MINNE_{kind.upper()}_INTERVAL_MS", usual, minimum=0)
    return timedelta(milliseconds=min(chosen, _LONGEST_MS))


class Pauses:
    """When the owner did not want to be recorded.

    Past ones are kept for backends that look back.
    """

    def __init__(self, state_folder: Path) -> None:
        self._file = state_folder / "pauses.json"
        try:
            pairs = read_state(self._file, [])
            self._spans = [(_time(start), _time(end)) for start, end in pairs]
        except (ValueError, TypeError):
            self._spans = [(clock.now(), _FOREVER)]  # It may have said so, and resuming mends it.

    @property
    def is_paused(self) -> bool:
        return bool(self._spans) and clock.now() < self._spans[-1][1]

    @property
    def until(self) -> datetime | None:
        """When the pause that is under way ends by itself."""
        return self._spans[-1][1] if self.is_paused and self._spans[-1][1] != _FOREVER else None

    def covers(self, time: datetime) -> bool:
        return any(start <= time < end for start, end in self._spans)

    def resumed_after(self, time: datetime) -> datetime:
        return max(time, self._spans[-1][1]) if self._spans else time

    def pause(self, duration: timedelta | None) -> None:
        if duration is not None and not timedelta(0) < duration <= timedelta(days=3650):
            raise MinneError("a pause cannot be that long or short", hint="try `minne pause 1h`")
        start = self._spans.pop()[0] if self.is_paused else clock.now()
        self._save((start, clock.now() + duration if duration else _FOREVER))

    def resume(self) -> bool:
        was_paused = self.is_paused
        if was_paused:
            self._save((self._spans.pop()[0], clock.now()))
        return was_paused

    def _save(self, span: tuple[datetime, datetime]) -> None:
        self._spans = [*self._spans, span][-_KEPT:]
        written = [[time.isoformat() for time in span] for span in self._spans]
        save_state(self._file, written)


def parse_duration(written: str) -> timedelta:
    text = written.strip().lower()
    seconds = [
        float(number.replace(",", ".")) * size
        for number, unit in re.findall(_PART, text)
        for names, size in _UNITS.items()
        if re.fullmatch(names, unit)
    ]
    if len(text) > 50 or not seconds or re.subn(_PART, "", text) != ("", len(seconds)):
        raise MinneError(
            f"{written[:40]!r} is not a length of time", hint="write it as 30m, 2h, 1h30m or 3d"
        )
    return timedelta(seconds=sum(seconds))


def _time(written: str) -> datetime:
    time = datetime.fromisoformat(written)
    return time if time == _FOREVER else time.astimezone()  # Windows has no local time that late.


@dataclass(frozen=True)
class Watching:
    running: bool
    paused: bool
    paused_until: str | None
    backends: list[str]
    folders: list[str]
    next_sync: str | None
    next_lint: str | None

    @property
    def state(self) -> str:
        if not self.running:
            return "stopped"
        return "paused" if self.paused else "running"


def watching(settings: Settings) -> Watching:
    state = settings.state_folder(create=False)
    pauses, schedule = Pauses(state), Schedule(state)
    return Watching(
        running=(state / _LOCK).exists() and _is_running(state),
        paused=pauses.is_paused,
        paused_until=_stamp(pauses.until),
        backends=settings.items("backends"),
        folders=settings.items("watch_folders"),
        next_sync=_stamp(schedule.due("sync")),
        next_lint=_stamp(schedule.due("lint")),
    )


def watch_lock(state_folder: Path, *, patience: float) -> Lock:
    busy = "a watcher is already running for this memory"
    return Lock(state_folder / _LOCK, patience=patience, busy=busy)


def _is_running(state_folder: Path) -> bool:
    if not state_folder.exists():  # Trying the lock would make it.
        return False
    try:
        with watch_lock(state_folder, patience=0)():
            return False
    except MinneError:
        return True


def _stamp(time: datetime | None) -> str | None:
    return stamp(time) if time else None
