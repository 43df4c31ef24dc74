"""What the remote should hold, once everything that it offers has been taken in."""

from collections.abc import Iterator

from minne_git.notices import Notify
from minne_git.proposals.record import BRANCHES, Record
from minne_git.remote.pull import is_expired
from minne_git.remote.transport import RemoteRefs
from minne_git.repo import ledger
from minne_git.repo.ledger import INCOMING_LEDGER, SYNCED_LEDGER, SYNCED_MAIN, Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES
from minne_git.repo.tombstones import Tombstone
from minne_git.settings import Settings

Updates = dict[str, tuple[str | None, str | None]]  # From what, to what. None is no ref.


def updates_for(repo: Repository, settings: Settings, offer: RemoteRefs, notify: Notify) -> Updates:
    """Return the refs to push, if any. The caller holds the write lock."""
    shared = settings.items("share")
    # Main never goes ahead without the ledger, or a pull could not tell an older copy of the
    # remote from one whose last commits were dropped on purpose.
    if repo.main != offer.refs.get(offer.main_ref) and repo.ref(ledger.REF) == offer.refs.get(
        ledger.REF
    ):
        Ledger(repo).advance("Record a push")
    core = {offer.main_ref: repo.main, ledger.REF: repo.ref(ledger.REF)}
    wanted = core | dict(_proposals(repo, offer, "proposals" in shared, notify))
    wanted |= dict(_captures(repo, settings, offer, "captures" in shared))
    moves = {name: (offer.refs.get(name), tip) for name, tip in wanted.items()}
    changed = {name: move for name, move in moves.items() if move[0] != move[1]}
    if not changed:
        return {}
    # With these in every push, none can land after a forget that this machine has not heard of.
    return {name: moves[name] for name in core} | changed


def note_pushed(repo: Repository, offer: RemoteRefs, updates: Updates) -> None:
    for name, (_, tip) in updates.items():
        if not name.startswith(CAPTURES):
            repo.set_ref(offer.copy_of(name), tip)
    repo.set_ref(SYNCED_LEDGER, updates[ledger.REF][1])
    repo.set_ref(SYNCED_MAIN, updates[offer.main_ref][1])


def holds_forgotten(repo: Repository, offer: RemoteRefs) -> bool:
    """Say whether the remote has yet to take a forget."""
    if not (tip := offer.refs.get(offer.main_ref)):
        return False
    ledgers = (Ledger(repo), Ledger.at(repo, repo.ref(INCOMING_LEDGER)))
    here, there = ({tombstone.id for tombstone in Tombstone.every(one)} for one in ledgers)
    # A remote that moves refs one by one may have taken the ledger, and refused main.
    return bool(here - there) or (bool(here) and not repo.contains(repo.main, tip))


def _proposals(
    repo: Repository, offer: RemoteRefs, is_shared: bool, notify: Notify
) -> Iterator[tuple[str, str | None]]:
    here, there = Ledger(repo), Ledger.at(repo, repo.ref(INCOMING_LEDGER))
    for ref in {*offer.under(BRANCHES), *(BRANCHES + name for name in here.open_ids())}:
        name, tip = ref.removeprefix(BRANCHES), offer.refs.get(ref)
        record, published = Record.load(here, name), Record.load(there, name)
        copy = repo.ref(offer.copy_of(ref))
        if record is None or (tip and (published is None or published.commit != tip)):
            # Somebody has committed to it on the remote, and that is not ours to overwrite.
            if record and record.device == repo.device:
                notify(f"{record.branch} has been changed on {offer.remote}, and is left as it is.")
            yield ref, copy
        elif not record.is_open:
            yield ref, None
        elif record.device == repo.device:
            yield ref, record.commit if is_shared else None
        else:
            yield ref, copy


def _captures(
    repo: Repository, settings: Settings, offer: RemoteRefs, is_shared: bool
) -> Iterator[tuple[str, str | None]]:
    own = f"{CAPTURES}{repo.device}/"
    for name in {*offer.under(CAPTURES), *(own + day for day in repo.refs(own))}:
        tip = repo.ref(name)
        is_withheld = name.startswith(own) and not is_shared
        if tip is None or is_withheld or is_expired(repo, settings, name, tip):
            yield name, None
        else:
            yield name, tip
