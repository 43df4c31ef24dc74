"""Writing filed quotes down, through the same draft and gate as a model. It only adds lines."""

import re
from collections.abc import Sequence
from contextlib import suppress

from minne_git.formats.summaries import has_latest_quote, plain_summary
from minne_git.markdown.links import file_stem
from minne_git.pages.draft import MAX_PAGE_BYTES, Draft, Refused
from minne_git.text.folding import caseless
from minne_git.writers.builtin import lines
from minne_git.writers.builtin.filing import Quote
from minne_git.writers.builtin.lines import describe, describe_day
from minne_git.writers.builtin.salience import Novelty
from minne_git.writers.builtin.subjects import Subject, Subjects
from minne_git.writers.builtin.turns import Reading

_UNASSIGNED = "Unassigned"
_FULL_PAGE = MAX_PAGE_BYTES * 3 // 4  # The rest is room for one batch, and for the owner.
_ATTENDS = re.compile(r"(?m)^- (?:Present at|Spoke on|Wrote on) ")

Headings = tuple[str, ...]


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
        self._lines: dict[str, dict[Headings, list[str]]] = {}
        self._linked: set[tuple[str, str]] = set()  # Daily pages, and the pages that they list.
        self._spoken: dict[tuple[Subject, Reading], list[str]] = {}

    def write(self) -> None:
        for reading in self._readings:
            self._introduce_attendees(reading)
        for quote in self._quotes:
            for subject in (quote.home, quote.person if quote.is_promise else None, quote.speaker):
                self._open(subject)
        for reading in self._readings:
            self._list_attendees(reading)
        for quote in self._quotes:
            self._place(quote)
        for (speaker, reading), about in self._spoken.items():
            if about:
                self._add_dated(speaker, lines.spoke_on([*dict.fromkeys(about)], reading), reading)
        self._save()

    def _open(self, subject: Subject | None) -> None:
        if not subject or subject.path:
            return
        subject.path = self._draft.find(subject.title)
        if not subject.path:
            summary = describe(subject, self._subjects, self._readings, self._quotes)
            with suppress(Refused):  # A title such as `Index`. Its quotes stay unassigned.
                subject.path = self._draft.write_page(
                    subject.type, subject.title, summary, aliases=subject.aliases
                ).path

    def _introduce_attendees(self, reading: Reading) -> None:
        for person in reading.attendees:
            subject = self._subjects.person(person.name, reading)
            if subject and subject.deserves_page and not subject.path:
                self._open(subject)
                self._add_dated(subject, lines.present_at(reading, person), reading)

    def _list_attendees(self, reading: Reading) -> None:
        people = [(p.name, self._subjects.person(p.name, reading)) for p in reading.attendees]
        if people and (daily := self._daily(reading)):
            self._add(daily, (), lines.all_present(reading, people), reading)
            self._linked.update((daily, s.path) for _, s in people if s and s.path)

    def _place(self, quote: Quote) -> None:
        home, person = quote.home, quote.person
        if home and self._has_room(home):
            is_new = self._put(quote, home)
        else:
            is_new = self._leave_unassigned(quote)
        if not is_new:
            return
        if person and person is not home and quote.is_promise and self._has_room(person):
            self._put(quote, person)
        elif quote.speaker and not (home and home.type == "person"):
            about = lines.discussion(quote, self._daily(quote.reading))
            self._spoken.setdefault((quote.speaker, quote.reading), []).extend(about)

    def _put(self, quote: Quote, subject: Subject) -> bool:
        if not subject.path or not self._novelty.is_new_to_page(quote.sentence, subject.path):
            return False
        self._add_dated(subject, lines.quoted(quote, subject), quote.reading)
        if subject.type != "person":
            subject.aliases += [n.written for n in quote.mentioned if n.subject is subject]
        daily = self._daily(quote.reading)
        if daily and daily != subject.path and (daily, subject.path) not in self._linked:
            self._linked.add((daily, subject.path))
            if not re.search(
                rf"\[\[{re.escape(file_stem(subject.path))}[|\]]", self._listed(daily)
            ):
                self._add(daily, (), lines.link_home(subject, quote), quote.reading)
        return True

    def _leave_unassigned(self, quote: Quote) -> bool:
        day, thread = quote.reading.day, quote.sentence.turn.thread
        if not self._novelty.is_new_to_page(quote.sentence, self._draft.find(day) or day):
            return False
        headings = (_UNASSIGNED, lines.label(thread.full_title)) if thread else (_UNASSIGNED,)
        self._add(self._daily(quote.reading), headings, lines.quoted(quote, None), quote.reading)
        return True

    def _has_room(self, subject: Subject) -> bool:
        path = subject.path or ""
        return path in self._draft.pages and len(self._draft.files[path]) < _FULL_PAGE

    def _listed(self, daily: str) -> str:
        page = self._draft.pages.get(daily)
        return page.body.partition("\n## ")[0] if page else ""

    def _daily(self, reading: Reading) -> str:
        if found := self._draft.find(reading.day):
            return found
        same_day = (quote.reading for quote in self._quotes if quote.reading.day == reading.day)
        summary = describe_day(list(dict.fromkeys([reading, *same_day])))
        return self._draft.write_page("daily", reading.day, summary).path

    def _add_dated(self, subject: Subject, line: str, reading: Reading) -> None:
        if self._has_room(subject):
            self._add(subject.path, ("Timeline", reading.day), line, reading)

    def _add(self, path: str | None, headings: Headings, line: str, reading: Reading) -> None:
        if path:
            cited = f"{line} `{reading.snapshot.citation}`"
            self._lines.setdefault(path, {}).setdefault(headings, []).append(cited)

    def _save(self) -> None:
        draft = self._draft
        for path, sections in self._lines.items():
            follows = self._starts_following(path)
            draft.add_claims(path, sections)
            if follows:
                draft.follow_latest(path)
        for subject in sorted(self._subjects.all(), key=lambda subject: subject.title):
            if subject.aliases and subject.path in self._lines:
                self._add_aliases(subject.path, subject.aliases)

    def _starts_following(self, path: str) -> bool:
        """The `Latest:` ending goes on our own summaries, with their page's first quote."""
        page = self._draft.pages.get(path)
        if not page or page.type == "daily" or has_latest_quote(page.summary):
            return False
        only_attended = "“" not in page.body and bool(_ATTENDS.search(page.body))
        is_plain = page.summary == plain_summary(page.title)
        return path not in self._draft.files.base or is_plain or only_attended

    def _add_aliases(self, path: str, aliases: list[str]) -> None:
        page = self._draft.pages[path]
        known = set(map(caseless, (page.title, *page.aliases)))
        if new := {caseless(name): name for name in aliases if caseless(name) not in known}:
            with suppress(Refused):
                self._draft.write_page(
                    page.type, page.title, page.summary, path=path, aliases=list(new.values())
                )
