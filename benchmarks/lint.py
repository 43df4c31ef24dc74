"""How long lint takes, against a script that only reads the files and runs one regex.

Usage: python benchmarks/lint.py [VAULT]

Every figure is a whole process. The commands take turns, so that load on the machine falls on
all of them alike. With VAULT, a folder of real notes is measured too.
"""

import os
import random
import statistics
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

from running import MINNE, run, scratch_home

from minne_git.markdown.links import place_links
from minne_git.shipped import template

ROUNDS = 9
READ, SMALL, LARGE = "read and one regex", "2,000 pages", "20,000 pages"
HOOK = f"{MINNE}-lint"
BASELINE = r"""
import os, re
link = re.compile(r"\[\[([^\]]+)\]\]")
for folder, below, names in os.walk("."):
    below[:] = set(below) - {".git", "sources"}
    for name in names:
        if name.endswith(".md"):
            with open(os.path.join(folder, name), encoding="utf-8") as file:
                link.findall(file.read())
"""
WORDS = ("kiln", "glaze", "rota", "shelf", "order", "invoice", "Monday", "agreed", "moved")


def make_wiki(root: Path, pages: int) -> None:
    """Pages of ten cited claims, each with a link. A source file serves fifty pages."""
    pick, entries = random.Random(4), []
    days = [date(2025, 1, 1) + timedelta(days=n) for n in range(pages // 50)]
    snapshots = "".join(f"\n## Snapshot {n}\n\n```text\nA note.\n```\n" for n in range(1, 21))
    files = {f"sources/{day}/0900-mail.md": snapshots for day in days}
    for number in range(pages):
        cited = [f"sources/{pick.choice(days)}/0900-mail.md#{pick.randint(1, 20)}" for _ in "abc"]
        claims = "".join(
            f"- {' '.join(pick.choices(WORDS, k=6))} [[page-{n}|Page {n}]] `{pick.choice(cited)}`\n"
            for n in pick.sample(range(pages), 10)
        )
        files[f"wiki/page-{number}.md"] = (
            f"---\ntitle: Page {number}\ntype: topic\nsummary: About page {number}.\n"
            f"sources: [{', '.join(cited)}]\nlast_updated: {pick.choice(days)}\n---\n\n"
            f"# Page {number}\n\n{claims}"
        )
        entries.append(f"- [[page-{number}|Page {number}]] — About page {number}.")
    files |= {name: template(name) for name in ("SCHEMA.md", "log.md", "minne.yaml")}
    heading = "## Topics\n\n"
    index = template("index.md").replace(f"{heading}_(none yet)_", heading + "\n".join(entries))
    for path, text in (files | {"index.md": index, ".gitignore": "/sources/\n"}).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    git(root, "init")
    git(root, "add", "--all")
    git(root, "-c", "gc.auto=0", "commit", "--message=Start")
    git(root, "gc")


def git(root: Path, *arguments: str, **env: str) -> None:
    who = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@localhost")
    command = ["git", *who, *arguments]
    subprocess.run(command, cwd=root, env=os.environ | env, check=True, capture_output=True)


def staged(root: Path, path: str, text: str) -> dict[str, str]:
    """An index of its own with one changed file, named as git names one to a hook."""
    env = {"GIT_INDEX_FILE": str(root / ".git" / f"index-{Path(path).stem}")}
    file = root / path
    old = file.read_bytes() if file.exists() else None
    file.write_text(text, encoding="utf-8")
    git(root, "read-tree", "HEAD", **env)
    git(root, "add", path, **env)
    file.write_bytes(old) if old else file.unlink()
    return env


def wiki_commands(root: Path, pages: int) -> dict:
    make_wiki(root, pages)
    page = (root / "wiki/page-7.md").read_text(encoding="utf-8")
    edit = staged(root, "wiki/page-7.md", page + "- See [[page-8]].\n")
    added = staged(root, "wiki/new.md", page.replace("Page 7", "New"))
    return {
        READ: (root, [sys.executable, "-c", BASELINE], {}),
        "minne lint": (root, [MINNE, "lint", "."], {}),
        "hook, one page edited": (root, [HOOK], edit),
        "hook, one page added": (root, [HOOK], added),
    }


def timed(root: Path, command: list, env: dict[str, str]) -> float:
    # A real vault may well have errors.
    return run(*command, cwd=root, env=env, check="vault" not in command).seconds


def compare(folders: dict[str, dict]) -> None:
    """Each ratio is the median of the rounds' own ratios."""
    keys = [(title, name) for title, commands in folders.items() for name in commands]
    rounds = [{key: timed(*folders[key[0]][key[1]]) for key in keys} for _ in range(ROUNDS)]
    for title, name in keys:
        others = {"the script": (title, READ)} | ({SMALL: (SMALL, name)} if title == LARGE else {})
        ratios = (
            f"{statistics.median(taken[title, name] / taken[other] for taken in rounds):5.1f}x {of}"
            for of, other in others.items()
        )
        median = statistics.median(taken[title, name] for taken in rounds)
        print(f"{title:<14}{name:<24}{median * 1000:6.0f} ms", *ratios)


def measure_hostile_text() -> None:
    print("Link scan: time for 1 MB, and over the time for 0.1 MB")
    for piece in ("[", "[[", "]", "[[a", "[a](", " ", "> ", "- ", "`` `", "%% ", "<a ", "$a "):
        taken = []
        for size in (100_000, 1_000_000):
            text, start = f"[[a]] {piece * (size // len(piece))}x", time.process_time()
            place_links(text)
            taken.append(time.process_time() - start)
        print(f"  {piece!r:<24}{taken[1] * 1000:7.0f} ms {taken[1] / taken[0]:6.1f}x")


def main() -> None:
    with scratch_home() as home:
        folders = {
            SMALL: wiki_commands(home / "small", 2_000),
            LARGE: wiki_commands(home / "large", 20_000),
        }
        for vault in map(Path, sys.argv[1:]):
            folders[vault.name] = {
                READ: (vault, [sys.executable, "-c", BASELINE], {}),
                "minne lint": (vault, [MINNE, "lint", ".", "--layout", "vault"], {}),
            }
        compare(folders)
    measure_hostile_text()


if __name__ == "__main__":
    main()
