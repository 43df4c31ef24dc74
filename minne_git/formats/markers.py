"""The marks around text that Minne puts into a prompt or a file. Capture drops what they hold."""

import re

from minne_git.errors import MinneError
from minne_git.markdown.scan import fenced
from minne_git.text.strings import with_blank_line

START, END = "<!-- minne:start -->", "<!-- minne:end -->"
_MARK = re.compile(r"<!--(?= *minne:(?:start|end))")


def marked(text: str) -> str:
    return f"{START}\n{without_markers(text)}\n{END}\n"


def without_markers(text: str) -> str:
    """Disarm any marker in the text itself, which would end the block early."""
    return _MARK.sub("<!..", text)


def without_own_output(text: str) -> str:
    """Remove the marked blocks, so that Minne's own output is never new evidence."""
    *closed, rest = text.split(END)
    kept = (part.partition(START)[0] if START in part else part + END for part in closed)
    return "".join(kept) + rest


def with_block(text: str, block: str) -> str:
    """Put a marked block in the place of the one that `text` has, or else at its end."""
    lines = text.split("\n")
    starts = [
        n for n, (line, code) in enumerate(fenced(lines)) if line.strip() == START and not code
    ]
    # Fences count only before the block, since an entry may leave one open.
    first = starts[0] if starts else len(lines)
    last = next((n for n in range(first, len(lines)) if lines[n].strip() == END), None)
    if not starts and not _has_mark(lines):
        return with_blank_line(text) + block if text else block
    if (
        last is None
        or _has_mark(lines[:first] + lines[last + 1 :])
        or START in lines[first + 1 : last]
    ):
        raise MinneError(
            f"it should have one `{START}` line and, after that, one `{END}` line",
            hint="mend or remove those lines",
        )
    return "\n".join([*lines[:first], block.removesuffix("\n"), *lines[last + 1 :]])


def _has_mark(lines: list[str]) -> bool:
    return any(line.strip() in (START, END) and not code for line, code in fenced(lines))
