"""Cutting a day's log into its entries."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath

from minne_git.markdown.document import lines_in
from minne_git.text.dates import YEARS

MAX_MEGABYTES = 20


def day_in(file: str) -> str | None:
    """The day that a log is named after, if that day exists."""
    found = re.match(r"\d{4}-\d\d-\d\d(?!\d)", PurePosixPath(file).name)
    try:
        return found[0] if found and datetime.fromisoformat(found[0]).year in YEARS else None
    except ValueError:
        return None


def entries_of(text: str, opening: re.Pattern[str]) -> Iterator[tuple[re.Match[str] | None, str]]:
    """Each opening line with the text below it. None opens one inside code or a private span."""
    found, lines = None, list[str]()
    for line, _, _, is_inside in lines_in(text):
        if (
            not is_inside
            and "<private>" not in line.lower()
            and (match := opening.fullmatch(line.rstrip()[:1000]))
        ):
            yield found, "\n".join(lines).strip("\n")
            found, lines = match, []
        else:
            lines.append(line)
    yield found, "\n".join(lines).strip("\n")


def is_only_a_title(text: str, day: str) -> bool:
    return not text.replace(day, "").strip("# \n")
