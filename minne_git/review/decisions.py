"""What the owner, or a policy of theirs, can do with whole proposals."""

from collections.abc import Sequence
from dataclasses import dataclass

from minne_git.errors import MinneError
from minne_git.review.authorship import owners_lines_removed
from minne_git.review.claims import digest
from minne_git.review.merging import Landing, Refusal
from minne_git.review.proposal import Proposal, Record
from minne_git.review.seen import Seen
from minne_git.review.stack import Stack
from minne_git.text.strings import count


@dataclass(frozen=True)
class Applied:
    applied: tuple[Proposal, ...]
    refused: tuple[Refusal, ...] = ()


def approve(stack: Stack, record: Record, approver: str = "owner") -> None:
    """Approved is not applied: main stays where it is."""
    Seen(stack.repo).require_unchanged(record)
    record.status, record.approved_by = "approved", approver
    record.approved_digest = digest(*record.trees(stack.repo))
    record.store(stack.ledger)
    stack.ledger.save(f"Record {record.id} as approved")


def approve_unflagged(stack: Stack, names: Sequence[str]) -> None:
    for record in stack.open:
        if record.id in names and record.status == "pending" and record.flags == {}:
            approve(stack, record, "policy")


def apply_named(stack: Stack, names: Sequence[str]) -> Applied:
    """All of them or none."""
    wanted = {stack.find_open(name).id for name in names}
    landing = Landing(stack)
    for record in stack.open:
        if record.id in wanted and (refusal := _unseen(stack, record) or landing.add(record)):
            raise MinneError(refusal.reason, hint=refusal.hint)
    return _finish(stack, landing, [])


def apply_all(stack: Stack, *, only_approved: bool) -> Applied:
    """As many as can be. One that removes the owner's lines needs the owner's own approval."""
    landing = Landing(stack)
    outcomes = []
    for record in stack.open:
        is_approved = _is_still_approved(stack, record)
        if is_approved:
            outcomes.append(landing.add(record, record.approved_by or "owner"))
        elif not only_approved:
            objection = _unseen(stack, record) or _removes_owners_lines(stack, record)
            outcomes.append(objection or landing.add(record))
        elif record.status == "approved":
            reason = f"proposal {record.id} has changed since it was approved"
            outcomes.append(Refusal(record.id, reason, "look at it, and approve it again"))
    return _finish(stack, landing, outcomes)


def _finish(stack: Stack, landing: Landing, outcomes: list[Refusal | None]) -> Applied:
    landing.advance()
    stack.restack()
    applied = tuple(record.view(stack.repo) for record in landing.applied)
    return Applied(applied, tuple(filter(None, outcomes)))


def _is_still_approved(stack: Stack, record: Record) -> bool:
    return record.status == "approved" and record.approved_digest == digest(
        *record.trees(stack.repo)
    )


def _unseen(stack: Stack, record: Record) -> Refusal | None:
    try:
        Seen(stack.repo).require_unchanged(record)
    except MinneError as error:
        return Refusal(record.id, str(error), error.hint or "")
    return None


def _removes_owners_lines(stack: Stack, record: Record) -> Refusal | None:
    removed = owners_lines_removed(stack.repo, record)
    if not removed:
        return None
    rows = [f"{path}:{number}: {text}" for path, number, text in removed[:5]]
    headline = f"proposal {record.id} removes {count(len(removed), 'line')} that you wrote:"
    hint = f"if you agree, run `minne proposals apply {record.id}`; or use `minne review`"
    return Refusal(record.id, "\n".join([headline, *rows]), hint)
