"""minimem: MEMORY.md, and in `memory/` a log for each UTC day among the other notes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from minne_git.capture.item import Item
from minne_git.migrate.notes import is_private_note, plain_note
from minne_git.migrate.original import (
    MAX_MEGABYTES,
    Note,
    ToolFolder,
    day_in,
    entries_of,
    head_of,
    holds_mostly,
    is_only_a_title,
)

NAME = "minimem"
_TIME = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?"
_OPENING = re.compile(rf"(?:<!-- *|#{{2,4}} +\[?)({_TIME})(?![\d:]).*")


def recognises(folder: Path, names: dict[str, Path]) -> bool:
    has_main, has_notes = "memory.md" in names, "memory" in names and names["memory"].is_dir()
    if not has_main and not has_notes:
        return False
    config = head_of(names["config.json"]) if "config.json" in names else ""
    is_marked = ".minimem" in names or bool(re.search('"(?:embedding|hybrid)"', config))
    known = ("memory.md", "memory", "config.json", "index.db")
    return is_marked or (has_main and has_notes and holds_mostly(names, *known))


def read(original: ToolFolder) -> Iterator[Note | Item]:
    for file in original.markdown():
        if "/" in file and not file.lower().startswith("memory/"):
            continue
        day = day_in(file)
        if text := original.read(file, MAX_MEGABYTES if day else 1):
            if day and not is_private_note(text):
                yield from _log(original, file, day, text)
            else:
                yield plain_note(original, file, text)


def _log(original: ToolFolder, file: str, day: str, text: str) -> Iterator[Item]:
    """Yield a log's entries. Each keeps the line that dates it, which may name its subject."""
    time, above = _utc(day), list[str]()
    entries = list(entries_of(text, _OPENING))
    for number, (opening, words) in enumerate(entries, 1):
        if opening:
            above.append(opening.string)
            with suppress(ValueError):
                time = _utc(opening[1])
        if not is_only_a_title(words, day) or (opening and number == len(entries)):
            yield Item(
                text="\n".join([*above, words]).strip("\n"),
                app=NAME,
                window=day,
                url=(original.folder / file).as_uri(),
                time=time,
                document=f"{NAME} {file}",
            )
            above = []


def _utc(written: str) -> datetime:
    time = datetime.fromisoformat(written)
    return time if time.tzinfo else time.replace(tzinfo=UTC)
