"""Running a plugin's code so that it cannot take Minne down, hold it up or print into a result."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from minne_git.errors import MinneError
from minne_git.formats.secrets import mask
from minne_git.settings import number_from_environment
from minne_git.text.strings import one_line, shorten

QUICK, SLOW = 10, 60  # Seconds: to load, mask or answer, and to produce the next item.

_Result = TypeVar("_Result")


class PluginFailed(MinneError):
    def __init__(self, name: str, what: str, detail: str = "") -> None:
        said = f": {shorten(one_line(mask(detail[:5000])[0]), 200)}" if detail else ""
        super().__init__(f"the plugin {name} {what}{said}", hint="see `minne plugins`")
        self.what = what


class PluginHung(PluginFailed):
    pass


class Guard:
    """One thread that runs a plugin's steps in turn, each while its caller waits."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._steps: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()
        self.thread = threading.Thread(target=self._serve, name=f"plugin {name}", daemon=True)
        self.thread.start()

    def run(self, step: Callable[[], _Result], seconds: int) -> _Result:
        patience = number_from_environment("MINNE_PLUGIN_TIMEOUT_MS", seconds * 1000) / 1000
        result: _Result
        with _STDOUT.diverted():
            self._steps.put(step)
            try:
                result, error = self._outcomes.get(timeout=min(patience, threading.TIMEOUT_MAX))
            except Empty:
                raise PluginHung(self._name, f"gave no answer in {patience:g} s") from None
        if isinstance(error, MinneError):
            raise error
        if error is not None:
            raise PluginFailed(self._name, f"raised {type(error).__name__}", str(error)) from error
        return result

    def close(self) -> None:
        """The thread ends after its current step. One that hangs is left behind."""
        self._steps.put(None)

    def _serve(self) -> None:
        while step := self._steps.get():
            try:
                self._outcomes.put((step(), None))
            except BaseException as error:  # A plugin's sys.exit() too.
                self._outcomes.put((None, error))


class _Stdout:
    """Sends prints to stderr while any plugin runs. The watcher runs several at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running = 0
        self._real = sys.stdout

    @contextmanager
    def diverted(self) -> Iterator[None]:
        with self._lock:
            if not self._running:
                self._real, sys.stdout = sys.stdout, sys.stderr
            self._running += 1
        try:
            yield
        finally:
            with self._lock:
                self._running -= 1
                if not self._running:
                    sys.stdout = self._real


_STDOUT = _Stdout()
