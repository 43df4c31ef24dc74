"""The rules for any file, whatever the layout: its encoding, its name and conflict markers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache

from minne_git.formats.pages import folders_in, is_hidden
from minne_git.lint.findings import Finding, finding
from minne_git.markdown.scan import fenced
from minne_git.text.encoding import NotText, decode
from minne_git.text.folding import caseless

_FORBIDDEN = r'[<>:"\\|?*\x01-\x1f]'
_BAD_END = r"[. ][/\0]"
_DEVICE = r"/(?:con|prn|aux|nul|com\d|lpt\d)[./\0]"


def text_of(data: bytes) -> str:
    """Decode a file, or return nothing if it is not text. The layout's rules report that."""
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
    """Report each unresolved merge conflict. Markers in a code fence do not count."""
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


def check_names(files: Iterable[str], home: str = "") -> Iterator[Finding]:
    paths = [path for path in sorted(files) if not is_hidden(path.removeprefix(home))]
    yield from _collisions(paths)
    reasons = {
        _FORBIDDEN: 'holds a control character or one of <>:"\\|?*',
        _BAD_END: "has a part that ends in a dot or a space",
        _DEVICE: "has a part that names a device",
    }
    everything = "".join(f"/{path}\0" for path in paths).lower()
    for pattern, reason in reasons.items():
        for path in paths if re.search(pattern, everything) else ():
            if re.search(pattern, f"/{path}\0".lower()):
                message = f"Windows refuses `{path}`, which {reason}"
                yield finding("name_unportable", path, None, message)


def _collisions(paths: Sequence[str]) -> Iterator[Finding]:
    # Two spellings of a folder merge into one, which harms nothing until their files collide.
    seen = {caseless(folder[:-1]): folder for folder in sorted(folders_in(paths))}
    for path in paths:
        if (other := seen.setdefault(caseless(path), path)) != path:
            message = f"`{path}` and `{other}` are one name on macOS or Windows"
            yield finding("name_collision", path, None, message)
