import signal

import pytest

from minne_git.settings import Settings
from minne_git.watch import jobs
from minne_git.watch.logs import LOG_FILE, LogReader
from tests.helpers import heed_ctrl_c, minne, minne_process


def messages(reader):
    return [line.partition("  ")[2] for line in reader.new_lines()]


def test_each_line_is_read_once_across_a_rotation_and_a_forget(memory, monkeypatch):
    folder = Settings(memory.root).state_folder()
    reader = LogReader(folder)
    monkeypatch.setattr(jobs, "_LOG_BYTES", 100)
    assert reader.new_lines() == []

    with jobs.logging_to(folder):
        jobs.log("Watching quillfeather.")
        assert messages(reader) == ["Watching quillfeather."]
        for number in range(3):
            jobs.log(f"Round {number}.")
        assert messages(reader) == ["Round 0.", "Round 1.", "Round 2."]
    assert "quillfeather" in (folder / f"{LOG_FILE}.1").read_text()
    memory.forget(text="quillfeather")
    with jobs.logging_to(folder):
        jobs.log("Afterwards.")

    assert (messages(reader), messages(reader)) == (["Afterwards."], [])


def test_half_a_line_is_held_back(tmp_path):
    reader, log = LogReader(tmp_path), tmp_path / LOG_FILE
    log.write_text("2026-08-17 14:31:07  One.\n2026-08-17 14:31:08  Tw")
    assert messages(reader) == ["One."]
    log.write_text(log.read_text() + "o.\n")
    assert messages(reader) == ["Two."]


@pytest.mark.posix
def test_follow_prints_new_lines_until_it_is_interrupted(memory):
    with jobs.logging_to(Settings(memory.root).state_folder()):
        jobs.log("First.")
        jobs.log("Second.")
        process = minne_process(
            "service", "logs", "-f", "-n", 1, "--dir", memory.root, preexec_fn=heed_ctrl_c
        )
        try:
            assert process.stdout.readline().endswith("Second.\n")
            jobs.log("Third.")
            assert process.stdout.readline().endswith("Third.\n")
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=30), process.returncode) == (("", ""), 0)
        finally:
            process.kill()
    assert minne(memory, "service", "logs", "--follow", "--json").exit_code == 2
