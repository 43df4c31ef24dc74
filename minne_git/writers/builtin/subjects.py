"""The people and things that have a page or may get one, and the names that they go by."""

import re
from dataclasses import dataclass, field

from minne_git.formats.pages import Page
from minne_git.formats.slugs import name_key
from minne_git.markdown.links import unlinked
from minne_git.writers.builtin import words
from minne_git.writers.builtin.people import Person, person_key
from minne_git.writers.builtin.speakers import short_names
from minne_git.writers.builtin.threads import Thread
from minne_git.writers.builtin.turns import Document, Reading, Sentence

_WORD = re.compile(r"[^\W_]+(?:\+\+|#(?!\w))?")
_LONGEST_NAME = 8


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
        self._first_words: set[str] = set()
        self._first_names: dict[str, set[Subject]] = {}
        self._present: dict[Document, dict[str, set[Subject]]] = {}
        for path, page in pages.items():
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
            self._first_words.add(key.partition("-")[0])
        elif self._people.setdefault(_person_key(name), subject) is subject and " " in name:
            self._first_names.setdefault(name_key(name.split()[0]), set()).add(subject)

    def attends(self, subject: Subject, person: Person, document: Document) -> None:
        present = self._present.setdefault(document, {})
        for name in short_names(person):
            present.setdefault(person_key(name), set()).add(subject)

    def candidates(self, name: str, reading: Reading, *, speaks: bool = False) -> set[Subject]:
        """Whom a name may mean here. Those present come first."""
        key = person_key(name)
        if speaks and key in words.SELF:
            return {self.owner} if self.owner else set()
        if here := self._present.get(reading.document, {}).get(key):
            return here
        exact = {self._people[key]} if key in self._people else set()
        longer = self._first_names.get(key, set())
        # John who speaks is not the John Williams whom somebody once mentioned.
        return (exact or {s for s in longer if s.takes_part}) if speaks else exact | longer

    def person(self, name: str | None, reading: Reading, *, speaks: bool = False) -> Subject | None:
        """A first name that two people share means neither."""
        found = self.candidates(name, reading, speaks=speaks) if name else set()
        return next(iter(found)) if len(found) == 1 else None

    def thread(self, thread: Thread) -> Subject | None:
        return self.get(thread.reference or thread.written) or self.get(thread.key)

    def actor(self, sentence: Sentence, reading: Reading) -> Named | None:
        """The person whose name opens the sentence."""
        first = next((mention for mention in sentence.mentions if mention.leads), None)
        name = first.name if first else re.split(r"[ ,:'’]", sentence.text)[0]
        is_name = name[:1].isupper() and name.lower() not in words.FUNCTION_WORDS
        subject = self.person(name, reading) if is_name else None
        return Named(subject, name) if subject else None

    def people_in(self, sentence: Sentence, reading: Reading) -> list[Named]:
        found = ((self.person(m.name, reading), m.name) for m in sentence.mentions)
        named = [Named(subject, name) for subject, name in found if subject]
        return [*filter(None, [self.actor(sentence, reading)]), *named]

    def things_in(self, text: str) -> list[Named]:
        """Projects and topics whose title or alias stands in the text, in order."""
        text = words.URL.sub(" ", unlinked(text))
        parts, found, end = list(_WORD.finditer(text)), [], 0
        for at, part in enumerate(parts):
            if part.start() >= end and name_key(part[0]).partition("-")[0] in self._first_words:
                spans = (text[part.start() : p.end()] for p in parts[at : at + _LONGEST_NAME][::-1])
                if written := next((s for s in spans if _thing_key(s) in self._things), None):
                    found.append(Named(self._things[_thing_key(written)], written))
                    end = part.start() + len(written)
        return found


def _person_key(name: str) -> str:
    return "@" + name_key(name) if name.startswith("@") else person_key(name)


def _thing_key(name: str) -> str:
    """`Kust Pay AS` and `Kust Pay` are one firm."""
    first, _, last = name.rpartition(" ")
    is_firm = first and last[:1].isupper() and last.lower().rstrip(".") in words.LEGAL_FORMS
    return name_key(first if is_firm else name)
