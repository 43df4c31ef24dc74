"""Carrying out tombstones, whether they were made here or came from another machine."""

from collections.abc import Iterable
from dataclasses import asdict, replace

from minne_git.errors import MinneError
from minne_git.forget import files
from minne_git.formats.citations import parse_citations
from minne_git.proposals.choices import SavedChoices
from minne_git.proposals.messages import drop_reflogs, is_a_proposal
from minne_git.proposals.record import Record, changed_pages
from minne_git.proposals.stack import open_stack
from minne_git.repo import rewrite
from minne_git.repo.garbage import delete_garbage, remove_unfinished, require_idle_git
from minne_git.repo.hand_edits import require_no_operation
from minne_git.repo.history import History, read_history
from minne_git.repo.journal import Journal
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.rewrite import write_history
from minne_git.repo.tombstones import Tombstone
from minne_git.repo.unfinished import Unfinished
from minne_git.search.index import Index
from minne_git.settings import Settings

_ROUNDS = 4
REWRITTEN = "rewritten"


def require_git_at_rest(repo: Repository) -> None:
    """Raise MinneError if git is at work in the memory, or has a conflict open."""
    require_no_operation(repo)
    require_idle_git(repo)
    rewrite.staged_tree(repo)


def schedule_forget(repo: Repository, tombstones: Iterable[Tombstone]) -> None:
    """Record the tombstones as due, so that this command or the next carries them out."""
    unfinished = Unfinished(repo, "forget")
    promised = unfinished.read().get("tombstones", {})
    unfinished.note(tombstones=promised | {t.id: asdict(t) for t in tombstones})


def finish_forget(
    repo: Repository, settings: Settings, index: Index, previewed: History | None = None
) -> int:
    """Carry out the due tombstones, and return how many objects were deleted.

    The caller holds all three locks. `previewed` is the history that was read for the last
    tombstone, to save reading it again.
    """
    if not (unfinished := Unfinished(repo, "forget")):
        return 0
    require_git_at_rest(repo)
    tombstones = [Tombstone(**one) for _, one in sorted(unfinished.read()["tombstones"].items())]
    ledger = Ledger(repo)
    for tombstone in tombstones:
        tombstone.store(ledger)
        ledger.mark_read(parse_citations(tombstone.snapshots))
    with repo.appending():  # A capture either knows of them, or is in its file by now.
        Journal(repo).note_interrupted()
        ledger.save("Record what is to be forgotten")
    drop_reflogs(repo)
    previewed = previewed if len(tombstones) == 1 else None  # Another's rewrite would outdate it.
    for tombstone in tombstones:
        history = previewed or read_history(repo, tombstone.eraser())
        _rewrite(repo, history, tombstone.id)
        files.erase_in_folder(repo, history.eraser)
        rewrite.erase_in_index(repo, history.eraser)
        files.erase_in_git_folder(repo, history.eraser)
        SavedChoices(settings.state_folder(create=False)).forget(history.eraser.holds)
        files.erase_in_state(settings.state_folder(create=False), history.eraser)
    erasers = [tombstone.eraser() for tombstone in tombstones]
    deleted = delete_garbage(
        repo,
        unfinished.read().get("replaced", ()),
        lambda found: is_a_proposal(found) or any(eraser.holds(found.words) for eraser in erasers),
    )
    remove_unfinished(repo)
    index.erase_removed()
    unfinished.done()
    _check_proposals_again(repo)
    return deleted


def _rewrite(repo: Repository, history: History, tombstone_id: str) -> None:
    unfinished = Unfinished(repo, "forget")
    for _ in range(_ROUNDS):
        renamed = write_history(repo, history) if history.changing else {}
        if renamed:
            unfinished.note(replaced=[*unfinished.read().get("replaced", ()), *renamed])
            swap_records(repo, history, renamed, tombstone_id)
        if rewrite.move_refs(repo, history, renamed):
            return
        history = read_history(repo, history.eraser, history.clean)
    raise MinneError(
        "a git command keeps changing the memory's branches", hint="stop it, and try again"
    )


def _check_proposals_again(repo: Repository) -> None:
    with open_stack(repo) as stack:
        for record in stack.own:
            if changed_pages(*record.trees(repo)):
                stack.replace(record)
            else:
                record.redone = True  # So that no writer is told that the owner turned it down.
                stack.close(record, "rejected")
        stack.restack()


def swap_records(repo: Repository, history: History, renamed: dict[str, str], name: str) -> None:
    ledger = Ledger(repo)
    for proposal_id in (*ledger.open_ids(), *ledger.decided_ids()):
        if record := Record.load(ledger, proposal_id):
            before = replace(record)
            # With a new base alone, another machine's proposal would add the text again.
            if record.commit in renamed:
                record.base = renamed.get(record.base, record.base)
                record.commit = renamed[record.commit]
            record.last_tip = record.last_tip and renamed.get(record.last_tip, record.last_tip)
            if record != before:
                record.store(ledger)
    ledger.follow_squashed(renamed)
    # By these, any machine can tell when somebody has pushed the old history back.
    if first := history.first_changed(history.changing_below(repo.main)):
        ledger.put_document(REWRITTEN, f"{name}-{first[0][:8]}", {"by": name, "first": first})
    ledger.save("Follow a rewritten history")
