"""How good a wiki a writer makes. docs/measurements.md explains the figures.

    python benchmarks/writer.py locomo DATA/locomo [--only 26,30] [--writer claude]
    python benchmarks/writer.py minutes DATA/minutes [--keep FOLDER]

A model writer takes its server, model and key from your user settings and environment.
"""

import argparse
import re
import tempfile
import unicodedata
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from running import json_lines, scratch_home

from minne_git import Memory
from minne_git.formats.citations import INLINE, cited_in
from minne_git.formats.pages import Page, read_page
from minne_git.markdown.links import unlinked
from minne_git.markdown.quoting import unescaped

WORDS_NEEDED = 0.8
FREQUENT_ATTENDEES = 15
BOILERPLATE_SHARE = 0.05  # A line that stands in this share of the meetings belongs to the form.


def distil(memory: Memory, writer: str) -> list[Page]:
    memory.sync(drain=True, writer=writer)
    memory.apply_all()
    files = sorted(memory.root.glob("wiki/**/*.md"))
    return [page for file in files if (page := read_page(file.read_bytes()))]


def words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", re.sub(r"https?://\S+", " ", text).lower())
    return re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", plain))


def conversation(file: Path, folder: Path, writer: str) -> Counter[str]:
    memory, captures = Memory.create(folder), json_lines(file)
    citations = [
        memory.capture(
            row["text"],
            app=row["app"],
            window=row["window"],
            at=datetime.fromisoformat(row["time"]),
        ).citation
        for row in captures
    ]
    bodies = [unlinked(page.body) for page in distil(memory, writer)]
    citing = defaultdict(list)
    for line in "\n".join(bodies).split("\n"):
        for citation in cited_in(line):
            citing[citation].append(set(words(INLINE.sub("", line))))
    facts = json_lines(file.with_name(file.name.replace("captures", "facts")))
    kept = sum(
        any(
            len(line.intersection(fact["words"])) >= WORDS_NEEDED * len(fact["words"])
            for line in citing[citations[fact["capture"] - 1]]
        )
        for fact in facts
    )
    written = sum(len(INLINE.sub("", body)) for body in bodies)
    captured = sum(len(row["text"]) for row in captures)
    return Counter(facts=len(facts), kept=kept, written=written, captured=captured)


def locomo(data: Path, folder: Path, writer: str, only: list[str]) -> None:
    results = {
        name: conversation(file, folder / name, writer)
        for file in sorted(data.glob("*.captures.jsonl"))
        if (name := file.name.partition(".")[0]) in only or not only
    }
    print(f"{'':6}{'facts':>6}{'kept':>8}{'size':>8}")
    for name, n in {**results, "all": sum(results.values(), Counter())}.items():
        kept, size = n["kept"] / n["facts"], n["written"] / n["captured"]
        print(f"{name:6}{n['facts']:6}{kept:8.3f}{size:8.3f}")


def attendees(text: str) -> set[tuple[str, ...]]:
    """The names under `## Present`, as words."""
    section = re.search(r"^## Present\s*$(.*?)^#", text, re.MULTILINE | re.DOTALL)
    entries = re.findall(r"^[*-] ([^@(\n]+)", section[1] if section else "", re.MULTILINE)
    return {tuple(words(entry)) for entry in entries} - {()}


def is_named(page: Page, name: tuple[str, ...]) -> bool:
    """By the whole name, or by its first and last part."""
    titles = (tuple(words(title)) for title in (page.title, *page.aliases))
    return any(title[:1] + title[-1:] == name[:1] + name[-1:] for title in titles)


def minutes(data: Path, folder: Path, writer: str) -> None:
    texts = [file.read_text(encoding="utf-8") for file in sorted(data.glob("*.md"))]
    memory = Memory.create(folder / "minutes")
    memory.import_paths(data)
    pages = distil(memory, writer)
    print("pages:", dict(Counter(page.type for page in pages)))
    size = sum(len(INLINE.sub("", unlinked(page.body))) for page in pages)
    print(f"size: {size / sum(map(len, texts)):.3f}")

    present = Counter(name for text in texts for name in attendees(text))
    people = [page for page in pages if page.type == "person"]
    strangers = [page.title for page in people if not any(is_named(page, n) for n in present)]
    print(
        f"person pages of an attendee: {len(people) - len(strangers)} of {len(people)}", strangers
    )

    frequent = [name for name, _ in present.most_common(FREQUENT_ATTENDEES)]
    # A page titled with the first name alone would be a second page of that person.
    theirs = {
        name: [p.title for p in pages if is_named(p, name) or tuple(words(p.title)) == name[:1]]
        for name in frequent
    }
    wrong = {" ".join(name): titles for name, titles in theirs.items() if len(titles) != 1}
    print(
        f"frequent attendees with one page: {len(frequent) - len(wrong)} of {len(frequent)}", wrong
    )

    lines = Counter(
        line for text in texts for line in {" ".join(words(line)) for line in text.split("\n")}
    )
    form = [line for line, n in lines.items() if line and n >= BOILERPLATE_SHARE * len(texts)]
    quotes = [
        " ".join(words(unescaped(quote)))
        for page in pages
        for quote in re.findall(r"“(.*)”", page.body)
    ]
    quoted = [q for q in quotes if any(q == f or (f.count(" ") > 3 and f in q) for f in form)]
    print(f"quotes of boilerplate: {len(quoted)} of {len(quotes)}", quoted[:5])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("kind", choices=("locomo", "minutes"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--writer", default="builtin")
    parser.add_argument("--only", default="", help="conversations, separated by commas")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the memories in")
    options = parser.parse_args()
    is_builtin = options.writer == "builtin"
    with scratch_home() if is_builtin else tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if options.kind == "locomo":
            locomo(options.data, folder, options.writer, options.only.replace(",", " ").split())
        else:
            minutes(options.data, folder, options.writer)


if __name__ == "__main__":
    main()
