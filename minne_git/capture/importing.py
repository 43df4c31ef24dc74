"""Importing files and folders through whichever backend reads them."""

import os
import stat
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from minne_git.callbacks import Progress
from minne_git.capture.intake import Intake, Reading
from minne_git.capture.item import Item, Problem
from minne_git.capture.walking import walk
from minne_git.errors import MinneError


@dataclass(frozen=True)
class Found:
    """A file, or a folder that one backend reads whole."""

    path: Path
    status: os.stat_result
    was_named: bool


def is_read_whole(intake: Intake, folder: Path) -> bool:
    return _claim(intake, "minne_read_folder", folder) is not None


def find(intake: Intake, paths: Iterable[Path], is_whole: Callable[[Path], bool]) -> list[Found]:
    found = []
    for path in paths:
        for entry in walk(path, intake.repo.root.resolve(), is_whole):
            if isinstance(entry, Problem):
                intake.note(entry)
            else:
                found.append(Found(*entry, was_named=entry[0] == path))
    return found


def read(intake: Intake, found: list[Found], progress: Progress) -> None:
    """Progress is in bytes, so that it moves within one large file too."""
    done, total = 0, sum(entry.status.st_size for entry in found)

    def reached(start: int, offset: int) -> None:
        progress(start + offset, total)

    for entry in found:
        progress(done, total)
        _read_one(intake, entry, partial(reached, done))
        done += entry.status.st_size
    intake.flush()
    progress(total, total)


def _read_one(intake: Intake, entry: Found, reached: Callable[[int], None]) -> None:
    mode, where = entry.status.st_mode, str(entry.path.absolute())
    hook = "minne_read_folder" if stat.S_ISDIR(mode) else "minne_read_file"
    # Opening a pipe or a device could block for ever.
    is_plain = stat.S_ISDIR(mode) or stat.S_ISREG(mode)
    if is_plain and not os.access(entry.path, os.R_OK):
        intake.fail(where, MinneError("permission denied", hint="check its permissions"))
        return
    reading = _claim(intake, hook, entry.path) if is_plain else None
    if reading is None:
        intake.unfinished.add(where)
        if entry.was_named:
            hint = "`minne plugins` lists what can be read"
            intake.note(Problem(str(entry.path), "no backend reads this kind of file", hint))
        else:
            intake.result.ignored.append(str(entry.path))
            intake.result.skipped += 1
        return

    def report(item: Item) -> bool:
        if isinstance(offset := reading.cursor.get("offset"), int):
            reached(min(offset, entry.status.st_size))
        return True

    modified = datetime.fromtimestamp(entry.status.st_mtime, UTC).astimezone()
    intake.take(reading, modified, wanted=report)


def _claim(intake: Intake, hook: str, path: Path) -> Reading | None:
    path = path.absolute()
    for plugin in intake.plugins.having(hook):
        try:
            if reading := intake.begin(plugin, hook, str(path), path=path):
                return reading
        except MinneError as error:
            intake.fail(str(path), error, once=plugin.name)
    return None
