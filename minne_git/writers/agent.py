"""The owner's own agent as the writer. It fetches a batch and hands in claims, through the gate.

Nothing here commits hand edits or reseeds a file, because no agent's call may move main.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from minne_git.errors import MinneError
from minne_git.evidence.passages import find_words
from minne_git.formats.citations import Citation, parse_citations
from minne_git.formats.pages import Overlay, is_page
from minne_git.formats.snapshots import Snapshot
from minne_git.formats.views import is_blank
from minne_git.markdown.quoting import unescaped
from minne_git.pages.composer import remove_claims
from minne_git.pages.draft import Draft, Refused
from minne_git.pages.wiki import Wiki
from minne_git.proposals.changes import changes_to
from minne_git.proposals.contents import as_said
from minne_git.proposals.drafts import meanings_of, open_draft
from minne_git.proposals.flags import Fetch, check_change
from minne_git.proposals.record import Record, agent_as_writer, changed_pages
from minne_git.proposals.selection import with_root_pages
from minne_git.proposals.stack import Stack, open_stack
from minne_git.repo.admission import admitted_tree, text_filter
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.search.sections import without_hidden_text
from minne_git.text.sentences import cut
from minne_git.text.strings import count, shorten
from minne_git.writers.agent_pages import cited_by, is_only_declared, write_pages
from minne_git.writers.model_claims import file_answer
from minne_git.writers.prompts import CLAIMS, batch_prompt, for_model, system_prompt
from minne_git.writers.schemas import Fields, text_at

# With the pages' 13,000, a batch stays under the 50,000 characters that Claude Code takes.
_BATCH_CHARACTERS, _RULES_CHARACTERS = 22_000, 10_000
_ABOUT_A_SNAPSHOT = 200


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
    refused: int = 0  # Claims that were left out. The report says why.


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
        sizes = accumulate(
            len(s.text) + len(s.window) + _ABOUT_A_SNAPSHOT if s else 0 for s in found
        )
        citations = backlog[: max(sum(size <= _BATCH_CHARACTERS for size in sizes), 1)]
        draft = open_draft(self._repo, base, citations)
        self._batches[name := secrets.token_hex(3)] = citations
        self._seen.update(citations)
        return Batch(
            id=name,
            citations=tuple(map(str, citations)),
            unread=len(backlog),
            snapshots=batch_prompt(draft, list(map(_first_part, draft.batch))),
            rules=for_model(system_prompt(draft, CLAIMS), _RULES_CHARACTERS),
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
        pages: Sequence[Mapping[str, Any]] = (),
        *,
        claims: Sequence[Fields] = (),
        batch: str | None = None,
        note: str = "",
        agent: str = "an agent",
        amend: str | None = None,
        remove: Sequence[str] = (),
        dry_run: bool = False,
    ) -> Proposed:
        """Propose all of the pages or none, and each claim that is not refused.

        A batch with nothing in it is only marked read. With `amend`, this goes into the agent's own
        open proposal, and `remove` takes claims out of that by some of their words.
        """
        citations = self._batch(batch)
        if not (pages or claims or batch or remove):
            raise Refused("there is nothing to propose", hint="give `claims`, or a `batch`")
        if remove and not amend:
            raise Refused("`remove` is for a proposal that you amend", hint="give `amend`")
        with self._repo.passing():
            with open_stack(self._repo) as stack:
                base, backlog = stack.restack(), set(stack.ledger.unread())
                own = _own_proposal(stack, amend, agent) if amend else None
            if not backlog.issuperset(citations):
                raise Refused("another pass has read that batch", hint="call fetch_unread again")
            draft = open_draft(self._repo, own.commit if own else base, citations)
            draft.note = note
            if own:
                _remove(draft, own, self._repo, remove)
            report, refused = self._write(draft, pages, claims)
            doubts = meanings_of(self._repo, draft)
            report += _flags(draft, doubts, Sources(self._repo).snapshot)
            if dry_run:
                return Proposed(None, 0, len(backlog), tuple(report), refused)
            with open_stack(self._repo) as stack:
                record = (
                    _amend(stack, own, draft, doubts, citations)
                    if own
                    else _open(stack, base, draft, doubts, citations, agent)
                )
        self._batches.pop(batch or "", None)
        if record and not own:
            self._on_opened(record.id)
        left = len(backlog) - len(citations)
        return Proposed(record.id if record else None, len(citations), left, tuple(report), refused)

    def withdraw(self, proposal: str, *, agent: str = "an agent") -> int:
        """Take back the agent's own open proposal. Return how many snapshots are unread again."""
        with self._repo.passing(), open_stack(self._repo) as stack:
            record = _own_proposal(stack, proposal, agent)
            stack.ledger.mark_unread(parse_citations(record.reads))
            record.redone = True  # So that no writer is told that the owner turned it down.
            stack.close(record, "rejected")
            stack.restack()
        return len(record.reads)

    def _batch(self, name: str | None) -> list[Citation]:
        if name is not None and name not in self._batches:
            raise Refused(f"there is no open batch `{name[:40]}`", hint="call fetch_unread")
        return self._batches[name] if name else []

    def _write(
        self, draft: Draft, pages: Sequence[Mapping[str, Any]], claims: Sequence[Fields]
    ) -> tuple[list[str], int]:
        """Return what there is to tell the agent, and how many claims were refused."""
        sources = (text_at(claim, "source").strip("` ") for claim in claims)
        for citation in self._seen.intersection(parse_citations([*sources, *cited_by(pages)])):
            draft.snapshot(citation)
        declared = [dict(page) for page in pages if claims and is_only_declared(page)]
        report = write_pages(draft, [page for page in pages if page not in declared])
        outcome = file_answer(draft, {"claims": list(claims)}, declared)
        refusals = [
            f'Refused "{shorten(text_at(fields, "words"), 60)}", because {reason}.'
            for fields, reason in outcome.refused
        ]
        if refusals and not draft.files.changes:
            hint = "mend the claims; to cite a snapshot, fetch it or open it with `read_page` first"
            raise Refused("\n".join(["nothing was proposed.", *refusals]), hint=hint)
        if outcome.filed:
            made = (draft.pages[p] for p in draft.files.changes if p not in draft.files.base)
            titles = [page.title for page in made if page.type != "daily"]
            report.append(f"Filed {count(outcome.filed, 'claim')}.")
            report += [f"New pages: {'; '.join(titles)}."] if titles else []
        return [*report, *refusals, *outcome.missed_ends, *outcome.remarks], len(refusals)


def _first_part(snapshot: Snapshot) -> Snapshot:
    first = next(cut(snapshot.text, _BATCH_CHARACTERS), "")
    more = "" if first == snapshot.text else "\n[It goes on: read the rest with read_page.]"
    return replace(snapshot, text=first + more)


def _flags(draft: Draft, doubts: Mapping[str, float], fetch: Fetch) -> Iterator[str]:
    """Yield what the owner's review would flag, while the agent can still mend it."""
    files = draft.files
    for path in files.changes:
        for change in changes_to(path, files.base.get(path), files.get(path)):
            for flag in check_change(change, files.base, files, fetch, doubts).flags:
                yield f"Flagged, because {flag.message}: {shorten(as_said(change.text), 300)}"


def _own_proposal(stack: Stack, name: str, agent: str) -> Record:
    record = next((r for r in stack.own if r.id == name.strip()), None)
    if not record or record.writer != text_filter(stack.repo)(agent_as_writer(agent)):
        raise Refused(f"`{name[:40]}` is no open proposal of yours", hint="propose anew")
    if record.status != "pending" or record.edited:
        raise Refused(f"the user has approved or edited {record.id}", hint="propose anew")
    return record


def _remove(draft: Draft, record: Record, repo: Repository, wanted: Sequence[str]) -> None:
    """Take out claims that the proposal itself has added."""
    before, after = record.trees(repo)
    added = []
    for subject in filter(None, map(Wiki(after).subject, changed_pages(before, after))):
        earlier = Wiki(before).subject(subject.path)
        known = {claim.id for claim in earlier.claims} if earlier else set()
        added += [(subject.path, claim) for claim in subject.claims if claim.id not in known]
    for words in wanted:
        found = [(p, c) for p, c in added if find_words(words, unescaped(f"{c.said} {c.words}"))]
        if len({claim.id for _, claim in found}) != 1:
            problem = "several of its claims hold" if found else "none of its claims holds"
            raise Refused(f'{problem} "{shorten(words, 80)}"', hint="quote one whole")
        for path, claim in found:
            remove_claims(draft, path, [claim])


def _open(
    stack: Stack,
    base: str,
    draft: Draft,
    doubts: dict[str, float],
    read: list[Citation],
    agent: str,
) -> Record | None:
    if changes := draft.finish("sync"):
        reads = list(map(str, read))
        return stack.propose_new(base, changes, agent_as_writer(agent), reads=reads, doubts=doubts)
    stack.ledger.mark_read(read)
    stack.ledger.save("Record snapshots that gave nothing to propose")
    return None


def _amend(
    stack: Stack, shown: Record, draft: Draft, doubts: dict[str, float], read: list[Citation]
) -> Record:
    record = next((r for r in stack.own if (r.id, r.commit) == (shown.id, shown.commit)), None)
    if not record or record.status != "pending":
        raise Refused(f"the user has just changed {shown.id}", hint="try again")
    before, after = record.trees(stack.repo)
    paths = [path for path in before.differences(after) if is_page(path)]
    files = Overlay(before, {path: after.get(path) for path in paths} | draft.files.changes)
    for path in draft.files.changes.keys() & paths:
        if path not in before and is_blank(files.get(path)) and "/daily/" not in path:
            files.put(path, None)
    record.reads += map(str, read)
    record.doubts |= doubts
    changes = with_root_pages(record, before, files)
    stack.commit(record, record.base, admitted_tree(stack.repo, before, changes))
    stack.restack()
    return record
