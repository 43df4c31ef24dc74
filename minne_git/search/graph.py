"""Pages and entries, and the wikilinks and typed links between them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property

from minne_git.errors import MinneError
from minne_git.formats.pages import Resolver
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import Link, file_stem
from minne_git.search.sections import Note
from minne_git.text.folding import caseless


@dataclass(frozen=True)
class Edge:
    source: str  # The path of the page that holds the link.
    target: str
    relation: str  # `links` for a wikilink in the body.
    layer: str
    depth: int = 1  # How many steps from the start its far end is.


class Graph:
    def __init__(self, notes: list[Note], earlier: "Graph | None" = None) -> None:
        """Build the graph, reusing an `earlier` one if no page's name has changed."""
        self.notes = {note.path: note for note in notes}
        self._named = [(note.path, note.title, note.id) for note in notes]
        self._ids = {note.id: note.path for note in reversed(notes) if note.id}
        self._resolver = Resolver({})
        self._targets: dict[str, str | None] = {}
        self._linking: dict[str | None, tuple[str, ...]] = {}  # Who links there, or once did.
        if earlier and earlier._named == self._named:
            self._resolver = earlier._resolver
            self._targets, self._linking = dict(earlier._targets), dict(earlier._linking)
            self._learn_links([note for note in notes if note is not earlier.notes[note.path]])
        else:
            for note in notes:
                self._resolver.add(note.path, note.title)
            self._learn_links(notes)
        self._edges = cache(self._edges_of)

    def find(self, name: str) -> str:
        """Return a page's path, given its path, file name, title, alias, id or a link to it."""
        bare = name.strip().removeprefix("[[").removesuffix("]]").partition("|")[0]
        for spelling in (name, bare, bare.partition("#")[0]):
            if path := self._linked(spelling) or self._names.get(name_key(spelling)):
                return path
        key = name_key(file_stem(bare[:200]))
        close = get_close_matches(key, self._names, n=3, cutoff=0.7)
        close += [known for known in self._names if key and f"-{key}" in f"-{known}"]
        titles = list(dict.fromkeys(self.notes[self._names[known]].title for known in close))[:3]
        guesses = " or ".join(f"`{title}`" for title in titles)
        hint = f"did you mean {guesses}?" if titles else "search for its words instead"
        raise MinneError(f"there is no page `{name[:200]}`", hint=hint)

    def resolve(self, link: Link, origin: str) -> str | None:
        """Return where a link on the page at `origin` leads."""
        return self._resolver.resolve(link, origin) or self._ids.get(link.target)

    def backlinks(self, name: str, *, relation: str | None = None) -> list[Edge]:
        path = self.find(name)
        return [e for e in self._edges(path) if e.target == path and _is(e.relation, relation)]

    def neighbours(
        self, name: str, *, depth: int = 1, relation: str | None = None, layer: str | None = None
    ) -> list[Edge]:
        """Return the links within `depth` steps in either direction, the nearest first."""
        return [edge for edge, _, _ in self._walk(self.find(name), depth, relation, layer)]

    def path(
        self, start: str, end: str, *, depth: int | None = None, relation: str | None = None
    ) -> list[Edge] | None:
        """Return the fewest links between two pages, in either direction, or None."""
        first, here = self.find(start), self.find(end)
        reached_by: dict[str, tuple[Edge, str]] = {}
        for edge, near, far in self._walk(first, depth or len(self.notes), relation, None):
            reached_by.setdefault(far, (edge, near))
        steps: list[Edge] = []
        while here != first:
            if here not in reached_by:
                return None
            edge, here = reached_by[here]
            steps.insert(0, edge)
        return steps

    def _learn_links(self, notes: list[Note]) -> None:
        written: dict[str, list[str]] = defaultdict(list)
        for note in notes:
            for _, name, _ in note.links:
                written[name].append(note.path)
        for name, paths in written.items():
            target = self._targets[name] = self._linked(name)
            self._linking[target] = tuple({*self._linking.get(target, ()), *paths})

    def _walk(
        self, start: str, depth: int, relation: str | None, layer: str | None
    ) -> Iterator[tuple[Edge, str, str]]:
        """Yield each link once, breadth first, with its near and its far end."""
        distances, queue, followed = {start: 0}, [start], set()
        for near in queue:
            for edge in self._edges(near) if distances[near] < depth else ():
                if edge not in followed and _is(edge.relation, relation) and _is(edge.layer, layer):
                    followed.add(edge)
                    far = edge.target if edge.source == near else edge.source
                    if far not in distances:
                        distances[far] = distances[near] + 1
                        queue.append(far)
                    yield replace(edge, depth=distances[near] + 1), near, far

    def _edges_of(self, path: str) -> list[Edge]:
        """Return the links to and from one page."""
        return [
            Edge(note.path, target, relation, layer)
            for note in map(self.notes.__getitem__, sorted({path, *self._linking.get(path, ())}))
            for target, relation, layer in dict.fromkeys(
                (self._targets[name], kind, layer) for kind, name, layer in note.links
            )
            if target and target != note.path and path in (note.path, target)
        ]

    @cached_property
    def _names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for note in self.notes.values():
            for name in (note.title, file_stem(note.path), *note.aliases):
                names.setdefault(name_key(name) or name, note.path)
        return names

    def _linked(self, target: str) -> str | None:
        return self._resolver.find(target) or self._ids.get(target)


def _is(value: str, wanted: str | None) -> bool:
    return not wanted or caseless(value).replace("_", "-") == caseless(wanted).replace("_", "-")
