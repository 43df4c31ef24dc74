"""A pass: choose the writer, read the oldest unread snapshots, and propose what came of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from minne_git.errors import MinneError
from minne_git.formats.citations import Citation, parse_citations
from minne_git.formats.pages import Overlay
from minne_git.models.chat import Model, Unavailable
from minne_git.notices import Progress, notify
from minne_git.pages.draft import Draft
from minne_git.proposals.apply import approve_unflagged
from minne_git.proposals.drafts import meanings_of, open_draft
from minne_git.proposals.policy import apply_policies, parse_policies
from minne_git.proposals.record import Record, new_id
from minne_git.proposals.stack import open_stack
from minne_git.repo.disk import Folder
from minne_git.repo.hand_edits import hand_edits
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.search.embedders import chosen
from minne_git.settings import OPTIONS, Settings, number_from_environment
from minne_git.writers.budget import Metered
from minne_git.writers.builtin.rules import parse_rules
from minne_git.writers.failures import Failures

_MOST_PASSES, _LARGEST_PASS = 8, 2000


class Writer(Protocol):
    name: str
    batch_size: int

    def write(self, draft: Draft) -> None: ...


def batch_size() -> int:
    return number_from_environment("MINNE_SYNC_BATCH_SIZE", 12)


def pass_size() -> int:
    return batch_size() * number_from_environment("MINNE_SYNC_MAX_BATCHES", 4)


def make_writer(name: str, settings: Settings) -> Writer:
    """Return a writer for one pass, with that pass's budget."""
    if model := make_model(name, settings):
        from minne_git.writers.model_writer import ModelWriter

        model.require_ready()
        return ModelWriter(model, batch_size(), parse_rules(settings.policy()))
    from minne_git.writers.builtin.classifier import Classifier
    from minne_git.writers.builtin.writer import BuiltinWriter

    # Batches exist to bound a model's request. Without one, more context files better.
    rules = parse_rules(settings.policy())
    return BuiltinWriter(pass_size(), rules, Classifier(chosen(settings), notify))


def make_model(name: str, settings: Settings) -> Metered | None:
    """Return the named writer's model, or None for the built-in writer."""
    # One writer's key must not be sent to the server that was set for the other.
    is_configured = settings.text("writer") in (name, "builtin")
    named, server = (settings.text(key) if is_configured else "" for key in ("model", "base_url"))
    model: Model
    if name == "builtin":
        return None
    if name == "claude":
        from minne_git.models.claude import Claude

        model = Claude(named, server)
    elif name == "openai":
        from minne_git.models.openai_chat import OpenAICompatible

        model = OpenAICompatible(named, server)
    elif name in ("claude-code", "codex"):
        from minne_git.models.programs import ClaudeCode, Codex

        model = (Codex if name == "codex" else ClaudeCode)(named, server)
    else:
        choices = " or ".join(OPTIONS["writer"].choices)
        raise MinneError(f"there is no writer `{name}`", hint=f"use {choices}")
    return Metered(model, settings)


@dataclass
class Synced:
    proposals: list[str] = field(default_factory=list)
    read: int = 0
    unread: int = 0
    tokens: int = 0
    set_aside: list[str] = field(default_factory=list)  # A model keeps failing on these.


@dataclass(frozen=True)
class Run:
    """What one command wants of its passes."""

    repo: Repository
    settings: Settings
    writer: str
    approval: str
    prepare: Callable[[], None]  # Called once there is something to do, and a writer to do it.
    progress: Progress
    # Two watchers that both read every machine's snapshots would read some of them twice.
    only_own: bool = False

    def begin(self) -> Writer:
        writer = make_writer(self.writer, self.settings)
        parse_policies(self.settings.policy())  # A mistake in them stops the pass before it costs.
        self.prepare()
        return writer

    def apply_policy(self, proposals: list[str]) -> None:
        apply_policies(self.repo, parse_policies(self.settings.policy()), proposals, notify)
        if self.approval == "auto":
            with open_stack(self.repo) as stack:
                approve_unflagged(stack, proposals)


def sync(run: Run, *, drain: bool) -> Synced:
    with run.repo.passing():
        backlog, aside = _backlog(run)
        result = _read(run, backlog if drain else backlog[: pass_size()])
        return replace(result, unread=len(backlog) + len(aside) - result.read, set_aside=aside)


def preview(run: Run) -> list[dict[str, Any]]:
    """Return the request that would open each batch of the next pass. Nothing is sent."""
    from minne_git.writers.model_writer import ModelWriter

    model, (backlog, _) = make_model(run.writer, run.settings), _backlog(run)
    if not model or not backlog:
        return []
    with open_stack(run.repo) as stack:
        top = run.repo.tree(stack.restack())
    folder = Folder(run.repo.root)
    files = Overlay(top, {path: folder.get(path) for path in hand_edits(run.repo)})
    writer = ModelWriter(model, batch_size(), parse_rules(run.settings.policy()))
    batches = Failures(run.settings).batches(backlog[: pass_size()], writer.batch_size)
    return [
        r for batch in batches for r in writer.opening_requests(open_draft(run.repo, files, batch))
    ]


def redo(run: Run, proposal_id: str) -> Synced:
    """Give a proposal up, and read its snapshots again on top of the wiki as it is now."""
    with run.repo.passing():
        run.begin()
        with open_stack(run.repo) as stack:
            record = stack.find_open(proposal_id)
            reads = parse_citations(record.reads)
            if not reads or not all(map(Sources(run.repo).snapshot, reads)):
                raise MinneError(
                    f"the snapshots behind proposal {record.id} are not all on this machine",
                    hint=f"mend it with `minne proposals edit {record.id}`",
                )
            # Saved together with the rejection, so a crash leaves them for the next pass.
            stack.ledger.mark_unread(reads)
            record.redone = True
            stack.close(record, "rejected")
        return _read(run, reads)


def _backlog(run: Run) -> tuple[list[Citation], list[str]]:
    """Return the snapshots to read, and those that have been set aside."""
    Sources(run.repo).catch_up()
    with open_stack(run.repo) as stack:
        unread = Sources(run.repo).unread(stack.ledger, only_own=run.only_own)
    aside = set(
        filter(Failures(run.settings).is_set_aside, unread if run.writer != "builtin" else ())
    )
    return [citation for citation in unread if citation not in aside], sorted(map(str, aside))


def _builtin_pass_size(backlog: int) -> int:
    """Read a long backlog in few passes, since each reads the wiki that those before it wrote."""
    return max(pass_size(), min(math.ceil(backlog / _MOST_PASSES), _LARGEST_PASS))


def _read(run: Run, wanted: list[Citation]) -> Synced:
    result, failures = Synced(), Failures(run.settings)
    size = _builtin_pass_size(len(wanted)) if run.writer == "builtin" else pass_size()
    writer = None
    for start in range(0, len(wanted), size):
        # A model's budget is for one pass. The built-in writer keeps the model that it has loaded.
        writer = writer if writer and run.writer == "builtin" else run.begin()
        in_pass = wanted[start : start + size]
        batches = (
            [in_pass] if run.writer == "builtin" else failures.batches(in_pass, writer.batch_size)
        )
        opened: list[str] = []
        try:
            for batch in batches:
                run.progress(result.read, len(wanted))
                result.tokens += _read_batch(run.repo, writer, batch, opened, failures)
                result.read += len(batch)
        finally:
            run.apply_policy(opened)
        result.proposals += opened
    run.progress(result.read, len(wanted))
    return result


def _read_batch(
    repo: Repository, writer: Writer, batch: list[Citation], opened: list[str], failures: Failures
) -> int:
    """Read and commit one batch, so that a crash costs only that. Return the tokens spent."""
    with open_stack(repo) as stack:
        base = stack.restack()
    # The lock is free while the writer works: captures and reviews need not wait for a model.
    draft = open_draft(repo, base, batch)
    try:
        if draft.batch:
            writer.write(draft)
        changes = draft.finish("sync")
        doubts = meanings_of(repo, draft) if writer.name != "builtin" else {}
        with open_stack(repo) as stack:
            if changes:
                top = stack.restack()
                growing = (
                    r
                    for r in stack.open
                    if r.id in opened and (r.commit, r.status) == (top, "pending")
                )
                record = next(growing, None) or Record(new_id(stack.ledger), writer.name)
                record.reads += map(str, batch)
                record.tokens += draft.tokens
                record.doubts |= doubts
                stack.propose(record, base, changes)
                opened += [record.id] if record.id not in opened else []
            else:
                stack.ledger.mark_read(batch)
                stack.ledger.save("Record snapshots that gave nothing to propose")
    except MinneError as error:
        if not isinstance(error, Unavailable) and writer.name != "builtin":
            failures.note(batch)
        raise
    failures.clear(batch)
    return draft.tokens
