import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from datetime import datetime

import pytest

from tests.capture.support import mbox, snapshots
from tests.helpers import git, minne, write


@pytest.mark.parametrize(
    ("name", "text", "day"),
    [
        ("2020-01-01.md", "---\nDate: 3 May 2021\ntags: [a\n---\n# Kiln\n\nx", "2021-05-03"),
        ("2020-01-01.md", "# Meeting, March 4, 2022\n\n## Launch on 2023-01-01\n\nx", "2022-03-04"),
        ("standup_2020_01_09.TXT", "x", "2020-01-09"),
        ("plain.md", "It happened on 2020-01-01.", "2019-06-15"),
    ],
)
def test_a_note_is_dated_by_its_own_time(memory, notes, name, text, day):
    write(notes, {name: text})
    noon = datetime(2019, 6, 15, 12).astimezone().timestamp()
    os.utime(notes / name, (noon, noon))

    memory.import_paths(notes)

    assert [(s.citation.day, s.text) for s in snapshots(memory)] == [(day, text)]


def test_each_entry_of_a_journal_gets_its_own_day(memory, notes):
    first_day = "## 2024-03-01\n\nOne.\n\n### Later\n\nTwo."
    write(notes, {"j.md": f"# Journal\n\n{first_day}\n\n## 2024-03-02\nThree."})

    memory.import_paths(notes)

    first, second = snapshots(memory)
    assert (first.citation.day, second.citation.day) == ("2024-03-01", "2024-03-02")
    assert ("Two." in first.text, second.text) == (True, "## 2024-03-02\nThree.")


def test_a_long_document_is_split_at_headings_and_nothing_is_lost(memory, notes):
    sections = [f"## Part {n}\n\n" + f"Sentence {n} goes on. " * 100 for n in range(40)]
    text = "\n\n".join([*sections, "## Endless", "x" * 70_000])
    write(notes, {"long.md": text})

    memory.import_paths(notes)

    parts = snapshots(memory)
    assert "".join("".join(part.text for part in parts).split()) == "".join(text.split())
    assert all(part.text.startswith(f"## Part {n}") for n, part in enumerate(parts[:40]))
    assert not any(part.truncated for part in parts)


def test_importing_again_adds_only_what_is_new(memory, notes, tmp_path):
    text = "# Kiln\n\n## Costs\n\nBricks were 400.\n"
    write(notes, {"kiln.md": text, "chat.jsonl": '{"text": "a b c"}\n{"text": "A b c"}\n'})
    assert memory.import_paths(notes).captured == 2
    refs = git(memory, "for-each-ref")

    os.utime(notes / "kiln.md", (1e9, 1e9))
    os.utime(notes / "chat.jsonl", (1e9, 1e9))
    assert memory.import_paths(notes).captured == 0
    assert git(memory, "for-each-ref") == refs

    moved = shutil.move(notes, tmp_path / "moved")
    assert memory.import_paths(moved).captured == 0

    write(moved, {"kiln.md": text + "\nWire was 90.\n"})
    assert memory.import_paths(moved).captured == 1
    assert "## Costs\n\nWire was 90." in [snapshot.text for snapshot in snapshots(memory)]


def test_a_private_span_stays_private_however_its_note_is_split(memory, notes):
    hidden = "".join(f"\n\n## 2024-03-0{n} zebra\n\n" + "A zebra ran. " * 400 for n in (1, 2, 3))
    write(notes, {"a.md": f"Public start.\n\n<private>{hidden}\n</private>\n\nPublic end."})
    memory.import_paths(notes)
    write(notes, {"a.md": (notes / "a.md").read_text().replace("</priv", "\nNew zebra.\n\n</priv")})
    memory.import_paths(notes)

    sent = json.dumps(memory.dry_run(writer="claude"))

    assert sum("zebra" in snapshot.text for snapshot in snapshots(memory)) > 3
    assert ("zebra" in sent, "Public start" in sent, "Public end" in sent) == (False, True, True)
    assert memory.search("zebra", keyword=True) == []


def test_two_notes_that_share_a_paragraph_both_keep_it(memory, notes):
    write(notes, {"a/notes.md": "Shared.\n\nOne.", "b/notes.md": "Shared.\n\nTwo."})

    memory.import_paths(notes)

    assert [s.text for s in snapshots(memory)] == ["Shared.\n\nOne.", "Shared.\n\nTwo."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_give_the_same_snapshots(memory, notes, encoding):
    line = json.dumps({"Text": "Bodø", "time": "2024-03-02 10:00"}, ensure_ascii=False)
    files = {"a.md": "---\r\ndate: 2024-03-01\r\n---\r\nTromsø\r\n", "b.jsonl": f"\r\n{line}\r\n"}
    write(notes, {name: text.encode(encoding) for name, text in files.items()})

    assert memory.import_paths(notes).problems == []
    assert [(s.citation.day, s.text) for s in snapshots(memory)] == [
        ("2024-03-01", "---\ndate: 2024-03-01\n---\nTromsø"),
        ("2024-03-02", "Bodø"),
    ]


def test_bad_input_is_named_and_the_rest_is_imported(memory, notes):
    rows = [b'{"text": "one"}', b"{oops", b'{"text": 3}', b'{"text": "x", "time": "01/02/2024"}']
    rows += [b'{"text": "\xff"}', b"[" * 100_000, b'{"text": "two"}']
    files = {
        "a.jsonl": b"\n".join(rows),
        "bin.md": b"\x89PNG\0",
        "old.txt": "ok\nBodø".encode("cp1252"),
    }
    write(notes, files | {"good.md": "Fine.", "photo.raw": b"\0"})

    done = minne(memory, "import", notes, notes / "absent.md", "--json")

    assert (done.exit_code, json.loads(done.stdout)["captured"]) == (1, 4)
    for expected in (
        "a.jsonl line 2: it is not valid JSON",
        "line 3: `text` is missing",
        "line 4: the date '01/02/2024' could be day first or month first",
        "line 5: it is not valid UTF-8",
        "line 6: it is not valid JSON",
        "bin.md: it is binary",
        "absent.md: there is no such file",
    ):
        assert expected in done.stderr


def test_the_memory_is_never_imported_into_itself(memory, tmp_path):
    assert memory.import_paths(tmp_path).captured == 0
    assert "inside the memory" in memory.import_paths(memory.root / "SCHEMA.md").problems[0]


@pytest.mark.posix
def test_loops_bombs_and_unknown_types_are_named_and_the_rest_is_imported(memory, notes, tmp_path):
    write(notes, {"good.md": "Fine.", "sub/also.md": "Fine too.", "broken.zip": "PK no"})
    write(tmp_path, {"outside/other.md": "Not asked for."})
    (notes / "sub/up").symlink_to(notes)
    (notes / "self.md").symlink_to(notes / "self.md")
    (notes / "away").symlink_to(tmp_path / "outside")
    os.mkfifo(notes / "pipe.md")
    with (notes / "huge.md").open("wb") as sparse:
        sparse.truncate(21_000_000)
    with zipfile.ZipFile(notes / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("word/document.xml", b" " * 30_000_000)

    done = minne(memory, "import", notes)

    assert (done.exit_code, [s.text for s in snapshots(memory)]) == (1, ["Fine.", "Fine too."])
    assert "kinds that Minne does not read: pipe.md" in done.stdout
    for expected in (
        "sub/up: it is a symlink loop",
        "self.md: it is a symlink loop",
        "away: it is a link to a folder elsewhere",
        "huge.md: it is larger than 20 MB",
        "bomb.docx: it would unpack to 30 MB, like a zip bomb",
        "broken.zip: it is corrupt",
    ):
        assert expected in done.stderr


def test_an_unknown_type_is_counted_and_is_no_failure(memory, notes):
    write(notes, {"good.md": "Fine.", "song.mp3": b"ID3"})

    done = minne(memory, "import", notes, "--json")

    result = json.loads(done.stdout)
    assert (done.exit_code, result["captured"], result["skipped"]) == (0, 1, 1)
    assert result["ignored"] == [str(notes / "song.mp3")]


KILLED = """
import importlib, os, signal, sys
from minne_git import Memory
from minne_git.capture import intake

intake._CHUNK_ITEMS = 10
root, path, module, owner, name, call = sys.argv[1:]
module = importlib.import_module("minne_git." + module)
owner, calls = getattr(module, owner, module), []
real = getattr(owner, name)

def dying(*arguments):
    calls.append(1)
    if len(calls) == int(call):
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*arguments)

setattr(owner, name, dying)
Memory.open(root).import_paths(path)
"""


@pytest.mark.parametrize(
    "moment",
    [
        ("repo.sources", "", "append_durably", 5),
        ("repo.ledger", "Ledger", "save", 2),
        ("capture.intake", "Cursors", "save", 2),
    ],
)
@pytest.mark.posix
def test_a_killed_import_resumes_and_stores_each_message_once(memory, notes, moment):
    write(notes, {"in.mbox": mbox(range(25), minutes_apart=20)})
    command = [sys.executable, "-c", KILLED, memory.root, notes / "in.mbox", *map(str, moment)]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    kept = len(snapshots(memory))

    resumed = memory.import_paths(notes / "in.mbox")

    assert 10 <= kept < 25
    assert (resumed.captured, resumed.problems) == (25 - kept, [])
    assert resumed.skipped <= 11  # The first chunk was not read again.
    assert [s.window for s in snapshots(memory)] == [f"Firing {n}" for n in range(25)]
    assert memory.status().unread == 25


def test_a_note_that_is_marked_private_reaches_no_writer_or_search(memory, tmp_path):
    body = "We decided that the <private>old</private> quorvex is sold on Friday.\n\n" * 200
    write(tmp_path, {"notes/quorvex.md": f"---\nvisibility: private\n---\n# Quorvex\n\n{body}"})
    assert memory.import_paths(tmp_path / "notes").captured > 1
    assert memory.sync().proposals == []
    assert memory.search("quorvex", keyword=True) == []
    assert "quorvex" not in memory.context().text.lower()
