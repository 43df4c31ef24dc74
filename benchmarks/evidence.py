"""How well the evidence check tells true claims from false ones. See docs/measurements.md.

    python benchmarks/evidence.py locomo DATA/locomo
    python benchmarks/evidence.py summedits DATA/summedits [--split evaluation]
    python benchmarks/evidence.py claims benchmarks/claims.tsv

LoCoMo is judged by words alone. The others are also judged by meaning, which needs `verify`.
"""

import argparse
import random
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from running import json_lines

from minne_git import Memory, clock
from minne_git.evidence.check import check
from minne_git.evidence.judge import judge
from minne_git.evidence.meaning import open_model
from minne_git.formats.citations import Citation
from minne_git.formats.snapshots import Snapshot
from minne_git.text.dates import parse_time

Trial = tuple[str, str, Snapshot]  # The group that it counts in, a claim and its source.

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


def conversation_trials(file: Path) -> Iterator[Trial]:
    name = file.name.split(".")[0]
    chance = random.Random(name)
    snapshots = [
        Snapshot(Citation("", n), parse_time(row["time"]), row["app"], row["window"], row["text"])
        for n, row in enumerate(json_lines(file.with_name(f"{name}.captures.jsonl")), 1)
    ]
    for row in json_lines(file):
        claim, right = row["claim"], snapshots[row["capture"] - 1]
        yield "true", claim, right
        for wrong in chance.sample([s for s in snapshots if s is not right], WRONG_SOURCES):
            yield "wrong source", claim, wrong
        for changed in with_changed_numbers(claim, chance):
            yield "changed number", changed, right


def summary_trials(file: Path, split: str) -> Iterator[Trial]:
    for row in json_lines(file):
        for summary in row["summaries"]:
            if summary["split"] == split:
                group = "true" if summary["true"] else "false"
                yield group, summary["text"], as_snapshot(row["source"])


def claim_trials(file: Path) -> Iterator[Trial]:
    for line in file.read_text(encoding="utf-8").splitlines():
        group, source, claim = line.split("\t")
        yield group, claim, as_snapshot(source.replace("\\n", "\n"))


def as_snapshot(text: str) -> Snapshot:
    return Snapshot(Citation("", 1), clock.now(), "", "", text)


def report(title: str, trials: list[Trial], root: Path | None = None) -> None:
    """Print the share of each group that is flagged. With a memory, meaning is checked too."""
    flagged = defaultdict(list)
    for group, claim, snapshot in trials:
        result = check(root, claim, [snapshot]) if root else judge(claim, [snapshot])
        flagged[group].append(bool(result.flags))
    print(f"{title}, by {'meaning' if root else 'words alone'}")
    for group, flags in flagged.items():
        print(f"  flagged of {group:<15} {mean(flags):.3f}  ({sum(flags)} of {len(flags)})")
    false = [flag for group, flags in flagged.items() if group != "true" for flag in flags]
    print(f"  balanced accuracy          {(mean(false) + 1 - mean(flagged['true'])) / 2:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", choices=["locomo", "summedits", "claims"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    if options.data == "locomo":
        files = sorted(options.path.glob("*.claims.jsonl"))
        report("LoCoMo", [trial for file in files for trial in conversation_trials(file)])
        return
    if options.data == "claims":
        sets = {"claims": list(claim_trials(options.path))}
    else:
        files = sorted(options.path.glob("*.jsonl"))
        sets = {file.stem: list(summary_trials(file, options.split)) for file in files}
    for title, trials in sets.items():
        report(title, trials)
    with tempfile.TemporaryDirectory() as folder:
        root = Memory.create(Path(folder, "memory")).root
        if not open_model(root):
            sys.exit("Meaning was not checked. Install the extra `verify`, and leave it on.")
        for title, trials in sets.items():
            report(title, trials, root)


if __name__ == "__main__":
    main()
