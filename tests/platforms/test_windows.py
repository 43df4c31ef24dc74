import io
import os
import sys
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import click
import pytest

from minne_git import MinneError, processes
from minne_git.capture.backends import clipboard, window
from minne_git.cli import editor, main, review_screen, streams
from minne_git.cli.commands import draft
from minne_git.mcp import clients
from minne_git.settings import state_root
from minne_git.watch import service, state
from tests.capture.support import texts
from tests.helpers import minne, minne_json, write

NO_WINDOW, IDLE = 0x08000000, 0x40


def test_no_test_reaches_the_real_users_folders(memory, home):
    files = [minne_json(memory, "connect", client)["file"] for client in clients.CLIENTS]

    for path in (Path.home(), state_root(), *map(Path, files)):
        assert path.is_relative_to(home)


@pytest.fixture
def started(pretend, monkeypatch):
    """Stands in for subprocess as Windows has it."""
    pretend("win32", processes)
    module = Mock(CREATE_NO_WINDOW=NO_WINDOW, IDLE_PRIORITY_CLASS=IDLE)
    monkeypatch.setattr(processes, "subprocess", module)
    return module


def test_background_work_has_no_console_and_the_lowest_priority(started):
    processes.start_in_background(["minne", "rebuild"])

    assert started.Popen.call_args.kwargs["creationflags"] == NO_WINDOW | IDLE
    assert processes.apart() == {"creationflags": NO_WINDOW}


def test_a_program_that_hangs_is_ended_with_its_children(started):
    processes.end_with_children(Mock(pid=41, returncode=0))
    processes.end_with_children(Mock(pid=42, returncode=None))

    commands = [call.args[0] for call in started.run.call_args_list]
    assert commands == [["taskkill", "/F", "/T", "/PID", "42"]]


@pytest.mark.parametrize(
    ("last_line", "expected"),
    [
        (r'"%dp0%\lib\claude.exe"   %*', ["lib/claude.exe"]),
        (
            r'SET "_prog=%dp0%\node.exe" & "%_prog%"  "%dp0%\lib\codex.js" %*',
            ["node", "lib/codex.js"],
        ),
        ("something else %*", ["tool.CMD"]),
    ],
)
def test_npms_batch_file_is_passed_over(tmp_path, monkeypatch, last_line, expected):
    write(tmp_path, {"tool.CMD": f"@ECHO off\r\nSET dp0=%~dp0\r\n{last_line}\r\n"})
    found = {"tool": str(tmp_path / "tool.CMD"), "node": str(tmp_path / "node")}
    monkeypatch.setattr(processes, "shutil", SimpleNamespace(which=lambda name, **_: found[name]))

    assert processes.command_for("tool") == [str(tmp_path / name) for name in expected]


def test_a_pipe_gets_utf_8_and_not_the_code_page(pretend):
    pipe = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    pretend("win32", streams, stdout=pipe, stderr=None)

    streams.prepare_streams()
    pipe.write("Tromsø → 金沢")

    assert pipe.buffer.getvalue().decode() == "Tromsø → 金沢"


def test_patterns_are_expanded_in_paths_and_not_in_a_text(memory, tmp_path, monkeypatch):
    write(tmp_path, {"kiln.txt": "The kiln is electric."})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GLAZE", "celadon")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    for name in ("gc", "atexit", "prepare_streams"):  # These would change pytest's own process.
        monkeypatch.setattr(main, name, Mock())

    for words in (["capture", "Set $GLAZE first."], ["import", "*.txt"]):
        monkeypatch.setattr(sys, "argv", ["minne", "--dir", str(memory.root), *words])
        with pytest.raises(SystemExit, match="0"):
            main.main()

    assert sorted(texts(memory)) == ["Set $GLAZE first.", "The kiln is electric."]


def test_the_editor_is_started_by_the_shell(pretend, monkeypatch, tmp_path):
    pretend("win32", editor)
    write(tmp_path, {"edit.py": "import sys\nopen(sys.argv[1], 'ab').write(b'two\\r\\n')\n"})
    monkeypatch.setenv("VISUAL", f'cd "{tmp_path}" && "{sys.executable}" "{tmp_path / "edit.py"}"')

    with editor.keeping_work() as edit:
        assert edit("one\n") == "one\ntwo\n"
        monkeypatch.setenv("VISUAL", "exit 1 && echo")
        with pytest.raises(MinneError, match="nothing changed"):
            edit("one\n")


@pytest.mark.posix  # On Windows that name is the console itself.
def test_a_drafts_editor_reads_the_consoles_keyboard(pretend, monkeypatch, tmp_path):
    pretend("win32", draft, stderr=SimpleNamespace(isatty=lambda: True))
    write(tmp_path, {"CONIN$": "typed"})
    monkeypatch.chdir(tmp_path)

    assert draft._on_the_terminal(lambda text: os.read(0, 100).decode(), "") == "typed"


def test_both_sets_of_arrow_keys_move_in_a_review(pretend, monkeypatch):
    pretend("win32", review_screen)
    monkeypatch.setattr(click, "getchar", iter(["\xe0H", "\x00P", "H"]).__next__)

    with review_screen.key_reader() as key:
        assert [key(), key(), key()] == ["up", "down", "H"]


def test_a_pause_without_end_needs_no_local_time_after_the_year_3000(memory, monkeypatch):
    class WindowsTime(datetime):
        def astimezone(self, zone=None):
            if self.year > 3000:
                raise OSError(22, "Invalid argument")
            return super().astimezone(zone)

    monkeypatch.setattr(state, "datetime", WindowsTime)

    memory.pause(None)

    assert (memory.watching().paused, memory.watching().paused_until) == (True, None)
    assert memory.resume()


def test_the_service_is_refused_with_another_way_to_start_the_watcher(memory, home, pretend):
    pretend("win32", service)

    done = minne(memory, "service", "install")

    assert (done.exit_code, "shell:startup" in done.stderr) == (1, True)
    assert [file for file in home.rglob("*") if file.is_file()] == []
    assert not minne_json(memory, "service", "status")["installed"]


def test_window_and_clipboard_say_that_they_cannot_be_read(memory, pretend):
    pretend("win32", window, clipboard)
    window._desktop.cache_clear()
    memory.configure("backends", ["clipboard", "window"])

    first, second = memory.watch(once=True)

    assert "minne plugins disable clipboard" in first
    assert "minne plugins disable window" in second


@pytest.mark.parametrize(
    "folder", ["Roaming/Claude", "Local/Packages/Claude_abc/LocalCache/Roaming/Claude"]
)
def test_claude_desktop_is_told_in_the_folder_that_it_reads(memory, home, pretend, folder):
    pretend("win32", clients)
    (home / "AppData" / folder).mkdir(parents=True)

    minne(memory, "connect", "claude-desktop", "--write")

    assert [file.parent for file in home.rglob("claude_*.json")] == [home / "AppData" / folder]
