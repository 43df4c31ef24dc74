import sys
from dataclasses import replace

import pytest

from minne_git.cli import hook
from minne_git.formats.okf import exported_entry
from tests.entries.support import entry, files
from tests.helpers import commit, git, minne, minne_json, read, write

ENTRIES = [
    entry("feedback-vent", "Open the vent first."),
    entry("project-cone", "No: cone #6, “never” 10.", kind="risk", applies_to=("glaze/*.csv",)),
    entry("project-陶芸", "Fire slowly.\n\n---\n\n```\n<!-- minne:end -->", project="Kiln"),
    entry("user-tea", "Drinks tea.", extra={"tags": ["a, b"]}, expires="1 March 2199"),
    entry("project-old", "Expired rule.", expires="2020-01-01"),
    entry("project-gone", "Retired rule.", retired=True),
    entry("project-first", "Superseded rule."),
    entry("project-second", "Load from the back.", supersedes=("[[project-first]]",)),
]
ACTIVE = {"feedback-vent", "project-cone", "project-陶芸", "user-tea", "project-second"}


@pytest.fixture
def memory(memory):
    commit(memory, files(*ENTRIES))
    return memory


def test_instructions_hold_the_active_rules_and_no_facts(memory):
    done = minne_json(memory, "export", "agents-md")
    assert done["entries"] == ["project-cone", "project-陶芸", "project-second", "feedback-vent"]
    text = minne(memory, "export", "agents-md").stdout
    assert "Applies to: `glaze/*.csv`" in text
    assert text.count("<!-- minne:end -->") == 1
    assert minne(memory, "export", "claude-md").stdout == text.replace("agents-md", "claude-md")
    assert "Fire slowly" not in minne(memory, "export", "agents-md", "--project", "loom").stdout
    assert "Fire slowly" in minne(memory, "export", "agents-md", "--project", "kiln").stdout


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
@pytest.mark.posix
def test_into_replaces_only_its_block_and_check_sees_drift(memory, tmp_path, encoding, end):
    file, link = tmp_path / "AGENTS.md", tmp_path / "CLAUDE.md"
    mine = "# Mine\n\n```\n<!-- minne:start -->\n```\n".replace("\n", end)
    file.write_bytes(mine.encode(encoding))
    link.symlink_to(file)
    export = ("export", "agents-md", "--into", link)
    assert minne(memory, *export, "--check").exit_code == 1
    assert file.read_bytes() == mine.encode(encoding)

    minne(memory, *export)
    file.write_bytes(f"{file.read_bytes().decode(encoding)}Below.{end}".encode(encoding))
    assert minne(memory, *export, "--check").exit_code == 0
    (memory.root / "entries/feedback-vent.md").unlink()
    assert minne(memory, *export, "--check").exit_code == 1
    minne(memory, *export)

    block = minne(memory, "export", "agents-md").stdout.replace("\n", end)
    assert file.read_bytes().decode(encoding) == f"{mine}{end}{block}Below.{end}"
    assert link.is_symlink()


@pytest.mark.parametrize(
    "text",
    [
        "<!-- minne:start -->\nMine.\n",
        "Mine.\n<!-- minne:end -->\n",
        "<!-- minne:start -->\nMine.\n<!-- minne:start -->\n<!-- minne:end -->\n",
        "```\nAn open fence.\n",
    ],
)
def test_a_file_whose_block_cannot_be_told_apart_is_left_alone(memory, tmp_path, text):
    write(tmp_path, {"AGENTS.md": text})
    done = minne(memory, "export", "agents-md", "--into", tmp_path / "AGENTS.md")
    assert (done.exit_code, (tmp_path / "AGENTS.md").read_text()) == (1, text)


def test_okf_passes_the_hook_and_holds_the_way_back(memory, tmp_path, monkeypatch):
    project = tmp_path / "project"
    records = project / ".memzoi/records"
    write(records, {"README.md": "Mine.\n"})
    minne(memory, "export", "okf", "--into", records)

    git(project, "init")
    git(project, "add", "--all")
    monkeypatch.chdir(project)
    monkeypatch.setattr(sys, "argv", ["minne-lint", "--layout", "okf", "--all"])
    monkeypatch.setattr("gc.disable", lambda: None)
    assert hook.main() == 0
    assert minne_json(memory, "lint", records, "--layout", "okf") == []
    back = [exported_entry(file.read_text("utf-8")) for file in records.glob("[!R]*.md")]
    assert {e.name: e.render() for e in back} == {
        n: read(memory, f"entries/{n}.md") for n in ACTIVE
    }
    assert "\ntimestamp: '20" in (records / "user-tea.md").read_text()

    write(memory.root, {"entries/user-tea.md": replace(ENTRIES[3], visibility="private").render()})
    assert minne(memory, "export", "okf", "--into", records, "--check").exit_code == 1
    minne(memory, "export", "okf", "--into", records)
    assert [file.name for file in records.glob("[Ru]*")] == ["README.md"]
    assert minne(memory, "export", "okf", "--into", records, "--check").exit_code == 0


def test_okf_overwrites_no_file_of_anothers(memory, tmp_path):
    write(tmp_path / "out", {"user-tea.md": "Mine.\n"})
    assert minne(memory, "export", "okf", "--into", tmp_path / "out").exit_code == 1
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["Mine.\n"]
