"""The tools that read. Minne's three and minimem's five differ only in wording.

A client reaches only the memories that the owner linked to this one: `work:wiki/kiln.md` is in
the store `work`. This memory's own store is None.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from minne_git.errors import MinneError
from minne_git.markdown.quoting import without_markup
from minne_git.mcp.workplace import Workplace
from minne_git.memory import Memory
from minne_git.search.embedders import embed_later
from minne_git.search.graph import Edge, Graph
from minne_git.search.hits import Hit
from minne_git.search.stores import Store
from minne_git.text.strings import count, listing, one_line, shorten, shorten_middle

MAX_CHARACTERS = 40_000
_MAX_HITS = 25
_PAGES_A_LISTING = 150
_EDGES = 200
_LAST_LINE = 10**9

Names = Sequence[str]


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


class ReadingTools:
    def __init__(
        self, memory: Memory, saw: Callable[[Iterable[str | None]], None], workplace: Workplace
    ) -> None:
        self._memory, self._saw, self._workplace = memory, saw, workplace
        self._addresses = Addresses(memory)

    def search_memory(self, query: str, scope: str = "all", limit: int = 10, **filters: str) -> str:
        layers = ("wiki", "entries", "sources") if scope == "all" else (scope,)
        hits, notes = self._search(query, layers, limit, (), filters)
        sources = sum(hit.kind == "sources" for hit in hits)
        rows = self._standing(query) if scope == "all" and not filters else []
        rows += [f"{count(len(hits) - sources, 'page')} and {count(sources, 'snapshot')} match."]
        for hit in hits:
            rows.append(_heading(hit))
            rows += [f"  {shorten(hit.summary, 200)}"] if hit.summary else []
            day = f"{hit.date}: " if hit.date and not hit.citation else ""
            if hit.snippet not in ("", without_markup(hit.summary)):
                rows.append(f"  {day}{hit.snippet}")
        return "\n".join(rows + notes)

    def _standing(self, query: str) -> list[str]:
        """What is owed, a digest, or a subject's Now with its latest mentions."""
        rows = []
        for hit in self._memory.standing(query):
            if hit.citation:
                rows += [_heading(hit), f"  {shorten_middle(one_line(hit.snippet), 500)}"]
            else:
                rows += [f"{hit.title}, {hit.heading} ({hit.path}):", hit.text]
        if not rows and query.rstrip().endswith("?"):
            rows = ["No note has most of that question's words, so these may not answer it."]
        return [*rows, ""] if rows else []

    def read_page(self, path: str, line: int | None = None) -> str:
        store, name = self._addresses.split(path)
        shown = self._memory.show(name, lines=(line, _LAST_LINE) if line else None, store=store)
        self._saw(() if store else shown.citations)
        address = address_of(store, shown.citation or shown.path)
        about = f"{shown.about}\n\n" if shown.about else ""
        return f"{address} ({shown.kind})\n\n{about}{excerpt(shown.text, shown.line)}"

    def context(self, task: str = "", budget: int = 2000, **about: Any) -> str:
        if "path" in about:
            self._workplace.move_to(about["path"])
        about.setdefault("path", self._workplace.folder)
        # A longer one would be cut, and lose the mark that keeps it from being captured.
        return self._memory.context(task, budget=_between(100, budget, 10_000), **about).text

    def list_index(self, offset: int = 0) -> str:
        # Daily pages come last, since there is one for every day.
        notes = sorted(self._memory.graph().notes.values(), key=lambda n: n.type == "daily")
        entries = sum(note.path.startswith("entries/") for note in notes)
        rows = [f"Pages: {len(notes) - entries:,}. Entries: {entries:,}."]
        size, place = 0, max(offset, 0)
        for note in notes[place : place + _PAGES_A_LISTING]:
            if size < MAX_CHARACTERS - 2000:
                rows += [f"{note.path} — {note.title} ({note.type[:40] or 'no type'})"]
                rows += [f"  {shorten(note.summary, 160)}"]
                size, place = size + len(rows[-1]) + len(rows[-2]) + 2, place + 1
        if place < len(notes):
            rows.append(f"[{len(notes) - place:,} more. Call again with offset {place}.]")
        elif offset <= 0 and (self._memory.root / "index.md").is_file():
            index = self._memory.show("index.md").text
            fits = size + len(index) <= MAX_CHARACTERS // 2
            rows += ["--- index.md ---", index if fits else "[Long. read_page gives it.]"]
        return "\n".join(rows)

    def memory_search(
        self,
        query: str,
        max_results: int = 10,
        min_score: float = 0.3,
        detail: str = "compact",
        directories: Names = (),
        **filters: Any,
    ) -> str:
        hits, notes = self._search(query, ["all"], max_results, directories, filters)
        return self._ranges(hits, min_score, detail == "full", notes)

    def memory_get_details(self, results: list[dict[str, Any]], directories: Names = ()) -> str:
        parts, failures = [], []
        for result in results:
            lines = int(result["startLine"]), int(result["endLine"])
            store, name = self._addresses.split(result["path"], directories)
            try:
                shown = self._memory.show(name, lines=lines, store=store)
                self._saw(() if store else shown.citations)
                cites = f"[Cite as {', '.join(shown.citations[:20])}]\n" if shown.citations else ""
                text = cites + excerpt(shown.text, shown.line, MAX_CHARACTERS // len(results))
            except MinneError as error:
                failures.append(error)
                text = f"[Not read: {error}]"
            parts.append(f"--- {result['path'][:300]}:{lines[0]}-{lines[1]} ---\n{text}")
        if failures and len(failures) == len(results):
            raise failures[0]
        return "\n\n".join(parts) or "No ranges were given."

    def knowledge_search(
        self,
        query: str,
        domain: Names = (),
        max_results: int = 10,
        min_score: float = 0.3,
        directories: Names = (),
        **filters: Any,
    ) -> str:
        filters["domains"] = domain
        hits, notes = self._search(query, ["wiki", "entries"], max_results, directories, filters)
        hits.sort(key=lambda hit: hit.score, reverse=True)
        return self._ranges(hits[: _between(1, max_results, _MAX_HITS)], min_score, False, notes)

    def knowledge_graph(
        self, node_id: str, depth: int = 1, directories: Names = (), **only: str
    ) -> str:
        store, graph, name = self._graph_with(node_id, directories)
        edges = graph.neighbours(name, depth=_between(1, depth, 3), **only)
        rows = [f"{address_of(store, graph.find(name))} has {count(len(edges), 'link')} in reach."]
        rows += (f"[depth {edge.depth}] {_edge(graph, edge)}" for edge in edges[:_EDGES])
        if len(edges) > _EDGES:
            rows.append("[The rest is left out. Narrow it.]")
        return "\n".join(rows)

    def knowledge_path(
        self, from_id: str, to_id: str, max_depth: int = 3, directories: Names = ()
    ) -> str:
        _, graph, name = self._graph_with(from_id, directories)
        depth = _between(1, max_depth, 5)
        edges = graph.path(name, self._addresses.split(to_id)[1], depth=depth)
        if edges is None:
            return f"No path of up to {count(depth, 'link')} joins them."
        return "\n".join([f"{count(len(edges), 'link')}:", *(_edge(graph, e) for e in edges)])

    def _search(
        self, query: str, scopes: Names, limit: int, directories: Names, filters: dict[str, Any]
    ) -> tuple[list[Hit], list[str]]:
        stores, limit = self._addresses.stores(directories) or None, _between(1, limit, _MAX_HITS)
        found = [
            self._memory.search(query, scope=scope, limit=limit, stores=stores, **filters)
            for scope in scopes
        ]
        embed_later({root for hits in found for root in hits.behind})
        return [hit for hits in found for hit in hits], found[-1].notes

    def _ranges(self, hits: list[Hit], min_score: float, full: bool, notes: list[str]) -> str:
        rows = []
        for place, hit in enumerate(hit for hit in hits if hit.score >= min_score):
            where = f"{address_of(hit.store, hit.path)}:{hit.start_line}-{hit.end_line}"
            if full:
                cite = f" {hit.citation}" if hit.citation else ""
                head = f"[{place + 1}] {where} ({hit.score:.0%}){cite}{_dated(hit)}"
                rows.append(f"{head}\n{hit.text[:1400]}\n")
                self._saw([hit.citation] if self._addresses.is_own(hit.store) else [])
            else:
                rows.append(f'[{place}] {where} ({hit.score:.0%}) — "{_preview(hit)}"{_dated(hit)}')
        return "\n".join((rows or ["Nothing matches."]) + notes)

    def _graph_with(self, address: str, directories: Names) -> tuple[str | None, Graph, str]:
        """The first graph that has this page."""
        failures = []
        for store, name in self._addresses.places(address, directories):
            graph = self._memory.graph(store=store)
            try:
                return store, graph, graph.find(name)
            except MinneError as error:
                failures.append(error)
        raise failures[0]

    def todo(self, person: str | None = None, all: bool = False) -> str:
        rows = []
        for action in self._memory.todo(person, all=all):
            due = action.due and f"{'overdue since' if action.overdue else 'due'} {action.due}"
            about = [action.date, due, action.lapsed and "lapsed", action.page, action.citation]
            owner = f"{action.owner}: " if action.owner else ""
            box = "x" if action.done else " "
            rows.append(f"- [{box}] {owner}{action.text} ({', '.join(str(a) for a in about if a)})")
        return "\n".join(rows) or "Nothing is owed, on the pages that the user has approved."

    def digest(self, since: str | None = None, until: str | None = None) -> str:
        rows = []
        for subject in self._memory.digest(since=since, until=until):
            rows.append(f"{subject.title} ({subject.page})")
            for news in subject.claims:
                kind = f"{news.kind}, done" if news.done else news.kind
                speaker = f"{news.speaker}: " if news.speaker else ""
                rows.append(f"- {news.date} [{kind}] {speaker}{news.text} {news.citation}")
        return "\n".join(rows) or "The wiki has nothing of that time."


def excerpt(text: str, line: int, limit: int = MAX_CHARACTERS) -> str:
    """`line` is the number of the text's first line."""
    if len(text) <= limit:
        return text
    kept = text[:limit].rpartition("\n")[0] or text[:limit]
    following = line + kept.count("\n") + 1
    return f"{kept}\n[Cut here. read_page with line {following} gives the rest.]"


def _heading(hit: Hit) -> str:
    where = address_of(hit.store, hit.citation or hit.path)
    outdated = " SUPERSEDED" if hit.superseded else ""
    if not hit.citation:
        layer = "wiki" if hit.kind == "wiki" else "entry"
        return f"[{layer}] {where} — {hit.title} ({hit.type or 'no type'}){outdated}"
    time = datetime.fromisoformat(hit.date or "").astimezone(UTC)
    about = " · ".join(filter(None, (hit.app, hit.title, f"{time:%Y-%m-%dT%H:%M:%SZ}")))
    return f"[source] {where} — {about}{outdated}"


def _dated(hit: Hit) -> str:
    notes = [(hit.date or "")[:10], "superseded" if hit.superseded else ""]
    return f" ({', '.join(filter(None, notes))})" if any(notes) else ""


def _preview(hit: Hit) -> str:
    start = max(hit.highlights[0][0] - 25, 0) if hit.highlights else 0
    start = hit.snippet.rfind(" ", max(start - 10, 0), start) + 1 or start
    return shorten(("…" if start else "") + hit.snippet[start:], 80)


def _edge(graph: Graph, edge: Edge) -> str:
    source, target = (graph.notes[path].id or path for path in (edge.source, edge.target))
    layer = f" ({edge.layer})" if edge.layer else ""
    return shorten(one_line(f"{source} —{edge.relation}→ {target}{layer}"), 180)


def _between(least: int, number: int, most: int) -> int:
    return min(max(number, least), most)
