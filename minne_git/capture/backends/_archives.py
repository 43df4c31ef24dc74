"""Zip files, read within limits."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from minne_git.capture.backends._files import MB
from minne_git.errors import MinneError

_MAX_MEMBER, _MAX_RATIO = 100 * MB, 200


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Nothing is unpacked to disk, and zipfile reads no more than a member declares."""
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise MinneError("it is corrupt, or not a zip file", hint="export it again") from None


def refuse_bomb(members: list[zipfile.ZipInfo], path: Path) -> None:
    unpacked = sum(member.file_size for member in members)
    if unpacked > max(20 * MB, _MAX_RATIO * path.stat().st_size):
        raise MinneError(
            f"it would unpack to {unpacked // MB:,} MB, like a zip bomb", hint="check its origin"
        )


def unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.flag_bits & 1:
        raise MinneError("it is encrypted", hint="save a copy without a password")
    # The other methods unpack a whole block at once, whatever size is declared.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MinneError("it has an unusual compression", hint="unpack it and import the folder")
    if member.file_size > _MAX_MEMBER:
        raise MinneError(f"{name} in it is larger than 100 MB", hint="split it")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
