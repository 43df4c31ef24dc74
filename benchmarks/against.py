"""This checkout's time for reviewing, over that of another checkout, on copies of one memory.

Usage: python benchmarks/against.py OTHER_CHECKOUT [SNAPSHOTS...]

Each job is a whole process, and the two checkouts take turns.
Whatever the other checkout depends on must be installed here too.
"""

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

from grown_memory import A_PAGE, A_PASS, grow
from running import run, scratch_home

from minne_git import clock

ROUNDS = 7


class Side:
    def __init__(self, checkout, original, root):
        compileall.compile_dir(checkout / "minne_git", quiet=1)
        self.root = shutil.copytree(original, root, symlinks=True)
        self.environment = {"PYTHONPATH": str(checkout)}
        self.command = [sys.executable, "-P", "-m", "minne_git", "--dir", root]
        self.seconds = {}

    def minne(self, *words):
        return run(*self.command, *words, env=self.environment)

    def time(self, job, *words):
        self.seconds.setdefault(job, []).append(self.minne(*words).seconds)

    def every_other_claim(self):
        asked = [*self.command, "review", "--json"]
        pages = json.loads(subprocess.check_output(asked, env=os.environ | self.environment))
        return [claim["id"] for page in pages for claim in page["claims"][::2]]


def measure(home, other, snapshots):
    prose = grow(original := home / f"m{snapshots}", snapshots)
    ours = Side(Path(__file__).parent.parent, original, home / f"ours{snapshots}")
    theirs = Side(other, original, home / f"theirs{snapshots}")
    for number in range(2 * ROUNDS):
        times = (clock.now() - timedelta(seconds=n + 60 * number) for n in range(A_PASS))
        captures = prose.write_captures(home / "new.jsonl", times)
        for side in (ours, theirs) if number // 2 % 2 else (theirs, ours):
            side.minne("import", captures)
            side.time("one pass", "sync")
            side.time("inbox", "review", "--json")
            if number % 2:
                side.time("take half", "proposals", "take", *side.every_other_claim())
                side.minne("proposals", "apply", "--all")
            else:
                side.time("apply", "proposals", "apply", "--all")
    for job in ours.seconds:
        new, old = (statistics.median(side.seconds[job]) for side in (ours, theirs))
        print(f"{snapshots // A_PAGE:,} pages, {job}: {new / old:.2f} ({new:.2f} s, {old:.2f} s)")


def main():
    with scratch_home() as home:
        for snapshots in map(int, sys.argv[2:] or (4_000, 40_000)):
            measure(home, Path(sys.argv[1]).resolve(), snapshots)


if __name__ == "__main__":
    main()
