"""What masking would hide, found in any text file. A finding never shows the secret."""

from collections.abc import Iterable, Iterator

from minne_git.formats.pages import Files
from minne_git.formats.secrets import find_secrets
from minne_git.lint.findings import Finding, finding
from minne_git.text.encoding import NotText, decode, decode_damaged

MAX_BYTES = 10_000_000
ALLOW = "minne: allow"


def check_secrets(
    files: Files, paths: Iterable[str], known: Iterable[bytes] = ()
) -> Iterator[Finding]:
    """Report secrets, except those that stand in one of the `known` files already."""
    old = {text[start:end] for text in map(_text, known) for _, start, end in find_secrets(text)}
    for path in paths:
        if len(data := files[path]) > MAX_BYTES and b"\0" not in data[:8000]:
            yield finding("file_unreadable", path, None, "not searched, as it is over 10 MB")
        text = _text(data)
        allowed = {number for number, row in enumerate(text.split("\n"), 1) if ALLOW in row}
        line, counted = 1, 0
        for kind, start, end in find_secrets(text):
            line, counted = line + text.count("\n", counted, start), start
            if text[start:end] not in old and line not in allowed:
                message = f"this looks like a secret ({kind}); if not, add `{ALLOW}` to the line"
                yield finding("secret", path, line, message)


def _text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        return ""
    try:
        return decode(data)
    except NotText:
        return "" if b"\0" in data else decode_damaged(data)
