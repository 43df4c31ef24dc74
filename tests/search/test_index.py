import os
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from minne_git.search import freshness
from tests.helpers import edit, git, minne_json, note, page, propose, read, write
from tests.search.support import paths

LONG_AGO = datetime.fromisoformat("2024-03-01T10:00Z")


def test_search_follows_edits_deletions_and_a_git_revert(memory):
    proposal = propose(memory, "Tuva Ekre now runs the kiln rota")
    assert paths(memory, "rota", scope="wiki") == []
    memory.apply(proposal)
    assert "wiki/tuva-ekre.md" in paths(memory, "rota", scope="wiki")

    write(memory.root, {"wiki/a.md": page("A", "amber"), "wiki/b.md": page("B", "beryl")})
    assert sorted(paths(memory, "amber beryl")) == ["wiki/a.md", "wiki/b.md"]
    edit(memory, "wiki/a.md", "amber", "azure")
    (memory.root / "wiki/b.md").unlink()
    assert (paths(memory, "amber beryl"), paths(memory, "azure")) == ([], ["wiki/a.md"])

    git(memory, "revert", "--no-edit", "-m1", "HEAD")
    assert paths(memory, "rota", scope="wiki") == []


def test_a_query_does_not_look_at_old_sources(memory, monkeypatch):
    for day in range(6):
        note(memory, f"old note {day}", at=LONG_AGO + timedelta(days=day))
    for file in memory.root.glob("sources/**/*"):
        os.utime(file, (1e9, 1e9))
    memory.search("note")
    looked_at, signature = [], freshness._signature
    monkeypatch.setattr(freshness, "_signature", lambda f: looked_at.append(f) or signature(f))

    late = note(memory, "late arrival", at=LONG_AGO)

    assert paths(memory, "arrival") == [late]
    assert {file.split("/")[-2] for file in looked_at if file.endswith(".md")} == {"2024-03-01"}


def test_the_ledger_tells_of_an_append_that_the_folder_does_not_show(memory, monkeypatch):
    monkeypatch.setattr(freshness, "_days", lambda root: [("sources/2024-03-01", "same")])
    note(memory, "first", at=LONG_AGO)
    memory.search("first")

    second = note(memory, "second", at=LONG_AGO)

    assert paths(memory, "second") == [second]


def test_sources_that_others_write_or_edit_are_followed(memory):
    path = note(memory, "the code word is marzipan", at=LONG_AGO).partition("#")[0]
    os.utime((memory.root / path).parent, (1e9, 1e9))
    assert paths(memory, "marzipan")

    edit(memory, path, "marzipan", "nougat")
    write(
        memory.root, {"sources/2020-01-01/0900-x.md": read(memory, path).replace("nougat", "fudge")}
    )

    assert paths(memory, "marzipan") == []
    assert paths(memory, "fudge") == ["sources/2020-01-01/0900-x.md#1"]


@pytest.mark.parametrize("whole_day", [True, False])
def test_removing_a_source_erases_all_that_came_of_it(memory, embeddings, index_file, whole_day):
    kept = note(memory, "something else")
    file = memory.root / note(memory, "zyxwombat plans", window="qjvtitle", at=LONG_AGO)[:-2]
    memory.rebuild()
    with closing(sqlite3.connect(index_file())) as db:
        query = (
            "SELECT codes, bits FROM sections JOIN vectors USING (digest) JOIN signs USING (digest)"
        )
        vectors = db.execute(f"{query} WHERE day < '2025'").fetchone()
    traces = [b"zyxwombat", b"qjvtitl", *vectors]
    assert all(trace in index_file().read_bytes() for trace in traces)

    shutil.rmtree(file.parent) if whole_day else file.unlink()

    assert paths(memory, "something zyxwombat") == [kept]
    stored = b"".join(file.read_bytes() for file in index_file().parent.iterdir())
    assert not any(trace in stored for trace in traces)


def test_private_spans_and_secrets_reach_neither_index_nor_model(memory, embeddings, index_file):
    token = "ghp_" + "qz7" * 12
    body = f"<PRIVATE>\nzyxsalary\n</private>\nkey {token}\n\n## Later\n\nvisible kiln\n"
    write(memory.root, {"wiki/a.md": page("A <private>zyxname</private>", body)})
    note(memory, "kiln <private>zyxopen", window="<private>zyxwindow</private>")
    note(memory, "zyxcontinued</private> kiln")

    hits = memory.search(f"kiln key {token} <private>zyxasked</private>")

    shown = [memory.show(hit.citation or hit.path) for hit in hits]
    for exposed in (index_file().read_bytes(), embeddings.texts, hits, shown):
        assert "zyx" not in str(exposed)
        assert "qz7" not in str(exposed)
    (visible,) = memory.search("visible", keyword=True)
    assert read(memory, "wiki/a.md").split("\n")[visible.start_line - 1] == "visible kiln"


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:16384] + b"\xff" * (len(data) - 16384),
        lambda data: data[:60] + b"\0\0\0\7" + data[64:],
        lambda data: b"",
    ],
    ids=["replaced", "cut short", "overwritten", "another version", "emptied"],
)
def test_a_damaged_index_is_rebuilt(memory, index_file, damage):
    citation = note(memory, "the kiln")
    memory.search("kiln")

    index_file().write_bytes(damage(index_file().read_bytes()))

    assert paths(memory, "kiln") == [citation]


def test_a_page_is_read_however_it_was_saved(memory, caplog):
    text = page("Kiln", "Intro\n\n## Costs\n\nBjørn paid\n")
    saved = [text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")]
    write(memory.root, {f"wiki/{n}x.md": data for n, data in enumerate(saved)})
    write(memory.root, {"wiki/old.md": text.encode("cp1252"), "wiki/bad.md": "---\n a\n---\nzebra"})

    hits = memory.search("bjorn")

    assert [(hit.title, hit.start_line, hit.text) for hit in hits] == [
        ("Kiln", 15, "Bjørn paid")
    ] * 3
    assert "Search leaves out wiki/old.md: line 15 is not valid UTF-8" in caplog.text
    assert paths(memory, "zebra") == ["wiki/bad.md"]


def test_an_entry_with_nested_frontmatter_keeps_its_title_and_expires(memory, fake_clock):
    keys = "title: Ask first\ndescription: >\n  To\n  fire\nexpires: 2026-09-01\nby:\n  a: b"
    write(memory.root, {"entries/user-ask.md": f"---\n{keys}\n---\n\nAsk about the kiln.\n"})

    (hit,) = memory.search("kiln")
    fake_clock.advance(days=30)

    assert (hit.title, hit.summary) == ("Ask first", "To fire")
    assert paths(memory, "kiln") == []


def test_rebuild_reports_what_it_indexed(memory):
    note(memory, "one")
    write(memory.root, {"wiki/a.md": page("A")})
    memory.search("one")

    built = minne_json(memory, "rebuild")

    assert (built["pages"], built["snapshots"], built["model"]) == (1, 1, None)
    assert "Keyword search only" in built["notes"][0]
    assert len(memory.search("one")) == 1
