"""When the owner did not want to be recorded. Past pauses are kept, for backends that look back."""

import re
from datetime import datetime, timedelta
from pathlib import Path

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.repo.state import read_state, save_state

_KEPT = 1000
_FOREVER = datetime.fromisoformat("9000-01-01T00:00Z")
_UNITS = {"s|secs?|seconds?": 1, "m|mins?|minutes?": 60, "h|hrs?|hours?": 3600, "d|days?": 86400}
_UNITS |= {"w|weeks?": 7 * 86400}
_PART = r"(\d{1,6}(?:[.,]\d{1,6})?) *([a-z]+) *"


class Pauses:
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
    return datetime.fromisoformat(written).astimezone()
