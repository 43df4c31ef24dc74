"""Undoing a decision, so that its claims wait for review again."""

from collections.abc import Sequence
from dataclasses import replace

from minne_git.errors import MinneError
from minne_git.review.merging import take_back
from minne_git.review.proposal import Record, new_id
from minne_git.review.stack import Stack


def reopen(stack: Stack, names: Sequence[str]) -> list[Record]:
    """Each comes back in its old place in the stack, under a new id: main may name the old one."""
    found = {record.id: record for record in map(stack.find, names)}
    records = sorted(found.values(), key=lambda record: record.order)
    for record in records:
        _require_decided(stack, record)
    take_back(stack, [record for record in reversed(records) if record.status == "applied"])
    reopened = [_again(stack, record) for record in records]
    stack.restack()
    return reopened


def _require_decided(stack: Stack, record: Record) -> None:
    if record.is_open or record.redone:
        state = "is still open" if record.is_open else "has been proposed again already"
        raise MinneError(f"proposal {record.id} {state}", hint="`minne review` shows what is open")
    record.require_exists(stack.repo)


def _again(stack: Stack, old: Record) -> Record:
    new = replace(old, id=new_id(stack.ledger), status="pending", device=stack.repo.device)
    new.decided = new.approved_by = new.approved_digest = new.last_tip = None
    # The parts of one proposal share its place. What was dropped or left builds on what was taken.
    new.order -= 1 if old.status == "rejected" else 2
    while any(other.order == new.order for other in stack.open):
        new.order -= 1
    stack.rewrite(new, old.base, stack.repo.tree(old.commit), force=True)
    stack.open = sorted([*stack.open, new], key=lambda record: record.order)
    stack.replace(new)
    old.redone = True  # So that no writer is told that the owner turned it down.
    old.store(stack.ledger)
    return new
