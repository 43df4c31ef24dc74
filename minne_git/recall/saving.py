"""Keeping an answer: it becomes a page, through the same gate and review as any other."""

from collections.abc import Iterator

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, cited_in
from minne_git.markdown.links import link_to
from minne_git.markdown.quoting import inert
from minne_git.recall.asking import Answer
from minne_git.repo.repository import Repository
from minne_git.review.proposal import Record
from minne_git.review.stack import open_stack
from minne_git.review.terms import terms
from minne_git.search.hits import Hit
from minne_git.search.stores import Stores
from minne_git.text.strings import shorten
from minne_git.writers.draft import Draft
from minne_git.writers.drafting import open_draft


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
        draft.add_claims(path, {(f"{clock.now():%Y-%m-%d}: answer",): claims})
        if not (changes := draft.finish("chat")):
            raise MinneError(f"{path} has this answer already", hint=f"see `minne show {path}`")
        return stack.propose_new(base, changes, answer.model or "builtin", "chat")


def _claims(answer: Answer, draft: Draft, own_store: str) -> Iterator[str]:
    """Without a model, the passages' own best lines are the answer."""
    stated = [
        (inert(s.text), [answer.passages[n - 1] for n in s.passages]) for s in answer.statements
    ]
    quoted = [
        (f"“{inert(_best_line(answer.question, h))}”", [h]) for h in answer.passages if h.citation
    ]
    for text, hits in stated if answer.model else quoted:
        # Here, a linked store's citation would mean some other snapshot.
        own = (hit for hit in hits if hit.store in (None, own_store))
        if references := dict.fromkeys(r for hit in own for r in _references(text, hit, draft)):
            yield f"{text} {' '.join(references)}"


def _references(claim: str, hit: Hit, draft: Draft) -> Iterator[str]:
    """A page is not a source, so its line's own citations are passed on, with a link to it."""
    if hit.path in draft.pages:
        yield f"({link_to(hit.path, hit.title)})"
    for written in [hit.citation] if hit.citation else cited_in(_best_line(claim, hit)):
        if (citation := Citation.parse(written)) and draft.snapshot(citation):
            yield f"`{citation}`"


def _best_line(words: str, hit: Hit) -> str:
    return max(hit.text.split("\n"), key=lambda line: len(terms(line).keys() & terms(words).keys()))
