"""Flushing, deleting and telling a live git, as macOS and Windows need it."""

import os
import stat
import subprocess
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from minne_git import Memory, MinneError
from minne_git.repo import disk, locks, shared_files
from minne_git.settings import chosen_root
from tests.helpers import everything_stored, git, minne, note, propose

pytestmark = pytest.mark.linux
FULL_FLUSH = 51


def opened_as(descriptor):
    return Path(f"/proc/self/fd/{descriptor}").readlink()


@pytest.mark.parametrize("is_supported", [True, False])
def test_macos_empties_the_drives_cache(memory, pretend, monkeypatch, is_supported):
    import fcntl

    full, plain = [], []

    def control(descriptor, command):
        if not is_supported:
            raise OSError
        full.append((opened_as(descriptor), command))

    pretend("darwin", disk)
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", FULL_FLUSH, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda descriptor: plain.append(opened_as(descriptor)))

    file = memory.root / note(memory, "The kiln is hot.").partition("#")[0]

    flushed = [path for path, command in full if command == FULL_FLUSH] or plain
    assert (bool(full), bool(plain)) == (is_supported, not is_supported)
    assert (flushed[:2], flushed[-1]) == ([file, file.parent], memory.root / ".git")


def test_macos_swaps_files_by_its_own_call(tmp_path, monkeypatch):
    import ctypes

    calls, real = [], ctypes.CDLL(None)

    def swap(one, other, flags):
        calls.append(flags)
        return real.renameat2(-100, one, -100, other, 2)

    monkeypatch.setattr(ctypes, "CDLL", lambda name: SimpleNamespace(renamex_np=swap))
    (file := tmp_path / "page.md").write_bytes(b"old")

    shared_files.change_file(file, b"old", b"new")

    assert (file.read_bytes(), calls) == (b"new", [2])


def test_macos_finds_the_memory_under_its_real_name(tmp_path, pretend, monkeypatch):
    (tmp_path / "Minne").mkdir()
    pretend("darwin", disk)
    monkeypatch.setattr(Path, "exists", lambda path: path.name.lower() == "minne")

    assert chosen_root(tmp_path / "minne") == tmp_path / "Minne"
    assert chosen_root(tmp_path / "new") == tmp_path / "new"


@pytest.fixture
def windows_disk(pretend, monkeypatch):
    """Refuse to delete a file that is read-only, or that this process has open or mapped."""
    pretend("win32", disk, shared_files)
    monkeypatch.setattr(disk, "_OPEN_FILE_PATIENCE", 0)
    unlink = os.unlink

    def refusing(path, **options):
        if not options and os.path.isfile(path):  # noqa: PTH113
            in_use = Path("/proc/self/maps").read_text()
            for descriptor in Path("/proc/self/fd").iterdir():
                with suppress(OSError):
                    in_use += f"{descriptor.readlink()}\n"
            if f"{path}\n" in in_use or not Path(path).stat().st_mode & stat.S_IWUSR:
                raise PermissionError(13, "Access is denied", str(path))
        unlink(path, **options)

    monkeypatch.setattr(os, "unlink", refusing)


@pytest.mark.parametrize("command", ["forget", "prune"])
def test_windows_erases_objects_that_are_read_only_or_packed(
    memory, home, fake_clock, windows_disk, command
):
    memory.reject(propose(memory, "We decided that the quorvex shelf is sold on Friday."))
    git(memory, "repack", "-d")
    note(memory, "The quorvex has gone.")
    fake_clock.advance(days=200 if command == "prune" else 0)

    memory.prune() if command == "prune" else memory.forget(text="quorvex")

    assert b"quorvex" not in everything_stored(memory, home)
    assert git(memory, "fsck", "--no-dangling") == ""


def test_windows_names_a_pack_that_is_open_elsewhere_and_finishes_later(memory, home, windows_disk):
    note(memory, "The quorvex has gone.")
    git(memory, "repack", "-ad")
    (pack,) = memory.root.glob(".git/objects/pack/*.pack")
    os.utime(pack, (0, 0))

    with pack.open("rb"), pytest.raises(MinneError, match="another program has it open"):
        memory.forget(text="quorvex")
    Memory.open(memory.root)

    assert not pack.exists()
    assert b"quorvex" not in everything_stored(memory, home)


@pytest.mark.parametrize("is_listed", [True, False])
def test_the_ref_lock_of_a_live_git_is_left_alone(memory, monkeypatch, tmp_path, is_listed):
    """With the system's list of processes, and with none, as where /proc is missing."""
    note(memory, "The first.")
    (ref,) = git(memory, "for-each-ref", "--format=%(refname)", "refs/captures").split()
    monkeypatch.setattr(locks, "_PATIENCE", 0)
    monkeypatch.setattr(locks, "_STILL_SECONDS", 0)
    if not is_listed:
        monkeypatch.setattr(psutil, "PROCFS_PATH", str(tmp_path / "no-proc"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    with subprocess.Popen(["git", "update-ref", "--stdin"], cwd=memory.root, **pipes) as owner:
        print(f"start\nverify {ref} {ref}\nprepare", file=owner.stdin, flush=True)
        assert [owner.stdout.readline() for _ in range(2)] == ["start: ok\n", "prepare: ok\n"]
        done = minne(memory, "capture", "The second.")
        minne(memory, "doctor", "--fix")
        assert (memory.root / f".git/{ref}.lock").exists()

    assert (done.exit_code, "stored, but not yet in git" in done.stderr) == (0, True)
    assert memory.status().unread == 2
