"""One batch, from snapshots to filed quotes. `pages.py` then writes them down."""

from collections.abc import Sequence
from dataclasses import replace

from minne_git.pages.draft import Draft
from minne_git.writers.builtin import history
from minne_git.writers.builtin.echoes import without_echoes
from minne_git.writers.builtin.filing import Filing
from minne_git.writers.builtin.pages import Pages
from minne_git.writers.builtin.reader import Readings
from minne_git.writers.builtin.rules import Rule
from minne_git.writers.builtin.salience import Novelty, Salience, joined
from minne_git.writers.builtin.subjects import discover
from minne_git.writers.builtin.turns import Reading, Sentence, document_of


class BuiltinWriter:
    name = "builtin"

    def __init__(self, batch_size: int, rules: Sequence[Rule] = ()) -> None:
        self.batch_size, self._rules = batch_size, rules
        self._readings = Readings()

    def write(self, draft: Draft) -> None:
        recent, novelty = draft.earlier(), Novelty(draft)
        batch = [without_echoes(snapshot, draft) for snapshot in draft.batch]
        documents = set(map(document_of, batch))
        # An earlier part of the same file may list the attendees.
        openings = [snapshot for snapshot in recent if document_of(snapshot) in documents]
        new = self._readings.of([*openings, *batch])[len(openings) :]
        subjects = discover(draft, new)
        unknown = [subject for subject in subjects.all() if subject.sightings and not subject.path]
        related = history.related(draft, recent, unknown)
        earlier = self._readings.of(without_echoes(snapshot, draft) for snapshot in related)
        # New snapshots come last, so that one which only repeats an earlier one is no sighting.
        subjects = discover(draft, [*earlier, *new]) if earlier else subjects

        salience = Salience([*recent, *batch])
        kept = [(r, sentence) for r in new for sentence in _news(r, salience, novelty)]
        waiting = list(history.waiting(draft, earlier))
        sentences = [(left.reading, left.sentence) for left in waiting]
        filed = Filing(draft, subjects, self._rules).file([*sentences, *kept])
        picked_up = []
        for quote, left in zip(filed, waiting, strict=False):
            if quote.home and not quote.home.path and documents & {*quote.home.sightings.values()}:
                picked_up.append(replace(quote, origin=(left.path, left.claim)))
        Pages(draft, subjects, novelty, new, [*picked_up, *filed[len(waiting) :]]).write()


def _news(reading: Reading, salience: Salience, novelty: Novelty) -> list[Sentence]:
    chosen = salience.choose(reading)
    if reading.snapshot.page:
        return chosen
    return joined([sentence for sentence in chosen if novelty.is_new_to_wiki(sentence)])
