"""How each job's time and memory grow with the memory.

Usage: python benchmarks/growth.py [PICTURE.svg]

It builds memories of 4,000, 12,000 and 40,000 snapshots. Each job is a whole process, but for warm
search. The sizes take turns, so that load on the machine falls on all of them alike.
"""

import random
import shutil
import statistics
import sys
import time
from pathlib import Path

from drawing import draw
from grown_memory import A_PAGE, A_PASS, add_random_vectors, grow
from running import MINNE, Cost, run, scratch_home

from minne_git import Memory

SIZES = (4_000, 12_000, 40_000)
CONSTANT, ONE_CHANGE, WHOLE = 1.5, 5, 12  # How much longer a job may take at ten times the size.
JOBS = {}


def job(name, limit, rounds):
    return lambda measure: JOBS.setdefault(name, (limit, rounds, measure))


class Subject:
    def __init__(self, root, snapshots):
        self.root, self.prose = root, grow(root, snapshots)
        self.memory = Memory.open(root)
        self.has_vectors = False

    def minne(self, *words):
        return run(MINNE, "--dir", self.root, *words)

    def git(self, *words):
        return run(
            "git", "-c", "user.name=A", "-c", "user.email=a@localhost", *words, cwd=self.root
        )

    def arrive(self):
        """One pass's worth of new snapshots."""
        self.prose.import_into(self.memory, A_PASS)

    def warm(self, *, keyword):
        pick = random.Random(2)
        queries = [f"who sends {pick.choice(self.prose.words)} samples" for _ in range(20)]
        self.memory.search("warm up", keyword=keyword)
        started, cpu = time.perf_counter(), time.process_time()
        assert all(self.memory.search(query, keyword=keyword) for query in queries)
        return Cost((time.perf_counter() - started) / 20, (time.process_time() - cpu) / 20, 0)


@job("status", CONSTANT, 9)
def status(subject):
    return subject.minne("status")


@job("idle sync", CONSTANT, 9)
def idle_sync(subject):
    return subject.minne("sync")


@job("capture", CONSTANT, 9)
def capture(subject):
    return subject.minne("capture", subject.prose.text("Nothing"))


@job("one pass", ONE_CHANGE, 3)
def one_pass(subject):
    subject.memory.sync(drain=True)
    subject.memory.apply_all()
    subject.arrive()
    return subject.minne("sync")


@job("apply", ONE_CHANGE, 3)
def apply(subject):
    subject.memory.apply_all()
    subject.arrive()
    assert subject.memory.sync().proposals
    return subject.minne("proposals", "apply", "--all")


@job("the hook", ONE_CHANGE, 5)
def hook(subject):
    with min(subject.root.glob("wiki/*.md")).open("a") as page:
        page.write(f"\n{subject.prose.text('It')}\n")
    subject.git("add", "--update")
    cost = run(subject.root / ".git/hooks/pre-commit", cwd=subject.root)
    subject.git("commit", "--no-verify", "--message=Edit")
    return cost


@job("index", WHOLE, 1)
def index(subject):
    return subject.minne("rebuild", "--keyword")


@job("warm search, words", ONE_CHANGE, 3)
def warm_keyword(subject):
    return subject.warm(keyword=True)


@job("warm search, hybrid", ONE_CHANGE, 3)
def warm_hybrid(subject):
    if not subject.has_vectors:
        add_random_vectors(subject.memory)
        subject.has_vectors = True
    return subject.warm(keyword=False)


@job("lint", WHOLE, 3)
def lint(subject):
    return subject.minne("lint")


@job("first push", WHOLE, 1)
def push(subject):
    subject.git("init", "--bare", subject.root.with_suffix(".git"))
    subject.memory.configure("share", "captures")
    return subject.minne("push", subject.root.with_suffix(".git"))


@job("idle push", WHOLE, 3)
def idle_push(subject):
    return subject.minne("push")


@job("clone", WHOLE, 1)
def clone(subject):
    copy = subject.root.with_suffix(".clone")
    cost = run(MINNE, "clone", subject.root.with_suffix(".git"), copy)
    shutil.rmtree(copy)
    return cost


@job("forget", WHOLE, 1)
def forget(subject):
    """The oldest page's name, so that all of history is rewritten."""
    return subject.minne("forget", "--yes", "--text", subject.prose.titles[0])


@job("prune", WHOLE, 1)
def prune(subject):
    """Every day expires."""
    subject.memory.configure("retention_days", "1")
    later = "t = clock.now(); clock.now = lambda: t + datetime.timedelta(9)"
    script = f"import datetime; from minne_git import clock; {later}; import minne_git.__main__"
    return run(sys.executable, "-c", script, "--dir", subject.root, "prune")


def measure_help():
    pairs = [(run(MINNE, "--help"), run(sys.executable, "-c", "import click")) for _ in range(31)]
    ratio = statistics.median(ours.seconds / click.seconds for ours, click in pairs)
    print(f'minne --help: {ratio:.2f} times python -c "import click" (at most {CONSTANT})')


def main():
    with scratch_home() as home:
        measure_help()
        subjects = [Subject(home / f"m{size}", size) for size in SIZES]
        sizes = " | ".join(f"{size:,} and {size // A_PAGE:,}" for size in SIZES)
        print(f"\n| Snapshots and pages | {sizes} | Growth | At most | Peak MB |")
        print("|---" * (len(SIZES) + 4) + "|")
        curves = {}
        for name, (limit, rounds, measure) in JOBS.items():
            costs = [[measure(subject) for subject in subjects] for _ in range(rounds)]
            times = [statistics.median(c.seconds for c in one) for one in zip(*costs, strict=True)]
            growth, peaks = times[-1] / times[0], [costs[0][at].megabytes for at in (0, -1)]
            cells = (
                *(
                    f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.0f} ms"
                    for seconds in times
                ),
                f"{growth:.1f}" if growth <= limit else f"**{growth:.1f}**",
                limit,
                "{:.0f} to {:.0f}".format(*peaks) if peaks[0] else "",
            )
            print(f"| {name} |", " | ".join(map(str, cells)), "|", flush=True)
            curves[name] = (limit, times)
    Path(sys.argv[1] if sys.argv[1:] else "growth.svg").write_text(draw(SIZES, curves))


if __name__ == "__main__":
    main()
