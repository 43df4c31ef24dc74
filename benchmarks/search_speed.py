"""Search beside qmd's keyword search on the same text, as ratios from one interleaved run.

    python benchmarks/search_speed.py DATA --qmd node_modules/@tobilu/qmd --snapshots 4000

DATA is as for search_quality.py, and `node` (22 or newer) must be on PATH. Each snapshot is one of
DATA's captures with a line of its own added. Only the originals are embedded by the model; their
copies get the same vectors, which changes what is found but not what a search has to read.
"""

import argparse
import os
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

from running import MINNE, json_lines, run, scratch_home

from minne_git import Memory
from minne_git.formats.citations import Citation
from minne_git.formats.snapshots import Snapshot, render_header, render_snapshot, source_path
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


def field(data, kind, name):
    files = sorted(data.glob(f"*.{kind}.jsonl"))
    return [row[name] for file in files for row in json_lines(file)]


def write_corpus(texts, snapshots, root, plain):
    """Source files for Minne, and one markdown file a snapshot for qmd."""
    start, files = datetime(2026, 1, 1, tzinfo=UTC), snapshots // A_FILE
    for file in range(files):
        at = start + timedelta(days=DAYS * file / files)
        path, parts = source_path(at, f"app{file % 8}"), []
        for number in range(1, A_FILE + 1):
            serial = file * A_FILE + number
            text = f"{texts[serial % len(texts)]}\nSitting {serial}"
            snapshot = Snapshot(Citation(path, number), at, f"App{file % 8}", "Chat", text)
            parts += [render_header(snapshot, "")] * (number == 1) + [render_snapshot(snapshot)]
            write(plain / f"{at:%Y-%m-%d}" / f"{serial}.md", text)
        write(root / path, "".join(parts))


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def replicate_vectors(memory):
    real, known = LocalModel._embed, {}

    def remembered(model, text):
        key = text.rpartition("Sitting ")[0] if text[-1:].isdigit() else text
        if key not in known:
            known[key] = real(model, text)
        return known[key]

    LocalModel._embed = remembered
    assert memory.rebuild(resume=True).model, "the model is not available"
    LocalModel._embed = real


def report(name, ours, theirs):
    wall, cpu = ([median(cost[i] for cost in costs) for costs in (ours, theirs)] for i in (0, 1))
    print(
        f"{name:<18} {wall[0]:7.3f} s, qmd {wall[1]:7.3f} s, ratio {wall[0] / wall[1]:.2f} "
        f"(CPU {cpu[0] / cpu[1]:.2f}), peak {max(cost.megabytes for cost in ours):.0f} MB",
        flush=True,
    )


def warm(memory, qmd, work, queries, name):
    database = work / "cache/qmd/index.sqlite"
    library = (qmd / "dist/index.js").as_uri()
    command = ["node", "--input-type=module", "-e", WARM_QMD, library, database]
    rows = []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        for query in queries:
            print(query, file=peer.stdin, flush=True)
            seconds, found = map(float, peer.stdout.readline().split())
            start = time.perf_counter()
            hits = memory.search(query)
            rows.append((time.perf_counter() - start, seconds, bool(hits), bool(found)))
            assert not hits.notes, hits.notes
    ours, theirs, answered, qmd_answered = zip(*rows[1:], strict=True)
    print(
        f"{name:<18} {median(ours):7.4f} s, qmd {median(theirs):7.4f} s, "
        f"ratio {median(ours) / median(theirs):.2f}; "
        f"of {len(ours)} queries, {sum(answered)} found something, and {sum(qmd_answered)} in qmd"
    )


def compare(data, qmd, snapshots, work):
    os.environ["MINNE_APP_SUPPORT_DIR"] = str(work / "state")
    os.environ |= {"XDG_CACHE_HOME": str(work / "cache"), "XDG_CONFIG_HOME": str(work / "config")}
    memory = Memory.create(work / "memory")
    write_corpus(field(data, "captures", "text"), snapshots, memory.root, work / "plain")
    questions = field(data, "questions", "question")
    questions = questions[:: len(questions) // (WARM_RUNS + 1)][: WARM_RUNS + 1]
    minne = (MINNE, "--dir", memory.root)
    peer = (qmd / "bin/qmd",)

    theirs = run(*peer, "collection", "add", work / "plain", "--name", "plain")
    report("keyword indexing", [run(*minne, "rebuild", "--keyword")], [theirs])
    replicate_vectors(memory)
    cold = [
        (
            run(*minne, "search", "--keyword", question),
            run(*minne, "search", question),
            run(*peer, "search", question, "-n", "10"),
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
    parser.add_argument("data", type=Path)
    parser.add_argument("--qmd", type=Path, required=True, help="the installed package's folder")
    parser.add_argument("--snapshots", type=int, default=4000)
    parser.add_argument("--work", type=Path, help="an empty folder, kept for profiling")
    arguments = parser.parse_args()
    with scratch_home() as home:
        work = (arguments.work or home).absolute()
        compare(arguments.data, arguments.qmd.absolute(), arguments.snapshots, work)
