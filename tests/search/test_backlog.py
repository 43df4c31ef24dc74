"""What `status` says of the index, and how the watcher keeps it embedded."""

import sqlite3
from contextlib import closing

import pytest

from minne_git.watch import embedding
from minne_git.watch.embedding import Backlog
from tests.helpers import minne, minne_json, note


def search_row(memory):
    return minne(memory, "status").stdout.partition("Search")[2].partition("\n")[0].strip()


def test_status_follows_the_index_and_builds_nothing(memory, embeddings, home, index_file):
    note(memory, "The kiln is hot.")
    assert search_row(memory).startswith("not indexed yet")
    assert not list(home.rglob("index.db"))

    memory.rebuild(keyword=True)
    stored = index_file().read_bytes()
    assert search_row(memory).endswith("1 still to be embedded")
    assert (index_file().read_bytes(), embeddings.requests) == (stored, [])

    memory.rebuild()
    assert "embedded with" in search_row(memory)
    note(memory, "The rent is due.")
    assert "1 file changed since" in search_row(memory)
    memory.configure("embedding_model", "another")
    assert minne_json(memory, "status")["index"]["unembedded"] == 1


def test_status_says_why_search_is_by_keyword(memory):
    memory.configure("embeddings", "none")
    memory.search("kiln")
    assert search_row(memory).endswith("by keyword only (the setting `embeddings` is none)")


def test_status_neither_waits_for_a_busy_index_nor_mends_a_damaged_one(memory, index_file):
    memory.search("kiln")
    with closing(sqlite3.connect(index_file())) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert memory.status().index.state == "busy"

    index_file().write_bytes(b"rubbish" * 100)
    assert "damaged" in search_row(memory)
    assert index_file().read_bytes() == b"rubbish" * 100


def test_the_watcher_embeds_the_backlog_and_then_starts_nothing(memory, embeddings, monkeypatch):
    monkeypatch.setenv("MINNE_SYNC_INTERVAL_MS", "0")
    note(memory, "The kiln is hot.")

    assert memory.watch(once=True) == []

    assert any("The kiln is hot." in text for text in embeddings.texts)
    assert "Embedded 1 section." in minne(memory, "service", "logs").stdout
    monkeypatch.setattr(embedding, "start_in_background", pytest.fail)
    assert memory.watch(once=True) == []


def test_without_a_model_the_watcher_builds_no_index(memory, home):
    note(memory, "The kiln is hot.")
    assert (Backlog(memory.root).embed(), list(home.rglob("index.db"))) == ([], [])


def test_a_failing_server_is_reported_and_left_alone_for_an_hour(memory, embeddings, fake_clock):
    note(memory, "The kiln is hot.")
    backlog, embeddings.fails_after = Backlog(memory.root), 0

    (problem,) = backlog.embed()
    embeddings.fails_after = None
    assert backlog.embed() == [problem]
    fake_clock.advance(hours=1)

    assert (backlog.embed(), memory.status().index.unembedded) == ([], 0)
    assert "400" in problem
