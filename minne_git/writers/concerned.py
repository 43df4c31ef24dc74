"""Finding the pages that a text probably concerns, proposed ones too, and where they stand."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from minne_git.evidence.terms import neighbours, terms
from minne_git.formats.claims import Claim
from minne_git.formats.pages import SUBJECT_TYPES, Page
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import unescaped
from minne_git.pages.draft import Draft
from minne_git.pages.views import now
from minne_git.pages.wiki import Wiki, newest_first
from minne_git.search.sections import without_hidden_text
from minne_git.text.strings import shorten

_MOST_ACTIONS, _LONGEST_CLAIM = 8, 300
_CONCERNED_FROM = 0.6


@dataclass(frozen=True)
class Concerned:
    path: str
    page: Page
    claims: tuple[Claim, ...]  # Its Now and its Open.

    def standing(self) -> str:
        """Tell where the subject stands. A page without claims is told by its summary."""
        summary = [] if self.claims else [without_hidden_text(self.page.summary)]
        return "\n".join([names_of(self.page), *summary, *map(for_reference, self.claims)])


def names_of(page: Page) -> str:
    aliases = f"; also {', '.join(page.aliases)}" if page.aliases else ""
    return f"{page.title} ({page.type}{aliases})"


def for_reference(claim: Claim) -> str:
    """Spell a claim with the id by which a model can name it."""
    said = shorten(unescaped(unlinked(claim.said)), _LONGEST_CLAIM)
    return f"[{claim.id}] {claim.date} {claim.kind}: {said}"


def ranked_pages(draft: Draft, text: str) -> dict[str, float]:
    """Rate each subject by how much of its name, and then of its summary, the text has.

    A word counts for less the more pages have it. The likeliest page comes first.
    """
    pages = {p: page for p, page in draft.pages.items() if page.type in SUBJECT_TYPES}
    pages = {path: page for path, page in pages.items() if not page.archive_of}
    about = {p: terms(f"{page.title} {page.summary}").keys() for p, page in pages.items()}
    spread, present = Counter(term for found in about.values() for term in found), terms(text)

    def share(words: str) -> float:
        rarity = {term: 1 / math.sqrt(spread[term] or 1) for term in terms(words)}
        return sum(rarity[term] for term in rarity if term in present) / (sum(rarity.values()) or 1)

    def named(name: str) -> float:
        """A long text has any name's words somewhere, so they count half unless side by side."""
        pairs = neighbours(name, 1)
        return share(name) / (1 if not pairs or pairs & side_by_side else 2)

    side_by_side = neighbours(text, 2)
    rated = {
        path: max(map(named, (page.title, *page.aliases))) + share(page.summary) / 2
        for path, page in pages.items()
    }
    # Of `Kiln` and `Kiln permit`, a text that names both is about the second.
    titles = {path: pages[path].title for path, rating in rated.items() if rating >= 1}
    size = Counter({path: len(terms(title)) for path, title in titles.items() if named(title) == 1})
    return dict(sorted(rated.items(), key=lambda pair: (-size[pair[0]], -pair[1], pair[0])))


def concerned_pages(draft: Draft, text: str) -> Iterator[Concerned]:
    wiki = Wiki(draft.files)
    for path, rating in ranked_pages(draft, text).items():
        if rating >= _CONCERNED_FROM and (subject := wiki.subject(path)):
            # Lapsed actions too, since the text may be as old as they are.
            owed = newest_first(c for c in subject.claims if c.kind == "action" and not c.is_over)
            if subject.claims or subject.page.summary:
                yield Concerned(path, draft.pages[path], (*now(subject), *owed[:_MOST_ACTIONS]))
