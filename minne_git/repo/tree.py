"""A git tree as a mapping from path to bytes."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache

import pygit2
from pygit2.enums import FileMode

from minne_git.formats.pages import Changes

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"  # git knows it without its being written.


class Trees:
    """Opens trees. Successive trees share most of their files, so they share one cache."""

    def __init__(self, git: pygit2.Repository) -> None:
        self.git = git
        self.read: Callable[[pygit2.Oid], bytes] = lru_cache(maxsize=16384)(
            lambda blob: git.odb.read(blob)[1]
        )
        # A tree remembers its look-ups, each of which parses a folder that may hold thousands.
        self.of: Callable[[str | pygit2.Oid | None], Tree] = lru_cache(maxsize=128)(self._open)

    def _open(self, commit_or_tree: str | pygit2.Oid | None) -> "Tree":
        found = self.git[commit_or_tree or EMPTY_TREE]
        return Tree(self, found.peel(pygit2.Tree))


class Tree(Mapping[str, bytes]):
    def __init__(self, trees: Trees, tree: pygit2.Tree) -> None:
        self._trees = trees
        self._tree = tree
        self.id = tree.id
        self._found: dict[str, pygit2.Object | None] = {}
        self._differing: dict[pygit2.Oid | None, list[str]] = {}

    def with_changes(self, changes: Changes) -> "Tree":
        return self._trees.of(_write(self._trees.git, self._tree, changes))

    def folder(self, path: str) -> "Tree | None":
        found = self._entry(path)
        return Tree(self._trees, found) if isinstance(found, pygit2.Tree) else None

    def names(self) -> list[str]:
        return [str(entry.name) for entry in self._tree]

    def differences(self, other: "Tree | None") -> Iterator[str]:
        """Yield the paths that differ, in order. Equal folders are never opened."""
        key = other.id if other is not None else None
        if key not in self._differing:
            theirs = other._tree if other is not None else None
            self._differing[key] = list(_differences(self._tree, theirs, ""))
        return iter(self._differing[key])

    def __getitem__(self, path: str) -> bytes:
        if "_blobs" in vars(self):
            return self._trees.read(self._blobs[path])
        found = self._entry(path)
        if not isinstance(found, pygit2.Blob):
            raise KeyError(path)
        return self._trees.read(found.id)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and isinstance(self._entry(path), pygit2.Blob)

    def __iter__(self) -> Iterator[str]:
        return iter(self._blobs)

    def __len__(self) -> int:
        return len(self._blobs)

    @cached_property
    def _blobs(self) -> dict[str, pygit2.Oid]:
        return dict(_walk(self._tree, ""))

    def _entry(self, path: str) -> pygit2.Object | None:
        # A look-up by the whole path would parse every folder on the way again.
        if path not in self._found:
            above, nested, name = path.rpartition("/")
            folder = self._entry(above) if nested else self._tree
            try:
                self._found[path] = folder[name] if isinstance(folder, pygit2.Tree) else None
            except (KeyError, ValueError, pygit2.GitError):
                self._found[path] = None
        return self._found[path]


def _walk(tree: pygit2.Tree, prefix: str) -> Iterator[tuple[str, pygit2.Oid]]:
    for entry in tree:
        if isinstance(entry, pygit2.Tree):
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif isinstance(entry, pygit2.Blob):
            yield f"{prefix}{entry.name}", entry.id


def _differences(one: pygit2.Tree | None, other: pygit2.Tree | None, prefix: str) -> Iterator[str]:
    sides = [{str(e.name): e for e in tree} if tree is not None else {} for tree in (one, other)]
    for name in sorted(sides[0].keys() | sides[1].keys()):
        left, right = sides[0].get(name), sides[1].get(name)
        if left is not None and right is not None and left.id == right.id:
            continue
        if isinstance(left, pygit2.Blob) or isinstance(right, pygit2.Blob):
            yield prefix + name
        folders = [side if isinstance(side, pygit2.Tree) else None for side in (left, right)]
        yield from _differences(folders[0], folders[1], f"{prefix}{name}/")


def _write(git: pygit2.Repository, tree: pygit2.Tree | None, changes: Changes) -> pygit2.Oid | None:
    """Return the new tree, or None if nothing is left in it."""
    builder = git.TreeBuilder() if tree is None else git.TreeBuilder(tree)
    folders: dict[str, Changes] = {}
    for path, data in changes.items():
        name, nested, rest = path.partition("/")
        old = builder.get(name)
        if nested:
            folders.setdefault(name, {})[rest] = data
        elif data is not None:
            mode = old.filemode if isinstance(old, pygit2.Blob) else FileMode.BLOB
            builder.insert(name, git.create_blob(data), mode)
        elif old is not None:
            builder.remove(name)
    for name, inside in folders.items():
        old = builder.get(name)
        if written := _write(git, old if isinstance(old, pygit2.Tree) else None, inside):
            builder.insert(name, written, FileMode.TREE)
        elif isinstance(old, pygit2.Tree):
            builder.remove(name)
    return builder.write() if len(builder) else None
