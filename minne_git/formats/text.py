"""Bytes to text and back, however the file was saved."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from minne_git.errors import MinneError


def lazy_pattern(source: str) -> Callable[[], re.Pattern[str]]:
    """Compiled on first use: compiling all of them would take longer than a commit's lint."""
    return cache(lambda: re.compile(source))


# UTF-32 comes first because its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_FENCE = lazy_pattern(r"[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_CONTROL = lazy_pattern("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Where to cut a long text, the best place first: paragraph, list item, line, sentence, word.
_CUTS = (r"\n\n(?=\S)", r"\n(?=[-*+] |\d+[.)] )", r"\n", r"[.!?] |[。！？]", " ")


class NotText(MinneError):
    """The bytes are binary, or in an encoding that they do not declare."""


def decode(data: bytes) -> str:
    """Return the text with LF line ends and no byte order mark."""
    if data.isascii() and 0 not in data:
        return unix_lines(data.decode())
    return unix_lines(_decode(data))


def decode_damaged(data: bytes) -> str:
    """As `decode`, but a byte that cannot be read costs only itself."""
    try:
        return decode(data)
    except NotText:
        return unix_lines(data.decode(errors="replace"))


def declared_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, if any, and the encoding that it names."""
    return next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encode(text: str, *, like: bytes | None = None) -> bytes:
    """Encode LF text with the encoding, line ends and last line of the file that it replaces."""
    if not like:
        return text.encode()
    mark, encoding = declared_encoding(like)
    original = _decode(like)
    if "\r" in original:
        text = _with_line_ends_of(original, text)
    if not original.endswith(("\n", "\r")):
        text = text.removesuffix("\n").removesuffix("\r")
    return mark + text.encode(encoding)


def encode_edited(text: str, original: bytes) -> bytes:
    """Encode an edit that added and removed no line, so that each keeps its very own end."""
    mark, encoding = declared_encoding(original)
    ends = [*re.findall(r"\r\n|\r|\n", _decode(original)), ""]
    lines = zip(text.split("\n"), ends, strict=True)
    return mark + "".join(line + end for line, end in lines).encode(encoding)


def fenced(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Pair each line with whether it belongs to a code fence, the fence's own lines included."""
    opening = ""
    for line in lines:
        found = _FENCE().match(line) if "```" in line or "~~~" in line else None
        inside = bool(opening or found)
        if found and not opening:
            opening = found[1]
        elif found and found[1].startswith(opening) and not found[2].strip():
            opening = ""
        yield line, inside


def cut(text: str, limit: int) -> Iterator[str]:
    """Pieces of at most `limit` characters that join to the whole text."""
    start = 0
    while len(text) - start > limit:
        window = text[start : start + limit]
        ends = (max((f.end() for f in re.finditer(at, window)), default=0) for at in _CUTS)
        size = next((end for end in ends if end > limit // 4), limit)
        yield window[:size]
        start += size
    yield text[start:]


def printable(text: str) -> str:
    """Replace what could steer a terminal or disguise a line."""
    return _CONTROL().sub("\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def with_blank_line(text: str) -> str:
    """The text as it has to end for a new paragraph to follow."""
    if text.endswith("\n\n"):
        return text
    return text + ("\n" if text.endswith("\n") else "\n\n")


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return text[: limit - 1].rsplit(" ", 1)[0].rstrip(" ,;:") + "…"


def fold(name: str) -> str:
    """The form in which macOS and Obsidian consider two names the same."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: list[str], limit: int = 3) -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = [*names[:limit], f"{len(names) - limit} more"] if len(names) > limit else names
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _decode(data: bytes) -> str:
    mark, encoding = declared_encoding(data)
    if encoding == "utf-8" and b"\0" in data:
        raise NotText(
            "it is binary, or UTF-16 without a byte order mark", hint="save it as UTF-8 text"
        )
    try:
        return data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, len(mark) + error.start) + 1
        raise NotText(
            f"line {line} is not valid {encoding.upper()}", hint="save it with the UTF-8 encoding"
        ) from None


def _with_line_ends_of(original: str, text: str) -> str:
    parts = re.split(r"(\r\n|\r|\n)", original)
    ends = list(zip(parts[::2], parts[1::2], strict=False))
    usual = max(("\r\n", "\n", "\r"), key=[end for _, end in ends].count)
    unused: dict[str, list[str]] = {}
    for line, end in reversed(ends):
        unused.setdefault(line, []).append(end)
    *lines, last = text.split("\n")
    kept = (line + (unused[line].pop() if unused.get(line) else usual) for line in lines)
    return "".join(kept) + last
