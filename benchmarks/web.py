"""How long the web page takes to answer with ten times the pages, interleaved in one run.

Usage: python benchmarks/web.py

The product grew both memories, of 200 and 2,000 subjects. Each has a real `minne web` process,
which is asked over loopback.
"""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from grown_memory import grow
from running import scratch_home

from minne_git import Memory

SIZES, OPEN, REPEATS, CHANGES = (4_000, 40_000), 10, 31, 7
A_SMALL_PASS = 5


class Subject:
    """A grown memory with ten proposals open, and the page that is visited."""

    def __init__(self, root: Path, snapshots: int) -> None:
        self._prose = grow(root, snapshots)
        self.memory = Memory.open(root)
        name = self._prose.titles[100].split()[0].lower()
        self.page = min(root.glob(f"wiki/{name}*.md"))
        for _ in range(OPEN):
            self.run_pass()
        self.memory.rebuild(keyword=True)

    def run_pass(self) -> None:
        self._prose.import_into(self.memory, A_SMALL_PASS)
        assert self.memory.sync().proposals

    def edit(self) -> None:
        with self.page.open("a") as page:
            page.write(f"\n{self._prose.text('It')}\n")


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


def measure(subjects: list[Subject], servers: list[Served]) -> None:
    def inbox() -> list[float]:
        return [server.seconds("") for server in servers]

    def page() -> list[float]:
        paths = (f"page/wiki/{subject.page.name}" for subject in subjects)
        return [server.seconds(path) for server, path in zip(servers, paths, strict=True)]

    def change(step: Callable[[Subject], None]) -> None:
        for subject in subjects:
            step(subject)
        time.sleep(0.1)

    print(f"{'Snapshots':<28}{SIZES[0]:>11}{SIZES[1]:>11}  ratio")
    for label, visit in (("Inbox", inbox), ("A page", page)):
        report(f"{label}, first visit", [visit()])
        report(label, [visit() for _ in range(REPEATS)])
    after_pass, after_edit, after_both = [], [], []
    for _ in range(CHANGES):
        change(Subject.run_pass)
        after_pass.append(inbox())
        change(Subject.edit)
        after_edit.append(page())
        change(Subject.run_pass)
        after_both.append(inbox())
    report("Inbox, after a pass", after_pass)
    report("A page, after an edit", after_edit)
    report("Inbox, after edit and pass", after_both)


def main() -> None:
    with scratch_home() as home:
        subjects = [Subject(home / f"m{size}", size) for size in SIZES]
        servers = [Served(subject.memory) for subject in subjects]
        try:
            measure(subjects, servers)
        finally:
            for server in servers:
                server.process.terminate()
                server.process.wait()


if __name__ == "__main__":
    main()
