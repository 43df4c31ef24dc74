"""How a review grows: with the notes that wait, and with the proposals that are open.

Usage: python benchmarks/review.py [overview] [stack]

Every memory is made through the product, and each job is a whole process.
"""

import shutil
import sys
from datetime import timedelta

from first_import import START, Prose, notes
from running import copy_memory, run, scratch_home

from minne_git import Memory

ROUNDS = 3
MOST = {"overview": 3, "pass": 2, "deciding half": 12}


def minne(memory, *words):
    return run(sys.executable, "-m", "minne_git", "--dir", memory, *words).seconds


def new_memory(folder):
    memory = Memory.create(folder)
    memory.configure("embeddings", "none")
    return memory


def overview(home, count):
    (folder := home / f"notes-{count}").mkdir()
    notes(folder, count)
    root = new_memory(home / f"waiting-{count}").root
    minne(root, "import", folder)
    minne(root, "sync", "--all")
    return {"overview": min(minne(root, "proposals", "overview") for _ in range(ROUNDS))}


def stack(home, height):
    """Each proposal is a pass over one day's note, on subjects that recur."""
    memory, prose = new_memory(home / f"stack-{height}"), Prose(400)
    day = 0
    while len(memory.proposals()) < height:
        memory.capture(prose.section() + prose.section(), at=START + timedelta(days=day))
        memory.sync()
        day += 1
    memory.capture(prose.section() + prose.section(), at=START + timedelta(days=day))
    half = [claim.id for page in memory.inbox() for claim in page.claims][::2]
    jobs = {"pass": ["sync"], "deciding half": ["proposals", "take", *half]}

    def on_a_copy(words):
        copy = copy_memory(memory.root, home / "copy")
        seconds = minne(copy, *words)
        shutil.rmtree(copy)
        return seconds

    return {job: min(on_a_copy(words) for _ in range(ROUNDS)) for job, words in jobs.items()}


def main(home, wanted):
    holds = True
    for measure, sizes in ((overview, (300, 3000)), (stack, (12, 120))):
        if wanted and measure.__name__ not in wanted:
            continue
        small, large = (measure(home, size) for size in sizes)
        for job in small:
            growth = large[job] / small[job]
            print(f"{job}: {small[job]:.2f} s, then {large[job]:.2f} s: {growth:.1f} times")
            holds &= growth <= MOST[job]
    return holds


if __name__ == "__main__":
    with scratch_home() as scratch:
        sys.exit(0 if main(scratch, sys.argv[1:]) else 1)
