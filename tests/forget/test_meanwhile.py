"""Captures and an editor's saves while a forget, a prune, a pull or a pass is at work."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from importlib import import_module
from itertools import count
from pathlib import Path

import pytest

from minne_git import Memory
from minne_git.repo import repository
from minne_git.writers import passes
from tests.helpers import commit, everything_stored, git, note, page, propose, read

WORD = "quorvex"


@pytest.fixture
def during(memory, monkeypatch):
    """Have another thread act just before a step, while the work holds its locks."""
    monkeypatch.setattr(repository, "_WRITE_PATIENCE", 0)  # Whatever would wait now fails.

    def during(step, act):
        module, _, name = f"minne_git.{step}".rpartition(".")
        original, results = getattr(import_module(module), name), []

        def after_acting(*arguments, **options):
            with ThreadPoolExecutor() as other:
                results.append(other.submit(lambda: act(Memory.open(memory.root))).result())
            return original(*arguments, **options)

        monkeypatch.setattr(f"{module}.{name}", after_acting)
        return results

    return during


def in_git(memory):
    return git(memory, "log", "--patch", "--glob=refs/captures")


@pytest.mark.parametrize(
    "step",
    [
        *("forget.forget.preview", "forget.erase.write_history", "forget.files.erase_in_folder"),
        *("forget.erase.delete_garbage", "forget.forget.scan"),
    ],
)
def test_a_capture_during_a_forget_is_kept_without_the_phrase(memory, home, during, step):
    memory.apply(propose(memory, f"We decided that the {WORD} shelf is sold on Friday."))
    made = during(step, lambda other: note(other, f"The {WORD} has left."))

    receipt = memory.forget(text=WORD)

    assert (receipt.left, memory.snapshot(made[0]).text) == ((), "The ▮▮▮ has left.")
    assert "+The ▮▮▮ has left." in in_git(memory)
    assert WORD.encode() not in everything_stored(memory, home)


def test_a_capture_into_a_day_that_is_expiring_keeps_that_day(memory, during, fake_clock):
    first = fake_clock.time
    note(memory, "The first day.")
    fake_clock.advance(days=1)
    note(memory, "The second day.")
    fake_clock.advance(days=200)
    made = during("forget.prune.finish_prune", lambda other: note(other, "Late.", at=first))

    memory.prune()

    assert memory.snapshot(made[0]).text == "Late."
    assert list(memory.expiry()) == [str(first.date())]
    assert memory.expiry()[str(first.date())] > fake_clock.time.date() + timedelta(days=80)


@pytest.mark.parametrize("step", ["remote.pull.take_captures", "proposals.stack.check_proposal"])
def test_a_capture_during_a_pull_or_a_pass_is_committed_and_read(memory, tmp_path, during, step):
    git(tmp_path, "init", "--bare", "--initial-branch=main", tmp_path / "remote.git")
    memory.push(str(tmp_path / "remote.git"))
    note(memory, "We decided that the roof is mended in May.")
    made = during(step, lambda other: note(other, "Meanwhile."))

    memory.pull()
    memory.sync()

    assert "+Meanwhile." in in_git(memory)
    assert memory.status().unread + memory.proposals()[0].snapshots == 1 + len(made) == 2


def test_a_pass_goes_on_when_a_day_expires_just_as_it_is_read(memory, monkeypatch, fake_clock):
    expiring = memory.capture("We decided to fire the kiln on Mondays.").citation.partition("#")[0]
    fake_clock.advance(days=100)
    memory.capture("We decided to order more glaze.")
    read_bytes, open_draft = Path.read_bytes, passes.open_draft

    def prune_first(file):
        if file == memory.root / expiring:
            monkeypatch.setattr(Path, "read_bytes", read_bytes)
            assert Memory.open(memory.root).prune().days
        return read_bytes(file)

    def open_while_pruning(*arguments):
        monkeypatch.setattr(Path, "read_bytes", prune_first)
        return open_draft(*arguments)

    monkeypatch.setattr(passes, "open_draft", open_while_pruning)
    (proposal,) = memory.sync().proposals

    assert "more glaze" in memory.diff(proposal)
    assert "kiln" not in memory.diff(proposal)


def test_what_is_imported_twice_meanwhile_is_stored_once(memory, tmp_path, during):
    (file := tmp_path / "kiln.md").write_text("The kiln is fired on Mondays.\n")

    def import_twice(other):
        return [other.import_paths(file).captured for _ in range(2)]

    made = during("forget.forget.scan", import_twice)
    memory.forget(text=WORD)

    assert (made, memory.import_paths(file).captured) == ([[1, 0]], 0)
    assert memory.status().unread == 1


def append(file, line):
    with file.open("a") as opened:
        opened.write(line)


def save_by_renaming(file, line):
    (draft := file.with_name(".draft")).write_text(file.read_text() + line)
    draft.replace(file)


@pytest.mark.parametrize("save", [append, save_by_renaming])
def test_no_save_is_lost_while_the_page_is_rewritten(memory, save):
    others = {f"wiki/page-{n}.md": page(f"Page {n}", f"{WORD}\n") for n in range(30)}
    commit(memory, others | {"wiki/kiln.md": page("Kiln", f"The {WORD} is hot.\n")})
    stop, saved = threading.Event(), []

    def keep_saving():
        for number in count():
            save(memory.root / "wiki/kiln.md", f"Line {number}.\n")
            saved.append(f"Line {number}.")
            if stop.is_set():
                return
            time.sleep(0.02)

    with ThreadPoolExecutor() as editor:
        saving = editor.submit(keep_saving)
        try:
            receipt = memory.forget(text=WORD)
        finally:
            stop.set()
        saving.result()

    text = read(memory, "wiki/kiln.md")
    assert [line for line in text.splitlines() if line.startswith("Line")] == saved
    # An editor that had read the page before may save the word again, which the scan then names.
    assert (WORD in text) == any("wiki/kiln.md" in place for place in receipt.left)
