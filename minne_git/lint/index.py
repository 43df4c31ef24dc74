"""Lines of index.md that no longer say what their page says."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from minne_git.formats.index import HEADINGS
from minne_git.formats.pages import INDEX
from minne_git.lint.findings import Finding, finding
from minne_git.lint.links import LinkRules
from minne_git.lint.page import Scan
from minne_git.markdown.links import place_links
from minne_git.text.strings import one_line

ENTRY = re.compile(r"[-*+] \[\[([^\[\]|#]++)(?:\|[^\[\]]*+)?\]\] +[—–-] +(\S.*)")
_TYPES = {f"## {heading}".casefold(): kind for kind, heading in HEADINGS.items()}


class Stale(NamedTuple):
    line: int
    page: str | None  # None if it is gone.
    is_misfiled: bool = False


def stale_lines(scans: Mapping[str, Scan], links: LinkRules) -> list[Stale]:
    """Find the outdated lines among those in Minne's form under its five headings."""
    text, section = scans[INDEX].text, None
    stale, right = [], set()
    for number, line in enumerate(text.split("\n"), start=1):
        if line.startswith("#"):
            section = _TYPES.get(line.rstrip().casefold())
        elif section and (entry := ENTRY.fullmatch(line)):
            path = links.file_for(entry[1], INDEX)
            values = scans[path].values if path and path in scans else {}
            kind, summary = str(values.get("type")), values.get("summary")
            if kind == section and (
                entry[2] == summary or one_line(entry[2]) == one_line(str(summary))
            ):
                right.add(path)
            elif path is None or (kind in HEADINGS and isinstance(summary, str)):
                stale.append(Stale(number, path, kind != section))
    # A second line about a page that is rightly listed is the owner's, and so is one in code.
    stale = [found for found in stale if found.page not in right]
    linked = {placed.link.line for placed in place_links(text)} if stale else set()
    return [found for found in stale if found.line in linked]


def check_index(scans: Mapping[str, Scan], links: LinkRules) -> Iterator[Finding]:
    for line, path, is_misfiled in stale_lines(scans, links):
        if path and is_misfiled:
            message = f"{path} belongs under {HEADINGS[scans[path].field('type')]}"
            yield finding("index_stale", INDEX, line, message)
        elif path:
            yield finding("index_stale", INDEX, line, f"{path} has another summary now")
