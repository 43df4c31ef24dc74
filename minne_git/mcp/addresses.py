"""Which memory a client means: `work:wiki/kiln.md` is in the store `work`.

A client reaches only the memories that the owner linked to this one, whose own store is None.
"""

from collections.abc import Iterator, Sequence

from minne_git.errors import MinneError
from minne_git.memory import Memory
from minne_git.search.stores import Store
from minne_git.text.strings import listing


class Addresses:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def stores(self, directories: Sequence[str]) -> list[str]:
        """The stores that have one of these in their name or path."""
        linked = self._linked()
        names = [s.name for s in linked if any(d in s.name or d in s.path for d in directories)]
        if directories and not names:
            known = listing([store.name for store in linked], 10)
            raise MinneError("no memory matches `directories`", hint=f"there is {known}")
        return names

    def is_own(self, store: str | None) -> bool:
        return store in (None, self._linked()[0].name)

    def split(self, address: str, directories: Sequence[str] = ()) -> tuple[str | None, str]:
        store, _, name = address.partition(":")
        linked = [each.name for each in self._linked()]
        if store not in linked or not name or name[0] == " ":
            store, name = (self.stores(directories) or linked)[0], address
        return None if store == linked[0] else store, name

    def places(self, address: str, directories: Sequence[str]) -> Iterator[tuple[str | None, str]]:
        """An address that names no store may be in any of them."""
        store, name = self.split(address, directories)
        yield store, name
        if name == address:
            yield from ((other, name) for other in self.stores(directories or [""])[1:])

    def _linked(self) -> list[Store]:
        return self._memory.stores().linked(self._memory.root)


def address_of(store: str | None, path: str) -> str:
    return f"{store}:{path}" if store else path
