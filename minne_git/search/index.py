"""One memory's index. Every use of it first brings it level with the folder."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from minne_git import clock
from minne_git.errors import MinneError, with_hint
from minne_git.notices import Notify, Progress, silent
from minne_git.repo.locks import Lock
from minne_git.repo.repository import Repository
from minne_git.search import embedders, freshness, store
from minne_git.search.database import (
    Connection,
    Database,
    data_version,
    get_meta,
    reading,
    set_meta,
)
from minne_git.search.filters import Condition, Filters
from minne_git.search.graph import Graph
from minne_git.search.hits import Candidate, Hit, Hits, Likeness, make_hit, rank
from minne_git.search.keywords import Frequencies, Keywords
from minne_git.search.mentions import Wording, best_mentions, latest_mentions
from minne_git.search.query import Query, parse_query
from minne_git.search.sections import lines_of
from minne_git.settings import Settings

if TYPE_CHECKING:
    from minne_git.search.meaning import Meaning, Vectors

_Result = TypeVar("_Result")

_SHORTLIST = 30
_NEAREST = 10
_PASSAGES_A_SEARCH = 16  # Enough for a fresh edit or capture, and too few to wait for.
_ALIKE = 0.3  # How alike a section must be to be found without any of the query's words.
_MANY_FILES = 1000


@dataclass(frozen=True)
class Rebuilt:
    pages: int
    snapshots: int
    embedded: int  # Sections that had no vectors before.
    model: str | None
    notes: tuple[str, ...]


class Index:
    def __init__(self, repo: Repository, settings: Settings, notify: Notify) -> None:
        self.root = repo.root
        self._repo, self._settings, self._notify = repo, settings, notify
        self._frequencies = Frequencies()
        self._model: tuple[embedders.Choice, Meaning] | None = None
        self._graph: tuple[object, Graph] | None = None
        # The pages' stamps and the index's state when the two were last level.
        self._indexed: tuple[freshness.Stamps | None, str] | None = None
        self._one_thread = threading.RLock()

    def search(self, query: Query, filters: Filters, limit: int, *, keyword: bool) -> Hits:
        def work(db: Connection) -> Hits:
            hits = self._search(db, query, filters, limit, keyword)
            if edited := freshness.edited_folders(db, self.root, (hit.path for hit in hits)):
                searched = get_meta(db, "sections")
                self._refresh(db, edited)
                if get_meta(db, "sections") != searched:
                    return self._search(db, query, filters, limit, keyword)
            return hits

        return self._current(work)

    def wording(self, text: str) -> Wording:
        """Weigh a text's words by how rare they are here."""
        query = parse_query(text.replace('"', " "), clock.now().date())
        return self._current(lambda db: Wording(Keywords(db, query, self._frequencies).weights()))

    def latest_mentions(self, names: Sequence[Wording], filters: Filters, limit: int) -> list[Hit]:
        """Return the newest places in the sources that speak of a subject, by any of its names."""
        today = clock.now().date()
        return self._current(
            lambda db: latest_mentions(db, names, filters.condition(db, today), limit)
        )

    def best_mentions(self, question: Wording, filters: Filters, limit: int) -> list[Hit]:
        """Return the places in the sources that have most of a question's words."""
        today = clock.now().date()
        return self._current(
            lambda db: best_mentions(db, question, filters.condition(db, today), limit)
        )

    def graph(self) -> Graph:
        """Return the graph of links. It is built again only when a page or entry has changed."""
        with self._one_thread:
            stamps = freshness.note_stamps(self.root)
            if stamps is None or self._graph is None or self._graph[0] != stamps:
                notes = self._current(store.notes, stamps)
                self._graph = stamps, Graph(notes, self._graph[1] if self._graph else None)
            return self._graph[1]

    def rebuild(self, *, resume: bool, keyword: bool, progress: Progress) -> Rebuilt:
        """Read every file again, unless `resume`, and embed whatever has no vectors."""

        def work(db: Connection) -> Rebuilt:
            with self._database.updating():
                if not resume:
                    store.clear(db)
                self._refresh(db, progress=progress)
            notes: list[str] = []
            meaning = None if keyword else self._meaning(db, notes, insist=True)
            embedded = 0
            if meaning:
                with ExitStack() as held:
                    # Whoever has the lock does this same work, so only a resumed run gives way.
                    if self._may_embed(held) or not resume:
                        embedded = meaning.embed_all(db, progress)
                    else:
                        notes.append("Another process is embedding the rest.")
            (pages,) = db.execute("SELECT count(note) FROM files").fetchone()
            (snapshots,) = db.execute(
                "SELECT count(*) FROM (SELECT DISTINCT path, number FROM sections WHERE number)"
            ).fetchone()
            model = meaning.model if meaning else None
            return Rebuilt(pages, snapshots, embedded, model, tuple(notes))

        return self._run(work)

    def erase_removed(self) -> None:
        """Remove from the index file every byte of text that the folder no longer has."""

        def work(db: Connection) -> None:
            with self._database.updating():
                set_meta(db, "untidy", "erase")
                self._refresh(db, [path for (path,) in db.execute("SELECT path FROM folders")])

        if self._database.file.exists():
            self._run(work)

    @cached_property
    def _database(self) -> Database:
        return Database(self._settings.state_folder())

    def _run(self, work: Callable[[Connection], _Result]) -> _Result:
        with self._one_thread:
            self._settings.state_folder()
            return self._database.run(work, self._notify)

    def _current(
        self, work: Callable[[Connection], _Result], stamps: freshness.Stamps | None = None
    ) -> _Result:
        def refreshed(db: Connection) -> _Result:
            self._refresh(db, stamps=stamps)
            return work(db)

        return self._run(refreshed)

    def _refresh(
        self,
        db: Connection,
        suspects: Iterable[str] = (),
        progress: Progress | None = None,
        stamps: freshness.Stamps | None = None,
    ) -> None:
        """Bring the index level with the folder. Pass `stamps` if they have just been read."""
        stamps = stamps or freshness.note_stamps(self.root)
        is_known = stamps is not None and self._indexed == (stamps, get_meta(db, "sections"))
        seen = data_version(db)
        if changes := freshness.find_changes(db, self._repo, suspects, with_notes=not is_known):
            self._apply(db, changes, suspects, seen, progress)
        self._indexed = stamps, get_meta(db, "sections")

    def _apply(
        self,
        db: Connection,
        changes: freshness.Changes,
        suspects: Iterable[str],
        seen: int,
        progress: Progress | None,
    ) -> None:
        """Index the changes, which are found again if another process has written since `seen`."""
        self._repo.drop_stale_caches()  # A server that only searches has no other occasion.
        with self._database.updating():
            if data_version(db) != seen:
                changes = freshness.find_changes(db, self._repo, suspects)
            if len(changes.files) > _MANY_FILES and not progress:
                self._notify(f"Indexing {len(changes.files):,} files, once.")
            report = progress or silent
            freshness.apply_changes(db, self.root, changes, self._notify, report)

    def _search(
        self, db: Connection, query: Query, filters: Filters, limit: int, keyword: bool
    ) -> Hits:
        hits = Hits()
        where = filters.condition(db, clock.now().date())
        keywords = Keywords(db, query, self._frequencies)
        if not query.terms and not query.periods:
            return hits
        wants_meaning = self._frequencies.total and not keyword and not query.only_dates
        asked = self._ask(db, query, keywords, hits) if wants_meaning else None
        with reading(db):
            candidates = _candidates(db, query, keywords, where, limit, asked)
        best: dict[tuple[str, int], Candidate] = {}
        for candidate in rank(candidates, query, self._settings.text("fusion")):
            best.setdefault((candidate.path, candidate.section.number), candidate)
        for candidate in list(best.values())[:limit]:
            summary = "".join(note.summary for note in store.notes(db, candidate.path))
            hits.append(make_hit(candidate, keywords.terms, summary))
        return hits

    def _ask(
        self, db: Connection, query: Query, keywords: Keywords, hits: Hits
    ) -> tuple[Meaning, Vectors] | None:
        """Embed a little of the backlog, and return the model and the question's vector."""
        meaning = self._meaning(db, hits.notes, insist=False)
        if meaning is None:
            return None
        from minne_git.search.meaning import backlog_note

        try:
            vector = meaning.question(db, query.text, keywords.everywhere())
            waiting = meaning.waiting(db)
            with ExitStack() as held:
                if waiting and self._may_embed(held):
                    del waiting[: meaning.embed(db, waiting, _PASSAGES_A_SEARCH)]
                    hits.behind += [self.root] if waiting else []
        except MinneError as error:
            hits.notes.append(_keyword_only(error))
            return None
        hits.notes += [backlog_note(meaning.model, len(waiting))] if waiting else []
        return meaning, vector

    def _meaning(self, db: Connection, notes: list[str], *, insist: bool) -> Meaning | None:
        choice = embedders.chosen(self._settings)
        if choice[0] == "none":
            return None
        try:
            if not self._model or self._model[0] != choice:
                embedder = embedders.open_embedder(choice, self._notify, insist=insist)
                from minne_git.search.meaning import Meaning

                self._model = choice, Meaning(embedder)
            notes += filter(None, [self._model[1].adopt(db)])
            if get_meta(db, "choice") != embedders.fingerprint(choice):
                set_meta(db, "choice", embedders.fingerprint(choice))
        except MinneError as error:
            notes.append(_keyword_only(error))
            return None
        return self._model[1]

    def _may_embed(self, held: ExitStack) -> bool:
        lock = Lock(self._database.file.with_name("embedding.lock"), patience=0, busy="")
        with suppress(MinneError):
            held.enter_context(lock())
            return True
        return False


def _candidates(
    db: Connection,
    query: Query,
    keywords: Keywords,
    where: Condition,
    limit: int,
    asked: tuple[Meaning, Vectors] | None,
) -> list[Candidate]:
    listed = keywords.shortlist(where, max(_SHORTLIST, limit + 10))
    likenesses: dict[int, Likeness] = {}
    alike: list[int] = []
    if asked:
        meaning, vector = asked
        near: list[int] = []
        if meaning.understands(query.text):
            near = meaning.scanner.nearest(
                db, meaning.model, vector[0], where, max(limit, _NEAREST) * 2
            )
        likenesses = meaning.compare(db, {*listed, *near}, vector)
        near.sort(key=likenesses.__getitem__, reverse=True)
        alike = [i for i in near[: max(limit, _NEAREST)] if likenesses[i].best >= _ALIKE]
    candidates = []
    for section_id, (path, section) in store.load(db, {*listed, *alike}).items():
        lines = lines_of(section.prose)
        if match := keywords.match(section, lines):
            candidates.append(Candidate(path, section, lines, match, likenesses.get(section_id)))
    return candidates


def _keyword_only(error: MinneError) -> str:
    return f"Keyword search only: {with_hint(error)}."
