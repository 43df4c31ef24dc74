"""Erasing expired days and rejected proposals, in steps that can each be run again."""

import shutil
from collections.abc import Collection

from minne_git.repo.garbage import Stored, sweep
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.repo.unfinished import Unfinished
from minne_git.review.declined import Reasons
from minne_git.review.leftovers import drop_reflogs, is_a_proposal
from minne_git.review.proposal import KEPT
from minne_git.search.index import Index
from minne_git.settings import Settings


def erase_expired(
    repo: Repository, settings: Settings, index: Index, days: list[str], proposals: list[str]
) -> None:
    """The caller holds the exchange lock and the write lock."""
    refs = _refs_of(repo, days, proposals)
    Unfinished(repo, "prune").note(days=days, proposals=proposals, refs=refs)
    finish_prune(repo, settings, index)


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
    if days:  # The index holds no proposal, and erasing from it rewrites all of it.
        index.erase_removed()
    unfinished.done()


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
    """Of a proposal that was restacked or never made, or of a capture that a kill cut short."""
    return is_a_proposal(found) or any(trace in found.words for trace in traces)
