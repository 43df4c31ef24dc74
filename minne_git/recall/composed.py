"""Passages that are put together from claims: a subject's Now, a person, what is owed, a period."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from minne_git.formats.claims import Claim
from minne_git.formats.pages import INDEX
from minne_git.formats.views import NOW, OPEN
from minne_git.markdown.quoting import as_plain_text, without_markup
from minne_git.pages.views import elsewhere_of, now
from minne_git.pages.wiki import Subject, Wiki
from minne_git.recall.digest import News, SubjectNews
from minne_git.recall.statements import plain, speaker_of
from minne_git.recall.todo import Action
from minne_git.search.hits import Hit
from minne_git.search.sections import without_hidden_text
from minne_git.text.strings import count, shorten

DIGEST = "Digest"
_MOST_LINES, _LATEST_OF_A_PERSON = 25, 5
_LINE_CHARACTERS = 400


class _Line(NamedTuple):
    date: str
    words: str
    citation: str | None


def is_composed(hit: Hit) -> bool:
    """Say whether a passage is one of these lists, and so stands on no line of a file."""
    return hit.kind == "wiki" and hit.start_line == 1


def now_passage(subject: Subject, wiki: Wiki) -> Hit | None:
    """Tell where a subject stands. Of a person, tell who they are and what they said last."""
    lines = [_claim_line(subject, claim, wiki) for claim in now(subject)]
    if subject.page.type != "person":
        return _passage(subject.path, subject.page.title, NOW, lines, subject.page.type)
    about = [c for c in subject.claims if c.kind == "fact" and not c.is_dated and not c.section]
    lines = [*(_claim_line(subject, claim, wiki) for claim in about), *lines]
    for other, claim in elsewhere_of(subject, wiki).latest[:_LATEST_OF_A_PERSON]:
        lines.append(_Line(claim.date, f"{other.page.title}: {claim.text}", claim.citations[0]))
    return _passage(subject.path, subject.page.title, NOW, lines, "person")


def claim_passage(subject: Subject, claim: Claim, wiki: Wiki) -> Hit:
    line = _claim_line(subject, claim, wiki)
    hit = _passage(subject.path, subject.page.title, claim.section, [line], subject.page.type)
    assert hit
    return replace(hit, superseded=claim.is_replaced)


def owed_passage(actions: Sequence[Action]) -> Hit | None:
    def line(action: Action) -> _Line:
        due = action.due and f"{'overdue since' if action.overdue else 'due'} {action.due}"
        notes = ", ".join(filter(None, [due, "not mentioned for long" if action.lapsed else None]))
        owed = f"{action.owner or 'Somebody'} owes: {action.text}"
        return _Line(action.date or "", f"{owed} ({notes})" if notes else owed, action.citation)

    pages = {action.page for action in actions}
    return _passage(pages.pop() if len(pages) == 1 else INDEX, "Owed", OPEN, map(line, actions))


def digest_passage(subjects: Sequence[SubjectNews], title: str) -> Hit | None:
    """Tell a period's news. Every subject gets a line before any gets a second."""
    rows = [
        (place, _Line(news.date, _news(subject, news), news.citation))
        for subject in subjects
        for place, news in enumerate(subject.highlights)
    ]
    lines = [line for _, line in sorted(rows, key=lambda row: row[0])]
    return _passage(INDEX, title, DIGEST, lines)


def _news(subject: SubjectNews, news: News) -> str:
    title = subject.title if subject.title != news.date else ""
    owner = news.speaker if news.kind == "action" else ""
    return ": ".join(filter(None, [title, news.label, owner, news.text]))


def _claim_line(subject: Subject, claim: Claim, wiki: Wiki) -> _Line:
    label = {"decision": "Decided", "action": "Done" if claim.is_over else "Owed"}.get(claim.kind)
    words = ": ".join(filter(None, [label, speaker_of(subject, claim, wiki), claim.text]))
    return _Line(claim.date, words, next(iter(claim.citations), None))


def _passage(
    path: str, title: str, heading: str, lines: Iterable[_Line], type: str = "index"
) -> Hit | None:
    every = list(lines)
    if not (kept := every[:_MOST_LINES]):
        return None
    shown = [
        f"{line.date} {shorten(without_markup(plain(line.words)), _LINE_CHARACTERS)}".strip()
        for line in kept
    ]
    cited = [
        f"- {as_plain_text(text)}" + (f" `{line.citation}`" if line.citation else "")
        for text, line in zip(shown, kept, strict=True)
    ]
    more = [f"And {count(len(every) - len(kept), 'more line')}."] if len(every) > len(kept) else []
    return Hit(
        path=path,
        citation=None,
        score=1,
        snippet="\n".join(shown + more),
        highlights=(),
        text="\n".join(cited + more),
        start_line=1,
        end_line=1,
        kind="wiki",
        type=type,
        title=without_hidden_text(plain(title)),
        heading=heading,
        summary="",
        date=max(line.date for line in kept) or None,
        app=None,
    )
