"""What holds for any markdown file, whatever the layout."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from minne_git.lint.findings import Finding, finding
from minne_git.markdown.scan import fenced
from minne_git.text.encoding import NotText, decode


def text_of(data: bytes) -> str:
    """Empty for a file that is not text; the layout's own rules report that."""
    try:
        return decode(data)
    except NotText:
        return ""


def not_text(code: str, path: str, error: NotText) -> Finding:
    # The line leaves the message, so that the error stays the same one when it moves.
    found = re.match(r"line (\d+)", str(error))
    reason = str(error).replace(found[0], "this line") if found else str(error)
    return finding(code, path, int(found[1]) if found else 1, f"{reason}; {error.hint}")


def conflict_markers(path: str, text: str) -> Iterator[Finding]:
    """One finding a conflict. A note about git may show markers in a code fence."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return
    is_open = False
    for number, (line, in_fence) in enumerate(fenced(text.split("\n")), start=1):
        opens, closes = (line[:8].rstrip() == mark * 7 for mark in "<>")
        if not in_fence and (opens or (closes and not is_open)):
            yield finding("conflict_marker", path, number, "a merge conflict was left unresolved")
        is_open = opens or (is_open and not closes)


@lru_cache(maxsize=4096)
def is_real_time(written: str) -> bool:
    try:
        datetime.fromisoformat(written)
    except ValueError:
        return False
    return True


def impossible(written: str) -> str:
    return f"{written} is not a real {'date' if len(written) == 10 else 'time'}"
