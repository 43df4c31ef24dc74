"""An invented memory that the product grows: each day an import, a pass and an apply.

Everything grows with its size: days and proposals (100 snapshots each), and subjects (one for 20).
That takes many minutes, so each size is kept in `minne-grown` in the system's temporary folder,
and copied from there. Delete that folder after a change to what a pass writes.

Usage, to grow them ahead of a benchmark: python benchmarks/grown_memory.py SNAPSHOTS...
"""

import json
import os
import random
import shutil
import sys
import tempfile
from datetime import timedelta
from itertools import product
from pathlib import Path
from unittest import mock

from running import run, scratch_home

from minne_git import Memory, clock
from minne_git.models.embedding_local import LocalModel
from minne_git.writers.builtin.words import NOUNS

A_DAY, A_PAGE, A_PASS = 100, 20, 48
_IN_HAND = 11  # Subjects at a time, so that each lasts two or three days.
_KEPT = Path(tempfile.gettempdir(), "minne-grown")
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstv", "aeiou")]
# A rare word that recurred in what is quoted would get a page, as a code name does.
_SENTENCES = (
    "We decided that {subject} gets a new {} by Friday.",
    "I will send {n} {} samples for {subject} tomorrow.",
    "The {} of {subject} costs {n} euros, which is less than the {}.",
    "Thanks, that works for me.",
    "Has anybody seen the {rare} since the {} was moved?",
    "Is the {rare} still in the {}, next to the {}?",
)


class Prose:
    def __init__(self, pages):
        self.pick, self._nouns = random.Random(1), sorted(NOUNS)
        self.words = ["".join(self.pick.sample(_SYLLABLES, 3)) for _ in range(3000)]
        names = ("".join(self.pick.sample(_SYLLABLES, 4)).title() for _ in range(2 * pages))
        self.titles = [f"{name} works" for name in dict.fromkeys(names)][:pages]

    def text(self, subject):
        def filled(sentence):
            nouns, rare = self.pick.choices(self._nouns, k=2), self.pick.choice(self.words)
            return sentence.format(*nouns, subject=subject, rare=rare, n=self.pick.randint(2, 900))

        return " ".join(map(filled, self.pick.sample(_SENTENCES, 5)))

    def write_captures(self, file, times, first=0):
        """Each is about one subject. `first` is how many captures came before these."""
        with file.open("w") as out:
            for number, time in enumerate(times, first):
                subject = self.titles[(number // A_PAGE + number % _IN_HAND) % len(self.titles)]
                line = {"text": self.text(subject), "window": subject, "time": time.isoformat()}
                print(json.dumps(line | {"app": f"App {number % 4}"}), file=out)
        return file

    def import_into(self, memory, snapshots):
        """Import new snapshots, all from the last moments."""
        times = (clock.now() - timedelta(seconds=n) for n in range(snapshots))
        memory.import_paths(self.write_captures(memory.root.with_suffix(".jsonl"), times))


def grow(root, snapshots):
    """Put a memory of this size at `root`, and return a source of new text on its subjects."""
    shutil.copytree(_kept(snapshots), root, symlinks=True)
    Memory.create(root)  # Its hook must name this Python.
    run("git", "status", cwd=root)  # Until then, git reads every copied file each time.
    prose = Prose(snapshots // A_PAGE)
    prose.pick.seed(2)
    return prose


def add_random_vectors(memory):
    """Embedding 40,000 snapshots takes many minutes, and their meaning does not change the time."""
    import numpy

    noise = numpy.random.default_rng(3)
    memory.search("anything")  # The real model has to be measured against itself first.

    def random_vector(model, text):
        return noise.standard_normal(384, "float32")

    with mock.patch.object(LocalModel, "_embed", random_vector):
        assert memory.rebuild(resume=True).model, "the embedding model is not available"


def _kept(snapshots):
    folder = _KEPT / str(snapshots)
    if not folder.exists():
        with scratch_home() as home:
            _live(home / "memory", snapshots)
            shutil.copytree(home / "memory", folder, symlinks=True)
    return folder


def _live(root, snapshots):
    memory, prose, days = Memory.create(root), Prose(snapshots // A_PAGE), snapshots // A_DAY
    memory.configure("retention_days", "0")
    memory.configure("embeddings", "none")
    os.environ |= {"MINNE_SYNC_BATCH_SIZE": str(A_DAY), "MINNE_SYNC_MAX_BATCHES": "1"}
    start = clock.now().replace(hour=9, minute=0) - timedelta(days=days + 1)
    for day in range(days):
        times = [start + timedelta(days=day, minutes=4 * number) for number in range(A_DAY)]
        with mock.patch.object(clock, "now", return_value=times[-1]):
            memory = Memory.open(root)
            memory.import_paths(
                prose.write_captures(root.with_suffix(".jsonl"), times, day * A_DAY)
            )
            assert not memory.sync().unread
            assert not memory.apply_all().refused
        print(f"\rGrowing a memory: day {day + 1} of {days}", end="", file=sys.stderr)
    print(file=sys.stderr)
    memory.prune()


if __name__ == "__main__":
    for size in sys.argv[1:]:
        _kept(int(size))
