"""The only code that moves main on a proposal's account: apply and revert."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from minne_git.errors import MinneError
from minne_git.lint.layouts import Subject, new_errors
from minne_git.repo.disk import source_files
from minne_git.repo.repository import Repository
from minne_git.repo.tree import Tree
from minne_git.repo.working import advance_main
from minne_git.review.messages import merge_message, revert_message
from minne_git.review.proposal import Record
from minne_git.review.replay import Replayed, replay
from minne_git.review.stack import Stack

_SHOWN = 10


@dataclass(frozen=True)
class Refusal:
    id: str
    reason: str
    hint: str


class Landing:
    """Builds merges on top of main in memory. Nothing changes until `advance`."""

    def __init__(self, stack: Stack) -> None:
        self._stack, self._repo = stack, stack.repo
        self._tip = self._repo.main
        self._tree = self._repo.tree(self._tip)
        self._gate = _LintGate(self._repo, self._tree)
        self.applied: list[Record] = []

    def add(self, record: Record, approver: str = "owner") -> Refusal | None:
        replayed = self._stack.replay(record, self._tree)
        if problem := self._gate.problem(replayed):
            edit, redo = (f"`minne proposals {verb} {record.id}`" for verb in ("edit", "redo"))
            hint = f"mend it with {edit}, or read its snapshots again with {redo}"
            if (
                replayed.conflicts
                and record.base != self._tip
                and not self._stack.conflicts(record)
            ):
                hint = "it builds on an earlier proposal, so apply that one first"
            return Refusal(record.id, f"proposal {record.id} {problem}", hint)
        landed = replace(record, approved_by=approver)
        self._stack.rewrite(landed, self._tip, replayed.tree)
        message = merge_message(landed, self._tree, replayed.tree, approver)
        parents = [self._tip, landed.commit]
        self._tip = self._repo.write_commit(replayed.tree, parents, message, self._repo.owner())
        self._tree = replayed.tree
        self.applied.append(landed)
        return None

    def advance(self) -> None:
        if self.applied:
            advance_main(self._repo, self._tip)
        for record in self.applied:
            self._stack.close(record, "applied")


def revert(stack: Stack, record: Record) -> None:
    take_back(stack, [record])
    stack.restack()


def take_back(stack: Stack, records: Sequence[Record]) -> None:
    """Revert these in turn: all of them, or none. Restacking is up to the caller."""
    tip = stack.repo.main
    for record in records:
        tip = _reverting(stack, record, tip)
    if tip != stack.repo.main:
        advance_main(stack.repo, tip)
    for record in records:
        stack.close(record, "reverted")


def _reverting(stack: Stack, record: Record, tip: str) -> str:
    """A commit on `tip` that undoes the proposal, or `tip` if nothing of it is left."""
    repo = stack.repo
    if record.status != "applied":
        other = f"`minne proposals reject {record.id}` turns it down" if record.is_open else None
        raise MinneError(
            f"proposal {record.id} is {record.status}, so there is nothing to revert",
            hint=other or "see `minne proposals list --status applied`",
        )
    record.require_exists(repo)
    before, after = record.trees(repo)
    main = repo.tree(tip)
    replayed = replay(after, before, main, retired=stack.retired_since(record.commit))
    if problem := _LintGate(repo, main).problem(replayed):
        raise MinneError(
            f"reverting {record.id} {problem}",
            hint="revert the later change first, or edit those lines by hand",
        )
    if replayed.tree.id == main.id:
        return tip
    message = revert_message(record, main, replayed.tree, record.view(repo).summary)
    return repo.write_commit(replayed.tree, [tip], message, repo.owner())


class _LintGate:
    """Hooks can be skipped and a restack runs none, so every tree is linted on its way to main."""

    def __init__(self, repo: Repository, tree: Tree) -> None:
        self._sources, self._tree = source_files(repo.root), tree

    def problem(self, replayed: Replayed) -> str | None:
        if replayed.conflicts:
            return _explained("conflicts with what main says now", replayed.conflicts)
        old, new = Subject(self._tree, self._sources), Subject(replayed.tree, self._sources)
        if errors := new_errors("wiki", old, new, list(self._tree.differences(replayed.tree))):
            return _explained("would bring lint errors into main", errors)
        self._tree = replayed.tree
        return None


def _explained(headline: str, details: Sequence[object]) -> str:
    more = [f"and {len(details) - _SHOWN} more"] if len(details) > _SHOWN else []
    return "\n".join([f"{headline}:", *map(str, details[:_SHOWN]), *more])
