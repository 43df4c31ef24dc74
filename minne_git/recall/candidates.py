"""The pages that a task may be about. A wrong page misleads more than a missing one."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from minne_git.evidence.terms import neighbours, terms, weight
from minne_git.search.hits import Hit
from minne_git.search.sections import Note

_MOST = 5
_COVERED = 0.5  # The share of a task's words that a page must hold, if it is not named.
_AHEAD, _NAMED = 0.15, 1
# What any task may ask for, whatever it is about.
_CHORES = "add build check decide edit fix implement refactor remove review test update write"


@dataclass(frozen=True)
class Candidate:
    path: str
    title: str
    score: float  # Up to 1 for the task's words in its title and text, and 1 if it is named.
    chosen: bool = False  # Whether its text is given, and not only its summary.


def candidates(notes: Iterable[Note], hits: Iterable[Hit], task: str, cues: str) -> list[Candidate]:
    """Rank the pages for a task. `cues`, such as a window's title, only count as names."""
    passages = {hit.path: hit.text for hit in hits}
    wanted = {t: weight(word) for t, word in terms(task).items() if t not in terms(_CHORES)}
    scored = []
    for note in notes:
        if _is_a_subject(note):
            names = (note.title, *note.aliases)
            is_named = any(is_named_in(text, name) for name in names for text in (task, cues))
            if is_named or note.path in passages:
                scored.append(_scored(note, passages.get(note.path, ""), wanted, is_named))
    best = sorted(filter(None, scored), key=lambda page: (-page.score, page.path))[:_MOST]
    is_clear = len(best) < 2 or best[0].score - best[1].score >= _AHEAD
    return [
        replace(page, chosen=page.chosen and (page.score > _NAMED or (is_clear and not place)))
        for place, page in enumerate(best)
    ]


def subjects_named(notes: Iterable[Note], text: str) -> list[str]:
    """Return the pages whose name the text has. A given name counts if one person has it."""
    subjects = list(filter(_is_a_subject, notes))
    named = [n for n in subjects if any(is_named_in(text, name) for name in (n.title, *n.aliases))]
    people = [n for n in subjects if n.type == "person" and is_named_in(text, n.title.split()[0])]
    return [note.path for note in (named + people if len(people) == 1 else named)]


def _is_a_subject(note: Note) -> bool:
    return note.path.startswith("wiki/") and note.type not in ("daily", "style")


def _scored(note: Note, passage: str, wanted: dict[str, float], is_named: bool) -> Candidate | None:
    def held(text: str) -> float:
        return sum(wanted[term] for term in wanted.keys() & terms(text))

    whole = sum(wanted.values()) or 1
    in_title, in_all = held(note.title), held(f"{note.title} {note.summary} {passage}")
    is_about_it = in_title >= 1 and in_title > _COVERED * whole
    if not (is_named or is_about_it or in_all >= max(2, _COVERED * whole)):
        return None
    # Words that merely occur on a page make it worth a mention, and no more.
    is_sure = is_named or in_title >= 1 or in_all >= max(3, whole)
    score = _NAMED * is_named + (in_title + in_all) / whole / 2
    return Candidate(note.path, note.title, round(score, 3), is_sure)


def is_named_in(text: str, name: str) -> bool:
    words = terms(name)
    if not words.keys() <= terms(text).keys() or sum(map(weight, words.values())) < 1:
        return False
    return neighbours(name, 1) <= neighbours(text, 2)
