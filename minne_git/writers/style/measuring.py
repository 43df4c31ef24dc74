"""Going through the source files that have grown, for messages that the owner sent."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from minne_git.formats.profile import Owner
from minne_git.formats.secrets import MASK
from minne_git.formats.snapshots import Snapshot
from minne_git.repo.repository import Repository
from minne_git.repo.sources import Sources
from minne_git.review.claims import short_hash
from minne_git.search.documents import concealed
from minne_git.writers.style.counters import Counters, Habits, Sample, style_title
from minne_git.writers.style.sent import sent_in
from minne_git.writers.style.traits import traits_of


class Measured:
    """What is new since `known` was saved. Finding it takes no lock, however long the backlog."""

    def __init__(self, repo: Repository, known: Counters, owner: Owner) -> None:
        self._owner, sizes = short_hash(*owner.names, *owner.addresses), dict(_sizes(repo))
        self._sizes = {short_hash(path): size for path, size in sizes.items()}  # A path is text.
        self._pages: defaultdict[str, Habits] = defaultdict(Habits)
        # When the profile names the owner at last, or somebody else, all is measured anew.
        done = known.sizes if known.owner == self._owner else {}
        for path in sorted(path for path in sizes if sizes[path] != done.get(short_hash(path))):
            file = Sources(repo).file(path)
            found: defaultdict[str, dict[str, Sample]] = defaultdict(dict)
            for snapshot in file.snapshots.values() if file else ():
                for title, digest, sample in _samples(snapshot, owner):
                    found[title].setdefault(digest, sample)
            for title, samples in found.items():
                self._pages[title].measure(samples)

    def add_to(self, counters: Counters) -> None:
        is_anew = counters.owner != self._owner
        seen = {digest for habits in counters.pages.values() for digest in habits.messages}
        for habits in counters.pages.values() if is_anew else ():
            habits.messages = {}
        for title, found in self._pages.items():
            habits = counters.of(title)
            habits.measure(found.messages)
            if is_anew:
                habits.has_news = not seen.issuperset(habits.messages)
        counters.owner, counters.sizes = self._owner, self._sizes


def _sizes(repo: Repository) -> Iterator[tuple[str, int]]:
    for day in Sources(repo).days():
        with suppress(FileNotFoundError):
            for entry in list(os.scandir(repo.root / "sources" / day)):
                yield f"sources/{day}/{entry.name}", entry.stat().st_size


def _samples(snapshot: Snapshot, owner: Owner) -> Iterator[tuple[str, str, Sample]]:
    time, citation = snapshot.time.timestamp(), str(snapshot.citation)
    is_imported = (snapshot.url or "").startswith("file:")
    for number, sent in enumerate(sent_in(snapshot, owner)):
        # A window shows one message again and again, whereas an import stores it once.
        is_stored_once = is_imported or sent.is_whole_snapshot
        digest = short_hash(citation, str(number)) if is_stored_once else short_hash(sent.text)
        if text := concealed(sent.text).strip():
            sample = Sample(time + number / 1000, citation, traits_of(text))
            for to in {"", sent.recipient}:
                if MASK not in (title := style_title(concealed(snapshot.app), concealed(to))):
                    yield title, digest, sample
