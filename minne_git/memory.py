"""The public API. It only delegates, and imports each feature when it is first used."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.formats.pages import POLICY_FILE
from minne_git.notices import Progress, notify, silent
from minne_git.repo.repository import Repository, open_memory_repository
from minne_git.repo.unfinished import KINDS, Unfinished
from minne_git.settings import OPTIONS, Setting, Settings, Value, chosen_root

if TYPE_CHECKING:
    import threading

    from minne_git.admin.doctor import Diagnosis
    from minne_git.admin.mv import Moved
    from minne_git.admin.rearranging import TakenBack
    from minne_git.admin.reviewing import Reviewing
    from minne_git.admin.status import Status
    from minne_git.capture.pipeline import Captured
    from minne_git.capture.plugins import PluginInfo
    from minne_git.entries.current import ListedEntry
    from minne_git.entries.export import Exported
    from minne_git.entries.remember import Remembered
    from minne_git.evidence.check import Checked
    from minne_git.forget.prune import Pruned
    from minne_git.forget.receipt import Receipt
    from minne_git.formats.snapshots import Snapshot
    from minne_git.lint.findings import Finding
    from minne_git.migrate.importer import MovedIn
    from minne_git.proposals.apply import Applied
    from minne_git.proposals.decide import Decided
    from minne_git.proposals.inbox import PageReview
    from minne_git.proposals.overview import Overview
    from minne_git.proposals.provenance import Event, Origin
    from minne_git.proposals.record import Proposal, Record
    from minne_git.proposals.stack import Stack
    from minne_git.recall.ask import Answer
    from minne_git.recall.browse import Day
    from minne_git.recall.context import Context
    from minne_git.recall.digest import SubjectNews
    from minne_git.recall.events import PublicEvent
    from minne_git.recall.projects import Scope
    from minne_git.recall.todo import Action
    from minne_git.remote.pull import Exchanged
    from minne_git.search.graph import Graph
    from minne_git.search.hits import Hit, Hits
    from minne_git.search.index import Rebuilt
    from minne_git.search.library import LinkedIndexes
    from minne_git.search.show import Shown
    from minne_git.search.stores import Stores
    from minne_git.style.compose import Drafted
    from minne_git.watch.state import Watching
    from minne_git.writers.agent import AgentWriter
    from minne_git.writers.passes import Run, Synced


class Memory:
    """One memory. Get it from `open` or `create`. Its methods raise `MinneError` to refuse."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._settings = Settings(repo.root)

    @classmethod
    def create(cls, path: str | Path | None = None) -> Self:
        """Make a memory, adopt an existing folder as one, or mend one that exists."""
        from minne_git.admin.init import create

        return cls(create(chosen_root(path), notify))

    @classmethod
    def open(cls, path: str | Path | None = None) -> Self:
        """Open the memory at `path`, else at MINNE_MEMORY_ROOT, else at ~/Minne."""
        repo = open_memory_repository(chosen_root(path), is_named=bool(path))
        memory = cls(repo)
        memory._settings.require_known_format()
        repo.recover_if_idle()
        memory._resume()
        return memory

    @property
    def root(self) -> Path:
        return self._repo.root

    def settings(self) -> list[Setting]:
        self._declare_plugin_settings()
        return [self._settings.get(key) for key in self._settings.options]

    def setting(self, key: str) -> Setting:
        if key not in OPTIONS:
            self._declare_plugin_settings()
        return self._settings.get(key)

    def configure(self, key: str, value: Value | None, *, user: bool = False) -> Setting:
        """Set a key for this memory, or with `user` for all of them. None unsets it."""
        from minne_git.repo.hand_edits import commit_as_owner, hand_edits

        if key not in OPTIONS:
            self._declare_plugin_settings()
        with self._repo.writing():
            shared = set(self._settings.items("share")) if key == "share" else None
            file = self._settings.set(key, value, user=user)
            if shared is not None and not shared.issuperset(self._settings.items("share")):
                from minne_git.remote.leaving import what_leaves

                notify(what_leaves(self._repo, self._settings))
            if file.name == POLICY_FILE and hand_edits(self._repo, [POLICY_FILE]):
                commit_as_owner(self._repo, [POLICY_FILE], f"Change the setting {key}", notify)
        return self._settings.get(key)

    def proposal(self, proposal_id: str) -> Proposal:
        with self._stack() as stack:
            return self._view(stack.find(proposal_id))

    # Getting text in.

    def capture(
        self,
        text: str,
        *,
        app: str = "Note",
        window: str = "",
        url: str | None = None,
        at: datetime | None = None,
        to: str | None = None,
        folder: str | Path | None = None,
    ) -> Captured:
        """Store one snapshot, to be filed under the page `to`, as work in the project of `folder`.

        It is on disk when this returns. It does not wait for another command, such as a forget.
        """
        from minne_git.capture.item import Item
        from minne_git.capture.pipeline import open_pipeline

        if not text.strip():
            raise MinneError("there is no text to capture", hint='try `minne capture "a note"`')
        time = at or clock.now()
        item = Item(text=text, app=app, window=window, url=url, time=time, page=to)
        item = replace(item, folder=str(Path(folder).expanduser().absolute())) if folder else item
        with open_pipeline(self._repo, self._settings) as pipeline:
            return pipeline.add(item, time, cap=True)[0]

    def import_paths(
        self,
        *paths: str | Path,
        again: bool = False,
        progress: Progress | None = None,
        date: datetime | None = None,
        dry_run: bool = False,
    ) -> MovedIn:
        """Import files and folders. What cannot be read is listed, and the rest goes in.

        Another memory tool's notes become a proposal: once, or with `again` once more.
        `date` is for notes that only their modification time would date. A `dry_run` stores
        nothing, and gives each file's reader, days and speakers in `previews`.
        """
        from minne_git.capture.plugins import load_plugins
        from minne_git.migrate.importer import import_paths

        result = import_paths(
            self._repo,
            self._settings,
            load_plugins(),
            [Path(path).expanduser() for path in paths],
            again=again,
            prepare=self._save_hand_edits,
            progress=progress or silent,
            date=date.astimezone(date.tzinfo) if date else None,
            dry_run=dry_run,
        )
        self._announce("opened", map(self.proposal, result.proposals))
        return result

    def plugins(self) -> list[PluginInfo]:
        """List every backend and plugin, with those that failed to load."""
        from minne_git.capture.plugins import list_plugins

        return list_plugins(self._settings)

    # Passes.

    def sync(
        self,
        *,
        drain: bool = False,
        lint: bool = False,
        replay: bool = False,
        writer: str | None = None,
        approval: str | None = None,
        progress: Progress | None = None,
    ) -> Synced:
        """Run one pass over unread snapshots, or with `drain` as many as it takes.

        With `lint` the pass tidies the wiki instead, and with `replay` it writes the pages again.
        """
        self._reseed()
        run = self._run(writer, approval, progress)
        if lint:
            from minne_git.writers.lint_pass import lint_pass

            return self._opened(lint_pass(run))
        if replay:
            from minne_git.writers.replay_pass import replay_sources

            return self._opened(replay_sources(run))
        return self._read(run, drain=drain)

    def dry_run(self, *, writer: str | None = None) -> list[dict[str, Any]]:
        """Return the request that would open each batch of the next pass. Nothing is sent."""
        from minne_git.writers.passes import preview

        return preview(self._run(writer))

    def agent_writer(self) -> AgentWriter:
        """Return a writer for an agent to drive: `fetch` a batch, then `propose` pages."""
        from minne_git.writers.agent import AgentWriter

        return AgentWriter(self._repo, lambda name: self._announce("opened", [self.proposal(name)]))

    def redo(self, proposal_id: str, *, writer: str | None = None) -> Synced:
        """Replace a proposal by reading its snapshots again, on the wiki as it is now."""
        from minne_git.writers.passes import redo

        own = self.proposal(proposal_id).writer.partition(" ")[0]
        chosen = writer or (own if own in OPTIONS["writer"].choices else None)
        return self._opened(redo(self._run(chosen), proposal_id))

    # Deciding on proposals.

    def proposals(self, status: str = "open") -> list[Proposal]:
        """List proposals, oldest first. `status` is `open`, `all` or one state."""
        with self._stack() as stack:
            records = stack.open if status == "open" else stack.everything()
            return [self._view(r) for r in records if status in ("open", "all", r.status)]

    def diff(self, proposal_id: str) -> str:
        """Return the proposal's own change as a diff. Later decisions bind to this version."""
        from minne_git.proposals.inbox import Seen

        with self._stack() as stack:
            record = stack.find(proposal_id)
            Seen(self._repo).remember([record])
            return record.patch(self._repo)

    def inbox(self, proposal_id: str | None = None) -> list[PageReview]:
        """List the claims of all open proposals, or of one, by page and with their evidence."""
        from minne_git.proposals.inbox import inbox

        with self._stack() as stack:
            return inbox(stack, proposal_id)

    def overview(self) -> Overview:
        """Tell what the open proposals read, and which pages they would make or change."""
        from minne_git.proposals.overview import overview

        with self._stack() as stack:
            return overview(stack)

    def take_back(self, page: str, line: int, *, text: str | None = None) -> TakenBack:
        """Remove one claim from main, and leave the rest of its pass. The line must hold `text`."""
        from minne_git.admin.rearranging import take_back

        return take_back(self._repo, page, line, text, notify)

    def reviewing(self) -> Reviewing:
        """Return the review that the terminal and the browser share, with the choices so far."""
        from minne_git.admin.reviewing import Reviewing

        return Reviewing(self, self._repo, self._settings)

    def decide(
        self,
        *,
        take: Collection[str] = (),
        drop: Collection[str] = (),
        edits: Mapping[str, str] | None = None,
        shown: Sequence[PageReview] | None = None,
    ) -> Decided:
        """Apply, reject or reword claims by id, or whole pages by path. The rest stays open.

        `shown` is the inbox that was looked at. A page then means only its claims in there, and a
        proposal that has changed since is refused.
        """
        from minne_git.proposals.decide import decide

        with self._deciding() as stack:
            were_open = list(stack.open)
            done = decide(stack, take, drop, edits or {}, shown)
        self._announce("applied", map(self.proposal, done.applied))
        for record in were_open:
            self._note_decline(record, None)
        return done

    def approve(self, proposal_id: str) -> Proposal:
        """Mark a proposal for `apply_all(only_approved=True)`. Main does not move."""
        from minne_git.proposals.apply import approve

        with self._stack() as stack:
            approve(stack, record := stack.find_open(proposal_id))
            return self._view(record)

    def apply(self, *proposal_ids: str) -> Applied:
        """Merge these proposals into main: all of them, or none."""
        from minne_git.proposals.apply import apply_named

        with self._deciding(proposal_ids) as stack:
            done = apply_named(stack, proposal_ids)
        self._announce("applied", done.applied)
        return done

    def apply_all(self, *, only_approved: bool = False) -> Applied:
        """Merge every open proposal that can be, except any that removes the owner's lines."""
        from minne_git.proposals.apply import apply_all

        with self._deciding() as stack:
            done = apply_all(stack, only_approved=only_approved)
        self._announce("applied", done.applied)
        return done

    def reject(self, proposal_id: str, *, reason: str | None = None) -> Proposal:
        """Turn a proposal down. Its snapshots stay read, so its claims do not come back."""
        from minne_git.proposals.decide import reject
        from minne_git.proposals.drafts import Reasons
        from minne_git.repo.admission import text_filter

        with self._stack() as stack:
            reason = reason and text_filter(self._repo)(reason)
            reject(stack, record := stack.find_open(proposal_id))
            if reason:
                Reasons(self._settings.state_folder()).put(record.id, reason)
        self._note_decline(record, reason)
        return self._view(record)

    def edit(self, proposal_id: str, editor: Callable[[str], str], *pages: str) -> Proposal:
        """Give `editor` the proposal's pages as one text, and keep what it returns."""
        from minne_git.proposals.editor import editable, save_edited

        with self._deciding([proposal_id]) as stack:
            text = editable(stack, stack.find_open(proposal_id), pages)
        edited = editor(text)
        with self._stack() as stack:
            save_edited(stack, record := stack.find_open(proposal_id), edited)
            return self._view(record)

    def revert(self, proposal_id: str) -> Proposal:
        """Undo an applied proposal with a new commit, and keep what came after it."""
        from minne_git.proposals.apply import revert

        with self._deciding([proposal_id]) as stack:
            record = stack.find(proposal_id)
            revert(stack, record)
            return record.view(self._repo)

    def reopen(self, *proposal_ids: str) -> list[Proposal]:
        """Undo decisions: revert what was applied, and propose it all again under new ids."""
        from minne_git.proposals.decide import reopen

        with self._deciding(proposal_ids) as stack:
            reopened = [self._view(record) for record in reopen(stack, proposal_ids)]
        self._announce("opened", reopened)
        return reopened

    def why(self, page: str, line: int | range | None = None) -> list[Origin]:
        """Tell who wrote a line, who approved it and what its source says. By default, for all."""
        from minne_git.proposals.provenance import why

        with self._stack():
            return why(self._repo, page, line)

    def log(self, page: str | None = None, *, limit: int = 50) -> list[Event]:
        """List what has happened on main, or to one page, newest first."""
        from minne_git.proposals.provenance import main_log

        return main_log(self._repo, page, limit)

    # Getting text out.

    def search(
        self,
        query: str,
        *,
        scope: str = "all",
        limit: int = 10,
        keyword: bool = False,
        stores: Sequence[str] | None = None,
        project: str | None = None,
        **filters: Any,
    ) -> Hits:
        """Find the best passage of each page and snapshot, here and in linked stores.

        The filters are `type`, `app`, `since`, `until`, `domains`, `entities`, `knowledge_type` and
        `min_confidence`.
        """
        from minne_git.search.filters import Filters

        if within := self._scope(project):
            filters["within"] = within.addresses(self.root)
        return self._library.search(query, Filters(scope=scope, **filters), limit, keyword, stores)

    def show(
        self, name: str, *, lines: tuple[int, int] | None = None, store: str | None = None
    ) -> Shown:
        """Read a page by any of its names, or a snapshot by citation, less what is private."""
        return self._library.show(name, lines, store)

    def todo(
        self, person: str | None = None, *, all: bool = False, project: str | None = None
    ) -> list[Action]:
        """List the open actions, overdue first. `all` adds those that are done or have lapsed."""
        from minne_git.recall.todo import todo

        return todo(self.root, person, notify, everything=all, scope=self._scope(project))

    def digest(
        self,
        *,
        since: str | date | None = None,
        until: str | date | None = None,
        project: str | None = None,
    ) -> list[SubjectNews]:
        """List a period's claims by subject. By default it is the last week that has any."""
        from minne_git.recall.digest import digest

        return digest(self.root, since, until, self._scope(project))

    def graph(self, *, store: str | None = None) -> Graph:
        """Return the pages and entries as they are now, and the links between them."""
        return self._library.graph(store)

    def rebuild(
        self, *, resume: bool = False, keyword: bool = False, progress: Progress | None = None
    ) -> Rebuilt:
        """Index everything again, or with `resume` only what is missing, vectors included."""
        own = self._library.own
        return own.rebuild(resume=resume, keyword=keyword, progress=progress or silent)

    @staticmethod
    def stores() -> Stores:
        """Return this machine's named memories."""
        from minne_git.search.stores import Stores

        return Stores()

    def ask(
        self,
        question: str,
        *,
        after: Answer | None = None,
        writer: str | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> Answer:
        """Answer from the best passages. `after` is the answer that this question follows up."""
        from minne_git.recall.ask import ask
        from minne_git.writers.passes import make_model

        return ask(
            question,
            index=self._library.own,
            search=lambda query, limit: self.search(query, limit=limit),
            model=make_model(writer or self._settings.text("writer"), self._settings),
            after=after,
            on_text=on_text or (lambda _: None),
        )

    def standing(self, question: str) -> list[Hit]:
        """Give what the question asks for: a Now and its latest mentions, a todo or a digest.

        `ask` leads with these. The list is empty if the wiki has no such answer.
        """
        from minne_git.recall.passages import Finder

        return Finder(self._library.own, question).standing()

    def save_answer(self, answer: Answer) -> Proposal:
        """Propose the answer's cited statements as a page."""
        from minne_git.recall.ask import save_answer

        proposal = self._view(save_answer(self._repo, answer))
        self._announce("opened", [proposal])
        return proposal

    # For the owner alone: unlike `show`, these leave no private text out.

    def page_text(self, path: str) -> str:
        """Return a markdown file of the memory, as it is in the folder."""
        from minne_git.recall.browse import page_text

        return page_text(self._repo, path)

    def snapshot(self, citation: str) -> Snapshot:
        """Return a snapshot as it was stored. Evidence counts its `start` in this text."""
        from minne_git.recall.browse import snapshot

        return snapshot(self._repo, citation)

    def check(self, text: str, citation: str) -> Checked:
        """Compare a text, of one sentence or several, with the snapshot that it rests on."""
        from minne_git.evidence.check import check

        return check(self.root, text, [self.snapshot(citation)])

    def timeline(self, *, until: str | None = None, limit: int = 14) -> list[Day]:
        """List the days with captures or spent tokens, from `until` (YYYY-MM-DD) backwards."""
        from minne_git.recall.browse import timeline

        return timeline(self._repo, self._settings, until, limit)

    # Writing in the owner's voice.

    def draft(
        self,
        text: str = "",
        *,
        instruction: str = "",
        rewrite: bool = False,
        app: str = "",
        to: str = "",
        window: str = "",
        url: str = "",
        steers: Sequence[str] = (),
        editor: Callable[[str], str] | None = None,
        dry_run: bool = False,
        writer: str | None = None,
    ) -> Drafted:
        """Reply to `text`, follow an instruction, or with `rewrite` say `text` better.

        Steers, and what `editor` does to the draft, count towards the style page's guidance.
        """
        from minne_git.style.compose import DraftRequest, draft_message
        from minne_git.writers.passes import make_model

        steers = [steers] if isinstance(steers, str) else steers
        wanted = DraftRequest(text, instruction, rewrite, app, to, window, url, steers)
        model = make_model(writer or self._settings.text("writer"), self._settings)
        return draft_message(
            self._repo,
            self._settings,
            wanted,
            model=model,
            editor=editor,
            dry_run=dry_run,
            standing=self.standing,
        )

    # Entries, and what agents are handed.

    def remember(
        self,
        text: str = "",
        *,
        update: str | None = None,
        new: bool = False,
        supersedes: Sequence[str] = (),
        agent: str | None = None,
        apply: bool = False,
        local: bool = False,
        folder: str | Path | None = None,
        **fields: Any,
    ) -> Remembered:
        """Propose an entry, or rewrite the one named `update`. Unless it is `new`, nothing is
        proposed while there are `similar` ones.

        The fields are `type`, `why`, `how`, `title`, `description`, `kind`, `project`,
        `applies_to`, `visibility` and `expires`. For a named `agent`, main never moves and
        private entries do not exist, and the entry is for the project of the `folder` that it
        works in. A `local` entry is written at once, and never enters git.
        """
        from minne_git.entries.remember import remember, remember_locally
        from minne_git.entries.request import EntryRequest

        request, place = EntryRequest(text, **fields), str(folder) if folder else None
        if agent is not None and (apply or local):
            raise MinneError("an agent cannot apply an entry", hint="leave that to the owner")
        if local and supersedes:
            raise MinneError("a local entry retires no other", hint="use `--update`, or retire it")
        if agent is None:
            self._warn_if_misspelt(request.project)
        if local:
            return remember_locally(self._repo, request, update=update, new=new, folder=place)
        if agent is None:
            self._save_hand_edits()
        done = remember(
            self._repo,
            request,
            update=update,
            new=new,
            supersedes=supersedes,
            agent=agent,
            folder=place,
        )
        apply = apply and not done.is_a_guess
        if done.proposal:
            self._proposed(done.proposal, apply)
        return replace(done, applied=bool(done.proposal and apply))

    def retire(self, *names: str, apply: bool = False) -> Proposal:
        """Propose moving entries to the archive."""
        from minne_git.entries.remember import retire

        self._save_hand_edits()
        return self._proposed(retire(self._repo, names), apply)

    def promote(self, name: str, *, to: str | None = None, apply: bool = False) -> Proposal:
        """Propose putting an entry's rule on a page or in the profile, and retiring the entry."""
        from minne_git.entries.remember import promote

        self._save_hand_edits()
        return self._proposed(promote(self._repo, name, to), apply)

    def entries(self, status: str = "active", *, project: str | None = None) -> list[ListedEntry]:
        """List the `active`, `expired`, `superseded`, `retired` or `all` entries, private too."""
        from minne_git.entries.current import CurrentEntries

        scope = self._scope(project)
        return CurrentEntries(self.root, notify).listed(status, scope.has_entry if scope else bool)

    def context(
        self,
        task: str = "",
        *,
        path: str | Path | None = None,
        window: str = "",
        budget: int = 2000,
        pages: Sequence[str] = (),
    ) -> Context:
        """Gather what an agent should know for this task and place, in `budget` tokens."""
        from minne_git.entries.current import CurrentEntries
        from minne_git.recall.context import ContextRequest, context

        is_open = self._settings.text("context_scope") == "everything"
        request = ContextRequest(task, str(path) if path else None, window, budget, pages, is_open)
        return context(self._repo, self._library, CurrentEntries(self.root, notify), request)

    def events(self, *, since: datetime | None = None) -> Iterator[PublicEvent]:
        """Yield what became of proposals and of main, oldest first, with nothing private."""
        from minne_git.recall.events import public_events

        with self._stack() as stack:
            return public_events(self._repo, stack.everything(), since)

    def export(
        self,
        format: str,
        *,
        into: str | Path | None = None,
        check: bool = False,
        project: str | None = None,
    ) -> Exported:
        """Export the active entries that are not private as `agents-md`, `claude-md` or `okf`."""
        from minne_git.entries.current import CurrentEntries
        from minne_git.entries.export import export

        self._warn_if_misspelt(project)
        entries = CurrentEntries(self.root, notify)
        place = Path(into).expanduser() if into else None
        return export(self._repo, entries, format, into=place, check=check, project=project)

    # Looking after the memory.

    def lint(self) -> list[Finding]:
        """Return every finding in the folder as it is now, committed or not."""
        from minne_git.admin.lint import lint_folder

        return lint_folder(self.root)

    def propose_repairs(self) -> Proposal | None:
        """Propose lint's safe repairs, if there are any that no open proposal makes."""
        from minne_git.admin.repair import propose_repairs

        self._reseed()
        self._save_hand_edits()
        proposal = propose_repairs(self._repo)
        self._announce("opened", filter(None, [proposal]))
        return proposal

    def move_page(self, page: str, new_name: str, *, title: str | None = None) -> Moved:
        """Rename a page on main, and repoint every link. `new_name` is a title, slug or path."""
        from minne_git.admin.mv import move

        return move(self._repo, page, new_name, title, notify)

    def merge_pages(self, page: str, into: str) -> Moved:
        """Join `page` into another on main, and repoint every link."""
        from minne_git.admin.mv import merge

        return merge(self._repo, page, into, notify)

    def status(self) -> Status:
        from minne_git.admin.status import status

        return status(self._repo, self._settings)

    def doctor(self, *, fix: bool = False) -> list[Diagnosis]:
        """List what is wrong, and what to do. `fix` never deletes a file of the owner's."""
        from minne_git.admin.doctor import diagnose

        return diagnose(self.root, notify, fix=fix)

    # Expiry and erasing.

    def expiry(self) -> dict[str, date | None]:
        """Map each stored day of snapshots to the day on which it goes, or to None."""
        from minne_git.forget.prune import expiry

        return expiry(self._repo, self._settings)

    def prune(self, *, dry_run: bool = False) -> Pruned:
        """Erase the days that are past the retention window, and pack the rest."""
        from minne_git.forget.prune import prune

        with self._exclusive_work():
            return prune(self._repo, self._settings, self._library.own, dry_run=dry_run)

    def forget(
        self,
        *citations: str,
        text: str | None = None,
        day: date | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """Erase snapshots, a text or a day for good. History is rewritten if it reached main."""
        from minne_git.forget.forget import forget
        from minne_git.proposals.main_views import update_mains_views

        index = self._library.own
        with self._exclusive_work():
            receipt = forget(
                self._repo,
                self._settings,
                index,
                citations=citations,
                text=text,
                day=day,
                dry_run=dry_run,
            )
            if receipt.commits and not dry_run:
                with self._repo.writing():
                    update_mains_views(self._repo, everywhere=True)
            return receipt

    def allow(self, text: str) -> bool:
        """Let a forgotten text be captured again. Say whether it was being kept out."""
        from minne_git.forget.forget import allow

        return allow(self._repo, text)

    # Several machines. With `prompt`, git may ask for a password, and has no time limit.

    @classmethod
    def clone(cls, address: str, path: str | Path | None = None, *, prompt: bool = False) -> Self:
        """Set up here the memory that another machine has pushed."""
        from minne_git.admin.clone import clone

        memory = cls(clone(address, chosen_root(path), notify, may_prompt=prompt))
        memory.pull(prompt=prompt)
        return memory

    def pull(self, remote: str | None = None, *, prompt: bool = False) -> Exchanged:
        """Take in what other machines have pushed. `remote` is a git remote's name or address."""
        return self._exchange(remote, push=False, prompt=prompt)

    def push(
        self,
        remote: str | None = None,
        *,
        prompt: bool = False,
        confirm: Callable[[], bool] | None = None,
    ) -> Exchanged:
        """Pull, then send main, the ledger, and whatever the setting `share` adds.

        Before the first push to a remote, it logs what will leave, and `confirm` may say no.
        """
        return self._exchange(remote, push=True, prompt=prompt, confirm=confirm)

    # The watcher.

    def watch(self, *, once: bool = False, stop: threading.Event | None = None) -> list[str]:
        """Poll, run passes, prune and push until `stop` is set. Return the problems that stand."""
        from minne_git.watch.watcher import Chores, watch

        # Each job has a thread, and so a memory, of its own.
        fresh = partial(self.open, self.root)

        def run_pass(kind: str) -> Synced:
            memory = fresh()
            if kind == "lint":
                return memory.sync(lint=True)
            memory._reseed()
            return memory._read(replace(memory._run(None), only_own=True), drain=False)

        chores = Chores(self._settings, lambda: fresh().prune(), lambda: fresh().push())
        return watch(self.root, run_pass, chores.jobs(), once=once, stop=stop)

    def watching(self) -> Watching:
        from minne_git.watch.state import watching

        return watching(self._settings)

    def pause(self, duration: timedelta | None = None) -> datetime | None:
        """Stop the watcher capturing. Return when it starts again by itself, if it does."""
        from minne_git.watch.state import Pauses

        pauses = Pauses(self._settings.state_folder())
        pauses.pause(duration)
        return pauses.until

    def resume(self) -> bool:
        """End a pause, and say whether there was one."""
        from minne_git.watch.state import Pauses

        return Pauses(self._settings.state_folder()).resume()

    # What the methods above share.

    def _announce(self, event: Literal["opened", "applied"], proposals: Iterable[Proposal]) -> None:
        """Tell plugins. No lock may be held, since they may use the memory."""
        from minne_git.capture.events import announce

        announce(event, proposals, self.root)

    def _view(self, record: Record) -> Proposal:
        from minne_git.proposals.drafts import Reasons

        view = record.view(self._repo)
        if record.status != "rejected":
            return view
        return replace(view, reason=Reasons(self._settings.state_folder()).get(record.id))

    def _scope(self, project: str | None) -> Scope | None:
        if not project:
            return None
        from minne_git.recall.projects import scope_called

        return scope_called(self._repo, project)

    def _warn_if_misspelt(self, project: str | None) -> None:
        if not project:
            return
        from minne_git.recall.projects import name_meant

        if meant := name_meant(self._repo, project):
            notify(f"The memory has nothing of a project `{project}`. Did you mean {meant}?")

    def _stack(self) -> AbstractContextManager[Stack]:
        from minne_git.proposals.stack import open_stack

        self._resume()
        return open_stack(self._repo)

    def _resume(self) -> None:
        if any(Unfinished(self._repo, work) for work in KINDS):
            # If the lock is taken, the work is under way.
            with suppress(MinneError), self._repo.exchanging(patience=0):
                from minne_git.admin.resume import resume

                resume(self._repo, self._settings, self._library.own, notify)

    @contextmanager
    def _deciding(self, proposal_ids: Iterable[str] = ()) -> Iterator[Stack]:
        """Commit the owner's edits, and yield the stack. A mistyped id changes nothing."""
        with self._stack() as stack:
            named = [stack.find(name) for name in proposal_ids]
            if named or stack.open:
                self._reseed()
                self._save_hand_edits()
            with self._stack() as current:
                yield current

    def _reseed(self) -> None:
        from minne_git.admin.init import reseed

        with self._repo.writing():
            reseed(self._repo, notify)

    def _save_hand_edits(self) -> None:
        from minne_git.proposals.main_views import save_edits_and_views

        with self._repo.writing():
            save_edits_and_views(self._repo, notify)

    def _run(
        self, writer: str | None, approval: str | None = None, progress: Progress | None = None
    ) -> Run:
        from minne_git.writers.passes import Run

        settings = self._settings
        writer, approval = writer or settings.text("writer"), approval or settings.text("approval")
        return Run(
            self._repo, settings, writer, approval, self._save_hand_edits, progress or silent
        )

    def _opened(self, synced: Synced) -> Synced:
        self._announce("opened", map(self.proposal, synced.proposals))
        return synced

    @cached_property
    def _library(self) -> LinkedIndexes:
        from minne_git.search.index import Index
        from minne_git.search.library import LinkedIndexes

        return LinkedIndexes(Index(self._repo, self._settings, notify), notify)

    def _read(self, run: Run, *, drain: bool) -> Synced:
        from minne_git.style.pages import propose_style
        from minne_git.writers.passes import sync

        synced = self._opened(sync(run, drain=drain))
        styled = propose_style(run)
        self._announce("opened", map(self.proposal, styled))
        synced.proposals += styled
        return synced

    def _note_decline(self, record: Record, reason: str | None) -> None:
        if not (record.requested and record.status == "rejected"):
            return
        from minne_git.entries.remember import note_decline

        if opened := note_decline(self._repo, record, reason):
            notify(f"Proposal {opened} notes in the entry's Why line that you declined this.")
            self._announce("opened", [self.proposal(opened)])

    def _proposed(self, proposal_id: str, apply: bool) -> Proposal:
        self._announce("opened", [proposal := self.proposal(proposal_id)])
        try:
            return self.apply(proposal_id).applied[0] if apply else proposal
        except MinneError as error:
            raise MinneError(f"it is proposed and not applied: {error}", hint=error.hint) from None

    def _exchange(
        self,
        remote: str | None,
        *,
        push: bool,
        prompt: bool,
        confirm: Callable[[], bool] | None = None,
    ) -> Exchanged:
        from minne_git.remote.exchange import Exchange

        exchange = Exchange(self._repo, self._settings, self._library.own, notify, confirm)
        with self._exclusive_work():
            done = exchange.run(remote, push=push, may_prompt=prompt)
        self._announce("opened", map(self.proposal, done.conflicts))
        return done

    def _exclusive_work(self) -> AbstractContextManager[None]:
        from minne_git.admin.resume import exclusive_work

        return exclusive_work(self._repo, self._settings, self._library.own)

    def _declare_plugin_settings(self) -> None:
        from minne_git.capture.plugins import load_plugins

        load_plugins(builtin=False).declare_settings(self._settings)
