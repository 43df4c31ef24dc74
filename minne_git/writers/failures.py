"""Snapshots that a model keeps failing on. They must not block the rest, or cost without end.

A batch that fails twice is read one snapshot at a time. One that then fails twice more is set
aside: it stays unread, and gets one more try a day.
"""

from collections.abc import Iterator

from minne_git import clock
from minne_git.formats.citations import Citation
from minne_git.repo.state import load_state, save_state
from minne_git.settings import Settings

_ALONE_AFTER, _ASIDE_AFTER = 2, 4
_REST_SECONDS = 24 * 60 * 60


class Failures:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._file = settings.state_folder(create=False) / "failures.json"
        self._tries = load_state(self._file, _count_and_time)

    def is_set_aside(self, citation: Citation) -> bool:
        count, time = self._tries.get(str(citation), (0, 0))
        return count >= _ASIDE_AFTER and clock.now().timestamp() < time + _REST_SECONDS

    def batches(self, citations: list[Citation], size: int) -> Iterator[list[Citation]]:
        """Split the snapshots into batches. Those that have failed most come last, alone."""
        usual = [citation for citation in citations if self._count(citation) < _ALONE_AFTER]
        yield from (usual[start : start + size] for start in range(0, len(usual), size))
        suspects = sorted(set(citations) - set(usual), key=lambda c: (self._count(c), c))
        yield from ([citation] for citation in suspects)

    def note(self, batch: list[Citation]) -> None:
        now = clock.now().timestamp()
        self._tries.update((str(citation), (self._count(citation) + 1, now)) for citation in batch)
        self._save()

    def clear(self, batch: list[Citation]) -> None:
        if cleared := self._tries.keys() & set(map(str, batch)):
            for name in cleared:
                del self._tries[name]
            self._save()

    def _count(self, citation: Citation) -> int:
        return self._tries.get(str(citation), (0, 0))[0]

    def _save(self) -> None:
        self._settings.state_folder()
        save_state(self._file, self._tries)


def _count_and_time(stored: list[float]) -> tuple[int, float]:
    count, time = stored
    return int(count), float(time)
