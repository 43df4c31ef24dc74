"""Search beside qmd's keyword search on the same text, as ratios from one interleaved run.

    python benchmarks/search_speed.py --qmd node_modules/@tobilu/qmd [--copies DATA]

`node` (22 or newer) must be on PATH. The memory is one that the product grew, and qmd gets each of
its pages and snapshots as a file. With --copies, each snapshot is instead one of DATA's captures
with a line of its own added, and there are no pages. DATA is as for search_quality.py.

The stored vectors are random, which changes what is found but not what a search has to read.
"""

import argparse
import os
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from unittest import mock

from grown_memory import add_random_vectors, grow
from running import MINNE, json_lines, run, scratch_home

from minne_git import Memory
from minne_git.formats.citations import Citation
from minne_git.formats.snapshots import (
    Snapshot,
    parse_source,
    render_header,
    render_snapshot,
    source_path,
)
from minne_git.models.embedding_local import LocalModel
from minne_git.text.words import STOP_WORDS

DAYS, A_FILE = 90, 4
COLD_RUNS, WARM_RUNS = 7, 60
WARM_QMD = """
import { createInterface } from "node:readline";
const { createStore } = await import(process.argv[1]);
const store = await createStore({ dbPath: process.argv[2] });
for await (const query of createInterface({ input: process.stdin })) {
  const start = performance.now();
  const hits = await store.searchLex(query, { limit: 10 });
  console.log((performance.now() - start) / 1000, hits.length);
}
"""


def grown(root, snapshots):
    """Put a grown memory at `root`, and return questions for it."""
    prose = grow(root, snapshots)
    forms = ("Who sends the samples for {}?", "What does the work on {} cost?")
    names = [title.split()[0] for title in prose.titles]
    return [forms[number % 2].format(name) for number, name in enumerate(names)]


def copies(root, snapshots, data):
    """Put a memory of copied captures at `root`, and return their questions."""

    def field(kind, name):
        files = sorted(data.glob(f"*.{kind}.jsonl"))
        return [row[name] for file in files for row in json_lines(file)]

    Memory.create(root)
    texts, start = field("captures", "text"), datetime(2026, 1, 1, tzinfo=UTC)
    for file in range(files := snapshots // A_FILE):
        at = start + timedelta(days=DAYS * file / files)
        path, parts = source_path(at, f"app{file % 8}"), []
        for number in range(1, A_FILE + 1):
            serial = file * A_FILE + number
            text = f"{texts[serial % len(texts)]}\nSitting {serial}"
            snapshot = Snapshot(Citation(path, number), at, f"App{file % 8}", "Chat", text)
            parts += [render_header(snapshot, "")] * (number == 1) + [render_snapshot(snapshot)]
        write(root / path, "".join(parts))
    return field("questions", "question")


def write_for_qmd(root, folder):
    """Write one markdown file for each page and each snapshot."""
    for file in root.glob("wiki/**/*.md"):
        write(folder / file.relative_to(root), file.read_text(encoding="utf-8"))
    for file in root.glob("sources/*/*.md"):
        path = file.relative_to(root)
        for number, snapshot in parse_source(path.as_posix(), file.read_bytes()).snapshots.items():
            write(folder / path.with_suffix(f".{number}.md"), snapshot.text)


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def report(name, ours, theirs):
    wall, cpu = ([median(cost[i] for cost in costs) for costs in (ours, theirs)] for i in (0, 1))
    print(
        f"{name:<18} {wall[0]:7.3f} s, qmd {wall[1]:7.3f} s, ratio {wall[0] / wall[1]:.2f} "
        f"(CPU {cpu[0] / cpu[1]:.2f}), peak {max(cost.megabytes for cost in ours):.0f} MB",
        flush=True,
    )


def timed_search(memory, query, *, keyword):
    """Return the seconds that a search took, and how many of them were the model's."""
    real, in_model = LocalModel._embed, []

    def timed(model, text):
        start = time.perf_counter()
        vector = real(model, text)
        in_model.append(time.perf_counter() - start)
        return vector

    with mock.patch.object(LocalModel, "_embed", timed):
        start = time.perf_counter()
        hits = memory.search(query, keyword=keyword)
        seconds = time.perf_counter() - start
    assert not hits.notes, hits.notes
    return seconds, sum(in_model)


def warm(memory, qmd, work, queries, name):
    database = work / "cache/qmd/index.sqlite"
    library = (qmd / "dist/index.js").as_uri()
    command = ["node", "--input-type=module", "-e", WARM_QMD, library, database]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    theirs, by_words, answered = [], [], 0
    with subprocess.Popen(command, **pipes) as peer:
        for query in queries:
            print(query, file=peer.stdin, flush=True)
            seconds, found = map(float, peer.stdout.readline().split())
            theirs.append(seconds)
            answered += bool(found)
            by_words.append(timed_search(memory, query, keyword=True)[0])
    # In a round of their own, so that they do not find the same query's rows in the caches.
    by_both = [timed_search(memory, query, keyword=False) for query in queries]
    hybrid, model = (median(times) * 1000 for times in zip(*by_both, strict=True))
    keyword, peers = median(by_words) * 1000, median(theirs) * 1000
    print(
        f"{name:<18} qmd {peers:.1f} ms, and it answered {answered} of {len(queries)}; "
        f"keyword {keyword:.1f} ms, ratio {keyword / peers:.2f}; hybrid {hybrid:.1f} ms with "
        f"{model:.1f} in the model, {hybrid / (peers + 2 * model):.2f} of qmd plus twice that",
        flush=True,
    )


def compare(qmd, snapshots, data, work):
    os.environ["MINNE_APP_SUPPORT_DIR"] = str(work / "state")
    os.environ |= {"XDG_CACHE_HOME": str(work / "cache"), "XDG_CONFIG_HOME": str(work / "config")}
    root = work / "memory"
    questions = copies(root, snapshots, data) if data else grown(root, snapshots)
    questions = questions[:: len(questions) // WARM_RUNS][:WARM_RUNS]
    write_for_qmd(root, work / "plain")
    memory, minne, peer = Memory.open(root), (MINNE, "--dir", root), qmd / "bin/qmd"

    theirs = run(peer, "collection", "add", work / "plain", "--name", "plain")
    report("keyword indexing", [run(*minne, "rebuild", "--keyword")], [theirs])
    add_random_vectors(memory)
    cold = [
        (
            run(*minne, "search", "--keyword", question),
            run(*minne, "search", question),
            run(peer, "search", question, "-n", "10"),
        )
        for question in questions[:COLD_RUNS]
    ]
    keyword, hybrid, theirs = zip(*cold, strict=True)
    report("cold keyword", keyword, theirs)
    report("cold hybrid", hybrid, theirs)
    warm(memory, qmd, work, questions, "warm, questions")
    # qmd needs every word to match, so a question mostly gets nothing from it, and quickly.
    words = ([w for w in q.rstrip("?").split() if w.lower() not in STOP_WORDS] for q in questions)
    warm(memory, qmd, work, [" ".join(each[-2:]) for each in words], "warm, two words")
    sizes = [
        next(work.glob(name)).stat().st_size / 1e6
        for name in ("state/*/index.db", "cache/qmd/index.sqlite")
    ]
    print(f"index {sizes[0]:.0f} MB with vectors, qmd {sizes[1]:.0f} MB without")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--qmd", type=Path, required=True, help="the installed package's folder")
    parser.add_argument("--snapshots", type=int, default=4000)
    parser.add_argument("--copies", type=Path, metavar="DATA")
    parser.add_argument("--work", type=Path, help="an empty folder, kept for profiling")
    arguments = parser.parse_args()
    with scratch_home() as home:
        work = (arguments.work or home).absolute()
        compare(arguments.qmd.absolute(), arguments.snapshots, arguments.copies, work)
