"""The text of the window that you are working in."""

import sys
from collections.abc import Callable, Iterator
from functools import cache

from minne_git.capture.backends.window.reader import Cadence, Desktop, read_window
from minne_git.capture.hooks import hookimpl
from minne_git.capture.item import Item
from minne_git.errors import MinneError

_cadence = Cadence()


@hookimpl
def minne_poll_seconds() -> float:
    return 1  # Only to notice a change of focus. Reading is far rarer.


@hookimpl
def minne_poll(excluded: Callable[[Item], bool]) -> Iterator[Item]:
    window = _desktop().foreground()
    if window and _cadence.is_due(window.app, window.title):
        item = read_window(window, excluded)
        if _cadence.has_changed(window.app, window.title, item.text if item else "") and item:
            yield item


@cache
def _desktop() -> Desktop:
    if sys.platform == "darwin":
        from minne_git.capture.backends.window.macos import MacDesktop

        return MacDesktop()
    if sys.platform == "win32":
        raise MinneError(
            "windows cannot be read on this system, only on Linux and macOS",
            hint="run `minne plugins disable window`",
        )
    from minne_git.capture.backends.window.atspi import AtspiDesktop

    return AtspiDesktop()
