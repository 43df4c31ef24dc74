"""The places inside a note that a link can name: `#Heading`, `#Heading#Subheading`, `#^block`."""

import re
from collections import Counter
from functools import cached_property

from minne_git.markdown import frontmatter
from minne_git.markdown.scan import Prose, find_prose
from minne_git.text.folding import caseless

BLOCK_ID = re.compile(r"(?<![^\s\])])\^([A-Za-z0-9-]++)(?=[ \t|]*+$)", re.MULTILINE)
_PUNCTUATION = re.compile(r"""[!"#$%&()*+,.:;<=>?@^`{|}~/\[\]\\]""")
_HTML_ID = re.compile(r"""\b(?:id|name)=["']?([^\s"'<>]++)|\{ ?#([^\s{}]++)""")
_MARKUP = re.compile(r"\]\([^()\[\]]*+\)|</?[a-z][^<>]*+>")


def heading_key(text: str) -> str:
    """Return a heading as Obsidian compares it: without case and most punctuation."""
    return caseless(" ".join(_PUNCTUATION.sub(" ", text).split()))


class Anchors:
    def __init__(self, text: str) -> None:
        block, body = frontmatter.split(text)
        self._body, self._start = body + "\n", len(block)
        self._prose = prose = find_prose(self._body)
        self.headings = [found.title for found in prose if found.level]
        self._levels = [(heading_key(p.title), p) for p in prose if p.level]
        self._keys = {key for key, _ in self._levels}
        self._block_numbers = {
            name.lower(): index
            for index, p in enumerate(prose)
            for name in BLOCK_ID.findall(self._body, p.start, p.end)
        }
        self.blocks = set(self._block_numbers)

    def has(self, anchor: str) -> bool:
        if anchor.startswith("^"):
            return anchor[1:].lower() in self.blocks
        wanted = _heading_keys(anchor)
        if len(wanted) < 2 or not self._keys.issuperset(wanted):
            return self._keys.issuperset(wanted)
        return self._heading(wanted) is not None

    def span(self, anchor: str) -> tuple[int, int] | None:
        """Return where the section or block is in the text. No anchor stands for all the body."""
        if anchor.startswith("^"):
            index = self._block_numbers.get(anchor[1:].lower())
            found = None if index is None else self._block(index)
        else:
            found = self._section(anchor) if anchor else (0, len(self._body))
        if not found:
            return None
        return self._start + found[0], self._start + min(found[1], len(self._body) - 1)

    def _section(self, anchor: str) -> tuple[int, int] | None:
        headings = [heading for _, heading in self._levels]
        as_on_the_web = (h for h in headings if _web_key(h.title) == _web_key(anchor))
        found = self._heading(_heading_keys(anchor)) or next(as_on_the_web, None)
        if not found:
            return None
        later = (h.start for h in headings if h.start > found.start and h.level <= found.level)
        return found.start, next(later, len(self._body))

    def _heading(self, wanted: list[str]) -> Prose | None:
        """Follow a chain of headings, each below the one before, and return the last."""
        above = 0
        for key, heading in self._levels:
            if wanted and key == wanted[0] and heading.level > above:
                above, wanted = heading.level, wanted[1:]
                if not wanted:
                    return heading
        return None

    def _block(self, index: int) -> tuple[int, int]:
        found = self._prose[index]
        if not BLOCK_ID.fullmatch(self._body[found.start : found.end].strip()):
            return found.start, found.end
        # An id on a line of its own names the list, quote or table above it.
        above = self._body[: found.start].rstrip()
        return len(above) - len(above.rpartition("\n\n")[2]), len(above)

    def has_on_the_web(self, anchor: str) -> bool:
        """Say whether a site such as GitHub would find it, as `#two-words` or `#L12`."""
        is_builtin = re.fullmatch(r"top|readme|L[0-9]+(?:-L[0-9]+)?", anchor)
        return bool(is_builtin) or _web_key(anchor) in self._web_keys

    @cached_property
    def _web_keys(self) -> set[str]:
        plain = (_MARKUP.sub("", heading) for heading in self.headings)
        counts = Counter(map(_web_key, plain))
        repeats = {f"{key}{n}" for key, times in counts.items() for n in range(1, times)}
        ids = {_web_key(html or braced) for html, braced in _HTML_ID.findall(self._body)}
        return {*counts, *map(_web_key, self.headings), *repeats, *ids}


def _heading_keys(anchor: str) -> list[str]:
    return [heading_key(part) for part in anchor.split("#") if part]


def _web_key(text: str) -> str:
    # Sites differ in what they do with spaces and signs, so only letters and digits count.
    return "".join(filter(str.isalnum, caseless(text)))
