"""Notes of work that takes many steps, so that the next command can finish it after a kill."""

import json
from typing import Any, Literal

from minne_git.repo.disk import replace_file
from minne_git.repo.repository import Repository

Work = Literal["forget", "prune", "pull"]
KINDS: tuple[Work, ...] = ("forget", "prune", "pull")


class Unfinished:
    """It holds ids, days and hashes, and no text."""

    def __init__(self, repo: Repository, work: Work) -> None:
        self._file = repo.private / f"unfinished-{work}.json"

    def __bool__(self) -> bool:
        return self._file.exists()

    def read(self) -> dict[str, Any]:
        return dict(json.loads(self._file.read_bytes())) if self else {}

    def note(self, **facts: object) -> None:
        replace_file(self._file, json.dumps(self.read() | facts).encode())

    def done(self) -> None:
        self._file.unlink(missing_ok=True)
