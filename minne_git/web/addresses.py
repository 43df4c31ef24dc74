"""The address of each thing that can be looked at."""

from urllib.parse import quote, urlencode

from minne_git.markdown.anchors import heading_key
from minne_git.review.evidence import Evidence


class Addresses:
    def __init__(self, base: str) -> None:
        self._base = base

    def __call__(self, path: str = "", /, **query: object) -> str:
        given = urlencode({name: value for name, value in query.items() if value}, errors="replace")
        return f"{self._base}/{quote(path, errors='replace')}{'?' if given else ''}{given}"

    def page(self, path: str, anchor: str = "", **query: object) -> str:
        return self(f"page/{path}", **query) + (f"#{quote(heading_id(anchor))}" if anchor else "")

    def snapshot(self, citation: str, **query: object) -> str:
        return self("snapshot", citation=citation, **query) + ("#passage" if query else "")

    def passage(self, evidence: Evidence) -> str:
        return self.snapshot(evidence.citation, start=evidence.start, size=len(evidence.passage))


def heading_id(heading: str) -> str:
    """Prefixed, so that no heading can take the id of a part of the site."""
    return "h-" + heading_key(heading.rpartition("#")[2]).replace(" ", "-")
