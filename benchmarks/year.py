"""A year of daily use: what git has left unpacked, and how large long-lived processes grow.

Usage: python benchmarks/year.py [--watcher] [--days N]

Each day has ten invented captures, a pass and an apply. Nothing expires, nobody runs `prune`, and
there is no embedding model. One web server and one MCP server are asked things every day. With
`--watcher` there are no servers, and this process does a round of the watcher each day instead.
"""

import argparse
import json
import subprocess
import sys
import time
from datetime import timedelta

import psutil
from grown_memory import Prose
from running import scratch_home
from web import Served

from minne_git import Memory, clock

CAPTURES_A_DAY, SUBJECTS, ROWS = 10, 60, 12


class Agent:
    """An MCP client with a server of its own."""

    def __init__(self, memory):
        command = [sys.executable, "-m", "minne_git", "mcp", "--dir", memory.root]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)

    def call(self, tool, **arguments):
        result = self._ask("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result

    def _ask(self, method, **params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]


def capture_a_day(root, prose, day):
    """Return the day's last subject. Each capture opens the memory, as a command would."""
    for number in range(CAPTURES_A_DAY):
        subject = prose.titles[(day // 6 + number % 5) % SUBJECTS]
        Memory.open(root).capture(prose.text(subject), window=subject, app=f"App {number % 4}")
    return subject


def by_hand(memory, days):
    web, agent = Served(memory), Agent(memory)
    try:
        for subject in days:
            Memory.open(memory.root).sync()
            web.seconds("")
            Memory.open(memory.root).apply_all()
            for path in ("wiki", "todo", "history", "page/index.md", "search?q=samples"):
                web.seconds(path)
            agent.call("search_memory", query=f"samples for {subject}")
            agent.call("context", task=f"the cost of {subject}")
            yield {"web": web.process.pid, "MCP": agent.process.pid}
    finally:
        for server in (web, agent):
            server.process.terminate()
            server.process.wait()


def watched(memory, days):
    for _ in days:
        assert not memory.watch(once=True)
        Memory.open(memory.root).apply_all()
        yield {"watcher": psutil.Process().pid}


def report(day, root, processes):
    counted = subprocess.check_output(["git", "count-objects", "-v"], cwd=root, text=True)
    git = dict(line.split(": ") for line in counted.splitlines())
    megabytes = (int(git["size"]) + int(git["size-pack"])) / 1000
    loose_refs = sum(path.is_file() for path in (root / ".git/refs").rglob("*"))
    row = f"day {day:>3}: {git['count']:>6} loose objects, {git['packs']:>2} packs, "
    row += f"{megabytes:5.1f} MB, {loose_refs:>3} loose refs"
    for name, pid in processes.items():
        row += f"; {name} {psutil.Process(pid).memory_info().rss / 1e6:.0f} MB"
    print(row, flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--watcher", action="store_true")
    parser.add_argument("--days", type=int, default=365)
    options = parser.parse_args()
    prose, start = Prose(SUBJECTS), clock.now().replace(hour=9) - timedelta(days=options.days)

    def days(root):
        for day in range(options.days):
            clock.now = lambda day=day: start + timedelta(days=day)
            yield capture_a_day(root, prose, day)

    with scratch_home() as home:
        memory = Memory.create(home / "memory")
        memory.configure("retention_days", "0")
        memory.configure("embeddings", "none")
        live = watched if options.watcher else by_hand
        for day, processes in enumerate(live(memory, days(memory.root)), 1):
            if day in (1, options.days) or day % max(options.days // ROWS, 1) == 0:
                report(day, memory.root, processes)
    print(f"{time.process_time():.0f} s of CPU in this process")


if __name__ == "__main__":
    main()
