"""A new page's summary. It takes no words from a quote, since the quote may be turned down."""

from collections import Counter
from collections.abc import Iterable, Sequence

from minne_git.formats.slugs import name_key
from minne_git.formats.summaries import plain_summary
from minne_git.text.strings import listing, shorten
from minne_git.writers.builtin import words
from minne_git.writers.builtin.filing import Quote
from minne_git.writers.builtin.lines import label, occasion
from minne_git.writers.builtin.subjects import Subject, Subjects
from minne_git.writers.builtin.turns import Reading, is_file

_LONGEST_NAME = 50
_SHORT_TITLE = 35


def describe_day(readings: Sequence[Reading]) -> str:
    time = readings[0].snapshot.time
    places = _commonest(_place(reading) for reading in readings)
    return f"{time:%A} {time.day} {time:%B %Y}: {listing(places)}."


def describe(
    subject: Subject, subjects: Subjects, readings: Sequence[Reading], quotes: Sequence[Quote]
) -> str:
    if subject.type == "person":
        return _describe_person(subject, subjects, readings, quotes)
    own = [quote for quote in quotes if quote.home is subject]
    if not own or all(quote.reading.snapshot.page for quote in own):
        return plain_summary(subject.title)
    names = (q.speaker.title if q.speaker else None for q in own)
    speakers, place = _commonest(map(label, filter(None, names))), _place(own[0].reading, subject)
    threads = (thread for quote in own for thread in quote.sentence.turn.threads)
    numbered = (t.reference for t in threads if t.reference and subjects.thread(t) is subject)
    reference = next((r for r in numbered if r not in subject.title), None)
    if own[0].reading.own_thread:
        return f"A note by {speakers[0]}." if speakers else "From your notes."
    by = f" by {listing(speakers)}" if speakers else ""
    if reference:
        return f"{label(reference)}, discussed{by or f' in {place}'}."
    return f"{'Discussed' if speakers or own[0].reading.is_meeting else 'Noted'}{by} in {place}."


def _describe_person(
    subject: Subject, subjects: Subjects, readings: Sequence[Reading], quotes: Sequence[Quote]
) -> str:
    threads = (q.sentence.turn.thread for q in quotes if q.speaker is subject and q.home)
    titles = _commonest(label(t.title) for t in threads if t and len(t.title) <= _SHORT_TITLE)
    on = f" Has spoken on {listing(titles[:2])}." if titles else ""
    if subject is subjects.owner:
        return f"The owner of this memory.{on}"
    listed = [
        (reading, person)
        for reading in readings
        for person in reading.people
        if subjects.person(person.name, reading, speaks=True) is subject
    ]
    if meetings := [(reading, person) for reading, person in listed if person in reading.attendees]:
        place, roles = occasion(meetings[0][0]), _commonest(p.role for _, p in meetings)
        role = f" ({label(roles[0])})" if roles and roles[0] not in place else ""
        handles = [alias for alias in subject.aliases if alias.startswith("@")]
        return f"Attends {place}{f' as {label(handles[0])}' if handles else ''}{role}.{on}"
    if addresses := _commonest(person.address for _, person in listed):
        return f"Writes from {label(addresses[0])}.{on.replace('spoken', 'written', 1)}"
    if spoken := [quote.reading for quote in quotes if quote.speaker is subject]:
        speakers = (turn.speaker for reading in spoken for turn in reading.turns)
        own = (subject.title.lower(), *subject.title.lower().split())
        others = [n for n in _commonest(speakers) if n.lower() not in (*own, *words.SELF)]
        company = f" with {listing(list(map(label, others)))}" if others else ""
        return f"{'Talks' if others else 'Writes'}{company} in {label(spoken[0].snapshot.app)}.{on}"
    places = _commonest(_place(q.reading, subject) for q in quotes if q.home is subject)
    return f"Mentioned in {listing(places, 2)}." if places else plain_summary(subject.title)


def _place(reading: Reading, subject: Subject | None = None) -> str:
    """Where something was said: the meeting or document, or else the app."""
    if reading.is_owners_note:
        return "your notes"
    is_same = subject and name_key(subject.title) in name_key(reading.title)
    if is_same or not reading.title:
        return label(reading.snapshot.app)
    if reading.is_meeting or is_file(reading.snapshot):
        return occasion(reading)
    title = label(shorten(reading.title, _LONGEST_NAME))
    return f"{label(reading.snapshot.app)} ({title})"


def _commonest(names: Iterable[str | None]) -> list[str]:
    return [name for name, _ in Counter(filter(None, names)).most_common()]
