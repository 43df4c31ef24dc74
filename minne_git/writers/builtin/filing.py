"""Deciding where each quote goes: the owner's choice, a rule, what it names, its vocabulary."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from minne_git.evidence.terms import terms
from minne_git.formats.citations import INLINE
from minne_git.formats.claims import Claim
from minne_git.markdown.links import file_stem
from minne_git.pages.draft import Draft
from minne_git.writers.builtin import words
from minne_git.writers.builtin.cues import OWN_PROMISE
from minne_git.writers.builtin.rules import Rule
from minne_git.writers.builtin.subjects import Named, Subject, Subjects, type_for
from minne_git.writers.builtin.turns import Reading, Sentence

_TITLE_WEIGHT = 2
_LEAST_EVIDENCE = 4  # Words that one page alone has. A word of its title counts double.
_LEAST_SHARE = 0.5  # Of the text's words, unless one of them is in the title.
_LEAD = 2  # Over the next best page.

Label = TypeVar("Label")

_FIRST_PERSON = re.compile(r"(?:i|my)\b")
_TAKES_ON = r"(?:will|to|shall|volunteer\w+|(?:agreed|offered|is going) to|takes(?! over))\b"
_PAGE_SAMPLE = 3000  # The newest lines of a page are enough to tell what it is about.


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


@dataclass(eq=False)
class Quote:
    reading: Reading
    sentence: Sentence
    speaker: Subject | None
    mentioned: list[Named]
    # The page that it belongs on. Without one it is unassigned, and stays on its day's page.
    home: Subject | None = None
    person: Subject | None = None  # Whose words or doing it is.
    is_promise: bool = False
    origin: tuple[str, Claim] | None = None  # The page and claim that it has been until now.


class Filing:
    def __init__(self, draft: Draft, subjects: Subjects, rules: Sequence[Rule]) -> None:
        self._draft, self._subjects, self._rules = draft, subjects, rules

    def file(self, kept: Sequence[tuple[Reading, Sentence]]) -> list[Quote]:
        quotes = [self._quote(reading, sentence) for reading, sentence in kept]
        for quote in quotes:
            quote.home = self._chosen(quote) or self._named(quote)
        self._classify(quotes)
        for quote in quotes:
            # A discussion reads best in one piece, so it is never scattered over its speakers.
            if not quote.home and not (quote.sentence.turn.thread and quote.reading.is_meeting):
                people = {named.subject for named in quote.mentioned}
                quote.home = quote.person or (people.pop() if len(people) == 1 else None)
        return quotes

    def _quote(self, reading: Reading, sentence: Sentence) -> Quote:
        subjects, turn = self._subjects, sentence.turn
        speaker = _with_page(subjects.person(turn.speaker, reading, speaks=True))
        found = [*subjects.things_in(sentence.text), *subjects.people_in(sentence, reading)]
        quote = Quote(reading, sentence, speaker, [n for n in found if n.subject.deserves_page])
        actor = subjects.actor(sentence, reading)
        is_addressed = actor and turn.speaker and sentence.text[len(actor.written) :][:1] in ",!"
        if taker := next((n for n in quote.mentioned if _takes_on(n, sentence.text)), None):
            quote.person, quote.is_promise = taker.subject, True
        elif actor and _with_page(actor.subject) and not is_addressed:
            quote.person = actor.subject
        elif turn.speaker:
            is_elliptic = reading.is_meeting and sentence.plain.startswith("will ")
            quote.person = speaker
            quote.is_promise = is_elliptic or bool(OWN_PROMISE.search(sentence.plain))
        elif reading.is_owners_note and _FIRST_PERSON.match(sentence.plain):
            quote.person = subjects.owner
            quote.is_promise = bool(OWN_PROMISE.search(sentence.plain))

        return quote

    def _chosen(self, quote: Quote) -> Subject | None:
        snapshot, paragraph = quote.reading.snapshot, quote.sentence.turn.text
        ruled = (rule.page for rule in self._rules if rule.matches(snapshot, paragraph))
        if not (name := snapshot.page or next(ruled, None)):
            return None
        name = name.removeprefix("[[").removesuffix("]]").partition("|")[0]
        if path := self._draft.find(name):
            return self._subjects.by_path.get(path)
        title = file_stem(name) if name.endswith(".md") else name
        subject = self._subjects.person(title, quote.reading) if title.strip() else None
        is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", title)
        subject = subject or self._subjects.add("daily" if is_day else type_for(title), title)
        subject.named_by_owner = True
        return subject

    def _named(self, quote: Quote) -> Subject | None:
        """The page that the text's own structure or wording points to."""
        turn = quote.sentence.turn
        things = [named.subject for named in quote.mentioned if named.subject.type != "person"]
        things.sort(key=lambda subject: subject.type != "project")
        if not turn.thread:
            is_about_actor = quote.person not in (None, self._subjects.owner) and not turn.speaker
            return quote.person if is_about_actor else next(iter(things), None)
        own, *outer = (_with_page(self._subjects.thread(thread)) for thread in turn.threads)
        if turn.thread.reference:
            return own
        in_title = (_with_page(n.subject) for n in self._subjects.things_in(turn.thread.title))
        # The title of a mail or journal says less than a ticket that the sentence names.
        tickets = [s for s in things if s.type == "project" and s is not own]
        is_focused = quote.reading.is_meeting or quote.reading.own_thread
        ranked = [own, *tickets] if is_focused else [*tickets, own]
        return next(filter(None, [*ranked, *in_title, *outer, *things]), None)

    def _classify(self, quotes: list[Quote]) -> None:
        # What stands under one heading is judged together. A numbered item is its own subject.
        groups: dict[object, list[Quote]] = {}
        for quote in quotes:
            thread = quote.sentence.turn.thread
            if not quote.home and not (thread and thread.reference):
                groups.setdefault((quote.reading, thread or quote), []).append(quote)
        classifier = Classifier(self._known_texts(quotes) if groups else {})
        for group in groups.values():
            titles = [thread.title for thread in group[0].sentence.turn.threads[:1]]
            home = classifier.classify(" ".join(titles + [q.sentence.text for q in group]))
            for quote in group:
                quote.home = home

    def _known_texts(self, quotes: list[Quote]) -> dict[Subject, tuple[str, str]]:
        """The title and words of each project and topic, with what this batch adds to it."""
        texts = {
            subject: [INLINE.sub("", _without_links(self._draft.pages[path].body[:_PAGE_SAMPLE]))]
            for path, subject in self._subjects.by_path.items()
            if subject.type in ("project", "topic")
        }
        for quote in quotes:
            if quote.home and quote.home.type in ("project", "topic"):
                texts.setdefault(quote.home, []).append(quote.sentence.text)
        return {subject: (subject.title, " ".join(parts)) for subject, parts in texts.items()}


def _takes_on(named: Named, text: str) -> bool:
    """`Ada will ask`, or `Action: Ada to ask`."""
    pattern = rf"(?:^|[.:] |- ){re.escape(named.written)} {_TAKES_ON}"
    return named.subject.type == "person" and bool(re.search(pattern, text))


def _with_page(subject: Subject | None) -> Subject | None:
    return subject if subject and subject.deserves_page else None


def _without_links(body: str) -> str:
    """Speakers and headings stand on every page, and say nothing of its subject."""
    return re.sub(r"(?m)\[\[[^\[\]]*\]\]|^#.*", "", body)
