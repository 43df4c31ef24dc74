"""Whether a sentence is news, or stands in the wiki already."""

import re
from functools import cached_property, lru_cache

from minne_git.formats.citations import without_citations
from minne_git.markdown.quoting import as_plain_text
from minne_git.pages.draft import Draft
from minne_git.writers.builtin.turns import Sentence

_DISTINCTIVE_WORDS = 5  # Fewer, as in `I will do it`, mean something else on another page.
_QUOTE = re.compile(r"“(.*)”")


class Novelty:
    """Remembers what it is asked, so a sentence is new only once."""

    def __init__(self, draft: Draft) -> None:
        self._pages = dict(draft.pages)
        self._said: dict[str, set[str]] = {}

    def is_new_to_wiki(self, sentence: Sentence) -> bool:
        return len(sentence.content) < _DISTINCTIVE_WORDS or _add(self._everything, sentence)

    def is_new_to_page(self, sentence: Sentence, path: str) -> bool:
        if path not in self._said:
            self._said[path] = set(
                _sentences(self._pages[path].body) if path in self._pages else ()
            )
        return _add(self._said[path], sentence)

    @cached_property
    def _everything(self) -> set[str]:
        return {said for page in self._pages.values() for said in _sentences(page.body)}


def _add(known: set[str], sentence: Sentence) -> bool:
    """Add a sentence to those that are known, and say whether it was missing."""
    said = _plain(as_plain_text(sentence.text)) or sentence.text
    is_new = said not in known
    known.add(said)
    return is_new


@lru_cache(maxsize=8192)
def _sentences(body: str) -> frozenset[str]:
    """Return what a page says: each line's quote or else its words, whole and by sentence."""
    found: set[str] = set()
    for line in body.split("\n"):
        quote = _QUOTE.search(line)
        text = quote[1] if quote else without_citations(line).strip().removeprefix("- ")
        found.update(map(_plain, [text, *re.split(r"(?<=[.!?]) ", text)]))
    return frozenset(found)


def _plain(text: str) -> str:
    return text.lower().rstrip(".! ")
