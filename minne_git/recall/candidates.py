"""The pages that a task may be about. A wrong page misleads more than a missing one."""

from collections.abc import Iterable
from dataclasses import dataclass

from minne_git.review.terms import neighbours, terms, weight
from minne_git.search.documents import Note
from minne_git.search.hits import Hit

_MOST = 5
_COVERED = 0.5  # The share of a task's words that a page must hold, if it is not named.
_AHEAD = 0.15


@dataclass(frozen=True)
class Candidate:
    path: str
    title: str
    score: float  # The share of the task's words that it holds, and 1 more if it is named.
    chosen: bool = False  # Whether its text is given, and not only its summary.


def candidates(notes: Iterable[Note], hits: Iterable[Hit], task: str, cues: str) -> list[Candidate]:
    """Best first. `cues`, such as a window's title, count only where they name a page."""
    passages = {hit.path: hit.text for hit in hits}
    wanted = {term: weight(word) for term, word in terms(task).items()}
    scored = []
    for note in notes:
        if not note.path.startswith("wiki/") or note.type in ("daily", "style"):
            continue
        is_named = any(
            _names(text, name) for name in (note.title, *note.aliases) for text in (task, cues)
        )
        if is_named or note.path in passages:
            held = wanted.keys() & terms(
                f"{note.title} {note.summary} {passages.get(note.path, '')}"
            )
            found = sum(wanted[term] for term in held)
            share = found / (sum(wanted.values()) or 1)
            if is_named or (share >= _COVERED and found >= min(2, max(len(wanted), 1))):
                scored.append((round(is_named + share, 3), note))
    scored.sort(key=lambda pair: (-pair[0], pair[1].path))
    is_clear = len(scored) < 2 or scored[0][0] - scored[1][0] >= _AHEAD
    return [
        Candidate(note.path, note.title, score, score >= 1 + _COVERED or (is_clear and not place))
        for place, (score, note) in enumerate(scored[:_MOST])
    ]


def _names(text: str, name: str) -> bool:
    words = terms(name)
    if not words.keys() <= terms(text).keys() or sum(map(weight, words.values())) < 1:
        return False
    return neighbours(name, 1) <= neighbours(text, 2)
