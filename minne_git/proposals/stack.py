"""The open proposals, each a commit on top of the one before."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from minne_git.errors import MinneError
from minne_git.formats.citations import parse_citations
from minne_git.formats.pages import Changes, Files, is_page, read_page
from minne_git.formats.views import bare
from minne_git.markdown import frontmatter
from minne_git.proposals.flags import check_proposal, flag_codes
from minne_git.proposals.messages import action_of, proposal_message
from minne_git.proposals.provenance import blame, writer_of
from minne_git.proposals.reconcile import close, drop_branch, is_absorbed, reconcile_with_branches
from minne_git.proposals.record import BRANCHES, Record, Status, changed_pages, new_id
from minne_git.proposals.replay import Conflict, Replayed, replay
from minne_git.repo.admission import admitted_tree, text_filter
from minne_git.repo.git import run_git
from minne_git.repo.hooks import commit_through_hook
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.tree import Tree
from minne_git.repo.unfinished import Unfinished
from minne_git.text.encoding import decode
from minne_git.text.strings import listing


@contextmanager
def open_stack(repo: Repository) -> Iterator["Stack"]:
    with repo.writing():
        if Unfinished(repo, "forget").read().get("replaced"):
            raise MinneError(
                "a forget was interrupted, and history is half rewritten",
                hint="`minne status` finishes it, or says what is in its way",
            )
        yield Stack(repo)


class Stack:
    def __init__(self, repo: Repository) -> None:
        repo.drop_stale_caches()
        self.repo = repo
        self.ledger = Ledger(repo)
        self.open = reconcile_with_branches(repo, self.ledger)
        self._main_at_start, self._device = repo.main, repo.device
        self._retired: dict[str | None, Files] = {}
        self._dropped: Files = {}

    @property
    def own(self) -> list[Record]:
        """This machine's open proposals. Another's can be decided here, but not restacked."""
        return [record for record in self.open if not self.is_anothers(record)]

    def is_anothers(self, record: Record) -> bool:
        return record.device != self._device and not self.repo.ref(BRANCHES + record.id)

    def everything(self) -> list[Record]:
        decided = map(self._decided, self.ledger.decided_ids())
        return sorted([*filter(None, decided), *self.open], key=lambda record: record.order)

    def find(self, name: str) -> Record:
        """Find a proposal by its id, its branch name, or the end of its id."""
        name = name.removeprefix("proposal/")
        by_id = {record.id: record for record in self.open}
        known = [*by_id, *self.ledger.decided_ids()]
        matches = [name] if name in known else [i for i in known if name[2:] and i.endswith(name)]
        record = by_id.get(matches[0]) or self._decided(matches[0]) if matches else None
        if len(matches) > 1:
            raise MinneError(f"`{name}` could be {listing(matches)}", hint="give the whole id")
        if record is None:
            raise MinneError(
                f"there is no proposal `{name}`", hint="see `minne proposals list --status all`"
            )
        return record

    def _decided(self, name: str) -> Record | None:
        return Record.load_decided(self.repo, self.ledger, name)

    def find_open(self, name: str) -> Record:
        record = self.find(name)
        if not record.is_open:
            undo = f"`minne revert {record.id}` undoes it" if record.status == "applied" else None
            raise MinneError(
                f"proposal {record.id} is already {record.status}",
                hint=undo or "`minne proposals list` shows what is open",
            )
        return record

    def replay(self, record: Record, onto: Tree) -> Replayed:
        retired = self.retired_since(record.base)
        owner = _OwnersEdits(self.repo, self._main_at_start, retired)
        return replay(*record.trees(self.repo), onto, retired=retired, owner=owner)

    def retired_since(self, base: str) -> Files:
        """Return the pages that the owner has removed from main since `base` left it."""
        fork = self.repo.merge_base(self._main_at_start, base)
        if fork not in self._retired:
            then, now = self.repo.tree(fork), self.repo.tree(self._main_at_start)
            gone = (p for p in then.differences(now) if is_page(p) and p in then and p not in now)
            self._retired[fork] = {path: then[path] for path in gone}
        return {**self._retired[fork], **self._dropped}

    def retire(self, pages: Files) -> None:
        """Treat new pages that the owner has just dropped as deleted, so no link revives them."""
        self._dropped = pages

    def beneath(self, record: Record) -> str:
        """Return the commit that the proposal sits on, or would if it did not conflict."""
        top = self.repo.main
        if self.is_anothers(record):
            return record.base if record.base in (other.commit for other in self.open) else top
        for other in takewhile(lambda other: other.id != record.id, self.own):
            top = other.commit if other.base == top else top
        return top

    def conflicts(self, record: Record) -> tuple[Conflict, ...]:
        return self.replay(record, self.repo.tree(self.beneath(record))).conflicts

    def rewrite(self, record: Record, base: str, tree: Tree, *, force: bool = False) -> None:
        """Give the record a new commit. Moving its branch is up to the caller."""
        if force or (record.base, self.repo.tree(record.commit).id) != (base, tree.id):
            message = proposal_message(record, self.repo.tree(base), tree)
            author = self.repo.commit(record.commit).author
            record.commit = self.repo.write_commit(tree, [base], message, author, self.repo.minne())
            record.base = base

    def restack(self) -> str:
        """Put the open proposals back on top of main, and return the topmost commit.

        One that conflicts, or that the owner has checked out, stays where it is.
        """
        top = self.repo.main
        for record in self.own:
            if record.base != top:
                below = self.repo.tree(top)
                replayed = self.replay(record, below)
                if replayed.conflicts or self.repo.is_checked_out(record.branch):
                    continue
                if not changed_pages(below, replayed.tree) and is_absorbed(self.repo, record):
                    self.close(record, "applied")
                    continue
                self.rewrite(record, top, replayed.tree)
                self.move_branch(record)
            top = record.commit
        self.ledger.save("Restack the open proposals")
        return top

    def propose_new(
        self, base: str, changes: Changes, writer: str, kind: str = "sync", **fields: Any
    ) -> Record:
        """Open a proposal for changes to `base`. `fields` are further ones of its record."""
        record = Record(new_id(self.ledger), text_filter(self.repo)(writer), kind, **fields)
        self.propose(record, base, changes)
        return record

    def propose(self, record: Record, base: str, changes: Changes) -> None:
        """Commit changes to `base` on top of the stack, through the hook.

        If `record` is the topmost proposal already, the change is added to it.
        """
        top = self.restack()
        before = self.repo.tree(base)
        after = admitted_tree(self.repo, before, changes)
        replayed = replay(before, after, self.repo.tree(top), retired=self.retired_since(base))
        if replayed.conflicts:
            raise MinneError(
                f"the wiki changed while this was being written:\n{replayed.conflicts[0]}",
                hint="try again",
            )
        self.commit(record, record.base if record.commit == top else top, replayed.tree)

    def commit(self, record: Record, parent: str, tree: Tree) -> None:
        """Make this the proposal's content, through the hook, and check its claims.

        The tree is one that `admitted_tree` has made.
        """
        message = proposal_message(record, self.repo.tree(parent), tree)
        commit = commit_through_hook(self.repo, tree, parent, message)
        record.base, record.commit, record.device = parent, commit, self.repo.device
        record.status, record.flags = "pending", flag_codes(check_proposal(self.repo, record))
        if record not in self.open:
            record.order = max([record.order, *(other.order + 1 for other in self.open)])
            self.open.append(record)
        # The branch goes first: it names what was read, so reconciling makes a crash here good.
        self.move_branch(record)
        self.ledger.mark_read(parse_citations(record.reads))
        self.ledger.save(f"Open {record.id}")

    def replace(self, record: Record, *, is_checked: bool = False) -> None:
        """Put a rewritten proposal in the place of the open one with its id."""
        if not is_checked:
            record.flags = flag_codes(check_proposal(self.repo, record))
        self.open = [record if other.id == record.id else other for other in self.open]
        self.move_branch(record)

    def move_branch(self, record: Record) -> None:
        record.device = self.repo.device
        self.repo.set_ref(BRANCHES + record.id, record.commit)
        record.store(self.ledger)

    def close(self, record: Record, status: Status) -> None:
        self.close_all([record], status)

    def close_all(self, records: Sequence[Record], status: Status) -> None:
        for record in records:
            close(self.repo, record, status)
            record.store(self.ledger)
        closed = [record.id for record in records]
        self.ledger.save(f"Record {listing(closed)} as {status}")
        self.open = [other for other in self.open if other.id not in closed]
        for record in records:
            drop_branch(self.repo, record)


@dataclass(frozen=True)
class _OwnersEdits:
    repo: Repository
    main: str
    retired: Files

    def deleted(self, path: str) -> bool:
        if path not in self.retired:
            return False
        options = ("--first-parent", "-m", "--no-patch", "--max-count=1", "--format=%H")
        last = run_git(self.repo.root, "log", *options, self.main, "--", f":(literal){path}")
        return bool(last) and action_of(self.repo, last)[0] == "edited"

    def wrote_summary(self, path: str) -> bool:
        data = self.repo.tree(self.main).get(path)
        page = read_page(bare(data))
        if not data or not page or not page.summary:
            return False
        text = decode(data)
        number = frontmatter.parse(text)["summary"].line
        author = blame(self.repo, self.main, path, only=[number]).get(number)
        return not author or writer_of(self.repo, author, text.split("\n")[number - 1]) == "owner"
