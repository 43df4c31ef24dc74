"""Importing files and folders through whichever backend reads them."""

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from pathlib import Path

from minne_git import clock
from minne_git.capture.discarded import discarded_as, files_in
from minne_git.capture.file_dates import FileDates
from minne_git.capture.intake import Intake, Reading
from minne_git.capture.item import Discarded, Item, Problem
from minne_git.errors import MinneError
from minne_git.notices import Progress
from minne_git.repo.disk import as_spelled_on_disk

_MAX_DEPTH = 100
_NOT_THE_OWNERS = ("~$", "node_modules", "__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")
_Entry = tuple[Path, os.stat_result] | Problem | Discarded


def walk(path: Path, memory: Path, is_whole: Callable[[Path], bool]) -> Iterator[_Entry]:
    """Yield files, and the folders that `is_whole` takes. Links to folders are not followed."""
    try:
        status = path.stat()
    except OSError as error:
        yield _unreadable(path, error)
        return
    if as_spelled_on_disk(path.resolve()).is_relative_to(memory):
        yield Problem(str(path), "it is inside the memory", "import files from elsewhere")
    elif not path.is_dir() or is_whole(path):
        yield path, status
    else:
        yield from _beneath(path, path.resolve(), memory, is_whole, 0)


def is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def _beneath(
    folder: Path, top: Path, memory: Path, is_whole: Callable[[Path], bool], depth: int
) -> Iterator[_Entry]:
    if depth > _MAX_DEPTH:
        yield Problem(str(folder), f"it is over {_MAX_DEPTH} folders deep", "import it by name")
        return
    try:
        entries = _entries(folder)
    except OSError as error:
        yield _unreadable(folder, error)
        return
    for entry in entries:
        path = folder / entry.name
        if kind := discarded_as(path):
            yield from repeat(Discarded(kind), files_in(path))
            continue
        if entry.name.startswith(".") and not is_maildir(path):
            continue
        try:
            status = entry.stat()
            is_link, is_folder = entry.is_symlink(), entry.is_dir()
        except OSError as error:
            yield _unreadable(path, error)
            continue
        if (is_link or is_folder) and path.resolve().is_relative_to(memory):
            continue
        if is_link and is_folder:
            yield from _linked_folder(path, top)
        elif is_folder and not is_whole(path):
            yield from _beneath(path, top, memory, is_whole, depth + 1)
        else:
            yield path, status


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    if sum(entry.name in ("cur", "new") for entry in entries) == 2 and is_maildir(folder):
        # Its mailboxes are hidden folders, and its files are a mail program's indexes.
        return [box for box in entries if box.is_dir(follow_symlinks=False) and box.name != "tmp"]
    return [entry for entry in entries if not entry.name.startswith(_NOT_THE_OWNERS)]


def _linked_folder(link: Path, top: Path) -> Iterator[Problem]:
    target = link.resolve()
    if link.parent.resolve().is_relative_to(target):
        yield Problem(str(link), "it is a symlink loop", "remove the link")
    elif not target.is_relative_to(top):
        yield Problem(str(link), "it is a link to a folder elsewhere", "import it by name")


def _unreadable(path: Path, error: OSError) -> Problem:
    if error.errno == errno.ELOOP:
        return Problem(str(path), "it is a symlink loop", "remove the link")
    if error.errno in (errno.ENOENT, errno.ENOTDIR):
        return Problem(str(path), "there is no such file or folder", "check the path")
    return Problem(str(path), str(error.strerror), "check its permissions")


@dataclass(frozen=True)
class Found:
    """A file, or a folder that one backend reads whole."""

    path: Path
    status: os.stat_result
    was_named: bool


def is_read_whole(intake: Intake, folder: Path) -> bool:
    return _claim(intake, "minne_read_folder", folder) is not None


def find(
    intake: Intake, paths: Iterable[Path], is_whole: Callable[[Path], bool], *, count: bool = True
) -> list[Found]:
    """Return what there is to read. With `count`, what was thrown away is counted."""
    found = []
    for path in paths:
        for entry in walk(path, intake.repo.root.resolve(), is_whole):
            if isinstance(entry, Problem):
                intake.note(entry)
            elif not isinstance(entry, Discarded):
                found.append(Found(*entry, was_named=entry[0] == path))
            elif count:
                intake.discard(entry.kind)
    return found


def read(intake: Intake, found: list[Found], progress: Progress) -> None:
    """Import the files. Progress is in bytes, so that it moves within a large file too."""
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

    intake.take(reading, clock.now(), wanted=report)


def _claim(intake: Intake, hook: str, path: Path) -> Reading | None:
    path = path.absolute()
    dates = FileDates(path, intake.date_rules)
    for plugin in intake.plugins.having(hook):
        try:
            if reading := intake.begin(plugin, hook, str(path), dates, path=path):
                return reading
        except MinneError as error:
            intake.fail(str(path), error, once=plugin.name)
    return None
