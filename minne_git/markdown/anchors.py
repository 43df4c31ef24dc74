"""The places inside a note that a link can name: `#Heading`, `#Heading#Subheading`, `#^block`."""

import re
from collections import Counter
from functools import cached_property

from minne_git.markdown import frontmatter
from minne_git.markdown.scan import find_prose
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
        self._body = body = frontmatter.body(text) + "\n"
        prose = find_prose(body)
        self.headings = [found.title for found in prose if found.level]
        self._levels = [(heading_key(p.title), p.level) for p in prose if p.level]
        self._keys = {key for key, _ in self._levels}
        self.blocks = {
            name.lower() for p in prose for name in BLOCK_ID.findall(body, p.start, p.end)
        }

    def has(self, anchor: str) -> bool:
        if anchor.startswith("^"):
            return anchor[1:].lower() in self.blocks
        wanted = [heading_key(part) for part in anchor.split("#") if part]
        if len(wanted) < 2 or not self._keys.issuperset(wanted):
            return self._keys.issuperset(wanted)
        above = 0
        for key, level in self._levels:
            if wanted and key == wanted[0] and level > above:
                above, wanted = level, wanted[1:]
        return not wanted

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


def _web_key(text: str) -> str:
    # Sites differ in what they do with spaces and signs, so only letters and digits count.
    return "".join(filter(str.isalnum, caseless(text)))
