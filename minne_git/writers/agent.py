"""The owner's own agent as the writer. It fetches a batch and hands in pages, through the gate.

Nothing here commits hand edits or reseeds a file, because no agent's call may move main.
"""

import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, cited_in
from minne_git.pages.draft import Draft, Refused
from minne_git.proposals.drafts import open_draft
from minne_git.proposals.record import agent_as_writer
from minne_git.proposals.stack import open_stack
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.search.sections import without_hidden_text
from minne_git.text.strings import shorten
from minne_git.writers.prompts import batch_prompts, system_prompt
from minne_git.writers.tools import Toolbox, for_model

_BATCH_CHARACTERS = 30_000
_LONGEST_SNAPSHOT = 50_000
_RULES_CHARACTERS = 12_000
_TASK = "You keep the owner's wiki. Add nothing that a snapshot does not say."
_PAGE_FIELDS = ("type", "title", "summary", "body", "date", "aliases", "sources")


@dataclass(frozen=True)
class Batch:
    id: str
    citations: tuple[str, ...]
    unread: int  # These included.
    snapshots: str  # The list of pages, then each snapshot inside tags that it cannot close.
    rules: str  # The owner's SCHEMA.md and profile.md, and claims that they turned down.


@dataclass(frozen=True)
class Proposed:
    proposal: str | None  # None if there was nothing to propose.
    read: int
    unread: int
    report: tuple[str, ...]


class AgentWriter:
    """One agent's work as the writer. It may cite only what it has been shown."""

    def __init__(self, repo: Repository, on_opened: Callable[[str], None]) -> None:
        self._repo, self._on_opened = repo, on_opened
        self._batches: dict[str, list[Citation]] = {}
        self._seen: set[Citation] = set()

    def saw(self, citations: Iterable[str | None]) -> None:
        self._seen.update(filter(None, (Citation.parse(c) for c in citations if c)))

    def fetch(self, limit: int = 12) -> Batch | None:
        """Return the oldest unread snapshots. They stay unread until `propose` names them."""
        Sources(self._repo).catch_up()
        with open_stack(self._repo) as stack:
            base, backlog = stack.restack(), Sources(self._repo).unread(stack.ledger)
        if not backlog:
            return None
        sources = Sources(self._repo)
        found = map(sources.snapshot, backlog[:limit])
        sizes = accumulate(len(s.text) + len(s.window) if s else 0 for s in found)
        citations = backlog[: max(sum(size <= _BATCH_CHARACTERS for size in sizes), 1)]
        draft = open_draft(self._repo, base, citations)
        self._batches[name := secrets.token_hex(3)] = citations
        self._seen.update(citations)
        return Batch(
            id=name,
            citations=tuple(map(str, citations)),
            unread=len(backlog),
            snapshots="\n\n".join(batch_prompts(draft, _LONGEST_SNAPSHOT, len(citations))),
            rules=for_model(system_prompt(draft, _TASK), _RULES_CHARACTERS),
        )

    def pending_page(self, name: str) -> str:
        """Return a page as it would be if every open proposal were applied."""
        with open_stack(self._repo) as stack:
            base = stack.restack()
        draft = open_draft(self._repo, base, [])
        if not (path := draft.find(name)):
            raise MinneError(f"there is no page `{name[:200]}`, proposed or not")
        return without_hidden_text(draft.files.text(path))

    def propose(
        self,
        pages: Sequence[Mapping[str, Any]],
        *,
        batch: str | None = None,
        note: str = "",
        agent: str = "an agent",
    ) -> Proposed:
        """Propose all of the pages or none. A batch with no pages is only marked read."""
        if batch is not None and batch not in self._batches:
            raise Refused(f"there is no open batch `{batch[:40]}`", hint="call fetch_unread")
        if not pages and batch is None:
            raise Refused("there is neither a page nor a batch", hint="give `pages`")
        citations = self._batches[batch] if batch else []
        with self._repo.passing():
            with open_stack(self._repo) as stack:
                base, backlog = stack.restack(), set(stack.ledger.unread())
            if not backlog.issuperset(citations):
                raise Refused("another pass has read that batch", hint="call fetch_unread again")
            draft = open_draft(self._repo, base, citations)
            draft.note = note
            report = self._write(draft, pages)
            changes = draft.finish("sync")
            with open_stack(self._repo) as stack:
                record = None
                if changes:
                    reads = list(map(str, citations))
                    record = stack.propose_new(base, changes, agent_as_writer(agent), reads=reads)
                else:
                    stack.ledger.mark_read(citations)
                    stack.ledger.save("Record snapshots that gave nothing to propose")
        self._batches.pop(batch or "", None)
        if record:
            self._on_opened(record.id)
        left = len(backlog) - len(citations)
        return Proposed(record.id if record else None, len(citations), left, tuple(report))

    def _write(self, draft: Draft, pages: Sequence[Mapping[str, Any]]) -> list[str]:
        tools = Toolbox(draft)
        for page in pages:
            texts = [page.get("body") or "", *_new_claims(page)]
            cited = [*(page.get("sources") or ()), *cited_in("\n".join(texts))]
            for citation in self._seen.intersection(map(Citation.parse, cited)):
                draft.snapshot(citation)
            _check(draft, page)
        # Every page comes into being first, so that they can link to each other in any order.
        for page in pages:
            if not draft.find(page["title"]):
                bare = {
                    key: page[key] for key in ("type", "title", "summary", "date") if key in page
                }
                _call(tools, page, "write_page", bare)
        report = []
        for page in pages:
            path = draft.find(page["title"]) or draft.find(page.get("date") or "") or ""
            was = draft.pages.get(path)
            fields = {"type": was.type, "summary": was.summary} if was else {}
            fields |= {key: page[key] for key in _PAGE_FIELDS if key in page}
            said = _call(tools, page, "write_page", fields)
            if page.get("claims"):
                claims = {"page": path, "claims": page["claims"], "section": page.get("section")}
                said = _call(tools, page, "add_claims", claims)
            for change in page.get("replace") or ():
                said = _call(tools, page, "replace_claim", {"page": path, **change})
            report += said.split("\n")
        return list(dict.fromkeys(report))


def _new_claims(page: Mapping[str, Any]) -> list[str]:
    return [*(page.get("claims") or ()), *(change["new"] for change in page.get("replace") or ())]


def _check(draft: Draft, page: Mapping[str, Any]) -> None:
    title, path = page["title"][:200], draft.find(page["title"])
    for claim in _new_claims(page):
        if not cited_in(claim):
            raise Refused(
                f"this claim for `{title}` cites nothing: {shorten(claim, 80)}",
                hint="end it with its snapshot's citation, in backticks",
            )
    is_cited = page.get("claims") or page.get("sources") or cited_in(page.get("body") or "")
    if not is_cited and (page.get("body") or not path):
        raise Refused(f"`{title}` cites nothing", hint="capture the fact first, then cite that")
    # The agent was shown the page without those parts, so its body would drop them.
    if path and "body" in page and without_hidden_text(text := draft.files.text(path)) != text:
        raise Refused(
            f"{path} has private parts, so its body cannot be replaced", hint="use `claims`"
        )


def _call(tools: Toolbox, page: Mapping[str, Any], name: str, arguments: object) -> str:
    try:
        return tools.run(name, arguments)
    except MinneError as error:
        problem = f"nothing was proposed, because of `{page['title'][:200]}`: {error}"
        raise Refused(problem, hint=error.hint) from None
