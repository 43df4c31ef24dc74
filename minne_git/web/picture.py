"""Where to draw a page's neighbours: in two arcs, so that their names never overlap."""

from collections import Counter
from dataclasses import dataclass
from textwrap import wrap

from minne_git.search.documents import Note
from minne_git.search.graph import Graph

WIDTH = 340
_MOST, _ROW = 12, 38
_NEAREST, _BULGE = 20, 26
_LABEL_CHARACTERS = 18


@dataclass(frozen=True)
class Dot:
    note: Note
    x: int
    y: int

    @property
    def label(self) -> list[str]:
        return wrap(self.note.title, _LABEL_CHARACTERS, max_lines=2, placeholder="…")


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    dots: list[Dot]
    between: list[tuple[Dot, Dot]]  # Neighbours that are linked to each other.
    left_out: int


def neighbourhood(graph: Graph, path: str, mentions: Counter[str]) -> Picture | None:
    """The pages that it mentions most come first, and daily logs last."""
    ties = Counter(_ends(graph, path))
    ties.update({name: mentions[name] for name in ties})
    if not ties:
        return None
    chosen = sorted(ties, key=lambda p: (graph.notes[p].type == "daily", -ties[p], p))[:_MOST]
    left, right = chosen[1::2], chosen[::2]
    height = max(len(right), 2) * _ROW + 10
    dots = {
        name: Dot(graph.notes[name], *_place(side, row, len(names), height))
        for side, names in ((-1, left), (1, right))
        for row, name in enumerate(names)
    }
    pairs = {(a, b) for a in dots for b in _ends(graph, a) if b in dots and a < b}
    between = [(dots[a], dots[b]) for a, b in sorted(pairs)]
    return Picture(WIDTH, height, list(dots.values()), between, len(ties) - len(dots))


def _ends(graph: Graph, path: str) -> list[str]:
    return [e.target if e.source == path else e.source for e in graph.neighbours(path)]


def _place(side: int, row: int, rows: int, height: int) -> tuple[int, int]:
    down = (row - (rows - 1) / 2) * _ROW
    across = _NEAREST + _BULGE * (1 - (2 * down / height) ** 2)
    return round(WIDTH / 2 + side * across), round(height / 2 + down)
