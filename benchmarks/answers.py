"""How often `ask` with no model tells where a subject stands, in its first three passages.

Usage: python benchmarks/answers.py MEMORY LABELS.jsonl [--misses]

The memory holds the notes that were labelled, with every proposal applied. A label of the kind
`subject` has the subject's name, and under `now` the words that give its latest state. A passage
tells it if one or two neighbouring lines have 80% of the words of one of those.
"""

import re
import sys
from itertools import pairwise
from pathlib import Path

from running import json_lines

from minne_git import Memory

PASSAGES = 3


def words(text):
    return set(re.findall(r"[^\W_]+", re.sub(r"https?://\S+", " ", text.lower())))


def tells(passage, span):
    lines = ["", *passage.snippet.split("\n")]
    return any(
        len(words(span) & words(" ".join(two))) >= 0.8 * len(words(span)) for two in pairwise(lines)
    )


def main():
    memory = Memory.open(sys.argv[1])
    subjects = [label for label in json_lines(Path(sys.argv[2])) if label["kind"] == "subject"]
    told = first = 0
    for label in subjects:
        question = f"Where does {label['subject']} stand?"
        passages = memory.ask(question, writer="builtin").passages[:PASSAGES]
        right = [any(tells(passage, span) for span in label["now"]) for passage in passages]
        told, first = told + any(right), first + any(right[:1])
        if not any(right) and "--misses" in sys.argv:
            print(f"{question}\n  wanted: {label['now']}")
            for passage in passages:
                print(f"  {passage.date[:10]} {passage.heading[:20]}: {passage.snippet[:150]!r}")
    print(f"{told} of {len(subjects)} within {PASSAGES} passages, and {first} in the first")


if __name__ == "__main__":
    main()
