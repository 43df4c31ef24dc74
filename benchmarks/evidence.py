"""How well the evidence check tells a rightly cited claim from a wrongly cited one.

Usage: python benchmarks/evidence.py LOCOMO_FOLDER [CONVERSATION...]

The folder holds N.captures.jsonl and N.claims.jsonl for each conversation N.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from running import json_lines

from minne_git.evidence.judge import judge
from minne_git.formats.citations import Citation
from minne_git.formats.snapshots import Snapshot
from minne_git.text.dates import parse_time

SPELLED = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
NUMBER = re.compile(rf"\b(?:\d+|{'|'.join(SPELLED)})\b")
WRONG_SOURCES = 5


def with_changed_numbers(claim: str, chance: random.Random) -> Iterator[str]:
    for found in NUMBER.finditer(claim):
        if found[0].isdecimal():
            number = int(found[0])
            others = [number + 1, number + chance.randint(2, 9), number * 10]
        else:
            others = chance.sample([word for word in SPELLED if word != found[0]], 3)
        yield from (f"{claim[: found.start()]}{other}{claim[found.end() :]}" for other in others)


def trials(folder: Path, name: str) -> Iterator[tuple[str, str, Snapshot]]:
    chance = random.Random(name)
    snapshots = [
        Snapshot(Citation("", n), parse_time(row["time"]), row["app"], row["window"], row["text"])
        for n, row in enumerate(json_lines(folder / f"{name}.captures.jsonl"), 1)
    ]
    for row in json_lines(folder / f"{name}.claims.jsonl"):
        claim, right = row["claim"], snapshots[row["capture"] - 1]
        yield "false alarms", claim, right
        for wrong in chance.sample([s for s in snapshots if s is not right], WRONG_SOURCES):
            yield "wrong source caught", claim, wrong
        for changed in with_changed_numbers(claim, chance):
            yield "changed number caught", changed, right


def main() -> None:
    folder = Path(sys.argv[1])
    names = sys.argv[2:] or sorted(p.name.split(".")[0] for p in folder.glob("*.claims.jsonl"))
    flagged, total = Counter(), Counter()
    for name in names:
        for measure, claim, snapshot in trials(folder, name):
            total[measure] += 1
            flagged[measure] += bool(judge(claim, [snapshot]).flags)
    for measure, size in total.items():
        print(f"{measure:<22} {flagged[measure] / size:.3f}  ({flagged[measure]} of {size})")


if __name__ == "__main__":
    main()
