"""How fast capture is, and what the watcher costs. It makes its own data, in a scratch home.

Usage: python benchmarks/capture.py [command] [mbox] [idle]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

from running import MINNE, run, scratch_home

START = datetime(2025, 1, 1, 9, tzinfo=UTC)
RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices("aeiouklmnprst", k=RANDOM.randint(2, 9))) for _ in range(5000)]


def prose(words):
    return " ".join(RANDOM.choices(WORDS, k=words))


def new_memory(folder):
    run(MINNE, "init", "--dir", folder)
    return folder


def command(scratch, snapshots=40_000, rounds=31):
    empty, full = new_memory(scratch / "empty"), new_memory(scratch / "full")
    with (scratch / "captures.jsonl").open("w") as file:
        for n in range(snapshots):  # 400 a day, from four apps.
            at = START + timedelta(days=n // 400, minutes=n % 400)
            line = {"text": prose(60), "app": f"App {n % 4}", "time": at.isoformat()}
            print(json.dumps(line), file=file)
    run(MINNE, "import", "--dir", full, file.name)
    times = {"import pygit2": [], "capture, empty": [], f"capture, {snapshots:,}": []}
    for _ in range(rounds):
        commands = [(MINNE, "capture", "--dir", memory, prose(30)) for memory in (empty, full)]
        for name, words in zip(
            times, [(sys.executable, "-c", "import pygit2"), *commands], strict=True
        ):
            times[name].append(run(*words).seconds)
    for name, seconds in times.items():
        print(f"{name}: {statistics.median(seconds) * 1000:.0f} ms")
    base, small, large = times.values()
    for name, over, under in (("empty / pygit2", small, base), ("full / empty", large, small)):
        print(f"{name}: {statistics.median(a / b for a, b in zip(over, under, strict=True)):.2f}")


def mbox(scratch):
    for messages in (2_500, 10_000):
        with (scratch / "in.mbox").open("w") as file:
            for n in range(messages):  # 20 a day. One in ten has a 200 kB attachment.
                at = START + timedelta(days=n // 20, minutes=n % 20 * 25)
                attachment = "--b\nContent-Type: image/png\n\n" + ("QUJD" * 19 + "\n") * 2600
                file.write(
                    f"From a@example.org {at.ctime()}\nFrom: Ada <a@example.org>\n"
                    f"Date: {format_datetime(at)}\nSubject: {prose(5)}\nMessage-ID: <{n}@x>\n"
                    f"Content-Type: multipart/mixed; boundary=b\n\n--b\n\n{prose(150)}\n\n"
                    f"Ben wrote:\n> {prose(150)}\n{attachment * (n % 10 == 0)}--b--\n\n"
                )
        memory = new_memory(scratch / f"mail{messages}")
        size = Path(file.name).stat().st_size / 1e6
        seconds, cpu, peak = run(MINNE, "import", "--dir", memory, file.name)
        print(
            f"{messages:,} messages, {size:.0f} MB: {seconds:.1f} s, "
            f"{cpu / messages * 1000:.2f} CPU ms each, peak {peak:.0f} MB"
        )


def idle(scratch, seconds=60):
    """Needs Linux, for /proc. With a display, the window and the clipboard are watched too."""
    memory = new_memory(scratch / "watched")
    for n in range(1000):
        note = scratch / f"notes/{n % 50}/{n}.md"
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(prose(40))
    desktop = ["window", "clipboard"] if os.environ.get("DISPLAY") else []
    run(MINNE, "plugins", "enable", "claude-code", "codex", *desktop, "--dir", memory)
    run(MINNE, "watch", "--add", scratch / "notes", "--dir", memory)
    run(MINNE, "watch", "--once", "--dir", memory)
    watcher = subprocess.Popen([MINNE, "watch", "--dir", memory])

    def after(wait):
        time.sleep(wait)
        fields = Path(f"/proc/{watcher.pid}/stat").read_text().rpartition(")")[2].split()
        cpu = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")  # With its children's.
        return cpu, int(fields[21]) * os.sysconf("SC_PAGESIZE") / 1e6

    try:
        samples = [after(65), *(after(seconds) for _ in range(3))]
    finally:
        watcher.terminate()
        watcher.wait()
    share = (samples[-1][0] - samples[0][0]) / (3 * seconds)
    print(f"idle: {share:.2%} of a core; resident MB:", *(f"{mb:.1f}" for _, mb in samples))


if __name__ == "__main__":
    with scratch_home() as home:
        for part in sys.argv[1:] or ("command", "mbox", "idle"):
            {"command": command, "mbox": mbox, "idle": idle}[part](home)
