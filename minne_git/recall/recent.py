"""The latest snapshots, read from the latest hours' files alone."""

from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.citations import is_source
from minne_git.formats.snapshots import Snapshot, parse_source
from minne_git.search.documents import concealed
from minne_git.search.files import is_inside, read_file


def recent_snapshots(root: Path, most: int) -> list[Snapshot]:
    """The latest first. One that is wholly private does not count."""
    found: list[Snapshot] = []
    for day in sorted(root.glob("sources/*"), reverse=True):
        paths = sorted(
            (f"sources/{day.name}/{file.name}" for file in day.glob("*.md")), reverse=True
        )
        for _, in_hour in groupby(filter(is_source, paths), key=lambda path: path[:23]):
            for path in (path for path in in_hour if is_inside(root, path)):
                with suppress(OSError, MinneError):
                    snapshots = [*parse_source(path, read_file(root / path)).snapshots.values()]
                    snapshots.sort(key=_order, reverse=True)
                    found += islice((s for s in snapshots if concealed(s.text).strip()), most)
            if len(found) >= most:
                return sorted(found, key=_order, reverse=True)[:most]
    return sorted(found, key=_order, reverse=True)


def _order(snapshot: Snapshot) -> tuple[float, int]:
    return snapshot.time.timestamp(), snapshot.citation.number
