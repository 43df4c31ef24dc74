"""Taking in what a remote offers: the ledger, then forgetting, then main, then captures."""

from contextlib import suppress
from dataclasses import dataclass, replace

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.forget.erase import REWRITTEN, finish_forget, require_git_at_rest, schedule_forget
from minne_git.forget.forget import local_tombstone
from minne_git.forget.prune import expiry_date, has_passed, retention_window
from minne_git.formats.citations import is_source
from minne_git.formats.pages import POLICY_FILE
from minne_git.formats.version import refuse_newer_policy
from minne_git.notices import Notify
from minne_git.proposals.main_views import save_edits_and_views, update_mains_views
from minne_git.proposals.messages import proposal_message
from minne_git.proposals.provenance import lines_added
from minne_git.proposals.record import BRANCHES, KEPT, MERGE_WRITER, Record
from minne_git.proposals.stack import open_stack
from minne_git.remote import merge
from minne_git.remote.merge import merged_ledger
from minne_git.remote.published import reject_closed
from minne_git.remote.transport import RemoteRefs
from minne_git.repo import ledger as ledgers
from minne_git.repo.garbage import delete_garbage
from minne_git.repo.hand_edits import advance_main, replace_main
from minne_git.repo.ledger import INCOMING_LEDGER, REF, SIGNED, SYNCED_LEDGER, SYNCED_MAIN, Ledger
from minne_git.repo.repository import DEVICE_KEY, Repository, new_device_name
from minne_git.repo.shared_files import FileChanged, change_file
from minne_git.repo.sources import CAPTURES, INCOMING, Sources
from minne_git.repo.tombstones import Tombstone
from minne_git.repo.unfinished import Unfinished
from minne_git.search.index import Index
from minne_git.settings import Settings
from minne_git.text.hashes import short_hash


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


def merge_remote(
    repo: Repository,
    settings: Settings,
    index: Index,
    offer: RemoteRefs,
    result: Exchanged,
    notify: Notify,
) -> None:
    """Merge what a remote offers into this memory, and add what happened to `result`.

    The caller holds the exchange lock and the write lock.
    """
    require_same_memory(repo, offer)
    theirs = repo.ref(INCOMING_LEDGER)
    save_edits_and_views(repo, notify)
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
            result.rewritten, joined = True, merge.follow_rewrite(repo, repo.main, tip, shared)
        else:
            joined = merge.merge_mains(repo, repo.main, tip, offer.remote)
        result.conflicts += _move_main(repo, joined)
        update_mains_views(repo)
    repo.set_ref(SYNCED_MAIN, tip)
    repo.set_ref(SYNCED_LEDGER, theirs)
    result.files = tuple(sorted({*result.files, *before.differences(repo.tree(repo.main))}))
    result.days += take_captures(repo, settings)
    with open_stack(repo) as stack:
        stack.restack()
        reject_closed(stack, offer, notify)
        result.proposals = sum(record.device != repo.device for record in stack.open)


def finish_pull(repo: Repository) -> tuple[str, ...]:
    """Finish a pull, and return the proposals that it opens. The caller holds the write lock."""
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
        finish_taking_captures(repo)
    unfinished.done()
    return tuple(opened)


def require_same_memory(repo: Repository, offer: RemoteRefs) -> None:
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
    repo: Repository, settings: Settings, index: Index, offer: RemoteRefs, theirs: str | None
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
    if due := [*arrived, *due, *filter(None, (local_tombstone(repo, t) for t in arrived))]:
        with repo.passing():
            require_git_at_rest(repo)
            schedule_forget(repo, due)
            _adopt(repo, waiting, merged)
            finish_forget(repo, settings, index)
    else:
        _adopt(repo, waiting, merged)
    return len(arrived)


def _adopt(repo: Repository, waiting: list[Record], merged: Ledger) -> None:
    _keep_rejected(repo, merged)
    hand_over(repo, waiting, merged)
    merged.save("Hand over proposals that were decided elsewhere")
    merged.make_current()


def _keep_rejected(repo: Repository, merged: Ledger) -> None:
    """Keep this machine's copy of each proposal that another has rejected, for History."""
    ledger = Ledger(repo)
    for name in set(ledger.open_ids()) - set(merged.open_ids()):
        was, now = Record.load(ledger, name), Record.load(merged, name)
        if was and now and now.status == "rejected" and was.exists(repo):
            repo.set_ref(KEPT + name, now.commit if now.exists(repo) else was.commit)


def _pushed_back(repo: Repository, ledger: Ledger, theirs: str | None) -> set[str]:
    """Return the tombstones whose old history plain git has merged in again, here or there."""
    tips = list(filter(None, (repo.main, theirs)))
    return {
        rewrite["by"]
        for rewrite in ledger.documents(REWRITTEN).values()
        if any(repo.contains(tip, old) for old in rewrite["first"] for tip in tips)
    }


def _move_main(repo: Repository, joined: merge.MergedMain) -> tuple[str, ...]:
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


def erase_missed(repo: Repository, settings: Settings, index: Index, offer: RemoteRefs) -> int:
    """Carry out forgets that were made and lifted since the last pull.

    Return how many. If there were any, what was fetched is dropped: it may hold the text as it was
    written again since, which is not to be erased.
    """
    with repo.writing():
        if not (missed := _missed(repo)):
            return 0
        require_same_memory(repo, offer)
        with repo.passing():
            require_git_at_rest(repo)
            for name in offer.refs.keys() - {REF}:
                repo.set_ref(offer.copy_of(name), None)
            schedule_forget(repo, missed)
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


def rename_if_twin(repo: Repository, theirs: str, notify: Notify) -> None:
    """Take a new device name if a copy of this folder has the same one.

    With one name they would number the same files, and overwrite each other's captures.
    """
    old, unseen = repo.device, repo.history(theirs, since=repo.ref(REF))
    if not any(commit.message.endswith(f"\n{SIGNED}: {old}\n") for commit in unseen):
        return
    with open_stack(repo) as stack:
        own = [record for record in stack.open if record.device == old]
    new, days = new_device_name(), repo.refs(f"{CAPTURES}{old}/")
    for day, tip in days.items():
        repo.set_ref(f"{CAPTURES}{new}/{day}", tip)
    repo.configure(DEVICE_KEY, new)
    ledger = Ledger(repo)
    ledger.add_device(new)
    for record in own:
        record.device = new
        record.store(ledger)
    ledger.save("Take a name of its own")
    for day in days:
        repo.set_ref(f"{CAPTURES}{old}/{day}", None)
    notify(
        f"Another copy of this memory is also called {old}, so this one is now {new}. If both "
        "captured from one app in the same hour, those citations differ between the two."
    )


def hand_over(repo: Repository, before: list[Record], merged: Ledger) -> None:
    """Give up the proposals that another machine has decided or taken over.

    Their branches are marked for deletion in the same write that makes `merged` the ledger.
    """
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
    """Open a proposal without the hook, for text that must be kept. Applying lints it."""
    before, after = repo.tree(base), repo.tree(tree)
    record.base, record.device = base, repo.device
    message = proposal_message(record, before, after)
    record.commit = repo.write_commit(after, [base], message, repo.owner(), repo.minne())
    repo.set_ref(BRANCHES + record.id, record.commit)
    record.store(ledger)


def is_expired(repo: Repository, settings: Settings, name: str, tip: str) -> bool:
    """Say whether a capture ref has expired. None has while another commit is checked out."""
    if repo.checked_out != repo.branch:
        return False
    return has_passed(expiry_date(repo, name.rpartition("/")[2], [tip], retention_window(settings)))


def take_captures(repo: Repository, settings: Settings) -> int:
    """Take in other machines' captures. Return how many days arrived or grew."""
    landing, refused = {}, []
    for rest, tip in repo.refs(INCOMING).items():
        name, here = CAPTURES + rest, repo.ref(CAPTURES + rest)
        if is_expired(repo, settings, name, tip):
            refused.append(tip)
        elif here != tip and not (here and rest.startswith(f"{repo.device}/")):
            landing[name] = [here, tip]
    if landing or refused:
        Unfinished(repo, "pull").note(landing=landing, refused=refused)
    finish_taking_captures(repo)
    return len(landing)


def finish_taking_captures(repo: Repository) -> None:
    """Write the fetched captures: refs first, or their files would pass for our own."""
    unfinished = Unfinished(repo, "pull")
    plan = unfinished.read()
    for name, (old, new) in plan.get("landing", {}).items():
        if repo.ref(name) == old:
            repo.set_ref(name, new)
        before, after = repo.tree(old), repo.tree(new)
        folder = f"sources/{name.rpartition('/')[2]}/"
        for path in (p for p in after.differences(before) if is_source(p) and p.startswith(folder)):
            file = repo.root / path
            with suppress(FileChanged):  # Somebody has edited it here.
                change_file(file, before.get(path) if file.exists() else None, after.get(path))
    for rest in repo.refs(INCOMING):
        repo.set_ref(INCOMING + rest, None)
    if plan.get("refused"):
        delete_garbage(repo, plan["refused"], lambda found: False)
    if "landing" in plan:
        unfinished.done()
