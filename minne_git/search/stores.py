"""This machine's named memories, and which of them are searched together."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.repo.locks import Lock
from minne_git.repo.repository import open_memory_repository
from minne_git.repo.state import read_state, save_state
from minne_git.settings import state_root
from minne_git.text.strings import listing

_NAME = re.compile(r"\w[\w.-]{0,39}")


@dataclass(frozen=True)
class Store:
    name: str
    path: str
    links: tuple[str, ...] = ()  # A search of this store covers those too.


class Stores:
    def __init__(self) -> None:
        self._file = state_root() / "stores.json"

    def all(self) -> list[Store]:
        return list(self._load().values())

    def get(self, name: str) -> Store:
        return _named(self._load(), name)

    def linked(self, root: Path) -> list[Store]:
        """Return the memory at `root`, named or not, and then the stores it is linked to."""
        stores, path = self._load(), str(root.resolve())
        name = root.name if root.name not in stores else f"{root.name} (this)"
        own = next((store for store in stores.values() if store.path == path), Store(name, path))
        return [own, *(stores[link] for link in own.links if link in stores)]

    def add(self, name: str, path: str | Path) -> Store:
        store = Store(name, str(self.place(name, path)))
        open_memory_repository(Path(store.path))
        with self._editing() as stores:
            _require_free(stores, store)
            return stores.setdefault(name, store)

    def place(self, name: str, path: str | Path | None = None) -> Path:
        """Return the folder that a new store would have. Refuse if it or the name is taken."""
        if not _NAME.fullmatch(name):
            raise MinneError(
                f"{name[:60]!r} cannot be a store's name",
                hint="use up to 40 letters, digits, dots and hyphens",
            )
        folder = Path(path or state_root() / "stores" / name).expanduser().resolve()
        _require_free(self._load(), Store(name, str(folder)))
        return folder

    def remove(self, name: str) -> Store:
        """Forget the name. The memory itself is not touched."""
        with self._editing() as stores:
            removed = stores.pop(_named(stores, name).name)
            stores.update({store.name: _unlinked(store, name) for store in stores.values()})
        return removed

    def link(self, name: str, target: str, *, linked: bool = True) -> Store:
        with self._editing() as stores:
            store = _unlinked(_named(stores, name), _named(stores, target).name)
            if name == target:
                raise MinneError("a store cannot be linked to itself", hint="name another")
            stores[name] = replace(store, links=(*store.links, target)) if linked else store
            return stores[name]

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Store]]:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with Lock(self._file.with_suffix(".lock"), patience=10, busy="the stores are in use")():
            stores = self._load()
            yield stores
            data = {s.name: {"path": s.path, "links": s.links} for s in stores.values()}
            save_state(self._file, data)

    def _load(self) -> dict[str, Store]:
        try:
            return {
                name: Store(name, str(entry["path"]), tuple(map(str, entry.get("links", ()))))
                for name, entry in read_state(self._file, {}).items()
            }
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise MinneError(
                f"cannot read {self._file}: {error}", hint="mend or delete it"
            ) from None


def _named(stores: dict[str, Store], name: str) -> Store:
    if name not in stores:
        known = f"use {listing(list(stores), 8)}, or " if stores else ""
        raise MinneError(f"there is no store `{name}`", hint=f"{known}run `minne stores add`")
    return stores[name]


def _require_free(stores: dict[str, Store], store: Store) -> None:
    for other in stores.values():
        if (other.name == store.name) != (other.path == store.path):
            raise MinneError(
                f"the store `{other.name}` is already {other.path}",
                hint=f"run `minne stores remove {other.name}` first",
            )


def _unlinked(store: Store, target: str) -> Store:
    return replace(store, links=tuple(link for link in store.links if link != target))
