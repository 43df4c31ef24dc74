"""The state of a memory at a glance."""

from dataclasses import dataclass, field
from datetime import timedelta

from minne_git import clock
from minne_git.forget.prune import expiry, has_passed
from minne_git.formats.pages import is_page
from minne_git.formats.views import has_views
from minne_git.models.available import available_writers
from minne_git.pages.wiki import daily_path
from minne_git.proposals.stack import open_stack
from minne_git.repo.hand_edits import hand_edits
from minne_git.repo.ledger import FORGOTTEN, SYNCED_LEDGER, SYNCED_MAIN, Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.search.state import IndexState, index_state
from minne_git.settings import Settings
from minne_git.watch.state import watching
from minne_git.writers.budget import spent_today
from minne_git.writers.failures import Failures

_WARNING = timedelta(days=7)
_DAYS_LOOKED_AT = 2


@dataclass(frozen=True)
class Status:
    root: str
    pages: int
    source_days: int
    latest_day: str | None
    unread: int
    open_proposals: int
    hand_edits: tuple[str, ...]
    writer: str
    tokens_today: int
    day_tokens: int  # The budget; 0 is none.
    set_aside: tuple[str, ...]
    expiring: int = 0  # Unread snapshots that expire within a week.
    expiring_on: str | None = None  # When the first of them does.
    overdue: bool = False  # Whether the oldest day has expired, and waits for a prune.
    watcher: str = "stopped"  # Or `running`, or `paused`.
    remote: str | None = None
    unpushed: bool = False  # Whether the remote lacks a change to main, or a forget.
    available_writers: tuple[str, ...] = ()  # Model writers with a key or a program here.
    index: IndexState = field(default_factory=IndexState)
    older_pages: bool = False  # An earlier release wrote some, from snapshots that are still here.


def status(repo: Repository, settings: Settings) -> Status:
    sources = Sources(repo)
    sources.catch_up()
    with open_stack(repo) as stack:
        unread, waiting = sources.unread(stack.ledger), len(stack.open)
    days = sources.days()
    ends = expiry(repo, settings, {*days[:1], *(citation.day for citation in unread)})
    watcher, remote = watching(settings), settings.text("remote")
    soon = clock.now().date() + _WARNING
    expiring = [end for citation in unread if (end := ends.get(citation.day)) and end <= soon]
    return Status(
        root=str(repo.root),
        pages=sum(map(is_page, repo.tree(repo.main))),
        source_days=len(days),
        latest_day=days[-1] if days else None,
        unread=len(unread),
        open_proposals=waiting,
        hand_edits=tuple(hand_edits(repo)),
        writer=settings.text("writer"),
        tokens_today=spent_today(settings).tokens,
        day_tokens=int(settings.text("day_tokens")),
        set_aside=tuple(map(str, filter(Failures(settings).is_set_aside, unread))),
        expiring=len(expiring),
        expiring_on=str(min(expiring)) if expiring else None,
        overdue=any(map(has_passed, ends.values())),
        watcher=watcher.state,
        remote=remote or None,
        available_writers=available_writers(),
        unpushed=bool(remote) and _is_ahead(repo),
        index=index_state(repo, settings),
        older_pages=_has_older_pages(repo, days),
    )


def _has_older_pages(repo: Repository, days: list[str]) -> bool:
    """Judge by the pages of the oldest days, so that the answer is quick in any memory."""
    main = repo.tree(repo.main)
    pages = [page for day in days[:_DAYS_LOOKED_AT] if (page := main.get(daily_path(day)))]
    return bool(pages) and not any(map(has_views, pages))


def _is_ahead(repo: Repository) -> bool:
    """Say whether the remote lacks a change to main, or a forget."""
    if repo.ref(SYNCED_MAIN) != repo.main:
        return True
    pushed = Ledger.at(repo, repo.ref(SYNCED_LEDGER))
    return bool(Ledger(repo).documents(FORGOTTEN).keys() - pushed.documents(FORGOTTEN).keys())
