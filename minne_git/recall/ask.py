"""Answering a question from the best passages, checking the answer, and saving it as a page."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.evidence.check import MAX_CHARACTERS, check
from minne_git.evidence.terms import terms
from minne_git.formats.citations import Citation, cited_in
from minne_git.formats.pages import PROFILE
from minne_git.formats.secrets import mask
from minne_git.formats.snapshots import Snapshot
from minne_git.markdown.links import link_to
from minne_git.markdown.quoting import as_plain_text
from minne_git.models.chat import Model, OnText, Request
from minne_git.notices import notify
from minne_git.pages.draft import Draft
from minne_git.proposals.drafts import open_draft
from minne_git.proposals.record import Record
from minne_git.proposals.stack import open_stack
from minne_git.recall.passages import Finder, Search
from minne_git.repo.disk import Folder
from minne_git.repo.repository import Repository
from minne_git.search.hits import Hit
from minne_git.search.index import Index
from minne_git.search.stores import Stores
from minne_git.text.dates import parse_time
from minne_git.text.sentences import sentences_in
from minne_git.text.strings import one_line, shorten
from minne_git.writers.prompts import DATA_IS_DATA, enclosed, owners_files

MAX_QUESTION = 2000
_PASSAGES, _PASSAGES_WITHOUT_MODEL, _REMEMBERED_TURNS = 10, 5, 4
_NOT_KNOWN = "The memory does not say."
_TASK = f"""\
You answer the owner's question from numbered passages of their notes, in a few plain sentences.
End every sentence with the number of the passage that says it, like this [2]. Use nothing else
that you know. Where passages disagree, go by the later one and say so. What a superseded
passage says no longer holds. If they do not answer the
question, reply only: {_NOT_KNOWN}"""
_MARKER = re.compile(r" ?\[(\d{1,4}(?:, ?\d{1,4})*)\]")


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
    nearest: tuple[Hit, ...] = ()  # Without a model: weak matches, which are not the answer.


def ask(
    question: str,
    *,
    index: Index,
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
    found = Finder(index, f"{question} {after.question}" if after else question).find(search, limit)
    for note in found.notes:
        notify(note)
    root = index.root
    # A model can tell whether a passage in other words answers.
    hits = (*found.passages, *(found.weak if model else ()))
    if not model or not hits:
        return Answer(question, "", None, hits, earlier=earlier, nearest=tuple(found.weak))
    model.require_ready()
    system = "\n\n".join([_TASK, DATA_IS_DATA, *owners_files(Folder(root), [PROFILE])])
    reply = model.send(Request(system, _prompt(question, hits, earlier)), on_text)
    if reply.cut_short:
        raise MinneError(f"{model.name} stopped early: {reply.cut_short}", hint="ask again")
    statements = tuple(_checked(root, reply.text, hits))
    return Answer(question, reply.text.strip(), model.name, hits, statements, earlier)


def _prompt(question: str, hits: Sequence[Hit], earlier: Sequence[tuple[str, str]]) -> str:
    parts = []
    for number, hit in enumerate(hits, 1):
        facts = {"title": hit.title, "date": hit.date}
        about = json.dumps(
            facts | {"superseded": True} if hit.superseded else facts, ensure_ascii=False
        )
        parts.append(enclosed("passage", f"[{number}] {about}\n{hit.text}"))
    if earlier:
        turns = (f"Q: {asked}\nA: {_MARKER.sub('', told)}" for asked, told in earlier)
        parts.append(enclosed("conversation", "\n".join(turns)))
    return "\n\n".join([*parts, f"Question: {question}"])


def _checked(root: Path, answer: str, hits: Sequence[Hit]) -> Iterator[Statement]:
    for sentence in sentences_in(answer):
        text = _MARKER.sub("", sentence).removeprefix("- ").strip()
        if text == _NOT_KNOWN or text.endswith(":") or not terms(text):
            continue
        numbers = [int(n) for marker in _MARKER.findall(sentence) for n in marker.split(",")]
        known = tuple(n for n in dict.fromkeys(numbers) if 1 <= n <= len(hits))
        doubts = [f"there is no passage {n}" for n in numbers if n not in known]
        if known:
            cited = [_as_snapshot(hits[number - 1]) for number in known]
            doubts += (found.message for found in check(root, text[:MAX_CHARACTERS], cited).flags)
            if all(hits[number - 1].superseded for number in known):
                doubts.append("a later claim has replaced what that passage says")
        yield Statement(text, known, tuple(doubts if numbers else ["it cites no passage"]))


def _as_snapshot(hit: Hit) -> Snapshot:
    time = parse_time(hit.date or "1970-01-01")
    return Snapshot(
        Citation(hit.path, 0), time, hit.app or "", f"{hit.title} {hit.heading}", hit.text
    )


def save_answer(repo: Repository, answer: Answer) -> Record:
    with open_stack(repo) as stack:
        base = stack.restack()
        draft = open_draft(repo, base, [])
        claims = list(_claims(answer, draft, Stores().linked(repo.root)[0].name))
        if not claims:
            raise MinneError("the answer has no cited statement to save", hint="ask it another way")
        title = shorten(answer.question, 120)
        path = (
            draft.find(title) or draft.write_page("topic", title, "A question that you asked.").path
        )
        draft.add_items(path, {(f"{clock.now():%Y-%m-%d}: answer",): claims})
        if not (changes := draft.finish("chat")):
            raise MinneError(f"{path} has this answer already", hint=f"see `minne show {path}`")
        return stack.propose_new(base, changes, answer.model or "builtin", "chat")


def _claims(answer: Answer, draft: Draft, own_store: str) -> Iterator[str]:
    """Yield the answer's cited statements or, without a model, its passages' best lines."""
    stated = [
        (as_plain_text(s.text), [answer.passages[n - 1] for n in s.passages])
        for s in answer.statements
    ]
    quoted = [
        (f"“{as_plain_text(_best_line(answer.question, h))}”", [h])
        for h in answer.passages
        if h.citation and not h.superseded
    ]
    for text, hits in stated if answer.model else quoted:
        # Here, a linked store's citation would mean some other snapshot.
        own = (hit for hit in hits if hit.store in (None, own_store))
        if references := dict.fromkeys(r for hit in own for r in _references(text, hit, draft)):
            yield f"{text} {' '.join(references)}"


def _references(claim: str, hit: Hit, draft: Draft) -> Iterator[str]:
    """Yield what a claim should cite. A page is no source, so its line's citations are used."""
    if hit.path in draft.pages:
        yield f"({link_to(hit.path, hit.title)})"
    for written in [hit.citation] if hit.citation else cited_in(_best_line(claim, hit)):
        if (citation := Citation.parse(written)) and draft.snapshot(citation):
            yield f"`{citation}`"


def _best_line(words: str, hit: Hit) -> str:
    return max(hit.text.split("\n"), key=lambda line: len(terms(line).keys() & terms(words).keys()))
