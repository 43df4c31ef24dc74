"""Filing by vocabulary: a text goes to the one page whose rare words it shares.

A wrong page misleads and an unassigned quote costs nothing, so it answers only when sure.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Generic, TypeVar

from minne_git.review.terms import terms
from minne_git.writers.builtin import words

_TITLE_WEIGHT = 2
_LEAST_EVIDENCE = 4  # Words that one page alone has. A word of its title counts double.
_LEAST_SHARE = 0.5  # Of the text's words, unless one of them is in the title.
_LEAD = 2  # Over the next best page.

Label = TypeVar("Label")


class Classifier(Generic[Label]):
    def __init__(self, pages: Mapping[Label, tuple[str, str]]) -> None:
        """`pages` gives each page's title and text."""
        self._weights: dict[str, dict[Label, int]] = defaultdict(dict)
        for label, (title, text) in pages.items():
            for weight, found in ((1, _terms(text)), (_TITLE_WEIGHT, _terms(title))):
                for term in found:
                    self._weights[term][label] = weight

    def classify(self, text: str) -> Label | None:
        found = _terms(text)
        scores: dict[Label, list[float]] = defaultdict(list)
        for pages in (self._weights[term] for term in found if term in self._weights):
            for label, weight in pages.items():
                scores[label].append(weight / math.sqrt(len(pages)))
        ranked = sorted(scores, key=lambda label: math.fsum(scores[label]), reverse=True)
        best, second, *_ = [*(math.fsum(scores[label]) for label in ranked[:2]), 0, 0]
        if best < max(_LEAST_EVIDENCE, _LEAD * second):
            return None
        page = ranked[0]
        is_in_title = any(self._weights.get(term, {}).get(page) == _TITLE_WEIGHT for term in found)
        return page if is_in_title or len(scores[page]) >= _LEAST_SHARE * len(found) else None


def _terms(text: str) -> set[str]:
    telling = (word for word in words.subject_words(text) if not word[0].isdigit())
    return set(terms(" ".join(telling)))
