"""Reading the watcher's log. No file is kept open, since a rotation or a forget replaces it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

LOG_FILE = "watch.log"
_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")


class LogReader:
    """Keeps its place by the time of the last record, which a forget leaves as it is."""

    def __init__(self, state_folder: Path) -> None:
        self._files = (state_folder / f"{LOG_FILE}.1", state_folder / LOG_FILE)
        self._stamps: list[tuple[int, int, int]] = []
        self._last_time = ""
        self._lines_since = 0  # How many have been read, from the first with that time.

    def new_lines(self) -> list[str]:
        """Return the whole lines that have been written since the last call."""
        lines = self._read_if_changed()
        if lines is None:
            return []
        start = _first_at(self._last_time, lines)
        new = lines if start is None else lines[start + self._lines_since :]
        times = filter(None, map(_TIME.match, reversed(lines)))
        self._last_time = next((time[0] for time in times), "")
        self._lines_since = len(lines) - (_first_at(self._last_time, lines) or 0)
        return new

    def _read_if_changed(self) -> list[str] | None:
        text = None
        # Read again if the files changed meanwhile, or a rotation could hide one of them.
        while (stamps := list(self._stamps_now())) != self._stamps:
            self._stamps, text = stamps, ""
            for file in self._files:
                with suppress(FileNotFoundError):
                    text += file.read_text("utf-8", errors="replace")
        return None if text is None else text.split("\n")[:-1]

    def _stamps_now(self) -> Iterator[tuple[int, int, int]]:
        for file in self._files:
            with suppress(FileNotFoundError):
                found = file.stat()
                yield found.st_ino, found.st_mtime_ns, found.st_size


def _first_at(time: str, lines: list[str]) -> int | None:
    return next((number for number, line in enumerate(lines) if line.startswith(time)), None)
