import json
import shutil

import pytest

from minne_git.capture.backends import _transcripts
from tests.capture.support import snapshots, texts
from tests.helpers import git, minne, write
from tests.model_server import call, reply

OURS = "<!-- minne:start -->\nRecalled: the kiln is blue.\n<!-- minne:end -->"


def claude(number, role, content, **more):
    time = f"2024-02-29T23:{number // 60 % 60:02}:{number % 60:02}.123Z"
    line = {"type": role, "uuid": f"u{number}", "sessionId": "s", "cwd": "/home/ada/kiln"}
    message = {"role": role, "content": content}
    return json.dumps(line | {"timestamp": time, "message": message} | more) + "\n"


def codex(kind, **payload):
    return (
        json.dumps({"timestamp": "2024-02-29T23:30:00Z", "type": kind, "payload": payload}) + "\n"
    )


def said(role, text):
    kind = "output_text" if role == "assistant" else "input_text"
    return codex("response_item", type="message", role=role, content=[{"type": kind, "text": text}])


def block(text):
    return {"type": "text", "text": text}


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_claude_code_transcript_keeps_only_what_was_said(memory, tmp_path, oslo, encoding):
    lines = [
        '{"type": "summary", "summary": "noise", "leafUuid": "u0"}\n',
        claude(1, "user", [block("<system-reminder>noise</system-reminder>"), block("Use uv?")]),
        claude(2, "assistant", [{"type": "thinking", "thinking": "noise"}, block("Yes, uv.")]),
        claude(3, "assistant", [{"type": "tool_use", "name": "Bash", "input": {"x": "noise"}}]),
        claude(4, "user", [{"type": "tool_result", "content": [block("noise")]}]),
        claude(5, "user", "<command-name>/clear</command-name>\n  <command-args></command-args>"),
        claude(6, "user", "<local-command-stdout>noise</local-command-stdout>"),
        *(claude(7, "user", "noise", **{k: True}) for k in ("isMeta", "isSidechain")),
        claude(8, "user", "noise", isCompactSummary=True),
        claude(9, "user", OURS),
        claude(10, "user", f"{OURS}\nAgreed. What is a <command-name> tag?"),
    ]
    files = {
        "p/s.jsonl": lines,
        "p/resumed.jsonl": lines,
        "p/s/subagents/a.jsonl": [claude(11, "user", "noise")],
    }
    write(tmp_path, {name: "".join(ls).encode(encoding) for name, ls in files.items()})

    assert memory.import_paths(tmp_path / "p").problems == []

    (found,) = snapshots(memory)
    assert (
        found.text
        == "User: Use uv?\nAssistant: Yes, uv.\nUser: Agreed. What is a <command-name> tag?"
    )
    assert (str(found.citation), found.window) == (
        "sources/2024-03-01/0000-claude-code.md#1",
        "kiln",
    )


def test_a_codex_rollout_is_read_once_without_its_injected_messages(memory, tmp_path, oslo):
    rollout = tmp_path / "rollout-1.jsonl"
    lines = [
        codex("session_meta", id="s", cwd="C:\\work\\kiln"),
        said("developer", "noise"),
        said("user", "<environment_context>noise</environment_context>"),
        said("user", "# AGENTS.md instructions for /kiln\n\nnoise"),
        said("user", "Use uv?"),
        codex("event_msg", type="user_message", message="Use uv?"),
        codex("response_item", type="function_call_output", output="noise"),
    ]
    append(rollout, "".join(lines))
    memory.import_paths(rollout)
    append(rollout, said("assistant", "Yes, uv."))

    memory.import_paths(rollout)

    assert [(s.window, s.citation.day, s.text) for s in snapshots(memory)] == [
        ("kiln", "2024-03-01", "User: Use uv?"),
        ("kiln", "2024-03-01", "Assistant: Yes, uv."),
    ]


def test_a_transcript_that_grows_over_many_imports_is_read_once(memory, tmp_path, monkeypatch):
    path, parsed, load = tmp_path / "s.jsonl", [], _transcripts._load
    monkeypatch.setattr(_transcripts, "_load", lambda line: parsed.append(len(line)) or load(line))

    for number in range(12):
        append(path, claude(number, "user", f"Step {number} is done."))
        if number == 3:
            append(path, claude(999, "user", [{"type": "tool_result", "content": "x" * 5_000_000}]))
        done = memory.import_paths(path)
        assert (done.captured, done.skipped) == (1, 0)

    assert texts(memory) == [f"User: Step {number} is done." for number in range(12)]
    assert sum(parsed) < path.stat().st_size + 1000


def test_a_turn_that_the_model_always_fails_on_is_set_aside(memory, model, tmp_path):
    append(
        tmp_path / "s.jsonl", claude(0, "user", [{"type": "tool_result", "content": "x" * 9000}])
    )
    for number in (7, 8, 9):
        append(tmp_path / "s.jsonl", claude(number, "user", f"Step {number} is done."))
        memory.import_paths(tmp_path / "s.jsonl")

    def answer(request):
        if "Step 7 is" in request["messages"][0]["content"]:
            return reply("No.", stop="refusal")
        is_first = len(request["messages"]) == 1
        return reply(call("append_log", message="Nothing to keep.") if is_first else "Done.")

    model.script = [answer] * 500
    runs = [minne(memory, "sync", "--all", "--writer", "claude") for _ in range(8)]

    sent, (failing,) = [json.dumps(r) for r in model.requests], memory.status().set_aside
    assert (memory.status().unread, failing in runs[-1].stdout) == (1, True)
    assert failing == str(snapshots(memory)[0].citation)
    assert sum("Step 7 is" in request for request in sent) <= 4
    assert not any("xxxx" in request for request in sent)


def test_a_half_written_line_waits_and_a_corrupt_one_is_named(memory, tmp_path):
    path, second = tmp_path / "s.jsonl", claude(2, "assistant", "Two.")
    append(path, claude(1, "user", "One.") + second[:40])
    assert memory.import_paths(path).problems == []

    append(path, second[40:] + "{oops\n" + claude(3, "user", "Three.").strip())
    (problem,) = memory.import_paths(path).problems
    append(path, "\n")
    (memory.root / ".git/minne/cursors.db").write_text("lost")
    memory.import_paths(path)

    assert "s.jsonl line 3: it is not a JSON object" in problem
    assert texts(memory) == ["User: One.", "Assistant: Two.\nUser: Three."]


def test_a_transcript_of_only_unknown_lines_says_so_until_one_is_understood(memory, tmp_path):
    path, quiet = tmp_path / "s.jsonl", tmp_path / "quiet.jsonl"
    append(path, claude(1, "human", "One.") + claude(2, "model", "Two."))
    append(quiet, claude(1, "human", "One.") + claude(2, "summary", "Nothing was said."))

    for _ in range(2):
        (problem,) = memory.import_paths(path, quiet).problems
        assert "s.jsonl: none of its lines is of a kind that Minne understands" in problem
    for line in (claude(3, "user", "Three."), claude(4, "human", "Four.")):
        append(path, line)
        assert memory.import_paths(path).problems == []

    assert texts(memory) == ["User: Three."]


def test_the_watcher_names_a_transcript_that_it_does_not_understand_once(memory, home):
    write(home, {".codex/sessions/rollout-1.jsonl": codex("utterance", text="One.")})
    memory.configure("backends", ["codex"])

    (problem,) = memory.watch(once=True)

    assert "rollout-1.jsonl: none of its lines" in problem
    assert memory.watch(once=True) == []


def test_every_part_of_a_long_turn_names_its_speaker(memory, tmp_path):
    words = [f"word{n}" for n in range(2000)]
    append(tmp_path / "s.jsonl", claude(1, "assistant", " ".join(words)))

    memory.import_paths(tmp_path / "s.jsonl")

    assert all(t.startswith("Assistant: ") and len(t) <= 4000 for t in texts(memory))
    assert " ".join(texts(memory)).replace("Assistant:", "").split() == words


def test_a_slack_export_reads_as_turns_and_a_later_one_adds_what_is_new(memory, tmp_path, oslo):
    day = [
        {
            "ts": "1709249400.0001",
            "user": "U1",
            "text": "<@U2> see <#C1|> &amp; <https://a.example|this>",
        },
        {"ts": "1709249401.0001", "user": "U2", "subtype": "channel_join", "text": "joined"},
        {"ts": "1709249402.0001", "user": "U2", "text": "Will do"},
    ]
    files = {
        "users.json": [{"id": "U1", "real_name": "Tuva Ekre"}, {"id": "U2", "name": "oddvar"}],
        "channels.json": [{"id": "C1", "name": "ovn"}],
        "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
        "ovn/2024-02-29.json": day,
        "D1/2024-02-29.json": [{"ts": "1709249300.5", "user": "U1", "text": "Psst"}, {"ts": "x"}],
    }
    write(tmp_path / "slack", {name: json.dumps(content) for name, content in files.items()})
    first = memory.import_paths(tmp_path / "slack")
    day.append({"ts": "1709249403.0001", "user": "U2", "text": "Will do"})
    write(tmp_path / "slack", {"ovn/2024-02-29.json": json.dumps(day), "D1/2024-02-29.json": "["})

    later = memory.import_paths(shutil.make_archive(tmp_path / "later", "zip", tmp_path, "slack"))

    assert [(s.window, f"{s.time:%d %H:%M}", s.text) for s in snapshots(memory)] == [
        ("Tuva Ekre, oddvar", "01 00:28", "Tuva Ekre: Psst"),
        (
            "#ovn",
            "01 00:30",
            "Tuva Ekre: @oddvar see #ovn & this (https://a.example)\noddvar: Will do",
        ),
        ("#ovn", "01 00:30", "oddvar: Will do"),
    ]
    assert "message 2: it is corrupt" in first.problems[0]
    assert "D1/2024-02-29.json in it is not a JSON list" in later.problems[0]


def test_a_git_log_is_read_when_named_and_a_rewritten_commit_is_not_read_twice(memory, tmp_path):
    git(tmp_path, "init", "kiln")
    kiln, commit = tmp_path / "kiln", ("commit", "--allow-empty", "--date=2024-03-01T00:20+01:00")
    assert memory.import_paths(kiln / ".git").problems == []
    git(kiln, *commit, "-m", "Fit the door", "-m", "The old one leaked.")
    assert f"`minne import {kiln}/.git`" in minne(memory, "import", kiln).stderr
    assert texts(memory) == []

    memory.import_paths(kiln / ".git")
    first = git(kiln, "rev-parse", "HEAD")
    write(kiln, {"door": ""})
    git(kiln, "add", "door")
    git(kiln, "commit", "--amend", "--no-edit")
    git(kiln, *commit, "-m", "Paint it")
    git(kiln, "worktree", "add", tmp_path / "linked")
    memory.import_paths(kiln / ".git")

    one, two = snapshots(memory)
    assert one.text == "Author: Ada <ada@example.org>\nSubject: Fit the door\n\nThe old one leaked."
    assert (one.time.isoformat(), one.url) == (
        "2024-03-01T00:20:00+01:00",
        f"{kiln.as_uri()}#{first}",
    )
    assert two.text.endswith("Subject: Paint it")
    linked = memory.import_paths(tmp_path / "linked/.git")
    assert (linked.skipped, linked.problems) == (2, [])
