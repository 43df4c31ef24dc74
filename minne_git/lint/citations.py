"""The rules for citations, and for the source files behind them."""

import re
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Literal

from minne_git.formats.citations import INLINE, Citation, day_of, is_source
from minne_git.lint.files import impossible, is_real_time
from minne_git.lint.findings import Finding, finding
from minne_git.lint.page import Scan, key_line
from minne_git.markdown import frontmatter
from minne_git.text.encoding import decode_damaged

# A source file's bytes, or None if it is not there. A caller that only knows whether the file
# exists may say so, and its snapshot numbers are then taken on trust.
HasSource = Callable[[str], bytes | bool | None]

# Fences are matched only to step over them: captured text can hold a line like a heading.
_SNAPSHOT = re.compile(
    r"\n(?:## Snapshot 0*+([0-9]{1,9})\b|(`{3,}+)\w*+[^\S\n]*+(?:\n(?!\2[^\S\n]*+$).*+)*+\n?.*+)",
    re.MULTILINE,
)


class CitationRules:
    def __init__(self, has_source: HasSource) -> None:
        self._has_source = has_source
        self._sound: set[str] = set()
        self._files: dict[str, Literal["missing", "trusted", "read"]] = {}

    def check(self, path: str, page: Scan) -> list[Finding]:
        listed = page.values.get("sources")
        listed = listed if isinstance(listed, list) else []
        if self._sound.issuperset(listed) and self._sound.issuperset(INLINE.findall(page.text)):
            return []
        block, body = frontmatter.split(page.text)
        problems = {w: p for w in (*listed, *INLINE.findall(body)) if (p := self._problem(w))}
        if not problems:
            return []
        places = list(zip(listed, repeat(key_line(block, "sources"))))
        for number, line in enumerate(body.split("\n"), start=block.count("\n") + 1):
            if "`sources/" in line:
                places += ((written, number) for written in INLINE.findall(line))
        return [
            finding(problems[written][0], path, number, problems[written][1])
            for written, number in places
            if written in problems
        ]

    def _problem(self, written: str) -> tuple[str, str] | None:
        if written in self._sound:
            return None
        citation = Citation.parse(written)
        if not citation:
            example = "sources/2026-08-17/1400-mail.md#3"
            return "citation_invalid", f"`{written}` should look like {example}"
        if not is_real_time(day := day_of(citation.path)):
            return "date_impossible", f"{impossible(day)}, in {citation}"
        if citation.path not in self._files:
            self._files[citation.path] = self._look_at(citation.path)
        if self._files[citation.path] == "missing":
            return "citation_missing", f"{citation} is not on this machine; it may have expired"
        if self._files[citation.path] == "read" and str(citation) not in self._sound:
            return "snapshot_missing", f"{citation.path} has no snapshot {citation.number}"
        return None

    def _look_at(self, path: str) -> Literal["missing", "trusted", "read"]:
        data = self._has_source(path)
        if not isinstance(data, bytes):
            return "trusted" if data else "missing"
        self._sound.update(f"{path}#{number}" for number in snapshot_numbers(data))
        return "read"


def snapshot_numbers(data: bytes) -> set[int]:
    """Return the numbers that `parse_source` would read, but quicker."""
    text = decode_damaged(data)
    return {int(number) for number, _ in _SNAPSHOT.findall("\n" + text) if number}


def edited_snapshots(path: str, old: bytes, new: bytes) -> Iterator[Finding]:
    """Report snapshots that were changed or removed. A source file may only grow."""
    if not is_source(path) or new.startswith(old):
        return
    from dataclasses import replace

    from minne_git.formats.snapshots import parse_source

    now = parse_source(path, new).snapshots
    for number, was in parse_source(path, old).snapshots.items():
        kept = now.get(number)
        if kept is None or replace(kept, line=was.line) != was:
            message = f"snapshot {number} was {'changed' if kept else 'removed'}; only append here"
            yield finding("snapshot_edited", path, kept.line if kept else None, message)
