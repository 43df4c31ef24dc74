"""The watcher's jobs, each on a thread of its own, and how they report to the owner."""

import logging
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from minne_git.errors import MinneError, with_hint
from minne_git.formats.secrets import mask
from minne_git.notices import logger, notify
from minne_git.text.strings import printable
from minne_git.watch.logs import LOG_FILE

_LOG_BYTES = 1_000_000
_APPLESCRIPT = (
    "on run argv",
    'display notification (item 1 of argv) with title "Minne"',
    "end run",
)

_AFTER_FAILURE_SECONDS = 10
_EARLY_SECONDS = 0.1  # Or a job that is due each second would just miss every other tick.
# A thrifty job, such as looking through a huge folder, waits until it has cost this much of a core.
_IDLE_SHARE, _LONGEST_WAIT = 0.002, 600


def log(message: str) -> None:
    notify(printable(mask(message)[0]))


class _LogFile(RotatingFileHandler):
    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        self.close()  # The next record opens it again. A forget may have replaced it by then.


@contextmanager
def logging_to(state_folder: Path) -> Iterator[None]:
    handler = _LogFile(
        state_folder / LOG_FILE, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s  %(message)s", "%Y-%m-%d %H:%M:%S"))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()


def show_on_desktop(message: str) -> None:
    """Show a notice. Others may see the screen, so it must hold nothing captured."""
    if sys.platform == "darwin":
        command = ["osascript", *(part for line in _APPLESCRIPT for part in ("-e", line)), message]
    else:
        command = ["notify-send", "--app-name=Minne", "Minne", message]
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)


class Job:
    def __init__(
        self,
        name: str,
        seconds: float,
        work: Callable[[], list[str] | None],
        *,
        thrifty: bool = False,
    ) -> None:
        """Repeat `work`, which returns its problems. Each is logged when it first appears."""
        self.name, self._seconds, self._work = name, seconds, work
        self.problems: list[str] = []
        self._thread: threading.Thread | None = None
        self._next = 0.0
        self._is_thrifty, self._last_cost = thrifty, 0.0

    def start_if_due(self) -> None:
        if time.monotonic() >= self._next and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self.run, name=self.name, daemon=True)
            self._thread.start()

    def wait(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def run(self) -> None:
        started, cpu = time.monotonic(), time.thread_time()
        try:
            problems = self._work() or []
        except MinneError as error:
            problems = [f"{self.name}: {with_hint(error)}"]
        except OSError as error:
            problems = [f"{self.name}: {error}"]
        except Exception:
            problems = [f"{self.name}: this is a bug in Minne:\n{traceback.format_exc()}"]
        known = set(self.problems)
        for problem in (problem for problem in problems if problem not in known):
            log(f"error: {problem}")
        self.problems = problems
        wait = max(self._seconds, _AFTER_FAILURE_SECONDS if problems else 0)
        if self._is_thrifty:
            # The cheaper of two rounds, so that one with much to import is not held against it.
            cost = time.thread_time() - cpu
            wait = max(wait, min(min(cost, self._last_cost) / _IDLE_SHARE, _LONGEST_WAIT))
            self._last_cost = cost
        self._next = started + wait - _EARLY_SECONDS
