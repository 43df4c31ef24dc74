"""`minne forget`: preview, erase, and check by scanning."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from minne_git.errors import MinneError
from minne_git.formats.erasing.by_text import TextEraser, phrase_of
from minne_git.repo.ledger import SYNCED_LEDGER, Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.repo.tombstones import Tombstone
from minne_git.review.stack import open_stack
from minne_git.search.index import Index
from minne_git.settings import Settings
from minne_git.upkeep.forgetting import choosing
from minne_git.upkeep.forgetting.erasing import finish_forget, promise, require_quiet
from minne_git.upkeep.forgetting.history import read_history
from minne_git.upkeep.forgetting.receipt import Receipt, preview
from minne_git.upkeep.forgetting.scanning import scan


def forget(
    repo: Repository,
    settings: Settings,
    index: Index,
    *,
    citations: Sequence[str],
    text: str | None,
    day: date | None,
    dry_run: bool,
) -> Receipt:
    # No pass may run: it would propose what it had read before the forget.
    with repo.exchanging(), repo.passing(), repo.writing():
        require_quiet(repo)
        Sources(repo).catch_up()
        with open_stack(repo):
            tombstone = _tombstone(repo, citations, text, day)
        history = read_history(repo, tombstone.eraser())
        plan = preview(repo, tombstone, history, text)
        if dry_run:
            return plan
        promise(repo, [tombstone])
        deleted = finish_forget(repo, settings, index, history)
        eraser = tombstone.eraser()
        found = scan(repo, settings.state_folder(create=False), eraser)
    return replace(
        plan,
        erased=True,
        files=tuple(map(eraser.path, plan.files)),
        lines=(),
        deleted_objects=deleted,
        scanned_files=found.files,
        scanned_objects=found.objects,
        left=found.left,
    )


def allow(repo: Repository, text: str) -> bool:
    """Stop masking a forgotten phrase in what arrives. Say whether it was being masked."""
    phrase_of(text)  # Refuses what could never have been forgotten.
    with repo.writing():
        ledger = Ledger(repo)
        erasers = ((tombstone, tombstone.eraser()) for tombstone in Tombstone.in_force(ledger))
        matching = [
            tombstone
            for tombstone, eraser in erasers
            if isinstance(eraser, TextEraser) and eraser.phrase.is_all_of(text)
        ]
        _require_pushed(repo, matching)
        for tombstone in matching:
            tombstone.lift(ledger)
        ledger.save("Let a forgotten phrase in again")
    return bool(matching)


def _require_pushed(repo: Repository, tombstones: list[Tombstone]) -> None:
    """Only a tombstone that is in force keeps a pull from taking the old history back in."""
    if (synced := repo.ref(SYNCED_LEDGER)) and repo.remotes():
        pushed = Tombstone.every(Ledger.at(repo, synced))
        if any(tombstone not in pushed for tombstone in tombstones):
            raise MinneError(
                "that forget has not been pushed, so the remote would bring the old text back",
                hint="run `minne push`, and then allow it",
            )


def _tombstone(
    repo: Repository, citations: Sequence[str], text: str | None, day: date | None
) -> Tombstone:
    if [bool(citations), text is not None, day is not None].count(True) != 1:
        raise MinneError("say what to forget", hint="give citations, or a text, or a day")
    if text is not None:
        return choosing.for_text(text)
    return choosing.for_day(repo, day) if day else choosing.for_citations(repo, citations)
