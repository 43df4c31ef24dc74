import json
import os
import signal
from datetime import UTC, timedelta

import pytest

from minne_git import Memory, MinneError
from minne_git.watch.state import parse_duration
from minne_git.writers.passes import Synced
from tests.capture.support import eventually, texts
from tests.capture.test_conversations import append, claude, said
from tests.helpers import git, minne, minne_json, minne_process, note, wiki, write


@pytest.fixture
def passes(monkeypatch):
    ran = []

    def running(kind):
        return lambda run, **options: ran.append(kind) or Synced()

    monkeypatch.setattr("minne_git.writers.passes.sync", running("sync"))
    monkeypatch.setattr("minne_git.writers.lint_pass.lint_pass", running("lint"))
    return ran


def test_nothing_is_captured_until_it_is_switched_on(memory, home):
    files = {
        ".claude/projects/-kiln/s.jsonl": claude(1, "user", "Use uv."),
        ".claude/projects/-kiln/memory/MEMORY.md": "Not a transcript.",
        ".codex/sessions/2024/03/01/rollout-1.jsonl": said("user", "Use ruff."),
    }
    write(home, files)
    seen = []
    for backends in (None, ["codex"], ["codex", "claude-code"]):
        memory.configure("backends", backends)
        assert memory.watch(once=True) == []
        seen.append(texts(memory))

    assert seen == [[], ["User: Use ruff."], ["User: Use uv.", "User: Use ruff."]]
    assert memory.import_paths(home / next(iter(files))).captured == 0


def test_the_shared_policy_file_cannot_switch_anything_on(memory, home):
    write(
        home, {".codex/archived_sessions/rollout-1.jsonl": said("user", "Use ruff."), "a.md": "x"}
    )
    append(memory.root / "minne.yaml", f"backends: [codex]\nwatch_folders: [{home}]\n")

    assert (memory.watch(once=True), texts(memory)) == ([], [])


def test_what_is_said_during_a_pause_is_never_captured(memory, home, fake_clock):
    path = home / ".claude/projects/-kiln/s.jsonl"
    path.parent.mkdir(parents=True)
    memory.configure("backends", ["claude-code"])

    def say(text):
        fake_clock.advance(minutes=20)
        append(path, claude(0, "user", text, timestamp=fake_clock.time.astimezone(UTC).isoformat()))
        fake_clock.advance(seconds=1)

    say("Before.")
    assert "Paused until Mon 17 Aug 15:21" in minne(memory, "pause", "30", "min").stdout
    say("During.")
    memory.watch(once=True)
    assert texts(memory) == []
    say("After.")
    minne(memory, "pause")
    fake_clock.advance(days=30)
    say("During the second.")
    assert minne_json(memory, "service", "status")["paused"]
    minne(memory, "resume")
    memory.watch(once=True)

    assert texts(memory) == ["User: Before.", "User: After."]


@pytest.mark.parametrize(
    ("written", "minutes"), [("30m", 30), ("1h30m", 90), ("1,5 Hours", 90), ("1d 2h", 1560)]
)
def test_durations(written, minutes):
    assert parse_duration(written) == timedelta(minutes=minutes)


@pytest.mark.parametrize("written", ["30", "soon", "-1h", "1 month", "1h x", "0m", "999999w"])
def test_an_unclear_duration_is_refused(memory, written):
    done = minne(memory, "pause", "--", written)

    assert (done.exit_code, memory.watching().paused) == (1, False)


def test_due_times_survive_restarts(memory, fake_clock, passes):
    ran = []
    for minutes in (0, 29, 1, 29, 7 * 24 * 60, 1):
        fake_clock.advance(minutes=minutes)
        Memory.open(memory.root).watch(once=True)
        ran.append(passes.copy())
        passes.clear()

    assert ran == [["sync"], [], ["sync"], [], ["sync", "lint"], []]


def test_the_intervals_come_from_the_environment(memory, fake_clock, passes, monkeypatch, oslo):
    monkeypatch.setenv("MINNE_SYNC_INTERVAL_MS", "0")
    monkeypatch.setenv("MINNE_LINT_INTERVAL_MS", "5000")
    memory.watch(once=True)
    fake_clock.advance(seconds=5)
    memory.watch(once=True)
    assert passes == ["lint"]

    monkeypatch.setenv("MINNE_SYNC_INTERVAL_MS", "often")
    memory.watch(once=True)
    assert memory.watching().next_sync == "2026-08-17T15:01:12+02:00"


def test_the_owner_is_told_once_of_a_new_proposal_and_main_stays(memory, fake_clock, programs):
    note(memory, "Tuva Ekre now runs the kiln rota.")
    main = git(memory, "rev-parse", "main")

    for _ in range(2):
        assert memory.watch(once=True) == []
        fake_clock.advance(hours=1)

    (notice,) = programs.read_text().splitlines()
    assert "1 proposal to review" in notice
    assert "1 proposal to review" in minne(memory, "service", "logs").stdout
    assert git(memory, "rev-parse", "main") == main


def test_a_failing_pass_is_reported_and_waits_its_turn(memory, fake_clock, programs):
    note(memory, "Tuva Ekre now runs the kiln rota.")
    memory.configure("writer", "claude")

    first, second = minne(memory, "watch", "--once"), minne(memory, "watch", "--once")

    assert (first.exit_code, second.exit_code) == (1, 0)
    assert "the sync pass failed" in first.stderr
    assert "A pass failed" in programs.read_text()


def test_a_watched_folder_is_imported_as_it_changes(memory, tmp_path, monkeypatch):
    write(tmp_path, {"a, b/one.md": "One.", "a, b/bad.pdf": "no"})
    git(tmp_path, "init", "kiln")
    monkeypatch.chdir(tmp_path)
    minne(memory, "watch", "--add", "a, b", "--add", "kiln/.git")
    monkeypatch.chdir("/")

    (problem,) = memory.watch(once=True)
    write(tmp_path, {"a, b/one.md": "One.\n\nMore.", "a, b/new/two.txt": "Two."})
    git(tmp_path / "kiln", "commit", "--allow-empty", "-m", "Three")
    memory.watch(once=True)
    minne(memory, "watch", "--remove", tmp_path / "a, b")
    write(tmp_path, {"a, b/four.md": "Four."})
    memory.watch(once=True)

    assert "bad.pdf: it is corrupt" in problem
    assert {text.split()[-1] for text in texts(memory)} == {"One.", "More.", "Two.", "Three"}


def test_files_that_the_minne_app_writes_are_committed_and_read(memory, fake_clock):
    def section(number, text):
        return (
            f"\n## Snapshot {number} — 14:31:07\n\n```yaml\ntime: 2026-08-17T14:31:07+02:00\n"
            f'window: "Window {number}"\n```\n\n```text\n{text}\n```\n'
        )

    path = "sources/2026-08-17/1400-safari.md"
    header = '---\ntype: source\napp: "Safari"\ndate: 2026-08-17\nhour: "1400"\n---\n\n# Safari\n'
    write(memory.root, {path: header + section(1, "Tuva Ekre now runs the kiln rota.")})
    memory.watch(once=True)
    append(memory.root / path, section(2, "Oddvar Lien moved to Alta."))
    os.utime(memory.root / path.rpartition("/")[0])
    memory.watch(once=True)
    assert "moved to Alta" in git(memory, "log", "--patch", "--glob=refs/captures")

    fake_clock.advance(hours=1)
    memory.watch(once=True)
    memory.apply_all()

    assert all(f"{path}#{n}" in "".join(wiki(memory).values()) for n in (1, 2))


@pytest.mark.posix
def test_a_running_watcher_outlives_bad_plugins_and_obeys_switches(
    memory, tmp_path, install, monkeypatch
):
    install(
        hangs="@hookimpl\ndef minne_poll(): time.sleep(600)",
        raises="@hookimpl\ndef minne_poll(): raise KeyError('oops')",
        ticks="""
        @hookimpl
        def minne_poll_seconds(): return 1

        @hookimpl
        def minne_poll(cursor):
            print("noise")
            cursor["n"] = cursor.get("n", 0) + 1
            yield Item(text=f"Tick {cursor['n']}", app="Clock")
        """,
    )
    monkeypatch.setenv("MINNE_PLUGIN_TIMEOUT_MS", "2000")
    memory.configure("backends", ["hangs", "raises", "ticks"])
    write(tmp_path, {"inbox/a.md": "Dropped in."})
    watcher = minne_process("watch", "--json", "--dir", memory.root)

    def logged(text):
        return text in minne(memory, "service", "logs").stdout

    try:
        eventually(lambda: "Tick 2" in texts(memory))
        minne(memory, "watch", "--add", tmp_path / "inbox")
        with pytest.raises(MinneError, match="already running"):
            memory.watch(once=True)
        eventually(lambda: "Dropped in." in texts(memory) and logged("hangs gave no answer"))
        assert memory.watching().running
        memory.pause()
        eventually(lambda: logged("Paused."))
    finally:
        watcher.send_signal(signal.SIGTERM)
        out, errors = watcher.communicate(timeout=30)

    assert (watcher.returncode, len(json.loads(out)), memory.watching().running) == (0, 1, False)
    assert errors.count("raised KeyError") == 1
