"""Reading a file of any size by lines, and going on where the last reading stopped."""

import hashlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from minne_git.capture.backends._files import MB, require_size
from minne_git.capture.hooks import Cursor
from minne_git.text.encoding import declared_encoding, decode

_FINGERPRINT_BYTES = 2048
_LONGEST_FIRST_LINE = MB


def open_utf8(path: Path) -> BinaryIO:
    """The file's bytes from after any byte order mark. UTF-16 and UTF-32 come as UTF-8.

    Lines end in LF or CRLF, even if the file's own end in CR.
    """
    file = path.open("rb")
    mark, encoding = declared_encoding(file.read(4))
    if encoding == "utf-8":
        if _has_bare_returns(file):
            file.close()
            file = io.BufferedReader(_ReturnsAsFeeds(path))
        file.seek(len(mark))
        return file
    file.close()
    require_size(path, 200)
    return io.BytesIO(decode(path.read_bytes()).encode())


def _has_bare_returns(file: BinaryIO) -> bool:
    """Goes by the end of the first line."""
    file.seek(0)
    first = file.readline(_LONGEST_FIRST_LINE)
    return b"\r" in (first.rstrip(b"\r\n") if first.endswith(b"\n") else first)


class _ReturnsAsFeeds(io.FileIO):
    """Byte for byte, so that a cursor's offset holds and a large file is never loaded."""

    def readinto(self, buffer: Any) -> int:
        data = super().read(len(buffer)).replace(b"\r", b"\n")
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return super().readall().replace(b"\r", b"\n")


def lines(file: BinaryIO, limit: int) -> Iterator[tuple[bytes, bool]]:
    """Each line, and whether it is too long. Of one that is, only the start is held in memory."""
    while line := file.readline(limit):
        is_too_long, rest = len(line) == limit and not line.endswith(b"\n"), line
        while is_too_long and rest and not rest.endswith(b"\n"):
            rest = file.readline(MB)
        yield line, is_too_long


def resume(file: BinaryIO, cursor: Cursor) -> None:
    """Go to where the cursor stands, unless the file has been rewritten since."""
    start = file.tell()
    if "offset" in cursor and _fingerprint(file, cursor["offset"]) == cursor.get("fingerprint"):
        file.seek(cursor["offset"])
    else:
        cursor.clear()
        file.seek(start)


def advance(file: BinaryIO, cursor: Cursor, offset: int) -> None:
    position = file.tell()
    cursor.update(offset=offset, fingerprint=_fingerprint(file, offset))
    file.seek(position)


def _fingerprint(file: BinaryIO, offset: int) -> str:
    size, digest = min(offset, _FINGERPRINT_BYTES), hashlib.sha256()
    for start in (0, offset - size):
        file.seek(start)
        digest.update(file.read(size))
    return digest.hexdigest()[:16]
