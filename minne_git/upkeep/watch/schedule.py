"""When passes are due. It goes by the calendar, so restarts and sleep do not put them off."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from minne_git import clock
from minne_git.repo.state import load_state, save_state
from minne_git.settings import number_from_environment

Pass = Literal["sync", "lint"]
_USUAL = {"sync": timedelta(minutes=30), "lint": timedelta(weeks=1)}
_LONGEST_MS = 10**13


class Schedule:
    def __init__(self, state_folder: Path) -> None:
        self._file = state_folder / "schedule.json"
        self._last = load_state(self._file, lambda t: datetime.fromisoformat(t).astimezone())

    def start(self) -> None:
        """The first sync is due at once, and the first lint pass after its whole interval."""
        if "lint" not in self._last:
            self.ran("lint")

    def due(self, kind: Pass) -> datetime | None:
        """None if the timer is switched off."""
        wait, now = interval(kind), clock.now()
        if not wait:
            return None
        last = self._last.get(kind, now - wait if kind == "sync" else now)
        return last + wait if last <= now else now  # The clock has been set back.

    def is_due(self, kind: Pass) -> bool:
        due = self.due(kind)
        return due is not None and due <= clock.now()

    def ran(self, kind: Pass, *, failed: bool = False) -> None:
        """A pass that failed is tried again after its interval, or after a day if that is less."""
        early = max(interval(kind) - timedelta(days=1), timedelta(0)) if failed else timedelta(0)
        self._last[kind] = clock.now() - early
        save_state(self._file, {kind: time.isoformat() for kind, time in self._last.items()})


def interval(kind: Pass) -> timedelta:
    usual = _USUAL[kind] // timedelta(milliseconds=1)
    chosen = number_from_environment(f"MINNE_{kind.upper()}_INTERVAL_MS", usual, minimum=0)
    return timedelta(milliseconds=min(chosen, _LONGEST_MS))
