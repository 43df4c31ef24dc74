"""Characters as addresses, JSON, HTML and mail spell them: `%C3%A9`, `\\u00e9`, `&eacute;`."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress

from minne_git.text.strings import lazy_pattern, spliced

_BYTE = r"(?:%(?:25){0,3}|\\x|=)"  # An address inside another has each `%` as `%25`.
_MORE = rf"(?:{_BYTE}[89AB][0-9A-F])"
_ESCAPE = lazy_pattern(
    rf"(?i)(?P<bytes>{_BYTE}(?:[CD][0-9A-F]{_MORE}|E[0-9A-F]{_MORE}{{2}}|F[0-4]{_MORE}{{3}}|[0-9A-F]{{2}}))"
    r"|(?P<units>[\\%]uD[89AB][0-9A-F]{2}[\\%]uD[C-F][0-9A-F]{2}|[\\%]u[0-9A-F]{4})"
    r"|(?P<entity>&(?:amp;)?(?:`?#[0-9]{1,7}`?|`?#x[0-9A-F]{1,6}`?|[a-z][a-z0-9]{1,31});)"
    r"|(?P<octal>\\3[0-7]{2}(?:\\2[0-7]{2}){1,3})"
    r"|(?P<host>xn--[a-z0-9-]{1,59})"
    r"|\\[nrt]"
)
ESCAPE_SIGNS = (b"%", b"\\", b"=", b"&", b"xn--")  # Every escape has one.


def escapes_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield where each escape starts and ends, and what it stands for."""
    if any(sign.decode() in text for sign in ESCAPE_SIGNS):
        for found in _ESCAPE().finditer(text):
            if (meant := _meaning(found)) != found[0]:
                yield found.start(), found.end(), meant


def without_escapes(text: str) -> str:
    return spliced(text, escapes_in(text))


def _meaning(found: re.Match[str]) -> str:
    if found["bytes"]:
        data = bytes.fromhex("".join(re.findall(r"(?i)[0-9A-F]{2}(?=[%\\=]|$)", found[0])))
        with suppress(UnicodeError):
            return data.decode()
        return data.decode("latin-1")
    if found["octal"]:  # As git spells a file's name.
        return bytes(int(byte, 8) for byte in found[0].split("\\")[1:]).decode(errors="replace")
    if found["units"]:
        units = bytes.fromhex(re.sub(r"[\\%uU]", "", found[0]))
        return units.decode("utf-16-be", "replace")
    if found["entity"]:
        return html.unescape(html.unescape(found[0].replace("`", "")))  # A quote's `#` is in ticks.
    if found["host"]:
        with suppress(UnicodeError):
            return found[0].encode().decode("idna")
        return found[0]
    return " "
