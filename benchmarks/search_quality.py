"""Recall and MRR of search, on conversations with labelled questions.

    python benchmarks/search_quality.py DATA [--work DIR]

DATA holds NAME.captures.jsonl, ready for `minne import`, and NAME.questions.jsonl, whose lines
have `question` and `captures`, the 1-based lines that hold the evidence. Each conversation gets a
memory of its own. With --work, the memories, the model and the vectors are kept for the next run.
"""

import argparse
import os
from datetime import datetime
from pathlib import Path
from statistics import mean

from running import json_lines, scratch_home

from minne_git import Memory

RANKINGS = ("keyword", "blend", "rrf", "weighted")


def measure(memory, captures, questions, ranking):
    """Recall at 1, 5 and 10 and the reciprocal rank, for each question."""
    line_at = {datetime.fromisoformat(c["time"]): n for n, c in enumerate(captures, start=1)}
    assert len(line_at) == len(captures), "captures are told apart by their times"
    memory.configure("fusion", None if ranking == "keyword" else ranking)
    for question in questions:
        hits = memory.search(question["question"], scope="sources", keyword=ranking == "keyword")
        found = [line_at[datetime.fromisoformat(hit.date)] for hit in hits]
        wanted = set(question["captures"])
        recalls = [len(wanted.intersection(found[:k])) / len(wanted) for k in (1, 5, 10)]
        yield *recalls, next((1 / n for n, line in enumerate(found, 1) if line in wanted), 0)


def compare(data, work, rankings):
    os.environ["MINNE_APP_SUPPORT_DIR"] = str(work / "state")
    results = {ranking: [] for ranking in rankings}
    for file in sorted(data.glob("*.captures.jsonl")):
        name = file.name.partition(".")[0]
        memory = Memory.create(work / name)
        memory.import_paths(file)
        keyword = rankings == ["keyword"]
        built = memory.rebuild(keyword=keyword)
        assert keyword or built.model, built.notes
        questions = json_lines(data / f"{name}.questions.jsonl")
        for ranking, rows in results.items():
            rows += measure(memory, json_lines(file), questions, ranking)
    print("| Ranking | Questions | recall@1 | recall@5 | recall@10 | MRR |\n" + "|---" * 6 + "|")
    for ranking, rows in results.items():
        means = " | ".join(f"{mean(column):.3f}" for column in zip(*rows, strict=True))
        print(f"| {ranking} | {len(rows)} | {means} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--rankings", nargs="+", choices=RANKINGS, default=RANKINGS)
    arguments = parser.parse_args()
    with scratch_home() as home:
        compare(arguments.data, arguments.work or home, arguments.rankings)
