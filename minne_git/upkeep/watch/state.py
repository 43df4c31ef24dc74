"""What the watcher is doing, as seen from another process."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.locks import Lock
from minne_git.settings import Settings
from minne_git.text.dates import stamp
from minne_git.upkeep.watch.pauses import Pauses
from minne_git.upkeep.watch.schedule import Schedule

_LOCK = "watch.lock"


@dataclass(frozen=True)
class Watching:
    running: bool
    paused: bool
    paused_until: str | None
    backends: list[str]
    folders: list[str]
    next_sync: str | None
    next_lint: str | None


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
