"""When each day of snapshots is due to go."""

from collections.abc import Collection, Iterable
from datetime import date, datetime, timedelta

from minne_git import clock
from minne_git.repo.repository import Repository
from minne_git.repo.sources import CAPTURES, Sources
from minne_git.settings import Settings

_FOREVER = 365 * 1000  # Days. Any more would run off the calendar.


def expiry(
    repo: Repository, settings: Settings, only: Collection[str] | None = None
) -> dict[str, date | None]:
    """Each stored day, and the day on which it goes."""
    if only is not None and not only:
        return {}
    tips: dict[str, list[str]] = {day: [] for day in Sources(repo).days()}
    for name, tip in repo.refs(CAPTURES, ending=only).items():
        tips.setdefault(name.rpartition("/")[2], []).append(tip)
    window, days = window_of(settings), (day for day in sorted(tips) if not only or day in only)
    return {day: end_of(repo, day, tips[day], window) for day in days}


def window_of(settings: Settings) -> timedelta | None:
    days = int(settings.text("retention_days"))
    return timedelta(days=days) if 0 < days < _FOREVER else None


def end_of(
    repo: Repository, day: str, tips: Iterable[str], window: timedelta | None
) -> date | None:
    """The window opens after the day itself, or after the last import into it if that is later."""
    now = clock.now()
    imported = (datetime.fromtimestamp(repo.commit(tip).commit_time, now.tzinfo) for tip in tips)
    try:
        last = max(date.fromisoformat(day), max(imported, default=now).date())
        return last + window + timedelta(days=1) if window else None
    except (ValueError, OverflowError):  # No real date, so the folder is not of our making.
        return None


def has_passed(end: date | None) -> bool:
    return end is not None and end <= clock.now().date()
