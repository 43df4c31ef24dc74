"""`minne prune`: when each day of snapshots expires, and erasing it then. The wiki stays."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.formats.citations import day_of
from minne_git.proposals.drafts import Reasons
from minne_git.proposals.messages import drop_reflogs, is_a_proposal
from minne_git.proposals.record import KEPT, Record
from minne_git.proposals.stack import open_stack
from minne_git.repo.disk import remove
from minne_git.repo.garbage import delete_garbage, pack_loose
from minne_git.repo.journal import Journal
from minne_git.repo.ledger import Ledger
from minne_git.repo.objects import Stored
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.repo.unfinished import Unfinished
from minne_git.search.index import Index
from minne_git.settings import Settings

_FOREVER = 365 * 1000  # Days. Any more would run off the calendar.


def expiry(
    repo: Repository, settings: Settings, only: Collection[str] | None = None
) -> dict[str, date | None]:
    """Map each stored day to the day on which it goes."""
    if only is not None and not only:
        return {}
    tips: dict[str, list[str]] = {day: [] for day in Sources(repo).days()}
    for name, tip in repo.refs(CAPTURES, ending=only).items():
        tips.setdefault(name.rpartition("/")[2], []).append(tip)
    window, days = (
        retention_window(settings),
        (day for day in sorted(tips) if not only or day in only),
    )
    return {day: expiry_date(repo, day, tips[day], window) for day in days}


def retention_window(settings: Settings) -> timedelta | None:
    days = int(settings.text("retention_days"))
    return timedelta(days=days) if 0 < days < _FOREVER else None


def expiry_date(
    repo: Repository, day: str, tips: Iterable[str], window: timedelta | None
) -> date | None:
    """Return when a day expires, counted from its date or its last import, whichever is later."""
    now = clock.now()
    imported = (datetime.fromtimestamp(repo.commit(tip).commit_time, now.tzinfo) for tip in tips)
    try:
        last = max(date.fromisoformat(day), max(imported, default=now).date())
        return last + window + timedelta(days=1) if window else None
    except (ValueError, OverflowError):  # No real date, so the folder is not of our making.
        return None


def has_passed(end: date | None) -> bool:
    return end is not None and end <= clock.now().date()


@dataclass(frozen=True)
class Pruned:
    days: tuple[str, ...]
    snapshots: int
    unread: int  # Those of them that no pass had read.
    proposals: tuple[str, ...]  # Rejected ones, whose text went with their days.


def prune(repo: Repository, settings: Settings, index: Index, *, dry_run: bool = False) -> Pruned:
    with repo.exchanging(), repo.writing():
        _require_on_main(repo)
        sources = Sources(repo)
        sources.catch_up()
        days = [day for day, end in expiry(repo, settings).items() if has_passed(end)]
        window = retention_window(settings)
        with open_stack(repo) as stack:
            unread = [citation for citation in sources.unread(stack.ledger) if citation.day in days]
            rejected = _expired_proposals(repo, stack.ledger, days, window)
        files = (sources.file(path) for day in days for path in sources.paths(day, stack.ledger))
        snapshots = sum(len(file.snapshots) for file in files if file)
        if not dry_run:
            # Other machines' proposals leave objects here, even if this one has no day to lose.
            if days or rejected or (window and repo.remotes()):
                erase_expired(repo, settings, index, days, rejected)
            pack_loose(repo)
    return Pruned(tuple(days), snapshots, len(unread), tuple(rejected))


def _require_on_main(repo: Repository) -> None:
    """Refuse unless main is checked out. Another commit may have a shorter window."""
    if repo.checked_out != repo.branch:
        raise MinneError(
            f"nothing expires while the folder is not on {repo.branch}",
            hint=f"run `git switch {repo.branch}` in the memory",
        )


def _expired_proposals(
    repo: Repository, ledger: Ledger, going: Collection[str], window: timedelta | None
) -> list[str]:
    """Return the rejected proposals that expire.

    One goes with the first of its days, or else a window after its rejection.
    """
    if window is None:
        return []
    oldest = str(clock.now().date() - window)
    here = set(Sources(repo).days()) - set(going)

    def is_due(record: Record) -> bool:
        days = set(map(day_of, record.reads))
        return (record.decided or "") < oldest or any(day < oldest for day in days - here)

    records = (Record.load(ledger, name) for name in repo.refs(KEPT))
    return sorted(r.id for r in records if r and r.status == "rejected" and is_due(r))


def erase_expired(
    repo: Repository, settings: Settings, index: Index, days: list[str], proposals: list[str]
) -> None:
    """Erase days and proposals. The caller holds the exchange lock and the write lock."""
    refs = _refs_of(repo, days, proposals)
    Unfinished(repo, "prune").note(days=days, proposals=proposals, refs=refs)
    finish_prune(repo, settings, index)


def finish_prune(repo: Repository, settings: Settings, index: Index) -> None:
    """Carry out a planned prune.

    The caller holds the write lock. Files go before refs, or they would be committed anew.
    """
    if not (unfinished := Unfinished(repo, "prune")):
        return
    plan, sources, ledger = unfinished.read(), Sources(repo), Ledger(repo)
    # A day that something has been imported into since the plan was made has a new window.
    now = _refs_of(repo, plan["days"], plan["proposals"])
    renewed = {
        name.rpartition("/")[2] for name, tip in now.items() if plan["refs"].get(name) != tip
    }
    days = set(plan["days"]) - renewed
    own = {path for day in days for path in sources.own_paths(day)}
    ledger.mark_read([citation for citation in ledger.unread() if citation.path in own])
    ledger.save("Record snapshots that expired unread")
    for day in sorted(days):
        _erase_day(repo, day, [name for name in now if name.endswith(f"/{day}")])
    for name in _refs_of(repo, (), plan["proposals"]):
        repo.set_ref(name, None)
    Reasons(settings.state_folder()).drop(plan["proposals"])
    drop_reflogs(repo)
    traces = [f"{text}{day}".encode() for day in days for text in ("sources/", "\ndate: ")]
    delete_garbage(repo, plan["refs"].values(), lambda found: _is_leftover(found, traces))
    if days:  # The index holds no proposal, and erasing from it rewrites all of it.
        index.erase_removed()
    unfinished.done()


def _erase_day(repo: Repository, day: str, refs: list[str]) -> None:
    """Delete a day's files and refs, unless something has just been captured into it."""
    with repo.appending():
        waiting = Journal(repo).waiting().values()
        if not any(day_of(path) == day for appended in waiting for path in appended.paths):
            remove(repo.root / "sources" / day)
            for name in refs:
                repo.set_ref(name, None)


def _refs_of(repo: Repository, days: Collection[str], proposals: Collection[str]) -> dict[str, str]:
    def is_going(name: str) -> bool:
        folder, _, last = name.rpartition("/")
        if name.startswith(CAPTURES):
            return last in days
        is_a_copy = name.startswith("refs/remotes/") and folder.endswith("/proposal")
        return last in proposals and (is_a_copy or name.startswith(KEPT))

    return {
        name: tip
        for name, tip in repo.refs("", ending={*days, *proposals}).items()
        if is_going(name)
    }


def _is_leftover(found: Stored, traces: list[bytes]) -> bool:
    """Say whether the object is left over from a proposal, or a capture of an expired day."""
    return is_a_proposal(found) or any(trace in found.words for trace in traces)
