"""Mail (.eml, mbox and Maildir), without quoted replies or attachments."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from minne_git.capture.backends._files import MB, require_size
from minne_git.capture.backends._growing import advance, lines, open_utf8, resume
from minne_git.capture.backends._message import mail_item
from minne_git.capture.hooks import Cursor, hookimpl
from minne_git.capture.item import Item, Problem
from minne_git.capture.walking import is_maildir
from minne_git.errors import MinneError

# A mail's text comes before its attachments, so the rest of a larger one is never loaded.
_READ_BYTES = 5 * MB
# With a time in it, so that a sentence that begins with `From` is not taken for one.
_SEPARATOR = re.compile(rb"From (?:\S.{0,300}\d:\d\d.{0,40}|-? ?)\r?\n")
_ESCAPED = re.compile(rb">+From ")


@hookimpl
def minne_read_file(path: Path, cursor: Cursor) -> Iterator[Item | Problem] | None:
    suffix = path.suffix.lower()
    if suffix == ".eml" or (path.parent.name in ("cur", "new") and is_maildir(path.parent.parent)):
        return _read_message(path)
    if suffix in (".mbox", ".mbx") or (not suffix and _starts_as_mbox(path)):
        return _read_mbox(path, cursor)
    return None


def _starts_as_mbox(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_SEPARATOR.match(file.read(400).replace(b"\r", b"\n")))


def _read_message(path: Path) -> Iterator[Item]:
    require_size(path, 200)
    with open_utf8(path) as file:
        yield mail_item(file.read(_READ_BYTES), path.resolve().as_uri())


def _read_mbox(path: Path, cursor: Cursor) -> Iterator[Item | Problem]:
    origin = path.resolve().as_uri()
    with open_utf8(path) as file:
        resume(file, cursor)
        for number, (start, data) in enumerate(_messages(file), cursor.get("message", 1)):
            # The cursor stays at the last message's start, because that one may still grow.
            advance(file, cursor, start)
            cursor["message"] = number
            try:
                yield mail_item(data, origin)
            except MinneError as error:
                yield Problem(f"{path} message {number}", str(error), error.hint)


def _messages(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    start: int | None = None
    held = bytearray()
    for line, _ in lines(file, _READ_BYTES):
        if line.startswith(b"From ") and _SEPARATOR.match(line):
            here = file.tell() - len(line)
            if start is not None:
                yield start, bytes(held)
            start, held = here, bytearray()
        elif start is None and line.strip():
            hint = "export it again, or name a single mail .eml"
            raise MinneError("it is not an mbox (it does not start with `From `)", hint=hint)
        elif len(held) < _READ_BYTES:
            held += line[1:] if _ESCAPED.match(line) else line
    if start is not None and held.strip():
        yield start, bytes(held)
