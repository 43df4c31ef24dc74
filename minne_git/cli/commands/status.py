from collections.abc import Iterator

from minne_git.admin.status import Status
from minne_git.cli import output
from minne_git.cli.options import command, open_memory
from minne_git.search.state import IndexState
from minne_git.text.strings import count, listing

OLDER_PAGES = (
    "Pages of an earlier release list no decisions or actions; `minne sync --replay` proposes them."
)
_NOT_BUILT = {
    "missing": "not indexed yet; the first search does it",
    "busy": "another command is writing the index",
    "outdated": "another release wrote the index; the next search builds it again",
    "unusable": "the index is damaged; the next search builds it again",
}


@command("status", example="minne status --json")
def status_command() -> None:
    """Show what is unread and what is waiting for you."""
    status = open_memory().status()
    output.result(status, _report(status))


def _report(status: Status) -> Iterator[output.Line]:
    days = f"{count(status.source_days, 'day')}, the latest {status.latest_day}"
    uses_model = status.tokens_today or status.writer != "builtin"
    budget = f", of {status.day_tokens:,}" if status.day_tokens else ""
    unpushed = ", with changes to push" if status.unpushed else ""
    others = [name for name in status.available_writers if name != status.writer]
    rows = {
        "Memory": status.root,
        "Wiki": count(status.pages, "page"),
        "Sources": days if status.source_days else "none yet",
        "Unread": count(status.unread, "snapshot"),
        "Expiring": status.expiring_on
        and f"{count(status.expiring, 'unread snapshot')}, the first on {status.expiring_on}; "
        "`minne sync --all` reads them",
        "Expired": status.overdue
        and "some snapshots are past their time; `minne prune` erases them",
        "Proposals": f"{status.open_proposals} open",
        "Writer": status.writer + (f" (also available: {listing(others, 4)})" if others else ""),
        "Search": _search(status.index),
        "Watcher": status.watcher,
        "Remote": status.remote and status.remote + unpushed,
        "Tokens": f"{status.tokens_today:,} today{budget}" if uses_model else "",
        "Set aside": status.set_aside
        and f"{listing(list(status.set_aside))} (the model fails on it)",
        "Your edits": status.hand_edits and f"{listing(list(status.hand_edits))} (not committed)",
    }
    yield from ((output.styled(f"{k:<12}", bold=True), value) for k, value in rows.items() if value)
    if status.older_pages and not status.open_proposals:
        yield OLDER_PAGES
    if status.open_proposals:
        yield output.next_step("`minne review`")
    elif status.unread:
        yield output.next_step("`minne sync --all`")
    elif not status.source_days:
        yield output.next_step('`minne import ~/notes` or `minne capture "a note"`')


def _search(index: IndexState) -> str:
    if index.state != "built":
        return _NOT_BUILT[index.state]
    parts = [f"{count(index.sections, 'section')} indexed"]
    if index.changed_files:
        parts.append(f"{count(index.changed_files, 'file')} changed since")
    if index.keyword_only:
        parts.append(f"by keyword only ({index.keyword_only})")
    elif index.unembedded:
        parts.append(f"{index.unembedded:,} still to be embedded")
    elif index.model:
        parts.append(f"embedded with {index.model}")
    return ", ".join(parts)
