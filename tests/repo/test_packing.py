import pytest

from minne_git import Memory
from minne_git.formats.pages import read_page
from minne_git.repo import packing, repository
from minne_git.repo.garbage import loose_objects
from minne_git.repo.locks import Busy
from minne_git.repo.repository import Repository
from tests.helpers import commit, git, note, page


@pytest.fixture
def started(monkeypatch):
    """The packing processes. Any loose objects count as many."""
    processes, start = [], packing.start_in_background
    monkeypatch.setattr(repository, "_LOOSE_IN_A_FOLDER", 0)
    monkeypatch.setattr(packing, "MANY", 1)
    monkeypatch.setattr(
        packing, "start_in_background", lambda *a, **k: processes.append(start(*a, **k))
    )
    return processes


def test_writing_starts_one_packing_an_hour_and_no_object_is_lost(memory, started, fake_clock):
    unreferenced = git(memory, "hash-object", "-w", "--stdin", input="A dropped stash.")
    memory.capture("The kiln is hot.")
    assert [process.wait() for process in started] == [0]
    assert loose_objects(Repository(memory.root)) == set()

    memory.capture("The kiln is cold.")
    assert len(started) == 1
    fake_clock.advance(hours=1)
    memory.capture("The kiln is sold.")

    assert [process.wait() for process in started] == [0, 0]
    assert git(memory, "cat-file", "-p", unreferenced) == "A dropped stash."
    git(memory, "fsck", "--strict")


def test_gits_own_switch_turns_it_off(memory, started):
    git(memory, "config", "gc.auto", "0")
    memory.capture("The kiln is hot.")
    assert started == []


def test_nothing_is_packed_beside_a_forget_or_a_pull(memory, monkeypatch):
    monkeypatch.setattr(repository, "_WRITE_PATIENCE", 0)
    repo = Repository(memory.root)
    before = loose_objects(repo)

    with repo.exchanging(), pytest.raises(Busy):
        packing.pack(Repository(memory.root))

    assert loose_objects(repo) == before != set()


@pytest.mark.parametrize("step", ["write_pack", "pack_loose"])
def test_a_capture_goes_in_during_packing(memory, monkeypatch, step):
    work, captured = getattr(packing, step), []

    def capturing(*arguments):
        captured.append(Memory.open(memory.root).capture("The kiln is hot."))
        return work(*arguments)

    monkeypatch.setattr(packing, step, capturing)
    packing.pack(Repository(memory.root))

    ref = git(memory, "for-each-ref", "--format=%(refname)", "refs/captures")
    assert "The kiln is hot." in git(memory, "show", f"{ref}:{captured[0].citation.split('#')[0]}")


def test_what_was_packed_can_be_forgotten(memory):
    note(memory, "The locker opens with quillfeather.")
    packing.pack(Repository(memory.root))

    memory.forget(text="quillfeather")

    stored = git(memory, "cat-file", "--batch-all-objects", "--batch", errors="replace")
    assert "quillfeather" not in stored


@pytest.mark.parametrize(
    "use",
    [
        Memory.proposals,
        lambda memory: memory.search("kiln"),
        lambda memory: Memory.open(memory.root).proposals(),
    ],
)
def test_a_process_that_stays_open_lets_go_of_old_versions(memory, monkeypatch, use):
    monkeypatch.setattr(repository, "_MOVES_REMEMBERED", 2)
    old = read_page(data := page("Kiln", "Long gone.").encode())
    kept = []
    for number in range(3):
        commit(memory, {"wiki/kiln.md": page("Kiln", f"Firing {number}.")})
        use(memory)
        kept.append(read_page(data) is old)

    assert kept == [True, True, False]
