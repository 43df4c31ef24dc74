"""Handing filed quotes to the composer as claims, and opening the pages that they need."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from minne_git.formats.claims import Claim
from minne_git.pages.composer import add_claims, open_day, remove_claims
from minne_git.pages.draft import MAX_PAGE_BYTES, Draft, Refused
from minne_git.pages.wiki import enders_of, read_subject
from minne_git.text.folding import caseless
from minne_git.writers.builtin import lines
from minne_git.writers.builtin.cues import ended_by, may_end_another
from minne_git.writers.builtin.filing import Quote
from minne_git.writers.builtin.salience import Novelty
from minne_git.writers.builtin.subjects import Subject, Subjects
from minne_git.writers.builtin.turns import Reading

_FULL_PAGE = MAX_PAGE_BYTES * 3 // 4  # The rest is room for one batch, and for the owner.
_RECOGNISED_BY = 100  # Characters, since what was turned down is kept shortened.


class Pages:
    def __init__(
        self,
        draft: Draft,
        subjects: Subjects,
        novelty: Novelty,
        readings: Sequence[Reading],
        quotes: Sequence[Quote],
    ) -> None:
        self._draft, self._subjects, self._novelty = draft, subjects, novelty
        self._readings = readings
        self._quotes = sorted(quotes, key=lambda quote: quote.reading.snapshot.time)
        self._claims: dict[str, list[Claim]] = {}
        self._leaving: dict[str, list[Claim]] = {}
        self._opened: dict[Subject, Reading] = {}  # New pages, and where each was first needed.

    def write(self) -> None:
        for reading in self._readings:
            for person in reading.attendees:
                subject = self._subjects.person(person.name, reading)
                self._open(subject if subject and subject.deserves_page else None, reading)
        for quote in self._quotes:
            for subject in (quote.home, quote.person if quote.is_promise else None, quote.speaker):
                self._open(subject, quote.reading)
        self._say_who_they_are()
        for reading in (reading for reading in self._readings if reading.attendees):
            present = lines.who_was_there(reading, self._subjects)
            self._add(open_day(self._draft, reading.day), present)
        for quote in self._quotes:
            self._place(quote)
        self._save()

    def _open(self, subject: Subject | None, reading: Reading) -> None:
        if not subject or subject.path:
            return
        subject.path = self._draft.find(subject.title)
        if not subject.path:
            with suppress(Refused):  # A title such as `Index`. Its quotes stay unassigned.
                subject.path = self._draft.write_page(subject.type, subject.title, "").path
                self._opened[subject] = reading

    def _say_who_they_are(self) -> None:
        for reading in self._readings:
            for person in reading.people:
                subject = self._subjects.person(person.name, reading, speaks=True)
                claim = lines.who_it_is(reading, person) if subject in self._opened else None
                if claim and subject and subject.path and subject.path not in self._claims:
                    self._add(subject.path, claim)

    def _place(self, quote: Quote) -> None:
        home, day = quote.home, quote.reading.day
        if home and home.path and self._has_room(home.path):
            if self._novelty.is_new_to_page(quote.sentence, home.path):
                self._file(quote, home.path, self._with_ends(home, lines.claim_of(quote, home)))
                if home.type != "person":
                    home.aliases += [n.written for n in quote.mentioned if n.subject is home]
        elif not quote.origin and self._novelty.is_new_to_page(
            quote.sentence, self._draft.find(day) or day
        ):
            self._add(open_day(self._draft, day), lines.claim_of(quote, None))

    def _file(self, quote: Quote, path: str, claim: Claim) -> None:
        """Add a claim, or move it here unless the owner has turned that down."""
        if quote.origin:
            left, earlier = quote.origin
            words = earlier.text[:_RECOGNISED_BY]
            if any(line.startswith(f"{path}: ") and words in line for line in self._declined):
                return
            self._leaving.setdefault(left, []).append(earlier)
        self._add(path, claim)

    @cached_property
    def _declined(self) -> list[str]:
        return self._draft.declined()

    def _with_ends(self, home: Subject, claim: Claim) -> Claim:
        assert home.path
        if not may_end_another(claim):
            return claim

        page = read_subject(home.path, self._draft.files[home.path])
        known = [*(page.claims if page else ()), *self._claims.get(home.path, ())]
        ended = enders_of(known)
        standing = [c for c in known if c.kind in ("decision", "action") and not c.is_over]
        earlier = ended_by(claim, [c for c in standing if c.id not in ended], home.title)
        return replace(claim, ends=(earlier.id,)) if earlier else claim

    def _has_room(self, path: str) -> bool:
        return path in self._draft.pages and len(self._draft.files[path]) < _FULL_PAGE

    def _add(self, path: str, claim: Claim) -> None:
        self._claims.setdefault(path, []).append(claim)

    def _save(self) -> None:
        for path, claims in self._leaving.items():
            remove_claims(self._draft, path, claims)
        for path, claims in self._claims.items():
            add_claims(self._draft, path, claims)
        for subject, reading in self._opened.items():
            if subject.path not in self._claims:
                first_seen = [str(reading.snapshot.citation)]
                self._draft.write_page(subject.type, subject.title, "", sources=first_seen)
        for subject in sorted(self._subjects.all(), key=lambda subject: subject.title):
            if subject.path and (subject.path in self._claims or subject in self._opened):
                self._add_aliases(subject.path, subject.aliases)

    def _add_aliases(self, path: str, aliases: list[str]) -> None:
        page = self._draft.pages[path]
        known = set(map(caseless, (page.title, *page.aliases)))
        if new := {caseless(name): name for name in aliases if caseless(name) not in known}:
            with suppress(Refused):
                self._draft.write_page(
                    page.type, page.title, page.summary, path=path, aliases=list(new.values())
                )
