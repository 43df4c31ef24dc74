"""Pruning: a day's snapshots go, whole, once its window has passed. The wiki is never touched."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

import pygit2

from minne_git import clock
from minne_git.errors import MinneError
from minne_git.formats.citations import day_of
from minne_git.repo.garbage import sweep
from minne_git.repo.ledger import Ledger
from minne_git.repo.packs import pack_loose
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.repo.unfinished import Unfinished
from minne_git.review.declined import Reasons
from minne_git.review.leftovers import drop_reflogs, is_a_proposal
from minne_git.review.proposal import KEPT, Record
from minne_git.review.stack import open_stack
from minne_git.search.index import Index
from minne_git.settings import Settings
from minne_git.upkeep.expiry import expiry, has_passed, window_of


@dataclass(frozen=True)
class Pruned:
    days: tuple[str, ...]
    snapshots: int
    unread: int  # Those of them that no pass had read.
    proposals: tuple[str, ...]  # Rejected ones, whose text went with their days.


def prune(repo: Repository, settings: Settings, index: Index, *, dry_run: bool = False) -> Pruned:
    with repo.exchanging(), repo.writing():
        finish_prune(repo, settings, index)
        _require_on_main(repo)
        sources = Sources(repo)
        sources.catch_up()
        days = [day for day, end in expiry(repo, settings).items() if has_passed(end)]
        window = window_of(settings)
        with open_stack(repo) as stack:
            unread = [citation for citation in sources.unread(stack.ledger) if citation.day in days]
            rejected = _expired_proposals(repo, stack.ledger, days, window)
        files = (sources.file(path) for day in days for path in sources.paths(day, stack.ledger))
        snapshots = sum(len(file.snapshots) for file in files if file)
        if not dry_run:
            # Other machines' proposals leave objects here, even if this one has no day to lose.
            if days or rejected or (window and len(repo.git.remotes)):
                refs = _refs_of(repo, days, rejected)
                Unfinished(repo, "prune").note(days=days, proposals=rejected, refs=refs)
                finish_prune(repo, settings, index)
            pack_loose(repo)
    return Pruned(tuple(days), snapshots, len(unread), tuple(rejected))


def finish_prune(repo: Repository, settings: Settings, index: Index) -> None:
    """Files go before refs, or they would be committed anew. The caller holds the write lock."""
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
    for day in days:
        folder = repo.root / "sources" / day
        if folder.is_symlink():
            folder.unlink()
        elif folder.exists():
            shutil.rmtree(folder)
    for name in _refs_of(repo, days, plan["proposals"]):
        repo.set_ref(name, None)
    Reasons(settings.state_folder()).drop(plan["proposals"])
    drop_reflogs(repo)
    traces = [f"{text}{day}".encode() for day in days for text in ("sources/", "\ndate: ")]
    sweep(repo, plan["refs"].values(), lambda found: _is_leftover(found, traces))
    index.erase_removed()
    unfinished.done()


def _require_on_main(repo: Repository) -> None:
    """The window is read from the folder's policy, and another commit may have a shorter one."""
    if repo.checked_out != repo.branch:
        raise MinneError(
            f"nothing expires while the folder is not on {repo.branch}",
            hint=f"run `git switch {repo.branch}` in the memory",
        )


def _expired_proposals(
    repo: Repository, ledger: Ledger, going: Collection[str], window: timedelta | None
) -> list[str]:
    """A rejected proposal goes with the first of its days, or else a window after its rejection."""
    if window is None:
        return []
    oldest = str(clock.now().date() - window)
    here = set(Sources(repo).days()) - set(going)

    def is_due(record: Record) -> bool:
        days = set(map(day_of, record.reads))
        return (record.decided or "") < oldest or any(day < oldest for day in days - here)

    records = (Record.load(ledger, name) for name in repo.refs(KEPT))
    return sorted(r.id for r in records if r and r.status == "rejected" and is_due(r))


def _refs_of(repo: Repository, days: Collection[str], proposals: Collection[str]) -> dict[str, str]:
    def is_going(name: str) -> bool:
        folder, _, last = name.rpartition("/")
        if name.startswith(CAPTURES):
            return last in days
        is_a_copy = name.startswith("refs/remotes/") and folder.endswith("/proposal")
        return last in proposals and (is_a_copy or name.startswith(KEPT))

    return {name: tip for name in repo.git.references if is_going(name) and (tip := repo.ref(name))}


def _is_leftover(found: pygit2.Object, traces: list[bytes]) -> bool:
    """Of a proposal that was restacked or never made, or of a capture that a kill cut short."""
    data = found.read_raw()
    return is_a_proposal(found) or any(trace in data for trace in traces)
