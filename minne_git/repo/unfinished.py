"""Notes of work that takes many steps, so that the next command can finish it after a kill."""

from typing import Any, Literal

from minne_git.repo.repository import Repository
from minne_git.repo.state import read_state, save_state

Work = Literal["forget", "prune", "pull"]
KINDS: tuple[Work, ...] = ("forget", "prune", "pull")


class Unfinished:
    """The plan of one piece of work under way. It holds ids, days and hashes, and no text."""

    def __init__(self, repo: Repository, work: Work) -> None:
        self._file = repo.private / f"unfinished-{work}.json"

    def __bool__(self) -> bool:
        return self._file.exists()

    def read(self) -> dict[str, Any]:
        return dict(read_state(self._file, {}))

    def note(self, **facts: object) -> None:
        save_state(self._file, self.read() | facts)

    def done(self) -> None:
        self._file.unlink(missing_ok=True)
