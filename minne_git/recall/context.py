"""What an agent should know before it starts: profile, entries, pages and recent snapshots."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.formats.entries import Entry
from minne_git.formats.pages import PROFILE
from minne_git.formats.rules import kind_of, parts_of
from minne_git.formats.summaries import description
from minne_git.markdown import frontmatter
from minne_git.markdown.quoting import inert
from minne_git.recall.candidates import Candidate, candidates
from minne_git.recall.excerpts import entry_line, page_lines, profile_lines, snapshot_line
from minne_git.recall.packing import BYTES_A_TOKEN, Packer, size_of
from minne_git.recall.places import Place
from minne_git.recall.recent import recent_snapshots
from minne_git.recall.standing import Standing
from minne_git.review.terms import terms, weight
from minne_git.search.filters import Filters
from minne_git.search.library import Library
from minne_git.search.query import parse_query
from minne_git.text.strings import shorten

BUDGETS = range(100, 100_001)
_PROFILE, _ENTRIES = "Profile (`profile.md`)", "Entries"
_PAGES, _RECENT = "Pages", "Recent snapshots"
_URGENCY = ("risk", "warning", "decision", "procedure", "fact")
_SNAPSHOTS = 8
_TASK_CHARACTERS = 2000
_NOTE_BYTES = 60  # Kept free, to say how many entries were left out.


@dataclass(frozen=True)
class Context:
    text: str
    tokens: int  # An estimate: a token for every four bytes.
    entries: tuple[str, ...]  # Paths.
    left_out: int  # Entries that apply and did not fit.
    pages: tuple[Candidate, ...]
    snapshots: tuple[str, ...]  # Citations, the latest first.


@dataclass(frozen=True)
class Request:
    task: str
    path: str | None
    window: str
    budget: int
    pages: Sequence[str]


def context(library: Library, standing: Standing, request: Request) -> Context:
    if request.budget not in BUDGETS:
        hint = f"give {BUDGETS[0]} to {BUDGETS[-1]:,} tokens"
        raise MinneError(f"a context cannot have a budget of {request.budget}", hint=hint)
    task, window = (text[:_TASK_CHARACTERS] for text in (request.task, request.window))
    place = Place(request.path) if request.path else None
    entries = _applying(standing.shared(), place, f"{task} {window}")
    cues = " · ".join([window, *(place.projects if place else ())])
    pages, summaries = _pages(library, request.pages, task, cues)
    filling = _Filling(library, standing, request.budget)
    # Rules come before their reasons, and no part may crowd out all that follow it.
    third = filling.packer.room // 3
    filling.profile(leaving=2 * third)
    filling.rules(entries, leaving=third if pages else 0)
    filling.summaries(pages, summaries)
    filling.reasons(entries, leaving=third)
    filling.texts([page for page in pages if page.chosen], task)
    filling.rules(entries)
    filling.snapshots()
    filling.reasons(entries)
    filling.profile()
    return filling.finish(entries, pages)


class _Filling:
    def __init__(self, library: Library, standing: Standing, budget: int) -> None:
        self.packer = Packer(budget, (_PROFILE, _ENTRIES, _PAGES, _RECENT))
        self.packer.room -= _NOTE_BYTES
        self._library, self._cleaned = library, standing.cleaned

    def profile(self, leaving: int = 0) -> None:
        with suppress(MinneError):  # It may be missing.
            for number, line in enumerate(profile_lines(self._body(PROFILE))):
                known = str(number) in self.packer.parts(_PROFILE)
                if not (known or self.packer.put(_PROFILE, str(number), line, leaving=leaving)):
                    break

    def rules(self, entries: list[Entry], leaving: int = 0) -> None:
        for entry in entries:
            if entry.path not in self.packer.parts(_ENTRIES):
                line = entry_line(entry, with_reasons=False)
                self.packer.put(_ENTRIES, entry.path, line, leaving=leaving)

    def reasons(self, entries: list[Entry], leaving: int = 0) -> None:
        for entry in entries:
            if entry.path in self.packer.parts(_ENTRIES):
                line = entry_line(entry, with_reasons=True)
                self.packer.put(_ENTRIES, entry.path, line, leaving=leaving)

    def summaries(self, pages: list[Candidate], summaries: dict[str, str]) -> None:
        for page in pages:
            summary = shorten(self._cleaned(description(summaries[page.path])), 200)
            self.packer.put(_PAGES, page.path, f"- {inert(page.title)}: {summary} `{page.path}`")

    def texts(self, pages: list[Candidate], task: str) -> None:
        listed = self.packer.parts(_PAGES)
        for number, page in enumerate(pages := [page for page in pages if page.path in listed]):
            share = self.packer.room * 2 // 3 // (len(pages) - number)
            wanted = terms(task).keys() - terms(page.title).keys()
            lines = page_lines(self._body(page.path), wanted, share)
            self.packer.put(_PAGES, page.path, "\n".join([listed[page.path], *lines]))

    def snapshots(self) -> None:
        for snapshot in recent_snapshots(self._library.own.root, _SNAPSHOTS):
            line = snapshot_line(snapshot, self._cleaned)
            if not self.packer.put(_RECENT, str(snapshot.citation), line):
                break

    def finish(self, entries: list[Entry], pages: list[Candidate]) -> Context:
        packer, listed = self.packer, tuple(self.packer.parts(_ENTRIES))
        packer.room += _NOTE_BYTES
        if left_out := len(entries) - len(listed):
            packer.put(_ENTRIES, "", f"- {left_out:,} more did not fit; search finds them.")
        return Context(
            text=(text := packer.render()),
            tokens=math.ceil(size_of(text) / BYTES_A_TOKEN),
            entries=listed,
            left_out=left_out,
            pages=tuple(page for page in pages if page.path in packer.parts(_PAGES)),
            snapshots=tuple(packer.parts(_RECENT)),
        )

    def _body(self, path: str) -> str:
        return self._cleaned(frontmatter.split(self._library.show(path, None, None).text)[1])


def _applying(entries: list[Entry], place: Place | None, task: str) -> list[Entry]:
    """Without a place, an entry that has one applies only if the task speaks of it."""
    wanted, ranked = terms(task), []
    for entry in entries:
        said = " ".join([entry.title, parts_of(entry.body).rule, entry.project, *entry.applies_to])
        shared = sum(weight(wanted[term]) for term in wanted.keys() & terms(said)) if wanted else 0
        is_for_all = not entry.project and not entry.applies_to
        closeness = place.closeness(entry) if place else 0 if is_for_all or shared >= 1 else None
        if closeness is not None:
            ranked.append((-closeness, -shared, _URGENCY.index(kind_of(entry)), entry.name, entry))
    return [row[-1] for row in sorted(ranked, key=lambda row: row[:-1])]


def _pages(
    library: Library, named: Sequence[str], task: str, cues: str
) -> tuple[list[Candidate], dict[str, str]]:
    if not (named or terms(f"{task} {cues}")):
        return [], {}
    graph = library.graph(None)
    if named:
        notes = [graph.notes[path] for path in dict.fromkeys(map(graph.find, named))]
        pages = [Candidate(note.path, note.title, 1, chosen=True) for note in notes]
    else:
        # By words alone: they are what makes a page sure, and no model has to be loaded.
        query = parse_query(task.replace('"', " "), clock.now().date())
        hits = library.own.search(query, Filters(scope="wiki"), 20, keyword=True)
        pages = candidates(graph.notes.values(), hits, task, cues)
    return pages, {page.path: graph.notes[page.path].summary for page in pages}
