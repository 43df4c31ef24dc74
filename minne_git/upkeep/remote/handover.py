"""This machine's proposals, once another machine has decided them or taken them over."""

from dataclasses import replace

from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.review.messages import proposal_message
from minne_git.review.proposal import BRANCHES, Record


def hand_over(repo: Repository, before: list[Record], merged: Ledger) -> None:
    """Mark their branches for deletion, in the same write that makes `merged` the ledger."""
    for mine in before:
        tip, now = repo.ref(BRANCHES + mine.id), Record.load(merged, mine.id)
        if tip is None or now is None or (now.is_open and now.device == repo.device):
            continue
        now.last_tip = tip
        now.store(merged)
        # The other machine never saw what a pass or the owner had added here, so that stays open.
        if set(mine.reads) - set(now.reads) or set(mine.edited) - set(now.edited):
            rest = replace(mine, id=f"{mine.id}-{repo.device[-4:]}", status="pending")
            open_unhooked(repo, merged, rest, mine.base, str(repo.tree(mine.commit).id))


def open_unhooked(repo: Repository, ledger: Ledger, record: Record, base: str, tree: str) -> None:
    """For text that must be kept whatever lint says of it. Applying it lints it."""
    before, after = repo.tree(base), repo.tree(tree)
    record.base, record.device = base, repo.device
    record.commit = repo.write_commit(after, [base], proposal_message(record, before, after))
    repo.set_ref(BRANCHES + record.id, record.commit)
    record.store(ledger)
