"""The passages that answer a question as things stand now, the most telling first.

What the wiki says leads. Since a writer does not keep or file everything, the places in the sources
that speak of the subject follow, and then what a search finds.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

from minne_git import clock
from minne_git.evidence.terms import terms
from minne_git.formats.citations import cited_in
from minne_git.formats.slugs import name_key
from minne_git.formats.views import NOW
from minne_git.markdown.quoting import without_markup
from minne_git.notices import notify
from minne_git.pages.wiki import Subject
from minne_git.recall.candidates import subjects_named
from minne_git.recall.composed import claim_passage, digest_passage, now_passage, owed_passage
from minne_git.recall.digest import digest
from minne_git.recall.questions import parse_question
from minne_git.recall.statements import folder_wiki
from minne_git.recall.superseded import SAME_WORDS, below_replacements, marked
from minne_git.recall.todo import Action, todo
from minne_git.repo.folder import is_inside
from minne_git.search.filters import Filters
from minne_git.search.hits import Hit, Hits
from minne_git.search.index import Index
from minne_git.search.mentions import Wording
from minne_git.search.stores import Stores

Search = Callable[[str, int], Hits]

_MENTIONS, _DECISIONS, _MOST_NAMES = 4, 2, 4
# A passage answers if it has this share of the question's words, or is this like it in meaning.
_FAIR_SHARE, _FAIR_LIKENESS = 0.5, 0.5
_CUE = 0.3  # What a word such as `agreed` or `because` adds to a passage's share of the question.
_LEAST_NAMED = 0.1  # Of the question's words, by weight, that its subject's name must be.
_LEAST_KNOWN = 0.25  # Of the question's words. With fewer, the memory holds no answer.


@dataclass(frozen=True)
class Found:
    passages: list[Hit]
    weak: list[Hit]  # The nearest of the rest. They may well be about something else.
    notes: list[str]


class Finder:
    def __init__(self, index: Index, question: str) -> None:
        self._index, self._wiki = index, folder_wiki(index.root)
        self._question = parse_question(question, clock.now().date())
        self._wording = index.wording(self._question.topic)

    @property
    def is_a_question(self) -> bool:
        """Whether it asks something, as opposed to naming a task or a few keywords."""
        return self._question.asked != "other" or self._question.is_direct

    def find(self, search: Search, limit: int) -> Found:
        question, leading = self._question, self.leading()
        if leading and question.asked == "owed":
            return Found(leading, [], [])
        hits = search(question.for_search, 2 * limit)
        fair = [self._marked(hit) for hit in hits if self._answers(hit)]
        passages = self._in_order(leading, self._mentions(fair))
        # Of a period with nothing in it, no other time comes near.
        weak = [hit for hit in hits if not self._answers(hit)] if question.topic else []
        return Found(passages[:limit], weak[: max(limit - len(passages), 0)], hits.notes)

    def standing(self) -> list[Hit]:
        """Return the wiki's own answer and, unless that is a list, the two best places after it."""
        leading = self.leading()
        if leading and leading[0].heading != NOW:
            return leading
        if self.is_a_question:
            return self._in_order(leading, self._mentions([]))[: len(leading) + 2]
        return self._in_order(leading, self.latest(limit=2)) if leading else []

    def places(self, filters: Filters) -> list[Hit]:
        """Return the places in the sources that tell most on the question, within the filters."""
        latest = self.latest(filters)
        if self._question.asked == "state" or not self.is_a_question:
            return latest
        places = _each_once(_in_turn(self._best(filters), latest))
        return sorted(places, key=lambda hit: hit.superseded)[:_MENTIONS]

    def _mentions(self, searched: list[Hit]) -> list[Hit]:
        """Order what follows the wiki's own answer, by what is asked."""
        if self._question.asked == "state":
            latest = self.latest()
            return [*latest[:2], *_in_turn(searched, latest[2:])]
        if self._question.asked in ("decided", "why"):
            return [*_in_turn(self._decisions(), self._best()), *_in_turn(searched, self.latest())]
        return _in_turn(self._best(), self.latest(), searched)

    def _in_order(self, leading: list[Hit], rest: list[Hit]) -> list[Hit]:
        return _each_once(below_replacements([*leading, *rest], self._wiki))

    def leading(self) -> list[Hit]:
        """Return the wiki's own answer, if it has one: what is owed, a digest, or a Now."""
        question, subject, root = self._question, self._subject, self._index.root
        found = owed_passage(self._actions()) if question.asked == "owed" else None
        if not found and (period := question.period):
            news = digest(root, period.first, period.last)
            if question.topic:
                news = [one for one in news if subject and one.page == subject.path]
            found = digest_passage(news, " to ".join(dict.fromkeys(map(str, period))))
        elif not found and subject:
            found = now_passage(subject, self._wiki)
        elif not question.topic and question.asked in ("state", "decided"):
            found = digest_passage(digest(root, None, None), "The latest week")
        return [found] if found else []

    def latest(self, filters: Filters | None = None, limit: int = _MENTIONS) -> list[Hit]:
        """Return the latest places in the sources that speak of the question's subject."""
        if not self._is_answerable or self._question.period:
            return []
        is_about_all_of_it = self._question.asked == "state" or not self._names
        if not is_about_all_of_it:
            names = self._names
        elif self._subject and self._share_of_name(self._subject) >= _FAIR_SHARE:
            names = [self._wording, *self._names]
        else:
            names = [self._wording]
        found = self._index.latest_mentions(names, filters or Filters(), limit)
        return [self._marked(hit) for hit in found if self._names or self._answers(hit)]

    def _best(self, filters: Filters | None = None) -> list[Hit]:
        if not self._is_answerable:
            return []
        period = self._question.period
        filters = filters or Filters()
        if period:
            filters = replace(filters, since=period.first, until=period.last)
        found = self._index.best_mentions(self._wording, filters, 3 * _MENTIONS)
        found.sort(
            key=lambda hit: hit.score + _CUE * self._question.is_cued_in(hit.text), reverse=True
        )
        return [self._marked(hit) for hit in found if self._answers(hit)][:_MENTIONS]

    @cached_property
    def _is_answerable(self) -> bool:
        is_known = self._wording.known_share >= _LEAST_KNOWN and not self._strangers.weights
        return bool(self._question.topic) and is_known

    @cached_property
    def _strangers(self) -> Wording:
        """The names in the question that this memory never mentions. A linked one still may."""
        names = self._index.wording(" ".join(self._question.names))
        return Wording([(term, 1, False) for term, _, is_known in names.weights if not is_known])

    @cached_property
    def _subject(self) -> Subject | None:
        """The page that the question names. Of several, the one whose name says most of it."""
        if not self._is_answerable:
            return None
        paths = subjects_named(self._index.graph().notes.values(), self._question.topic)
        named = (self._wiki.subject(path) for path in paths if is_inside(self._index.root, path))
        best = max(filter(None, named), key=self._share_of_name, default=None)
        # A name that is all over the memory, such as the firm's own, may be only the setting.
        return best if best and self._share_of_name(best) >= _LEAST_NAMED else None

    @cached_property
    def _names(self) -> list[Wording]:
        names = (self._subject.page.title, *self._subject.page.aliases) if self._subject else ()
        return list(map(self._index.wording, names[:_MOST_NAMES]))

    def _share_of_name(self, subject: Subject) -> float:
        return max(map(self._wording.share, (subject.page.title, *subject.page.aliases)))

    def _answers(self, hit: Hit) -> bool:
        """Say whether a passage is about what was asked, and does not merely share a word."""
        if hit.type in ("daily", "person") and hit.snippet == without_markup(hit.summary):
            return False  # It says who a person is, or what a day's subjects were.
        if not self._question.topic:
            period = self._question.period
            return not period or str(period.first) <= (hit.date or "")[:10] <= str(period.last)
        text = f"{hit.title} {hit.heading} {hit.text}"
        if self._strangers.weights and not self._strangers.share(text):
            return False
        if (hit.likeness or 0) >= _FAIR_LIKENESS:
            return True
        is_on_the_subject = not self._names or any(name.share(text) for name in self._names)
        return is_on_the_subject and self._wording.share(text) >= _FAIR_SHARE

    def _actions(self) -> list[Action]:
        """Return the open actions that are asked about, or else those that have lapsed."""
        person = "me" if self._question.is_about_me else None
        every = todo(self._index.root, person, notify, everything=True)
        actions = [action for action in every if not action.done]
        if self._question.topic:
            about = (
                a for a in actions if self._wording.share(f"{a.title} {a.text}") >= _FAIR_SHARE
            )
            actions = list(filter(self._is_owed_by_whom_was_asked, actions)) or list(about)
        return [action for action in actions if not action.lapsed] or actions

    def _is_owed_by_whom_was_asked(self, action: Action) -> bool:
        if self._subject and self._subject.page.type == "person":
            return action.owner == self._subject.page.title
        given_name = name_key(action.owner or "").partition("-")[0]
        return given_name in name_key(self._question.topic).split("-")

    def _decisions(self) -> list[Hit]:
        """Return the decisions that stand and have the question's words, the best fit first."""
        if self._question.asked != "decided" or self._question.period:
            return []
        rated = []
        for subject in self._wiki.mentioning("**Decided:**"):
            for claim in subject.claims if is_inside(self._index.root, subject.path) else ():
                if claim.kind == "decision" and not claim.is_replaced:
                    share = self._wording.share(f"{subject.page.title} {claim.said} {claim.words}")
                    rated += [(round(share, 1), claim, subject)] if share >= _FAIR_SHARE else []
        rated.sort(key=lambda row: (row[0], row[1].date), reverse=True)
        return [claim_passage(page, claim, self._wiki) for _, claim, page in rated[:_DECISIONS]]

    def _marked(self, hit: Hit) -> Hit:
        # Here, a linked store's citation would mean some other snapshot.
        is_own = not hit.store or hit.store == Stores().linked(self._index.root)[0].name
        return marked(hit, self._wiki) if is_own else hit


def _in_turn(*lists: Iterable[Hit]) -> list[Hit]:
    return list(filter(None, chain.from_iterable(zip_longest(*lists))))


def _each_once(hits: Iterable[Hit]) -> list[Hit]:
    """Leave out each passage that says little more than an earlier one of the same snapshot."""
    kept: list[Hit] = []
    for hit in hits:
        words = terms(hit.snippet).keys()
        twins = (other for other in kept if not _sources(other).isdisjoint(_sources(hit)))
        if not any(len(words & terms(t.snippet).keys()) >= SAME_WORDS * len(words) for t in twins):
            kept.append(hit)
    return kept


def _sources(hit: Hit) -> set[str]:
    return {hit.citation} if hit.citation else set(cited_in(hit.text))
