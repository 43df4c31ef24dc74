"""A tree of files with some of them changed, held in memory."""

from collections.abc import Iterator, Mapping

from minne_git.formats.pages import Changes, Files
from minne_git.text.encoding import decode, encode


class Overlay(Mapping[str, bytes]):
    def __init__(self, base: Files, changes: Changes | None = None) -> None:
        self.base = base
        self.changes: Changes = dict(changes or {})

    def put(self, path: str, data: bytes | None) -> None:
        if data == self.base.get(path):
            self.changes.pop(path, None)
        else:
            self.changes[path] = data

    def text(self, path: str) -> str:
        return decode(self[path])

    def put_text(self, path: str, text: str) -> None:
        """Keep the encoding and line ends that the file already has."""
        if path not in self or text != self.text(path):
            self.put(path, encode(text, like=self.get(path)))

    def __getitem__(self, path: str) -> bytes:
        data = self.changes[path] if path in self.changes else self.base[path]
        if data is None:
            raise KeyError(path)
        return data

    def __contains__(self, path: object) -> bool:
        return self.changes[path] is not None if path in self.changes else path in self.base

    def __iter__(self) -> Iterator[str]:
        yield from (path for path in self.base if path not in self.changes)
        yield from (path for path, data in self.changes.items() if data is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)
