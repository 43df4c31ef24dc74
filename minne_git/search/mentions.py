"""Places in the sources that speak of something: a list item, a paragraph or a section each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from minne_git.markdown import frontmatter
from minne_git.markdown.document import Block, parse_document
from minne_git.markdown.quoting import without_markup
from minne_git.search import store
from minne_git.search.database import Connection
from minne_git.search.filters import Condition
from minne_git.search.hits import Hit
from minne_git.search.query import Term
from minne_git.search.sections import Section
from minne_git.text.strings import one_line, shorten, shorten_middle
from minne_git.text.words import searchable

_NEWEST_SECTIONS, _BEST_SECTIONS = 60, 20
_OF_THE_BEST = 0.6  # A place needs this much of the share of words that the best one has.
_LEAST_SHARE = 0.34
_PLACE_CHARACTERS, _ITEM_CHARACTERS = 1200, 3000
_PLACES_A_SNAPSHOT = 2


@dataclass(frozen=True)
class Wording:
    """The words of a question or a name. The rarer one is in the memory, the more it counts."""

    weights: Sequence[tuple[Term, float, bool]]  # And whether the memory has it at all.

    def share(self, text: str, *, of_known: bool = False) -> float:
        """Return how much of the wording a text has, from 0 to 1."""
        words = " " + searchable(one_line(text))
        counted = [(term, weight) for term, weight, known in self.weights if known or not of_known]
        held = sum(weight for term, weight in counted if term.spans(words))
        return held / (sum(weight for _, weight in counted) or 1)

    @property
    def known_share(self) -> float:
        """How much of it the memory has at all."""
        known = sum(weight for _, weight, is_known in self.weights if is_known)
        return known / (sum(weight for _, weight, _ in self.weights) or 1)

    def telling(self) -> Iterator[Term]:
        """Yield the rarest terms, of which every text with half of the wording has one."""
        known = [(term, weight) for term, weight, is_known in self.weights if is_known]
        left = whole = sum(weight for _, weight in known)
        for term, weight in sorted(known, key=lambda pair: -pair[1]):
            if left >= whole / 2:
                yield term
            left -= weight


@dataclass
class _Place:
    """A block of a snapshot, with as much of what goes on from it as fits in a passage."""

    path: str
    section: Section
    blocks: list[Block]
    above: list[Block]  # The headings and items that it stands under.
    title: str  # The snapshot's, if this is its first block.
    share: float = 0

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    @property
    def last_line(self) -> int:
        return self.blocks[-1].line + self.blocks[-1].text.count("\n")


def latest_mentions(
    db: Connection, names: Sequence[Wording], where: Condition, limit: int
) -> list[Hit]:
    """Return the newest places whose first line has much of one of a subject's names."""

    def share(place: _Place) -> float:
        text = f"{place.title} {place.blocks[0].text}"
        return max(name.share(text, of_known=True) for name in names)

    sections = _sections(db, names, where, "time DESC, id DESC", _NEWEST_SECTIONS)
    places = _rated(sections, share)
    places.sort(key=lambda p: (p.section.time, round(p.share, 1), len(p.text)), reverse=True)
    return _hits(places, limit)


def best_mentions(db: Connection, question: Wording, where: Condition, limit: int) -> list[Hit]:
    """Return the places that have most of a question's words. Of equals, the newer comes first."""

    def share(place: _Place) -> float:
        if not question.share(f"{place.title} {place.blocks[0].text}"):
            return 0
        context = " ".join([place.title, *(block.text for block in place.above[-2:])])
        return question.share(f"{context} {place.text}", of_known=True)

    places = _rated(_sections(db, [question], where, "bm25(words)", _BEST_SECTIONS), share)
    places.sort(key=lambda p: (round(p.share, 1), p.section.time, len(p.text)), reverse=True)
    return _hits(places, limit)


def _sections(
    db: Connection, wordings: Sequence[Wording], where: Condition, order: str, limit: int
) -> list[tuple[str, Section]]:
    expression = " OR ".join(term.expression for one in wordings for term in one.telling())
    rows = db.execute(
        "SELECT id FROM words CROSS JOIN sections ON id = words.rowid "
        f"WHERE words MATCH ? AND number AND {where.sql} ORDER BY {order} LIMIT ?",
        (expression or '""', *where.values, limit),
    )
    return list(store.load(db, [section_id for (section_id,) in rows]).values())


def _rated(sections: list[tuple[str, Section]], share: Callable[[_Place], float]) -> list[_Place]:
    """Return the places whose share is near enough to the best."""
    places = [place for path, section in sections for place in _places_in(path, section)]
    for place in places:
        place.share = share(place)
    least = max(_OF_THE_BEST * max((place.share for place in places), default=0), _LEAST_SHARE)
    return [place for place in places if place.share >= least]


def _places_in(path: str, section: Section) -> Iterator[_Place]:
    def below(parent: Block, above: list[Block]) -> Iterator[_Place]:
        for index, block in enumerate(parent.children):
            if block.kind != "code":
                following = [*block.walk(), *_going_on(block, parent.children, index)]
                title = "" if above or index else section.title
                yield _Place(path, section, _fitting(block, following), above, title)
            yield from below(block, [*above, block])

    head, body = frontmatter.split(section.text)
    return below(parse_document("\n" * head.count("\n") + body), [])


def _going_on(block: Block, siblings: list[Block], index: int) -> Iterator[Block]:
    """Yield the list that a paragraph leads into, or all that follows one which asks something."""
    if block.kind == "paragraph":
        kinds = ("item", "paragraph") if block.text.rstrip().endswith("?") else ("item",)
        for later in takewhile(lambda other: other.kind in kinds, siblings[index + 1 :]):
            yield from (later, *later.walk())


def _fitting(first: Block, following: list[Block]) -> list[Block]:
    """Return as many blocks as fit in a passage, or all of one item: its outcome comes last."""
    is_one_item = all(block.kind != "heading" for block in following)
    if is_one_item and sum(len(block.text) for block in following) <= _ITEM_CHARACTERS:
        return [first, *following]
    blocks, size = [first], len(first.text)
    for block in following:
        size += len(block.text)
        if size > _PLACE_CHARACTERS and blocks[-1].kind != "heading":
            break
        blocks.append(block)
    return blocks


def _hits(places: list[_Place], limit: int) -> list[Hit]:
    """Make hits of the first places that do not overlap."""
    kept: list[_Place] = []
    for place in places:
        same = [other for other in kept if other.section is place.section]
        start, end = place.blocks[0].line, place.last_line
        overlaps = any(o.blocks[0].line <= end and start <= o.last_line for o in same)
        if len(kept) < limit and len(same) < _PLACES_A_SNAPSHOT and not overlaps:
            kept.append(place)
    return list(map(_hit, kept))


def _hit(place: _Place) -> Hit:
    section, first, last = place.section, place.blocks[0].line - 1, place.last_line - 1
    lines = (one_line(" ".join(map(without_markup, b.text.split("\n")))) for b in place.blocks)
    return Hit(
        path=place.path,
        citation=f"{place.path}#{section.number}",
        score=round(place.share, 4),
        snippet=shorten_middle("\n".join(filter(None, lines)), _PLACE_CHARACTERS),
        highlights=(),
        text="\n".join(section.text.split("\n")[first : last + 1]),
        start_line=section.line + first,
        end_line=section.line + last,
        kind=section.kind,
        type=section.type,
        title=section.title,
        heading=shorten(without_markup(place.above[-1].prose), 80) if place.above else "",
        summary="",
        date=section.time,
        app=section.app or None,
    )
