"""Whether the wiki says something already."""

import re
from functools import cached_property

from minne_git.markdown.quoting import inert
from minne_git.writers.builtin.turns import Sentence
from minne_git.writers.draft import Draft

_DISTINCTIVE_WORDS = 5  # Fewer, as in `I will do it`, mean something else on another page.
_OPENS = ("“", "\n", "- ", ". ", "! ", "? ")
_CLOSES = re.compile(r"[.!]* ?(?:”|$|\(?`sources/)|[.!]+ ", re.MULTILINE)


class Novelty:
    """Remembers what it is asked, so a sentence is new only once."""

    def __init__(self, draft: Draft) -> None:
        self._pages = dict(draft.pages)
        self._asked: set[tuple[str | None, str]] = set()

    def is_new_to_wiki(self, sentence: Sentence) -> bool:
        if len(sentence.content) < _DISTINCTIVE_WORDS:
            return True
        return self._is_new(sentence, None, self._everything)

    def is_new_to_page(self, sentence: Sentence, path: str) -> bool:
        page = self._pages.get(path)
        return self._is_new(sentence, path, page.body.lower() if page else "")

    def _is_new(self, sentence: Sentence, path: str | None, text: str) -> bool:
        said = inert(sentence.text).lower().rstrip(".!") or sentence.text
        is_new = (path, said) not in self._asked and not _says(text, said)
        self._asked.add((path, said))
        return is_new

    @cached_property
    def _everything(self) -> str:
        return "\n".join(page.body for page in self._pages.values()).lower()


def _says(text: str, sentence: str) -> bool:
    """As a whole sentence: `Deposit is 4000` does not say `Deposit is 400`."""
    at = text.find(sentence)
    while at >= 0:
        if text.endswith(_OPENS, 0, at) and _CLOSES.match(text, at + len(sentence)):
            return True
        at = text.find(sentence, at + 1)
    return False
