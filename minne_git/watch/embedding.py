"""The watcher's job of embedding the backlog, in a process that takes the model with it."""

import json
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from minne_git import clock
from minne_git.processes import start_in_background
from minne_git.repo.repository import Repository
from minne_git.search.embedders import embedding_command
from minne_git.search.state import index_state
from minne_git.settings import Settings
from minne_git.text.strings import count
from minne_git.watch.jobs import log

_REST_AFTER_FAILURE = timedelta(hours=1)


class Backlog:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._failed_at: datetime | None = None
        self._problems: list[str] = []

    def embed(self) -> list[str]:
        """Embed whatever has no vectors, and return the problems."""
        if not index_state(Repository(self._root), Settings(self._root)).has_backlog:
            return []
        if self._failed_at and abs(clock.now() - self._failed_at) < _REST_AFTER_FAILURE:
            return self._problems
        self._failed_at, self._problems = clock.now(), []
        command = [*embedding_command(self._root), "--json"]
        process = start_in_background(command, stdout=subprocess.PIPE)
        done = json.loads(process.communicate()[0] or "{}")
        if process.returncode:
            cause = done.get("error", f"it ended with status {process.returncode}")
            self._problems = [f"embedding: {cause}; `minne rebuild --resume` tries again now"]
            return self._problems
        for note in done["notes"]:
            log(note)
        if done["embedded"]:
            log(f"Embedded {count(done['embedded'], 'section')}.")
        if done["model"]:
            self._failed_at = None
        return []
