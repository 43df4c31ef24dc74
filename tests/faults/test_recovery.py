"""What the owner, or their git, does between a kill and the next command."""

import os
import signal
import subprocess
import time

import pytest

from minne_git import Memory
from minne_git.repo import locks, main_branch
from tests.faults.crowd import crowd
from tests.faults.killing import can_kill, run_until
from tests.faults.operations import OPERATIONS, PAGE
from tests.faults.promises import require_sound, run
from tests.helpers import git, minne, minne_process, read, write

pytestmark = pytest.mark.skipif(not can_kill(), reason="needs Linux, and leave to trace a child")


def kill_apply(scene, call, path):
    def is_fatal(write):
        return write.call.startswith(call) and write.path == scene.root.resolve() / path

    command = ("proposals", "apply", *scene.proposals[1:3])
    assert run_until(is_fatal, lambda: minne(scene.root, *command).exit_code).killed_at


def wait_for(file):
    deadline = time.monotonic() + 60
    while not file.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def waiting(folder):
    return f"touch {folder}/open; while [ ! -e {folder}/done ]; do sleep 0.05; done"


def script(file, body):
    write(file.parent, {file.name: f"#!/bin/sh\n{body}\n"})
    file.chmod(0o755)
    return file


@pytest.mark.parametrize(
    ("call", "path"),
    [("unlink", "log.md"), ("rename", ".git/refs/heads/main"), ("rename", ".git/index")],
    ids=["before git writes the page", "before main moves", "after main moves"],
)
def test_an_edit_made_after_the_kill_survives(scene, no_waiting, call, path):
    kill_apply(scene, call, path)
    scene.edit(PAGE, "Ask before moving the shelves.")

    run(scene.root, "proposals", "apply", "--all")

    assert [scene.times(text) for text in ("Ask before", "locker 12", "3 September")] == [1, 1, 1]
    assert git(scene.root, "status", "--porcelain") == ""


def test_a_line_deleted_after_the_kill_is_not_taken_for_a_torn_write(scene, no_waiting):
    kill_apply(scene, "rename", ".git/index")
    shorter = read(scene, PAGE).rstrip("\n").rpartition("\n")[0] + "\n"
    write(scene.root, {PAGE: shorter})

    assert run(scene.root, "status")["hand_edits"] == [PAGE]
    assert read(scene, PAGE) == shorter


def test_a_search_does_not_see_a_half_written_page(scene, no_waiting):
    kill_apply(scene, "write", PAGE)
    assert read(scene, PAGE) == ""

    assert run(scene.root, "search", "Mondays", "--scope", "wiki")[0]["path"] == PAGE


def test_recovery_can_itself_be_killed(scene, no_waiting):
    kill_apply(scene, "write", PAGE)
    for call in ("openat", "rename", "write", "link"):
        fatal = run_until(
            lambda write, call=call: write.call.startswith(call) and "/wiki/" in str(write.path),
            lambda: minne(scene.root, "status").exit_code,
        )
        assert fatal.killed_at

    run(scene.root, "status")
    require_sound(scene.root, scene.acknowledged)


def test_the_lock_of_the_owners_running_git_is_never_removed(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(main_branch, "_INDEX_PATIENCE", 0)
    kill_apply(scene, "link", ".git/index.lock")
    scene.edit("profile.md", "I fire on Mondays.")
    editor = script(tmp_path / "editor", f'{waiting(tmp_path)}; echo Mine >"$1"')
    settings = ["-c", f"core.editor={editor}"]
    settings += ["-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    with subprocess.Popen(["git", *settings, "commit", "--all", "-n"], cwd=scene.root) as theirs:
        try:
            wait_for(tmp_path / "open")
            os.utime(scene.root / ".git/index.lock", (0, 0))
            refused = minne(scene.root, "proposals", "apply", scene.proposals[1])
            found = run(scene.root, "doctor", "--fix")
        finally:
            (tmp_path / "done").touch()

    assert "another git command holds" in refused.stderr
    assert [(one["code"], one["fixed"]) for one in found if "git" in one["message"]] == [
        ("lock", False)
    ]
    assert (theirs.returncode, git(scene.root, "log", "-1", "--format=%s")) == (0, "Mine")


def test_a_ref_that_the_owners_git_has_locked_stays_locked(scene, no_waiting, monkeypatch):
    monkeypatch.setattr(locks, "_PATIENCE", 0)
    kill_apply(scene, "write", PAGE)
    main, pipes = git(scene.root, "rev-parse", "main"), dict.fromkeys(("stdin", "stdout"), -1)
    with subprocess.Popen(["git", "update-ref", "--stdin"], cwd=scene.root, **pipes) as theirs:
        theirs.stdin.write(f"start\nverify refs/heads/main {main}\nprepare\n".encode())
        theirs.stdin.flush()
        wait_for(scene.root / ".git/refs/heads/main.lock")

        assert "a git command is running" in minne(scene.root, "status").stderr
        assert (scene.root / ".git/refs/heads/main.lock").exists()

    run(scene.root, "status")
    require_sound(scene.root, scene.acknowledged)


def test_a_git_that_outlives_a_killed_minne_is_waited_for(scene, tmp_path):
    git(scene.root, "config", "filter.slow.smudge", f"{waiting(tmp_path)}; cat")
    write(scene.root, {".git/info/attributes": f"{PAGE} filter=slow\n"})
    with minne_process("proposals", "apply", scene.proposals[1], "--dir", scene.root) as process:
        try:
            wait_for(tmp_path / "open")
            process.send_signal(signal.SIGKILL)
            process.wait()
            run(scene.root, "log")
            assert (scene.root / ".git/index.lock").exists()
        finally:
            (tmp_path / "done").touch()

    run(scene.root, "status")
    assert scene.state(1) == "applied"
    require_sound(scene.root, scene.acknowledged)


def test_the_owners_post_merge_hook_runs_on_the_real_index(scene, tmp_path):
    script(scene.root / ".git/hooks/post-merge", f'echo "$1 [$GIT_INDEX_FILE]" >{tmp_path}/ran')

    run(scene.root, "proposals", "apply", scene.proposals[1])

    assert (tmp_path / "ran").read_text() == "0 []\n"


def test_concurrent_commands_survive_random_kills(tmp_path, no_waiting):
    tally = crowd(tmp_path.resolve() / "memory", processes=3, kills=6, seed=1)

    assert sum(times for (outcome, _), times in tally.items() if outcome == "killed") == 6


def test_a_memory_that_stayed_open_finishes_a_killed_pull_before_it_prunes(scene, no_waiting):
    plan, memory = OPERATIONS["pull"](scene), Memory.open(scene.root)
    plan_file = scene.root.resolve() / ".git/minne/unfinished-pull.json"

    def is_fatal(write):
        return write.call.startswith("unlink") and write.path == plan_file

    assert run_until(is_fatal, lambda: plan.attempt(scene)).killed_at
    memory.prune()

    assert not plan_file.exists()
    plan.finish(scene)
