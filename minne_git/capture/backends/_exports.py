"""What the readers of other apps' exports share: zips inside zips, times and notes."""

import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from minne_git import clock
from minne_git.capture.backends._files import open_archive, open_stream, refuse_bomb
from minne_git.capture.item import Item
from minne_git.markdown import frontmatter
from minne_git.text.dates import aware, stamp
from minne_git.text.strings import one_line

UNTICKED, TICKED = "☐", "☑"

_BOX = re.compile(rf"^(?:- )?([{UNTICKED}{TICKED}])[^\S\n]*", re.MULTILINE)
_EMPTY_ITEM = re.compile(r"^-(?: \[.\] )?$\n?", re.MULTILINE)
_BREAK_BEFORE_TEXT = re.compile(r"(?<=[^\n])\n(?![^\S\n]*(?:\n|[-*|] |\d+\. ))")


def inner_zips(path: Path, members: Iterable[str]) -> Iterator[Path]:
    """Yield each zip inside a zip as a temporary file, since reading one takes many seeks."""
    with open_archive(path) as archive:
        refuse_bomb(archive.infolist(), path)
    for member in members:
        with tempfile.TemporaryDirectory() as folder:  # Windows opens no temporary file twice.
            copy = Path(folder, "inner.zip")
            with open_stream(path, member) as stream, copy.open("wb") as file:
                shutil.copyfileobj(stream, file)
            with open_archive(copy) as inner:
                refuse_bomb(inner.infolist(), path)
            yield copy


def past(time: datetime | None) -> datetime | None:
    """Return the time, unless it is still to come or is an app's stand-in for none."""
    if time is None or not 1970 < time.year < 2200 or aware(time) > clock.now():
        return None
    return aware(time)


def unix_time(number: Any, per_second: int = 1) -> datetime | None:
    """Return the local time that a count from 1970 stands for, or None if it is no past time."""
    try:
        return past(datetime.fromtimestamp(float(number) / per_second, UTC).astimezone())
    except (TypeError, ValueError, OverflowError, OSError):
        return None


def with_task_lines(text: str) -> str:
    """Turn each line that starts with a box into a markdown task, and drop empty list items."""
    tasks = _BOX.sub(lambda box: "- [x] " if box[1] == TICKED else "- [ ] ", text)
    return _EMPTY_ITEM.sub("", tasks)


def place_in(export: Path, name: str) -> str:
    """Return the address of one note in an export. Snapshots are traced to a note by it."""
    return f"{export.resolve().as_uri()}#{quote(name, errors='replace')}"


def note(
    title: str,
    body: str,
    *,
    app: str,
    key: str,
    url: str,
    created: datetime | str | None,
    updated: datetime | str | None,
) -> Item:
    """Make a whole-document item of a note. `key` names it in every export.

    Its times go into frontmatter, since an item's own time is part of what a document is known by.
    Each line becomes a paragraph, so that an edit to one does not bring the others again.
    """
    title = one_line(title)
    text = _BREAK_BEFORE_TEXT.sub("\n\n", body.strip()) or title
    fields = []
    for name, time in (("created", created or updated), ("updated", updated)):
        if time:
            written = stamp(time) if isinstance(time, datetime) else one_line(time)
            fields += frontmatter.render_field(name, written)
    if text and fields:
        text = "\n".join(["---", *fields, "---", "", text])
    return Item(text=text, app=app, window=title, url=url, document=f"{app}/{key}")
