"""How long the web page takes to answer with 200 and with 2,000 pages, interleaved in one run.

Usage: python benchmarks/web.py

Both memories are invented, with the same open claims and as many links to a page. Each has a real
`minne web` process, which is asked over loopback.
"""

import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from minne_git import Memory

SIZES, PASSES, REPEATS, CHANGES = (200, 2000), 10, 31, 5
PEOPLE = ("Ines Okafor", "Marek Dvorak", "Priya Raman")
START = datetime(2026, 3, 2, tzinfo=UTC)
PAGE = "page/wiki/topic-100.md"


def invented(folder: Path, size: int) -> Memory:
    memory = Memory.create(folder)
    source = memory.capture("Each quay has a crane and a ramp.", at=START).citation
    memory.sync()
    memory.apply_all()
    listed = []
    for number in range(size):
        linked = ((number + step * step) % size for step in range(1, 13))
        body = "".join(f"- It goes with [[topic-{n}|Topic {n}]]. `{source}`\n" for n in linked)
        (folder / f"wiki/topic-{number}.md").write_text(
            f"---\ntitle: Topic {number}\ntype: topic\nsummary: About quay {number}.\n"
            f"sources: [{source}]\nlast_updated: 2026-03-02\n---\n\n# Topic {number}\n\n{body}"
        )
        listed.append(f"- [[topic-{number}|Topic {number}]] — About quay {number}.\n")
    index = folder / "index.md"
    index.write_text(index.read_text().replace("## Topics\n\n", "## Topics\n\n" + "".join(listed)))
    for number in range(PASSES):
        run_pass(memory, number)
    return memory


def run_pass(memory: Memory, number: int) -> None:
    text = "\n\n".join(f"{n} promised {number + 2} drawings for quay {number}." for n in PEOPLE)
    memory.capture(text, window=str(number), at=START + timedelta(hours=number + 1))
    assert memory.sync().proposals


class Served:
    def __init__(self, memory: Memory) -> None:
        command = ["-m", "minne_git", "web", "--no-open", "--json", "--dir", memory.root]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([sys.executable, *command], **pipes)
        address = urlsplit(json.loads(self.process.stdout.readline())["url"])
        self._host = address.netloc
        cookie = self._get(f"/static/icon.svg?{address.query}", {}).headers["set-cookie"]
        self._cookie, self._base = cookie.split("; ")[0], cookie.split("Path=")[1].split(";")[0]

    def seconds(self, path: str) -> float:
        started = time.perf_counter()
        self._get(self._base + path, {"Cookie": self._cookie})
        return time.perf_counter() - started

    def _get(self, path: str, headers: dict[str, str]) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self._host)
        connection.request("GET", path, headers=headers)
        answer = connection.getresponse()
        assert (answer.status, bool(answer.read())) == (200, True)
        connection.close()
        return answer


def report(label: str, runs: list[list[float]]) -> None:
    small, large = (median(times) * 1000 for times in zip(*runs, strict=True))
    print(f"{label:<28}{small:>8.0f} ms{large:>8.0f} ms{large / small:>7.2f}", flush=True)


def measure(memories: list[Memory], servers: list[Served]) -> None:
    print(f"{'':<28}{SIZES[0]:>11}{SIZES[1]:>11}  ratio")
    for label, path in (("Inbox", ""), ("A page", PAGE)):
        report(f"{label}, first visit", [[server.seconds(path) for server in servers]])
        report(label, [[server.seconds(path) for server in servers] for _ in range(REPEATS)])
    after_pass, after_edit, after_both = [], [], []

    def inbox_after_pass(number: int) -> list[float]:
        for memory in memories:
            run_pass(memory, number)
        return [server.seconds("") for server in servers]

    for number in range(PASSES, PASSES + 2 * CHANGES, 2):
        after_pass.append(inbox_after_pass(number))
        for memory in memories:
            with (memory.root / "wiki/topic-100.md").open("a") as page:
                page.write(f"- See [[topic-{number}]].\n")
        time.sleep(0.1)
        after_edit.append([server.seconds(PAGE) for server in servers])
        after_both.append(inbox_after_pass(number + 1))
    report("Inbox, after a pass", after_pass)
    report("A page, after an edit", after_edit)
    report("Inbox, after edit and pass", after_both)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        os.environ["MINNE_APP_SUPPORT_DIR"] = f"{name}/state"
        memories = [invented(Path(name, str(size)), size) for size in SIZES]
        for memory in memories:
            memory.rebuild(keyword=True)
        servers = list(map(Served, memories))
        try:
            measure(memories, servers)
        finally:
            for server in servers:
                server.process.terminate()
                server.process.wait()


if __name__ == "__main__":
    main()
