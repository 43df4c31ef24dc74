"""Makes the memory that every later release must open: `python make_memory.py FOLDER`.

It was run once for format 1, and that output is never made again. A new format gets a new folder.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import Path

from minne_git import Memory, clock

LETTER = {"text": "Signe Aalto will repair the flue on 20 March.", "app": "Mail", "window": "Flue"}


def git(root, *arguments):
    return subprocess.check_output(["git", "-C", root, *arguments], text=True)


def fill(memory, scratch):
    def propose(page, *texts):
        for text in texts:
            memory.capture(text, window=text[:12], to=page)
        (name,) = memory.sync().proposals
        return name

    def edit(path, line):
        with (memory.root / path).open("a", encoding="utf-8") as file:
            file.write(f"\n{line}\n")

    def claim(name, word):
        claims = (claim for page in memory.inbox(name) for claim in page.claims)
        return next(c.id for c in claims if c.kind == "text" and word in c.new)

    memory.apply(propose("Kiln rota", "The kiln is fired on Mondays at 0700."))
    (scratch / "mail.jsonl").write_text(json.dumps(LETTER | {"time": "2026-03-01T16:20+01:00"}))
    memory.import_paths(scratch / "mail.jsonl")
    memory.apply(propose("Glaze order", "Bjørn orders 12 kg of 天目 glaze on Friday."))
    edit("wiki/kiln-rota.md", "Ask before moving the shelves.")
    memory.reject(propose("Parking", "The yard has room for 40 cars."))
    memory.apply(undone := propose("Open day", "The open day starts at 1100."))
    memory.revert(undone)
    facts = ("The spare key is in locker 12.", "The lid weighs 90 kg.", "The probe is type K.")
    mixed = propose("Kiln rota", *facts)
    memory.decide(take=[claim(mixed, "locker")], drop=[claim(mixed, "90 kg")])
    memory.approve(propose("Clay stock", "There are 14 bags of stoneware left."))
    propose("Wheel", "The wheel needs a new belt by 9 April.")
    memory.capture("The rent rises to 950 in May.", window="Rent", to="Rent")
    edit("profile.md", "I teach on Tuesdays.")


def main(folder):
    scratch = Path(tempfile.mkdtemp())
    os.environ.update(HOME=str(scratch), MINNE_APP_SUPPORT_DIR=str(scratch / "state"))
    times = (
        datetime.fromisoformat("2026-03-02T09:00+01:00") + timedelta(minutes=n) for n in range(9999)
    )
    clock.now, socket.gethostname = lambda: next(times), lambda: "studio"
    memory = Memory.create(scratch / "memory")
    fill(memory, scratch)
    root, folder = memory.root, folder.resolve()
    folder.mkdir()
    git(root, "bundle", "create", "--quiet", folder / "refs.bundle", "--all")
    files = ["profile.md", *(f.relative_to(root).as_posix() for f in root.glob("sources/*/*"))]
    rest = {
        "config": {"minne.device": git(root, "config", "minne.device").strip()},
        "files": {path: (root / path).read_text(encoding="utf-8") for path in sorted(files)},
        "proposals": [asdict(proposal) for proposal in memory.proposals("all")],
    }
    text = json.dumps(rest, indent=1, ensure_ascii=False)
    (folder / "rest.json").write_text(f"{text}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
