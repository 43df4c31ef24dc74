"""The people and things that have or may get a page, and the names that they go by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from minne_git.formats.pages import Page
from minne_git.formats.profile import owners_name
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import only_labels
from minne_git.pages.draft import Draft
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import (
    Person,
    is_name,
    parse_person,
    person_key,
)
from minne_git.writers.builtin.phrases import TICKET, TOKEN, key_of
from minne_git.writers.builtin.speakers import short_names
from minne_git.writers.builtin.turns import Document, Reading, Sentence

_LEGAL_FORM = re.compile(rf" (?=[A-Z])(?i:{'|'.join(sorted(words.LEGAL_FORMS))})\b")


@dataclass(eq=False)
class Subject:
    type: str
    title: str
    path: str | None = None
    aliases: list[str] = field(default_factory=list)  # Those that its page does not have yet.
    named_by_owner: bool = False
    takes_part: bool = False  # A person who attends, writes or speaks, and is not just mentioned.
    # Where it was seen, by the words that showed it: a window captured twice is one sighting.
    sightings: dict[str, Document] = field(default_factory=dict)

    @property
    def deserves_page(self) -> bool:
        return bool(self.path) or self.named_by_owner or len({*self.sightings.values()}) > 1


@dataclass(frozen=True)
class Named:
    subject: Subject
    written: str


class Subjects:
    def __init__(self, pages: dict[str, Page], owner: str | None) -> None:
        self.by_path: dict[str, Subject] = {}
        self._people: dict[str, Subject] = {}
        self._things: dict[str, Subject] = {}
        self._beginnings: set[str] = set()  # Of the keys of things.
        self._name_parts: set[str] = set()
        self._first_names: dict[str, set[Subject]] = {}
        self._present: dict[Document, dict[str, set[Subject]]] = {}
        for path, page in (pair for pair in pages.items() if not pair[1].archive_of):
            subject = self.by_path[path] = Subject(page.type, page.title, path, takes_part=True)
            if page.type in ("person", "project", "topic"):
                for name in (page.title, *page.aliases):
                    self.call(subject, name)
        self.owner = self.add("person", owner) if owner else None
        if self.owner:
            self.owner.named_by_owner = self.owner.takes_part = True

    def all(self) -> set[Subject]:
        return {*self._people.values(), *self._things.values()}

    def get(self, name: str) -> Subject | None:
        return self._things.get(_thing_key(name)) or self._people.get(_person_key(name))

    def add(self, type: str, name: str) -> Subject:
        """The subject of this name, new if there is none."""
        known = self._people.get(_person_key(name)) if type == "person" else None
        subject = known or self.get(name) or Subject(type, name)
        self.call(subject, name)
        return subject

    def call(self, subject: Subject, name: str) -> None:
        """Let one more name lead to the subject, unless it is taken."""
        if not name_key(name):
            return
        if subject.type != "person":
            self._things.setdefault(key := _thing_key(name), subject)
            self._beginnings.update(key[:length] for length in range(1, len(key) + 1))
            return
        self._name_parts.update(words.tokens(name))
        if self._people.setdefault(_person_key(name), subject) is subject and " " in name:
            self._first_names.setdefault(name_key(name.split()[0]), set()).add(subject)

    def is_somebodys_name(self, text: str) -> bool:
        """Say whether it consists of people's first names, surnames or handles."""
        return self._name_parts.issuperset(words.tokens(text))

    def attends(self, subject: Subject, person: Person, document: Document) -> None:
        present = self._present.setdefault(document, {})
        for name in short_names(person):
            present.setdefault(person_key(name), set()).add(subject)

    def candidates(self, name: str, reading: Reading, *, speaks: bool = False) -> set[Subject]:
        """Whom a name may mean here. Those present come first."""
        key = _person_key(name)
        if speaks and key in words.SELF:
            return {self.owner} if self.owner else set()
        if here := self._present.get(reading.document, {}).get(key):
            return here
        present = self._present.get(reading.document, {})
        # Minutes call Zachary `Zach`, whatever other Zach there may be.
        in_full = [
            people for name, people in present.items() if len(key) > 2 and name.startswith(key)
        ]
        if reading.is_meeting and in_full:
            return set().union(*in_full)
        exact = {self._people[key]} if key in self._people else set()
        longer = self._first_names.get(key, set())
        # John who speaks is not the John Williams whom somebody once mentioned.
        return (exact or {s for s in longer if s.takes_part}) if speaks else exact | longer

    def person(self, name: str | None, reading: Reading, *, speaks: bool = False) -> Subject | None:
        """A first name that two people share means neither."""
        found = self.candidates(name, reading, speaks=speaks) if name else set()
        return next(iter(found)) if len(found) == 1 else None

    def named(self, name: str, reading: Reading) -> Subject | None:
        """Return the person whom a word in running text names. `It` is not Ida Tveit's initials."""
        is_word = name.lower() in words.FUNCTION_WORDS and not (name.isupper() and name != "I")
        return None if is_word or name[:1].islower() else self.person(name, reading)

    def actor(self, sentence: Sentence, reading: Reading) -> Named | None:
        """The person whose name opens the sentence."""
        first = next((mention for mention in sentence.mentions if mention.leads), None)
        name = first.name if first else re.split(r"[ ,:'’]", sentence.text)[0]
        subject = self.named(name, reading)
        return Named(subject, name) if subject else None

    def people_in(self, sentence: Sentence, reading: Reading) -> list[Named]:
        found = ((self.named(m.name, reading), m.name) for m in sentence.mentions)
        named = [Named(subject, name) for subject, name in found if subject]
        return [*filter(None, [self.actor(sentence, reading)]), *named]

    def things_in(self, text: str) -> list[Named]:
        """Return the projects and topics whose title or alias stands in the text, in order."""
        text = words.URL.sub(" ", only_labels(text)).replace("`", "")
        parts, found, end = list(TOKEN.finditer(text)), [], 0
        keys = [key_of(part[0]) for part in parts]
        for at, part in enumerate(parts):
            key, longest = "", None
            for last in range(at, len(parts)) if part.start() >= end else ():
                key += keys[last]
                if key not in self._beginnings:
                    break
                if key in self._things:
                    longest = Named(self._things[key], text[part.start() : parts[last].end()])
            if longest:
                if form := _LEGAL_FORM.match(text, part.start() + len(longest.written)):
                    longest = Named(longest.subject, longest.written + form[0])
                found.append(longest)
                end = part.start() + len(longest.written)
        return found

    def thing(self, key: str) -> Subject | None:
        return self._things.get(key)


def _person_key(name: str) -> str:
    return "@" + name_key(name) if name.startswith("@") else person_key(name)


@lru_cache(maxsize=65536)
def _thing_key(name: str) -> str:
    """`Kust Pay AS` and `Kust Pay` are one firm."""
    first, _, last = name.rpartition(" ")
    is_firm = first and last[:1].isupper() and last.lower().rstrip(".") in words.LEGAL_FORMS
    return key_of(first if is_firm else name) or name_key(name)


def find_people(draft: Draft, readings: Sequence[Reading]) -> Subjects:
    """Return the wiki's subjects, with the people who attend, write, speak or act in these."""
    owner = parse_person(owners_name(draft.files))
    subjects = Subjects(draft.pages, owner.name if owner else None)
    for reading in readings:
        for person in reading.people:
            if " " in person.name or person.handle:
                _learn_listed(subjects, person, reading)
    # Full names first, so that a bare first name can be told from a person known by it alone.
    for full in (True, False):
        for reading in readings:
            _learn_speakers(subjects, reading, full=full)
        for reading in (reading for reading in readings if not reading.is_meeting):
            for sentence in (s for turn in reading.turns for s in turn.sentences):
                _learn_mentions(subjects, sentence, reading, full=full)
    return subjects


def type_for(title: str, text: str = "") -> str:
    """Return the type of a page that is known only by its name and by a text about it."""
    if TICKET.search(title):
        return "project"
    is_a_thing = any(f" {word}" in text for word in title.lower().split() if len(word) > 3)
    return "person" if is_name(title) and title.count(" ") in (1, 2) and not is_a_thing else "topic"


def _see(subject: Subject, name: str, evidence: str, reading: Reading) -> Subject:
    subject.sightings.setdefault(evidence, reading.document)
    if name_key(name) != name_key(subject.title) and " " in name:
        subject.aliases.append(name)
    return subject


def _learn_listed(subjects: Subjects, person: Person, reading: Reading) -> None:
    handle = f"@{person.handle}" if person.handle else ""
    by_handle = subjects.get(handle) if handle else None
    # Lists get copied and edited, so a handle counts only if part of the name agrees.
    if by_handle and set(person.key.split("-")) & set(name_key(by_handle.title).split("-")):
        subjects.call(by_handle, person.name)
    subject = _see(subjects.add("person", person.name), person.name, str(reading.document), reading)
    subject.takes_part = True
    if subject.type == "person":
        subjects.attends(subject, person, reading.document)
        for name in (person.initials, handle):
            if name and not subjects.get(name):
                subjects.call(subject, name)
                subject.aliases.append(name)


def _learn_speakers(subjects: Subjects, reading: Reading, *, full: bool) -> None:
    names = [(person.name, str(reading.document)) for person in reading.people]
    if not reading.is_meeting:  # There, the list of attendees says who is a person.
        names += [(turn.speaker, turn.text) for turn in reading.turns if turn.speaker]
    for name, evidence in names:
        if (" " in name) != full or name.lower() in words.ROLES | words.SELF | {"bot"}:
            continue
        found = subjects.candidates(name, reading, speaks=True)
        if len(found) < 2:
            subject = next(iter(found), None) or subjects.add("person", name[0].upper() + name[1:])
            _see(subject, name, evidence, reading).takes_part = True
            subjects.attends(subject, Person(name), reading.document)


def _learn_mentions(
    subjects: Subjects, sentence: Sentence, reading: Reading, *, full: bool
) -> None:
    for mention in sentence.mentions:
        if (" " in mention.name) != full:
            continue
        found = subjects.candidates(mention.name, reading)
        is_addressed = sentence.turn.speaker and not full and not mention.acts
        if (mention.is_person or found) and not is_addressed and len(found) < 2:
            subject = next(iter(found), None) or subjects.add("person", mention.name)
            _see(subject, mention.name, sentence.text, reading)
            subject.named_by_owner |= mention.leads and full and reading.is_owners_note
