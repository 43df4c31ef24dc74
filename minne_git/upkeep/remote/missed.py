"""Forgets that were made, and then ended with `--allow`, since this machine last pulled."""

from minne_git.repo.ledger import INCOMING_LEDGER, REF, Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.tombstones import Tombstone
from minne_git.search.index import Index
from minne_git.settings import Settings
from minne_git.upkeep.forgetting.erasing import finish_forget, promise, require_quiet
from minne_git.upkeep.remote.fetching import Offer
from minne_git.upkeep.remote.pulling import require_same_memory


def erase_missed(repo: Repository, settings: Settings, index: Index, offer: Offer) -> int:
    """Return how many there were. If there were any, what was fetched is gone.

    It may hold the text as it was written again since, which is not to be erased.
    """
    with repo.writing():
        if not (missed := _missed(repo)):
            return 0
        require_same_memory(repo, offer)
        with repo.passing():
            require_quiet(repo)
            for name in offer.refs.keys() - {REF}:
                repo.set_ref(offer.copy_of(name), None)
            promise(repo, missed)
            finish_forget(repo, settings, index)
    return len(missed)


def _missed(repo: Repository) -> list[Tombstone]:
    ours, theirs = repo.ref(REF), repo.ref(INCOMING_LEDGER)
    if not (ours and theirs):
        return []
    there = Ledger.at(repo, theirs)
    known = {
        tombstone.id for tombstone in (*Tombstone.every(Ledger(repo)), *Tombstone.in_force(there))
    }
    missed = [tombstone for tombstone in Tombstone.every(there) if tombstone.id not in known]
    # A plain git clone has a ledger of its own, and a history that may be from after them.
    return missed if missed and repo.merge_base(ours, theirs) else []
