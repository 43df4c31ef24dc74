"""What the two kinds of eraser have in common."""

import posixpath
from itertools import chain, count

from minne_git.formats.citations import is_source
from minne_git.formats.pages import Changes, Files, Overlay
from minne_git.text.encoding import declared_encoding


class Eraser:
    def path(self, path: str) -> str:
        """The name that the file gets."""
        return path

    def file(self, path: str, data: bytes) -> bytes | None:
        """None if nothing of it is to stay."""
        raise NotImplementedError

    def sparing(self, before: Files, erased: Changes) -> Changes:
        """`erased`, less what the rest of the tree shows to be no part of what was forgotten."""
        return erased

    def follow_on(self, before: Files, erased: Changes) -> Changes:
        """What else changes in a tree in which these files have been erased from."""
        return {}

    def message(self, text: str) -> str:
        """For a commit message, a log or any other loose text."""
        raise NotImplementedError

    def holds(self, data: bytes) -> bool:
        """Whether any file's content still shows what was forgotten."""
        raise NotImplementedError

    def erased(self, path: str, data: bytes) -> Changes:
        """The file's new content under its old name, or nothing if both would stay as they are."""
        new = self.file(path, data)
        return {} if new == data and self.path(path) == path else {path: new}

    def erased_in(self, files: Files) -> Changes:
        return {p: new for path in files for p, new in self.erased(path, files[path]).items()}

    def changes(self, before: Files, erased: Changes) -> Changes:
        erased, after = self.sparing(before, erased), Overlay(before)
        for path, data in sorted((erased | self.follow_on(before, erased)).items()):
            after.changes[path] = None
            after.changes[self._free_path(path, data, after)] = data
        return after.changes

    def _free_path(self, path: str, data: bytes | None, files: Files) -> str:
        """Two names may be erased to one, and neither file may take the other's place."""
        if (wanted := self.path(path)) == path:
            return path
        stem, suffix = posixpath.splitext(wanted)
        names = chain([wanted], (f"{stem}-{number}{suffix}" for number in count(2)))
        return next(name for name in names if files.get(name, data) == data)


def exact_text(data: bytes, path: str = "") -> str | None:
    """Text that `exact_bytes` turns back into the same bytes. None for a binary file.

    A source file is text even if a power cut has left zeros in it.
    """
    mark, encoding = declared_encoding(data)
    if not mark and b"\0" in data and not is_source(path):
        return None
    try:
        text = data[len(mark) :].decode(encoding, _errors(encoding))
    except UnicodeDecodeError:
        return None
    return text


def exact_bytes(text: str, like: bytes) -> bytes:
    mark, encoding = declared_encoding(like)
    return mark + text.encode(encoding, _errors(encoding))


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
