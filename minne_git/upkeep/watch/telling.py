"""How the watcher tells the owner things: its log, and a notice on the desktop."""

import logging
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from minne_git.formats.secrets import mask
from minne_git.notices import logger, notify
from minne_git.text.strings import printable

LOG_FILE = "watch.log"
_LOG_BYTES = 1_000_000
_APPLESCRIPT = (
    "on run argv",
    'display notification (item 1 of argv) with title "Minne"',
    "end run",
)


def log(message: str) -> None:
    notify(printable(mask(message)[0]))


@contextmanager
def logging_to(state_folder: Path) -> Iterator[None]:
    handler = RotatingFileHandler(
        state_folder / LOG_FILE, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8"
    )
    handler.setFormatter(logging.Formatter("%(asctime)s  %(message)s", "%Y-%m-%d %H:%M:%S"))
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        handler.close()


def last_lines(state_folder: Path, number: int) -> list[str]:
    files = (state_folder / f"{LOG_FILE}.1", state_folder / LOG_FILE)
    text = "".join(f.read_text("utf-8", errors="replace") for f in files if f.exists())
    return text.splitlines()[-number:]


def show_on_desktop(message: str) -> None:
    """Others may see a screen, so a notice holds counts and never what was captured."""
    if sys.platform == "darwin":
        command = ["osascript", *(part for line in _APPLESCRIPT for part in ("-e", line)), message]
    else:
        command = ["notify-send", "--app-name=Minne", "Minne", message]
    with suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
