import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from minne_git.mcp.catalogue import TOOLS
from tests.entries.support import entry, files
from tests.helpers import minne, write

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "claude-plugin"
CLAUDE = os.environ.get("MINNE_TESTS_CLAUDE")


def hook(memory, event, **told):
    """Run the command that the plugin gives for an event."""
    (group,) = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"][event]
    program, *words = group["hooks"][0]["command"].split()
    assert program == "minne"
    return minne(memory, *words, input=json.dumps({"hook_event_name": event} | told))


def test_the_hooks_are_off_until_switched_on(memory, tmp_path):
    write(memory.root, files(entry("project-a", "Vent first.", project=tmp_path.name)))
    transcript = tmp_path / "session.jsonl"
    told = {"cwd": str(tmp_path), "transcript_path": str(transcript), "session_id": "1"}
    transcript.write_text('{"type": "user", "message": {"content": "Early."}}\n')
    for place in (memory, tmp_path / "no memory"):
        done = [hook(place, event, **told) for event in ("SessionStart", "SessionEnd")]
        assert [(each.exit_code, each.output) for each in done] == [(0, "")] * 2
    assert memory.status().unread == 0

    for key in ("session_context", "session_capture"):
        minne(memory, "config", key, "on")
    answer = json.loads(hook(memory, "SessionStart", **told).stdout)["hookSpecificOutput"]
    assert answer["hookEventName"] == "SessionStart"
    assert "Vent first." in answer["additionalContext"]
    said = {"content": f"{answer['additionalContext']}The kiln is hot."}
    line = {"type": "user", "message": said, "uuid": "1", "timestamp": "2026-08-17T12:00:00Z"}
    transcript.write_text(json.dumps(line) + "\n")
    assert hook(memory, "SessionEnd", **told).exit_code == 0
    assert [hit.text for hit in memory.search("kiln vent", scope="sources")] == [
        "User: The kiln is hot."
    ]
    # Status 2 would be taken as a veto.
    assert hook(memory, "SessionStart").exit_code == 1


def test_the_commands_name_real_tools():
    text = "".join(file.read_text() for file in PLUGIN.rglob("*.md"))
    assert {"remember"} < set(re.findall(r"mcp__plugin_minne_minne__(\w+)", text)) <= set(TOOLS)


@pytest.mark.skipif(not CLAUDE, reason="MINNE_TESTS_CLAUDE names no `claude` program")
def test_claude_code_accepts_the_plugin(tmp_path, home):
    def validate(folder):
        environment = {"PATH": os.environ["PATH"], "HOME": home, "CLAUDE_CONFIG_DIR": home / "c"}
        environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        command = [CLAUDE, "plugin", "validate", "--strict", folder]
        options = {"stdin": subprocess.DEVNULL, "cwd": home, "timeout": 120}
        return subprocess.run(command, env=environment, capture_output=True, text=True, **options)

    for folder in (ROOT, PLUGIN):
        done = validate(folder)
        assert done.returncode == 0, done.stdout + done.stderr
    broken = shutil.copytree(PLUGIN, tmp_path / "broken")
    hooks = broken / "hooks/hooks.json"
    hooks.write_text(hooks.read_text().replace('"type": "command"', '"type": "nonsense"'))
    assert validate(broken).returncode == 1
