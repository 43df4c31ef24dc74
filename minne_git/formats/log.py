"""log.md: one entry a pass, newest last."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from minne_git.formats.pages import Files, is_page, read_page, verb_for
from minne_git.markdown.links import link_to
from minne_git.text.strings import listing, with_blank_line

PASSES = ("bootstrap", "sync", "lint", "chat")
TIMESTAMP = r"[0-9]{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?"
HEADING = re.compile(rf"## ({TIMESTAMP}) +— +(\S(?:.*\S)?)\s*")


def append_entry(log: str, time: datetime, kind: str, message: str) -> str:
    from minne_git.text.dates import stamp  # Too slow to import for the commit hook.

    return _insert(log, f"## {stamp(time)} — {kind}\n\n{message}\n")


def describe(before: Files, after: Files, paths: list[str]) -> str:
    """Sum up a change for the log: `Created [[a]] and [[b]]. Updated [[c]].`"""
    groups: dict[str, list[str]] = {"Created": [], "Updated": [], "Removed": []}
    from minne_git.formats.views import is_written_on

    for path in (p for p in paths if is_page(p) and is_written_on(p, before, after)):
        page = read_page(after.get(path) or before.get(path))
        verb = verb_for(path, before, after, ("Created", "Updated", "Removed"))
        groups[verb].append(link_to(path, page.title if page else ""))
    said = [f"{verb} {listing(links, 12)}." for verb, links in groups.items() if links]
    return " ".join([*said, *_entries_changed(before, after, paths)])


def _entries_changed(before: Files, after: Files, paths: list[str]) -> Iterator[str]:
    """Count the changed entries. None is named, since any may be made private later."""
    from minne_git.formats.entries import ARCHIVE, is_entry

    verbs = Counter(
        verb_for(path, before, after, ("Added", "Updated", "Retired"))
        for path in paths
        if is_entry(path) and not (path.startswith(ARCHIVE) and _is_moved(path, paths))
    )
    for verb, number in verbs.items():
        yield f"{verb} {number} entries." if number > 1 else f"{verb} an entry."


def _is_moved(archived: str, paths: list[str]) -> bool:
    return archived.replace("/archive/", "/") in paths


def entries(log: str) -> list[str]:
    """Split the log into the text before the first entry, and then each entry."""
    return re.split(r"^(?=## )", log, flags=re.MULTILINE)


def merge_logs(base: str, ours: str, theirs: str) -> str:
    """Add and remove whole entries, so that this never conflicts."""
    (old_head, *old), (head, *kept), (new_head, *new) = map(entries, (base, ours, theirs))
    removed = Counter(map(str.strip, old)) - Counter(map(str.strip, new))
    added = Counter(map(str.strip, new)) - Counter(map(str.strip, old))
    parts = [new_head if head.strip() == old_head.strip() != new_head.strip() else head]
    for entry in kept:
        removed[entry.strip()] -= 1
        if removed[entry.strip()] < 0:
            parts.append(entry)
    log = "".join(parts)
    if len(parts) <= len(kept):
        log = log.rstrip("\n") + "\n"
    present = Counter(map(str.strip, kept)) - Counter(map(str.strip, old))
    for entry in (added - present).elements():
        log = _insert(log, entry + "\n")
    return log


def _insert(log: str, entry: str) -> str:
    parts = entries(log)
    at, time = len(parts), _time(entry)
    while at > 1 and time and (_time(parts[at - 1]) or time) > time:
        at -= 1
    earlier, later = "".join(parts[:at]), "".join(parts[at:])
    return with_blank_line(earlier) + entry + (later and "\n" + later)


def _time(entry: str) -> datetime | None:
    from minne_git.text.dates import first_time

    found = HEADING.fullmatch(entry.partition("\n")[0])
    return first_time(found[1]) if found else None
