"""Answering a question from the best passages, and checking the answer against them."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation
from minne_git.formats.pages import PROFILE
from minne_git.formats.secrets import mask
from minne_git.formats.snapshots import Snapshot
from minne_git.models.chat import Model, OnText
from minne_git.notices import notify
from minne_git.repo.disk import Folder
from minne_git.review.evidence import judge
from minne_git.review.terms import terms
from minne_git.search.hits import Hit, Hits
from minne_git.text.dates import parse_time
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import one_line
from minne_git.writers.prompts import DATA_IS_DATA, enclosed, owners_files

MAX_QUESTION = 2000
_PASSAGES, _PASSAGES_WITHOUT_MODEL, _REMEMBERED_TURNS = 10, 5, 4
_NOT_KNOWN = "The memory does not say."
_TASK = f"""\
You answer the owner's question from numbered passages of their notes, in a few plain sentences.
End every sentence with the number of the passage that says it, like this [2]. Use nothing else
that you know. Where passages disagree, go by the later one and say so. If they do not answer the
question, reply only: {_NOT_KNOWN}"""
_MARKER = re.compile(r" ?\[(\d{1,4}(?:, ?\d{1,4})*)\]")

Search = Callable[[str, int], Hits]


@dataclass(frozen=True)
class Statement:
    text: str
    passages: tuple[int, ...]  # Counted from 1.
    doubts: tuple[str, ...]


@dataclass(frozen=True)
class Answer:
    question: str
    text: str  # Empty without a model: the passages are then the answer.
    model: str | None
    passages: tuple[Hit, ...]
    statements: tuple[Statement, ...] = ()
    earlier: tuple[tuple[str, str], ...] = ()  # The questions and answers that led up to this one.


def ask(
    question: str,
    *,
    root: Path,
    search: Search,
    model: Model | None,
    after: Answer | None,
    on_text: OnText,
) -> Answer:
    question = one_line(mask(question)[0])
    if not 0 < len(question) <= MAX_QUESTION:
        raise MinneError(
            f"a question needs 1 to {MAX_QUESTION:,} characters", hint="ask it in a sentence"
        )
    earlier = (*after.earlier, (after.question, after.text))[-_REMEMBERED_TURNS:] if after else ()
    limit = _PASSAGES if model else _PASSAGES_WITHOUT_MODEL
    # A follow-up such as `and when?` finds nothing by itself.
    found = search(f"{question} {after.question}" if after else question, limit)
    for note in found.notes:
        notify(note)
    hits = tuple(found)
    if not model or not hits:
        return Answer(question, "", None, hits, earlier=earlier)
    model.require_key()
    system = "\n\n".join([_TASK, DATA_IS_DATA, *owners_files(Folder(root), [PROFILE])])
    reply = model.chat(system).send(_prompt(question, hits, earlier), on_text)
    if reply.cut_short:
        raise MinneError(f"{model.name} stopped early: {reply.cut_short}", hint="ask again")
    statements = tuple(_checked(reply.text, hits))
    return Answer(question, reply.text.strip(), model.name, hits, statements, earlier)


def _prompt(question: str, hits: Sequence[Hit], earlier: Sequence[tuple[str, str]]) -> str:
    parts = []
    for number, hit in enumerate(hits, 1):
        about = json.dumps({"title": hit.title, "date": hit.date}, ensure_ascii=False)
        parts.append(enclosed("passage", f"[{number}] {about}\n{hit.text}"))
    if earlier:
        turns = (f"Q: {asked}\nA: {_MARKER.sub('', told)}" for asked, told in earlier)
        parts.append(enclosed("conversation", "\n".join(turns)))
    return "\n\n".join([*parts, f"Question: {question}"])


def _checked(answer: str, hits: Sequence[Hit]) -> Iterator[Statement]:
    for sentence in sentences_in(answer):
        text = _MARKER.sub("", sentence).removeprefix("- ").strip()
        if text == _NOT_KNOWN or text.endswith(":") or not terms(text):
            continue
        numbers = [int(n) for marker in _MARKER.findall(sentence) for n in marker.split(",")]
        known = tuple(n for n in dict.fromkeys(numbers) if 1 <= n <= len(hits))
        doubts = [f"there is no passage {n}" for n in numbers if n not in known]
        if known:
            doubts += (
                f.message for f in judge(text, [_as_snapshot(hits[n - 1]) for n in known]).flags
            )
        yield Statement(text, known, tuple(doubts if numbers else ["it cites no passage"]))


def _as_snapshot(hit: Hit) -> Snapshot:
    time = parse_time(hit.date or "1970-01-01")
    return Snapshot(
        Citation(hit.path, 0), time, hit.app or "", f"{hit.title} {hit.heading}", hit.text
    )
