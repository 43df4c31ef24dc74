"""Deciding where each quote goes: the owner's choice, a rule, or the subject that it names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from minne_git.formats.claims import Kind
from minne_git.markdown.links import file_stem
from minne_git.pages.draft import Draft
from minne_git.writers.builtin.history import Filed
from minne_git.writers.builtin.phrases import key_of, phrases_in
from minne_git.writers.builtin.rules import Rule
from minne_git.writers.builtin.statements import Statement, has_predicate
from minne_git.writers.builtin.subjects import Named, Subject, Subjects, type_for
from minne_git.writers.builtin.topics import Topic, Topics, thread_key
from minne_git.writers.builtin.turns import Reading, Sentence, Thread, is_file
from minne_git.writers.builtin.vocabulary import Vocabulary

_FIRST_PERSON = re.compile(r"(?:i|my)\b")
_OF_A_PERSON = re.compile(r"(?i)\b(?:he|she|his|her|born|birthday|phone|works|lives|met)\b")
_ROUNDS = 4
_LEFT_ON_A_PAGE = 2  # Quotes that stay, even if a new page would fit them better.
# How surely a name says what a text is about.
_BROAD, _PLAIN, _DISTINCT, _TICKET = range(4)

_Home = Subject | Topic


@dataclass(eq=False)
class Quote:
    reading: Reading
    sentence: Sentence
    kind: Kind
    speaker: Subject | None = None
    person: Subject | None = None  # Who owes it, or whose words or doing it is.
    owner: str | None = None  # Who owes it, as the text names them.
    mentioned: list[Named] = field(default_factory=list)
    # The page that it belongs on. Without one it is unassigned, and stays on its day's page.
    home: Subject | None = None
    origin: Filed | None = None  # Where it has stood until now.


class Filing:
    def __init__(
        self, draft: Draft, subjects: Subjects, topics: Topics, rules: Sequence[Rule]
    ) -> None:
        self._draft, self._subjects, self._topics, self._rules = draft, subjects, topics, rules
        self._steered: dict[str, Subject] = {}  # Phrases that the owner has filed on a page.
        self._overruled: dict[str, Subject] = {}  # Those that they took off another page.

    def file(
        self, new: Sequence[tuple[Reading, Statement]], before: Sequence[Filed]
    ) -> list[Quote]:
        """Return the new quotes, after the earlier ones that move to a page which is opened now."""
        movable = self._learn_from(before)
        quotes = [Quote(reading, one.sentence, one.kind, owner=one.owner) for reading, one in new]
        for quote in quotes:
            self._find_people(quote)
            quote.home = self._chosen(quote)
        unfiled = [quote for quote in quotes if not quote.home]
        earlier = [Quote(f.reading, f.sentence, f.claim.kind, origin=f) for f in movable]
        self._file_by_subject(unfiled, earlier)
        for quote in quotes:
            things = self._subjects.things_in(quote.sentence.text)
            quote.mentioned[:0] = (
                n for n in things if not self._topics.is_broad(key_of(n.written))
            )
            if not quote.home:  # It may name a page that this batch has just opened.
                homes = self._homes(quote.reading, quote.sentence)
                quote.home = next((home for home in homes if isinstance(home, Subject)), None)
            if not quote.home and not quote.sentence.turn.threads:
                quote.home = self._vocabulary.page_for(quote.sentence.text)
            quote.home = quote.home or self._person_it_is_about(quote)
        for quote in earlier:
            assert quote.origin
            if not quote.home and self._draft.pages[quote.origin.path].type == "daily":
                self._find_people(quote)
                quote.home = self._person_it_is_about(quote)
        return [
            *self._moving(earlier),
            *(quote for quote in quotes if not self._is_bare_title(quote)),
        ]

    def _moving(self, earlier: list[Quote]) -> Iterator[Quote]:
        """Yield the quotes whose best page is a new one. No subject's page is emptied."""
        leaving: Counter[str] = Counter()
        for quote in earlier:
            if quote.origin and quote.home and not quote.home.path:
                page = self._draft.pages[quote.origin.path]
                leaving[quote.origin.path] += 1
                left = page.body.count("”") - leaving[quote.origin.path]
                if page.type in ("daily", "person") or left >= _LEFT_ON_A_PAGE:
                    yield quote

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._draft, self._subjects.by_path.values())

    def _is_bare_title(self, quote: Quote) -> bool:
        """`Updates on the roof` is worth a line on the roof's own page, and on no other."""
        if quote.home and not self._topics.is_broad(key_of(quote.home.title)):
            return False
        is_title = quote.sentence.turn.is_item_title and quote.kind == "fact"
        return is_title and not has_predicate(quote.sentence)

    def _learn_from(self, before: Sequence[Filed]) -> list[Filed]:
        """Note the quotes that stand on a page which they do not name. Return those that may move.

        The owner has moved such a quote, or has renamed or merged its page.
        """
        movable = []
        seen: Counter[str] = Counter()
        placed: dict[str, Counter[Subject]] = defaultdict(Counter)
        moved = set()
        for filed in before:
            page = self._subjects.by_path[filed.path]
            texts = [filed.sentence.text, *(t.title for t in filed.sentence.turn.threads[:1])]
            keys = {p.key for text in texts for p in phrases_in(text) if p.is_whole or p.is_name}
            seen.update(keys)
            is_a_subject = page.type in ("project", "topic")
            if is_a_subject and page not in self._homes(filed.reading, filed.sentence):
                for key in keys:
                    placed[key][page] += 1
                named = self._homes(filed.reading, filed.sentence)
                moved |= keys if any(isinstance(home, Subject) for home in named) else set()
            elif filed.may_move:
                movable.append(filed)
        for key, pages in placed.items():
            ((page, times),) = pages.most_common(1)
            if 2 * times > seen[key] and not self._subjects.thing(key):
                (self._overruled if key in moved else self._steered)[key] = page
        return movable

    def _file_by_subject(self, new: list[Quote], earlier: list[Quote]) -> None:
        """Give each quote its best subject. One that wins too little leaves them to the next."""
        homes: dict[Quote, _Home | None] = {}
        pending = [*new, *earlier]
        for _ in range(_ROUNDS):
            homes |= {q: next(self._homes(q.reading, q.sentence), None) for q in pending}
            won: dict[Topic, list[Quote]] = defaultdict(list)
            for quote, home in homes.items():
                if isinstance(home, Topic):
                    won[home].append(quote)
            weak = [
                topic for topic, quotes in won.items() if not self._deserves_page(topic, quotes)
            ]
            pending = [quote for topic in weak for quote in won.pop(topic)]
            for topic in weak:
                self._topics.drop(topic)
        opened = {topic: self._open(topic, quotes) for topic, quotes in won.items()}
        for quote, home in homes.items():
            quote.home = opened.get(home) if isinstance(home, Topic) else home

    def _deserves_page(self, topic: Topic, quotes: list[Quote]) -> bool:
        if self._subjects.get(topic.title) or self._subjects.is_somebodys_name(topic.title):
            return False
        has_two_days = len({quote.reading.day for quote in quotes}) > 1
        is_titled = len(topic.headed) > 1 or (len(topic.titled) > 1 and len(quotes) > 1)
        recurs = has_two_days or (len(quotes) > 1 if topic.type == "project" else is_titled)
        return recurs and not self._draft.was_dropped(topic.title)

    def _open(self, topic: Topic, quotes: list[Quote]) -> Subject:
        subject = self._subjects.add(topic.type, topic.title)
        subject.named_by_owner = True
        threads = {(t, q.reading.day) for q in quotes for t in q.sentence.turn.threads[:1]}
        references = Counter(
            reference for reference, _ in {(t.reference, day) for t, day in threads}
        )
        for name in (
            *topic.spellings,
            topic.reference,
            *sorted(name for name, days in references.items() if days > 1),
        ):
            if name and not self._subjects.get(name):
                self._subjects.call(subject, name)
                subject.aliases.append(name)
        return subject

    def _homes(self, reading: Reading, sentence: Sentence) -> Iterator[_Home]:
        """Yield the subjects that a sentence could be filed under, the best first."""
        threads = self._topics.threads_of(sentence)
        for phrase in phrases_in(sentence.text):
            if page := self._overruled.get(phrase.key):
                yield page
        if reading.own_thread and not any(thread.is_numbered for thread in threads):
            yield from self._own_page(reading, reading.own_thread)
        own = self._named_in(sentence.text)
        titled = self._named_in(threads[0].title) if threads else []
        if threads and threads[0].is_numbered:
            yield from self._whole(threads[0])
        elif threads and threads[0].is_own:
            yield from (home for rank, home in own if rank == _TICKET)
            yield from self._whole(threads[0])
        yield from (
            home
            for rank, home in self._named_in(sentence.turn.lead_in)
            if rank > _PLAIN and threads
        )
        # A title says more than a sentence, unless all that it names is one plain word.
        yield from (home for rank, home in titled if rank > _PLAIN)
        yield from self._whole(threads[0]) if threads else ()
        if titled and titled[0][0] == _PLAIN and len(threads[0].title.split()) > 2:
            yield from (home for rank, home in own if rank > _PLAIN)
        yield from (home for rank, home in [*titled, *own] if rank > _BROAD)
        for thread in threads[1:]:
            yield from self._whole(thread)
            yield from (home for rank, home in self._named_in(thread.title) if rank > _BROAD)
        yield from (home for _, home in (titled if threads else own))

    def _own_page(self, reading: Reading, title: Thread) -> Iterator[Subject]:
        """Yield the page of a note that the owner has named."""
        if not self._draft.was_dropped(title.title):
            type = type_for(title.title, reading.snapshot.text)
            if type == "person" and not _OF_A_PERSON.search(reading.snapshot.text):
                type = "topic"
            subject = self._subjects.add(type, title.title)
            subject.named_by_owner = True
            yield subject

    def _whole(self, thread: Thread) -> Iterator[_Home]:
        if self._topics.is_broad(thread_key(thread)):
            return
        known = self._subjects.thing(thread_key(thread)) or self._subjects.thing(
            key_of(thread.title)
        )
        if home := known or self._steered.get(thread_key(thread)) or self._topics.of_thread(thread):
            yield home

    def _named_in(self, text: str) -> list[tuple[int, _Home]]:
        """Return the subjects that a text names with their ranks, the most telling first."""
        found: dict[str, _Home] = {n.written: n.subject for n in self._subjects.things_in(text)}
        for phrase in phrases_in(text):
            if page := self._steered.get(phrase.key):
                found.setdefault(phrase.written, page)
        for phrase, topic in self._topics.named_in(text):
            found.setdefault(phrase.written, self._page_of(topic) or topic)
        ranks = {
            name: _BROAD if self._topics.is_broad(key_of(name)) else _rank(name) for name in found
        }
        names = sorted(found, key=lambda name: (-ranks[name], text.find(name), -len(name)))
        return [(ranks[name], found[name]) for name in names]

    def _page_of(self, topic: Topic) -> Subject | None:
        pages = (self._subjects.thing(key_of(name)) for name in (topic.title, *topic.spellings))
        return next(filter(None, pages), None)

    def _find_people(self, quote: Quote) -> None:
        subjects, reading, sentence = self._subjects, quote.reading, quote.sentence
        speaker = sentence.turn.speaker
        quote.speaker = subjects.person(speaker, reading, speaks=True)
        quote.mentioned = [
            n for n in subjects.people_in(sentence, reading) if n.subject.deserves_page
        ]
        actor = subjects.actor(sentence, reading)
        is_addressed = actor and speaker and sentence.text[len(actor.written) :][:1] in ",!"
        if quote.owner:
            quote.person = subjects.person(quote.owner, reading, speaks=True)
        elif actor and actor.subject.deserves_page and not is_addressed:
            quote.person = actor.subject
        elif speaker:
            quote.person = quote.speaker
        elif reading.is_owners_note and _FIRST_PERSON.match(sentence.plain):
            quote.person = subjects.owner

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
        type = "daily" if is_day else type_for(title, snapshot.text)
        subject = subject or self._subjects.add(type, title)
        subject.named_by_owner = True
        return subject

    def _person_it_is_about(self, quote: Quote) -> Subject | None:
        reading = quote.reading
        # A discussion reads best in one piece, so it is never scattered over its speakers.
        if quote.sentence.turn.thread and (reading.is_meeting or is_file(reading.snapshot)):
            return None
        people = {named.subject for named in quote.mentioned if named.subject.type == "person"}
        person = quote.person or (people.pop() if len(people) == 1 else None)
        return person if person and person.deserves_page else None


def _rank(name: str) -> int:
    whole = next((phrase for phrase in phrases_in(name) if phrase.written == name), None)
    if whole and whole.is_ticket:
        return _TICKET
    is_acronym = name.isascii() and name.isalpha() and name.isupper()
    is_plain = whole and whole.size == 1 and (is_acronym or not whole.is_distinct)
    return _PLAIN if is_plain else _DISTINCT
