"""What the two kinds of eraser have in common."""

import posixpath
from itertools import chain, count

from minne_git.formats.citations import is_source
from minne_git.formats.erasers.quotes import ErasedClaims
from minne_git.formats.pages import Changes, Files, Overlay, is_page
from minne_git.text.encoding import declared_encoding, decode_damaged


class Eraser:
    def __init__(self) -> None:
        self.claims = ErasedClaims()  # Of the pages met so far.

    def path(self, path: str) -> str:
        """Return the name that the file gets."""
        return path

    def file(self, path: str, data: bytes) -> bytes | None:
        """Return the file's new content, or None if the file is to go."""
        raise NotImplementedError

    def without_spared(self, before: Files, erased: Changes) -> Changes:
        """Return `erased` without the changes that the rest of the tree shows to be needless."""
        return erased

    def consequences(self, before: Files, erased: Changes) -> Changes:
        """Return the changes to other files that follow from erasing in these."""
        return {}

    def message(self, text: str) -> str:
        """Erase from a commit message, a log or any other loose text."""
        raise NotImplementedError

    def holds(self, data: bytes) -> bool:
        """Say whether a file's content still shows what was forgotten."""
        raise NotImplementedError

    def holds_a_part(self, data: bytes) -> bool:
        """Say whether it shows a part of that, which `file` does not erase."""
        return False

    def may_hold(self, data: bytes) -> bool:
        """Say quickly whether it needs a closer look. If not, it holds neither all nor a part."""
        return True

    def erased(self, path: str, data: bytes) -> Changes:
        """Return the file's new content under its old name, or nothing if it is unaffected."""
        new = self.file(path, data)
        if new != data and is_page(path):
            self.claims.note(decode_damaged(data), decode_damaged(new or b""))
        return {} if new == data and self.path(path) == path else {path: new}

    def erased_in(self, files: Files) -> Changes:
        return {p: new for path in files for p, new in self.erased(path, files[path]).items()}

    def changes(self, before: Files, erased: Changes) -> Changes:
        """Return all changes to a tree, given the files that were erased from."""
        erased, after = self.without_spared(before, erased), Overlay(before)
        for path, data in sorted((erased | self.consequences(before, erased)).items()):
            after.changes[path] = None
            after.changes[self._free_path(path, data, after)] = data
        return after.changes

    def _free_path(self, path: str, data: bytes | None, files: Files) -> str:
        """Return the file's new name, numbered if another file was erased to the same one."""
        if (wanted := self.path(path)) == path:
            return path
        stem, suffix = posixpath.splitext(wanted)
        names = chain([wanted], (f"{stem}-{number}{suffix}" for number in count(2)))
        return next(name for name in names if files.get(name, data) == data)


def exact_text(data: bytes, path: str = "") -> str | None:
    """Decode so that `exact_bytes` gives the same bytes back.

    Return None for a binary file. A source file is text even if a power cut has left zeros in it.
    """
    mark, encoding = declared_encoding(data)
    if not mark and b"\0" in data and not is_source(path):
        return None
    try:
        text = data[len(mark) :].decode(encoding, _errors(encoding))
    except UnicodeDecodeError:
        return None
    return text


def binary_text(data: bytes, errors: str = "replace") -> str:
    """Return what can be read as text in a binary file."""
    is_wide = data[:200].count(0) > len(data[:200]) // 3  # UTF-16 that does not say so.
    return (data.replace(b"\0", b"") if is_wide else data).decode(errors=errors)


def exact_bytes(text: str, like: bytes) -> bytes:
    mark, encoding = declared_encoding(like)
    return mark + text.encode(encoding, _errors(encoding))


def _errors(encoding: str) -> str:
    return "surrogateescape" if encoding == "utf-8" else "surrogatepass"
