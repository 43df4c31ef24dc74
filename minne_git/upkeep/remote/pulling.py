"""Taking in what a remote offers: the ledger, then forgetting, then main, then captures."""

from dataclasses import dataclass

from minne_git import clock
from minne_git.callbacks import Notify
from minne_git.errors import MinneError
from minne_git.formats.pages import POLICY_FILE
from minne_git.formats.version import refuse_newer_policy
from minne_git.repo import ledger as ledgers
from minne_git.repo.ledger import INCOMING_LEDGER, SYNCED_LEDGER, SYNCED_MAIN, Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.repo.tombstones import Tombstone
from minne_git.repo.unfinished import Unfinished
from minne_git.repo.working import advance_main, replace_main, save_hand_edits
from minne_git.review.authorship import lines_added
from minne_git.review.claims import short_hash
from minne_git.review.proposal import MERGE_WRITER, Record
from minne_git.review.stack import open_stack
from minne_git.search.index import Index
from minne_git.settings import Settings
from minne_git.upkeep.forgetting.choosing import widened
from minne_git.upkeep.forgetting.erasing import REWRITTEN, finish_forget, promise, require_quiet
from minne_git.upkeep.remote import captures, mains
from minne_git.upkeep.remote.fetching import Offer
from minne_git.upkeep.remote.handover import hand_over, open_unhooked
from minne_git.upkeep.remote.ledgers import merged_ledger
from minne_git.upkeep.remote.twins import rename_if_twin


@dataclass
class Exchanged:
    remote: str
    files: tuple[str, ...] = ()  # What changed on main here.
    days: int = 0  # Of captures that arrived.
    proposals: int = 0  # Other machines', which are open and can be decided here.
    conflicts: tuple[str, ...] = ()  # The proposals that were opened for them.
    forgotten: int = 0  # Other machines' forgets, carried out here.
    rewritten: bool = False  # The remote's history had been rewritten, and was followed.
    sent: tuple[str, ...] = ()  # The remote's refs that a push moved or deleted.


def take_in(
    repo: Repository,
    settings: Settings,
    index: Index,
    offer: Offer,
    result: Exchanged,
    notify: Notify,
) -> None:
    """Adds to `result`. The caller holds the exchange lock and the write lock."""
    require_same_memory(repo, offer)
    theirs = repo.ref(INCOMING_LEDGER)
    save_hand_edits(repo, notify)
    Sources(repo).catch_up()
    # A remote whose ledger went back too is an older copy, and no decision to drop anything.
    synced = repo.ref(SYNCED_LEDGER)
    is_the_same_remote = bool(theirs and synced and repo.contains(theirs, synced))
    if theirs:
        rename_if_twin(repo, theirs, notify)
    result.forgotten += _merge_ledger_and_forget(repo, settings, index, offer, theirs)
    before = repo.tree(repo.main)
    if tip := repo.ref(offer.copy_of(offer.main_ref)):
        shared = repo.ref(SYNCED_MAIN) if is_the_same_remote else None
        if shared and not repo.contains(tip, shared):
            result.rewritten, joined = True, mains.follow(repo, repo.main, tip, shared)
        else:
            joined = mains.merge(repo, repo.main, tip, offer.remote)
        result.conflicts += _move_main(repo, joined)
    repo.set_ref(SYNCED_MAIN, tip)
    repo.set_ref(SYNCED_LEDGER, theirs)
    result.files = tuple(sorted({*result.files, *before.differences(repo.tree(repo.main))}))
    result.days += captures.land(repo, settings)
    with open_stack(repo) as stack:
        stack.restack()
        result.proposals = sum(record.device != repo.device for record in stack.open)


def finish_pull(repo: Repository) -> tuple[str, ...]:
    """Return the proposals that this opens for conflicts. The caller holds the write lock."""
    unfinished, opened = Unfinished(repo, "pull"), []
    plan = unfinished.read()
    # A move that only drops commits is to a commit that the old main contains too.
    if plan.get("old_main", repo.main) != repo.main and repo.contains(repo.main, plan["main"]):
        ledger = Ledger(repo)
        for record in filter(None, (Record.load(ledger, name) for name in plan["moved"])):
            record.commit = plan["moved"][record.id]
            record.base = repo.parent(record.commit) or record.commit
            record.store(ledger)
        for name, (base, tree) in plan["conflicts"].items():
            record = Record(
                name, MERGE_WRITER, edited=lines_added(repo.tree(base), repo.tree(tree))
            )
            if not ledger.record(name):
                open_unhooked(repo, ledger, record, base, tree)
            opened.append(name)
        ledger.save("Record what a pull did")
    if "landing" in plan:
        captures.finish_landing(repo)
    unfinished.done()
    return tuple(opened)


def require_same_memory(repo: Repository, offer: Offer) -> None:
    if not (tip := repo.ref(offer.copy_of(offer.main_ref))):
        return
    refuse_newer_policy(repo.tree(tip).get(POLICY_FILE, b""))
    ours, theirs = repo.ref(ledgers.REF), repo.ref(INCOMING_LEDGER)
    if not (repo.merge_base(repo.main, tip) or (ours and theirs and repo.merge_base(ours, theirs))):
        raise MinneError(
            f"the remote {offer.remote} holds another memory, or some other repository",
            hint="to use that one here, `minne clone` it; to share this one, use an empty remote",
        )


def _merge_ledger_and_forget(
    repo: Repository, settings: Settings, index: Index, offer: Offer, theirs: str | None
) -> int:
    with open_stack(repo) as stack:
        waiting, ours = list(stack.open), repo.ref(ledgers.REF)
    merged = Ledger.at(repo, merged_ledger(repo, ours, theirs) if theirs else ours)
    known_here, known_there = (
        {tombstone.id for tombstone in Tombstone.every(Ledger.at(repo, commit))}
        for commit in (ours, theirs)
    )
    back = _pushed_back(repo, merged, repo.ref(offer.copy_of(offer.main_ref)))
    in_force = Tombstone.in_force(merged)
    arrived = [tombstone for tombstone in in_force if tombstone.id not in known_here]
    # What came from a remote that has not heard of a forget may hold the text again.
    due = [t for t in in_force if t.id in back or (offer.refs and t.id not in known_there)]
    if due := [*arrived, *due, *filter(None, (widened(repo, t) for t in arrived))]:
        with repo.passing():
            require_quiet(repo)
            promise(repo, due)
            _adopt(repo, waiting, merged)
            finish_forget(repo, settings, index)
    else:
        _adopt(repo, waiting, merged)
    return len(arrived)


def _adopt(repo: Repository, waiting: list[Record], merged: Ledger) -> None:
    hand_over(repo, waiting, merged)
    merged.save("Hand over proposals that were decided elsewhere")
    merged.make_current()


def _pushed_back(repo: Repository, ledger: Ledger, theirs: str | None) -> set[str]:
    """Tombstones whose old history plain git has merged in again, here or there."""
    tips = list(filter(None, (repo.main, theirs)))
    return {
        rewrite["by"]
        for rewrite in ledger.documents(REWRITTEN).values()
        if any(repo.contains(tip, old) for old in rewrite["first"] for tip in tips)
    }


def _move_main(repo: Repository, joined: mains.Joined) -> tuple[str, ...]:
    if joined.commit == repo.main:
        return ()
    ledger = Ledger(repo)
    decided = (Record.load(ledger, name) for name in ledger.decided_ids() if joined.renamed)
    day = f"{clock.now():%Y%m%d}"
    Unfinished(repo, "pull").note(
        old_main=repo.main,
        main=joined.commit,
        moved={r.id: joined.renamed[r.commit] for r in decided if r and r.commit in joined.renamed},
        conflicts={f"{day}-{short_hash(*pair)[:5]}": pair for pair in joined.conflicts},
    )
    try:
        is_ahead = repo.contains(joined.commit, repo.main)
        (advance_main if is_ahead else replace_main)(repo, joined.commit)
    finally:
        opened = finish_pull(repo)
    return opened
