"""The faults that take too long for the default suite. `scripts/faults --help` says more."""

import argparse
import logging
import multiprocessing
import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path

from minne_git.repo import locks
from tests.conftest import FOREIGN_VARIABLES
from tests.faults.crowd import crowd
from tests.faults.disks import can_mount, in_child, starve
from tests.faults.killing import can_kill
from tests.faults.operations import OPERATIONS, Scene
from tests.faults.sweeping import every_write, sweep

_KILLS_A_MEMORY = 100  # Each kill is followed by a check of all that went before.


def main():
    parser = argparse.ArgumentParser(prog="scripts/faults")
    modes = parser.add_subparsers(dest="mode", required=True)
    at_random = modes.add_parser("random", help="kill concurrent commands at random writes")
    at_random.add_argument("--kills", type=int, default=1000)
    at_random.add_argument("--processes", type=int, default=8)
    at_random.add_argument("--memories", type=int, default=2, help="how many are in use at once")
    at_random.add_argument("--seed", type=int, default=1)
    every = modes.add_parser("every", help="kill each operation at every system call that writes")
    full = modes.add_parser("full", help="run each operation with each amount of free space")
    for mode in (every, full):
        mode.add_argument("--stride", type=int, default=1, help="try every nth only")
        mode.add_argument("operations", nargs="*", help=f"any of {', '.join(OPERATIONS)}")
    chosen = parser.parse_args()
    if not (can_mount() if chosen.mode == "full" else can_kill()):
        sys.exit("This needs Linux, with user namespaces and leave to trace a child.")

    folder, started = Path(tempfile.mkdtemp(prefix="minne-faults-")).resolve(), time.monotonic()
    print(f"Working in {folder}, which is kept if a check fails.", flush=True)
    _isolate(folder)
    if chosen.mode == "random":
        _at_random(folder, chosen)
    else:
        _in_turn(folder, chosen)
    shutil.rmtree(folder)
    print(f"Every check passed, in {time.monotonic() - started:.0f} s.")


def _isolate(home):
    for name in [name for name in os.environ if name.startswith(FOREIGN_VARIABLES)]:
        del os.environ[name]
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1", HF_HUB_OFFLINE="1", MINNE_DEBUG="1")
    logging.getLogger("minne_git").addHandler(logging.NullHandler())


def _one_memory(folder, chosen, first):
    place, share = folder / str(first), min(_KILLS_A_MEMORY, chosen.kills - first)
    os.environ["MINNE_APP_SUPPORT_DIR"] = str(place / "state")
    seed = f"{chosen.seed}x{first}"
    tally = crowd(place / "memory", processes=chosen.processes, kills=share, seed=seed)
    number, forgets = first // _KILLS_A_MEMORY + 1, tally["finished", "forget"]
    print(f"Memory {number} is sound after {share} kills and {forgets} forgets.", flush=True)
    return tally


def _at_random(folder, chosen):
    with ProcessPoolExecutor(chosen.memories, multiprocessing.get_context("fork")) as pool:
        firsts = range(0, chosen.kills, _KILLS_A_MEMORY)
        tally = sum(pool.map(partial(_one_memory, folder, chosen), firsts), Counter())
    for outcome in ("killed", "finished", "refused"):
        counts = {verb: times for (kind, verb), times in sorted(tally.items()) if kind == outcome}
        print(f"{outcome}: {sum(counts.values())}", counts)


def _in_turn(folder, chosen):
    locks._STILL_SECONDS = 0  # As if a second went by after each kill.
    os.environ["MINNE_APP_SUPPORT_DIR"] = str(folder / "harmed/state")
    start = Scene.build(folder / "start/memory")
    for name in chosen.operations or OPERATIONS:
        scene = start.copy_to(folder / name)
        trial = (scene, OPERATIONS[name](scene), folder / "harmed")
        if chosen.mode == "full":
            print(
                f"{name}: {in_child(partial(starve, *trial, count(0, chosen.stride)))} full disks",
                flush=True,
            )
        else:
            kills = list(sweep(*trial, every_write, chosen.stride))
            print(f"{name}: {len(kills)} kills", flush=True)


if __name__ == "__main__":
    main()
