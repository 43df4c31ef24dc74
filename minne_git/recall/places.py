"""Which entries apply where an agent is working."""

import os
import re
from fnmatch import fnmatchcase
from os.path import normpath
from pathlib import Path

from minne_git.formats.entries import Entry
from minne_git.recall.standing import is_project
from minne_git.text.folding import caseless


class Place:
    """A file or folder, which need not exist. A relative one is taken from the current folder."""

    def __init__(self, written: str) -> None:
        path = Path(normpath(Path.cwd() / _expanded(written)))
        folders = [path, *path.parents]
        top = next((f for f in folders if os.path.exists(f / ".git")), None)  # noqa: PTH110 (Path's can raise)
        self._parts = _parts(path.as_posix())
        self.projects = [top.name, *_main_checkout(top)] if top else []
        self._names = [*self.projects, *path.parts[1:]]
        # Outside a repository, nothing says which folder `applies_to` starts from.
        self._anywhere = range(0) if top else range(len(self._parts))
        starts = [top, None if Path(written).is_absolute() else Path.cwd()]
        self._starts = [len(_parts(s.as_posix())) for s in starts if s and path.is_relative_to(s)]

    def closeness(self, entry: Entry) -> int | None:
        """None if the entry does not apply. The more exactly it names the place, the higher."""
        if entry.project and not any(is_project(entry.project, name) for name in self._names):
            return None
        if not entry.applies_to:
            return int(bool(entry.project))
        found = [depth for pattern in entry.applies_to if (depth := self._match(pattern))]
        return max(found, default=None)

    def _match(self, written: str) -> int | None:
        pattern = _expanded(written)
        wanted = _parts(pattern.removesuffix("/**"))
        rooted = [0, *self._starts] if pattern.startswith("/") else self._starts
        if any(_covers(wanted, self._parts[start:]) for start in (*rooted, *self._anywhere)):
            return 2 + len(wanted)
        # Work on a folder may touch whatever lies in it, but that ranks last.
        below = (self._parts[start:] for start in rooted)
        return -1 if any(wanted[: len(parts)] == parts for parts in below) else None


def _covers(pattern: list[str], parts: list[str]) -> bool:
    """Whether the pattern names the path, or a folder that it is in."""
    if parts[: len(pattern)] == pattern:
        return True
    glob = "/".join(pattern).replace("**/", "*").replace("[", "[[]")
    return any(fnmatchcase("/".join(parts[:end]), glob) for end in range(1, len(parts) + 1))


def _expanded(written: str) -> str:
    path = written.replace("\\", "/").replace("\0", "")
    return f"{Path.home()}{path[1:]}" if path == "~" or path.startswith("~/") else path


def _parts(path: str) -> list[str]:
    return [part for part in caseless(path).split("/") if part not in ("", ".")]


def _main_checkout(top: Path) -> list[str]:
    """A linked worktree belongs to the project that it was made from."""
    try:
        with (top / ".git").open(encoding="utf-8", errors="replace") as file:
            return re.findall(r"([^/\\]+)[/\\]\.git[/\\]worktrees[/\\]", file.read(4096))
    except OSError:
        return []
