"""Fuzzing for longer than the default suite does. `scripts/fuzz --help` says more."""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.fuzz.fuzzing import Hang, attempt, inputs
from tests.fuzz.targets import TARGETS


def main():
    parser = argparse.ArgumentParser(prog="scripts/fuzz")
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=30, help="of processor time, for each")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--stretch", type=float, default=0.005, help="the share of 100 kB inputs")
    parser.add_argument("--guided", action="store_true", help="one target, by coverage (atheris)")
    chosen = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="minne-fuzzed-"))
    os.environ.update(HOME=str(folder), MINNE_APP_SUPPORT_DIR=str(folder / "state"))
    if chosen.guided:
        _guided(chosen.targets[0], chosen, folder)
    sys.exit(sum(_fuzz(name, chosen, folder) for name in chosen.targets or TARGETS) > 0)


def _fuzz(name, chosen, folder):
    """Keeps the shortest input for each place that fails, and returns how many places do."""
    failures, deadline = {}, time.process_time() + chosen.seconds
    for number, data in enumerate(inputs(name, chosen.seed, stretch=chosen.stretch), 1):
        try:
            attempt(name, data)
        except (Exception, Hang) as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [f for f in frames if "minne_git" in f.filename or "targets" in f.filename][-1]
            place = f"{type(error).__name__} at {Path(ours.filename).name}:{ours.lineno}"
            failures[place] = min(failures.get(place, data), data, key=len)
        if time.process_time() > deadline:
            print(f"{name}: {number:,} inputs", flush=True)
            break
    for number, (place, data) in enumerate(failures.items()):
        (kept := folder / f"{name}-{number}").write_bytes(data)
        print(f"  {place}, for {kept}", flush=True)
    return len(failures)


def _guided(name, chosen, folder):
    import atheris

    for module in [module for module in sys.modules if module.startswith("minne_git")]:
        for member in vars(sys.modules[module]).values():
            for function in vars(member).values() if isinstance(member, type) else [member]:
                if getattr(function, "__module__", "") == module and hasattr(function, "__code__"):
                    atheris.instrument_func(function)
    (corpus := folder / "corpus").mkdir()
    for number, data in zip(range(200), inputs(name, chosen.seed), strict=False):
        (corpus / str(number)).write_bytes(data)
    limits = [f"-max_total_time={chosen.seconds:.0f}", "-max_len=2000", f"-seed={chosen.seed}"]
    options = [sys.argv[0], str(corpus), f"-artifact_prefix={folder}/", "-verbosity=0", *limits]
    atheris.Setup([*options, "-print_final_stats=1"], lambda data: attempt(name, data))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
