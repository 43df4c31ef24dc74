"""What a forget costs beside another checkout's, and how long a capture takes during long work.

Usage: python benchmarks/erasing.py OTHER_CHECKOUT [SNAPSHOTS]

Each job is a whole process. Whatever the other checkout depends on must be installed here too.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

from against import Side
from grown_memory import grow
from running import MINNE, run, scratch_home

PHRASES = ("Quorvex Tandry", "the key is under the blue flowerpot", "4471 9983")
FIRST_DAYS = 60  # Of captures, for a first sync.
_notes = count()


def compare_forgets(ours, theirs):
    costs = {ours: [], theirs: []}
    for side in costs:
        side.minne("rebuild", "--keyword")
        side.minne("status")  # A copied folder is read once more, which is no part of a forget.
    for phrase in PHRASES:
        for side in costs:
            side.minne("capture", f"Remember that {phrase} until May.")
            side.minne("search", "May", "--keyword")
            costs[side].append(side.minne("forget", "--text", phrase, "--yes"))
    for phrase, new, old in zip(PHRASES, costs[ours], costs[theirs], strict=True):
        print(
            f"forget “{phrase}”: {new.seconds / old.seconds:.2f} ({new.seconds:.1f} s, "
            f"{old.seconds:.1f} s), in {new.megabytes:.0f} MB"
        )


def capture(root):
    name = f"Note {next(_notes)}"
    return run(MINNE, "--dir", root, "capture", f"{name} is short.", "--window", name).seconds


def captures_during(root, *words):
    idle = statistics.median(capture(root) for _ in range(7))
    started, busy = time.monotonic(), []
    with subprocess.Popen([MINNE, "--dir", root, *words], stdout=subprocess.DEVNULL) as work:
        while work.poll() is None:
            busy.append(capture(root))
            time.sleep(0.3)
    assert work.returncode == 0
    print(
        f"{len(busy)} captures during {words[0]} ({time.monotonic() - started:.0f} s), over idle: "
        f"median {statistics.median(busy) / idle:.2f}, slowest {max(busy) / idle:.2f}"
    )


def long_work(home, root, prose):
    remote, other, fresh = (home / name for name in ("remote.git", "other", "fresh"))
    run("git", "init", "--bare", "--initial-branch=main", remote)
    run(MINNE, "--dir", root, "push", remote)
    run(MINNE, "--dir", other, "clone", remote)
    run(MINNE, "--dir", root, "config", "share", "captures")
    run(MINNE, "--dir", root, "push")
    captures_during(other, "pull")
    captures_during(root, "forget", "--text", prose.titles[0], "--yes")
    run(MINNE, "--dir", root, "config", "retention_days", "1")
    backdate_captures(root)
    captures_during(root, "prune")
    run(MINNE, "--dir", fresh, "init")
    for day in sorted(other.glob("sources/*"))[:FIRST_DAYS]:
        shutil.copytree(day, fresh / "sources" / day.name)
    captures_during(fresh, "sync", "--all")


def backdate_captures(root):
    """Give each day's ref an old commit, since a day expires only some time after its import."""
    git = ["git", "-C", root, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    old = os.environ | {"GIT_COMMITTER_DATE": "2020-01-01T00:00Z"}
    refs = subprocess.check_output([*git, "for-each-ref", "--format=%(refname)", "refs/captures"])
    for ref in refs.decode().split():
        making = [*git, "commit-tree", "-m", "Capture", "-p", ref, f"{ref}^{{tree}}"]
        run(*git, "update-ref", ref, subprocess.check_output(making, env=old).decode().strip())


def main():
    with scratch_home() as home:
        os.environ["HF_HUB_OFFLINE"] = "1"
        prose = grow(original := home / "grown", int(sys.argv[2]) if sys.argv[2:] else 40_000)
        ours = Side(Path(__file__).parent.parent, original, home / "ours")
        compare_forgets(ours, Side(Path(sys.argv[1]).resolve(), original, home / "theirs"))
        long_work(home, ours.root, prose)


if __name__ == "__main__":
    main()
