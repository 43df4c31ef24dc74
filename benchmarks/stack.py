"""How the time to apply a stack of proposals grows with its height.

Usage: python benchmarks/stack.py
"""

import random
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from running import copy_memory, scratch_home

from minne_git import Memory

HEIGHTS, REPEATS = (4, 40), 5
PEOPLE = ("Ines Okafor", "Marek Dvorak", "Priya Raman")


def stacked(folder: Path, height: int) -> Path:
    """Every pass touches the same three pages, and a quarter of the passes are rejected."""
    memory, start = Memory.create(folder), datetime(2026, 3, 2, tzinfo=UTC)
    for number in range(height):
        text = "\n\n".join(
            f"{name} promised {number + 2} drawings for quay {number}." for name in PEOPLE
        )
        memory.capture(text, window=str(number), at=start + timedelta(minutes=30 * number))
        memory.sync()
    for proposal in random.Random(height).sample(memory.proposals(), height // 4):
        memory.reject(proposal.id)
    return folder


def seconds_to_apply(original: Path, copy: Path) -> float:
    memory = Memory.open(copy_memory(original, copy))
    started = time.perf_counter()
    applied = memory.apply_all()
    elapsed = time.perf_counter() - started
    assert not applied.refused
    assert not memory.proposals()
    return elapsed


def main() -> None:
    with scratch_home() as scratch:
        stacks = {height: stacked(scratch / str(height), height) for height in HEIGHTS}
        runs = [
            {h: seconds_to_apply(stacks[h], scratch / f"{h}-{repeat}") for h in HEIGHTS}
            for repeat in range(REPEATS)
        ]
    low, high = (min(run[height] for run in runs) for height in HEIGHTS)
    print(f"{HEIGHTS[0]} passes: {low:.2f} s, {HEIGHTS[1]} passes: {high:.2f} s")
    print(f"ratio {high / low:.1f} (linear would be {HEIGHTS[1] // HEIGHTS[0]})")


if __name__ == "__main__":
    main()
