import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from minne_git.cli import commands
from minne_git.cli.main import COMMANDS, cli
from tests.helpers import git, minne, minne_json, minne_process, page, read, write


def test_the_loop_as_a_script_sees_it(tmp_path):
    root = tmp_path / "memory"
    assert "Next: " in minne(root, "init").stdout
    text = "Tuva Ekre now runs the kiln rota"

    captured = minne(root, "capture", "-", "--at", "2026-08-17T14:31+02:00", "--json", input=text)
    (proposal,) = minne_json(root, "sync")["proposals"]
    (listed,) = minne_json(root, "proposals", "list")

    assert json.loads(captured.stdout)["citation"] == "sources/2026-08-17/1400-note.md#1"
    assert (listed["id"], listed["branch"]) == (proposal, f"proposal/{proposal}")
    assert listed["pages"] == ["wiki/daily/2026-08-17.md", "wiki/tuva-ekre.md"]
    assert text in minne(root, "proposals", "show", proposal).stdout
    assert minne_json(root, "status")["open_proposals"] == 1
    assert minne_json(root, "proposals", "apply", "--all")["applied"] == [proposal]
    assert minne(root, "proposals", "apply", "--all").exit_code == 0
    assert minne_json(root, "lint") == []
    assert minne_json(root, "revert", proposal)["status"] == "reverted"


def test_without_a_memory_a_command_says_how_to_make_one(home):
    process = minne_process("status")

    stdout, stderr = process.communicate()

    assert (process.returncode, stdout) == (1, "")
    assert stderr == f"error: there is no memory in {home}/Minne\nnext: run `minne init`\n"


@pytest.mark.parametrize("words", [["synk"], ["proposals", "apply"], ["sync", "--writer", "x"]])
def test_wrong_usage_exits_with_2(memory, words):
    assert minne(memory, *words).exit_code == 2


def test_names_in_any_script_work_in_an_ascii_locale(memory):
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    for words in (
        ["capture", "Bjørn Sæther moved to 東京"],
        ["sync"],
        ["proposals", "apply", "--all"],
    ):
        assert minne_process(*words, "--dir", memory.root, env=env).communicate()[1] == ""

    assert "東京" in read(memory, "wiki/bjørn-sæther.md")


def test_lint_exits_with_1_for_errors_only(memory):
    write(memory.root, {"wiki/kiln.md": page("Kiln")})
    assert minne(memory, "lint").exit_code == 0
    write(memory.root, {"wiki/kiln.md": page("Kiln", "[[Nowhere]]\n")})

    done = minne(memory, "lint")

    assert done.exit_code == 1
    assert "wiki/kiln.md:11: error broken_link" in done.stdout


@pytest.mark.posix
def test_policy_is_committed_to_the_memory_and_servers_stay_on_the_machine(memory, home):
    minne(memory, "config", "exclude_apps", "No", "Vault, Box")
    minne(memory, "config", "set", "base_url", "http://127.0.0.1:1")
    minne(memory, "config", "--user", "writer", "claude")

    settings = minne_json(memory, "config")

    assert (settings["exclude_apps"], settings["writer"]) == (["No", "Vault, Box"], "claude")
    assert settings["base_url"] not in git(memory, "log", "--patch", "--all")
    assert read(memory, "minne.yaml").startswith("# This memory's policy")
    assert git(memory, "status", "--porcelain") == ""
    assert {file.parent.stat().st_mode & 0o777 for file in home.rglob("config.yaml")} == {0o700}
    assert minne_json(memory, "config", "--unset", "exclude_apps") == {"exclude_apps": []}


def test_a_bad_setting_is_named(memory):
    assert "did you mean `writer`?" in minne(memory, "config", "writter").stderr
    assert "use builtin or claude or openai" in minne(memory, "config", "writer", "gpt").stderr
    write(memory.root, {"minne.yaml": "exclude_apps: [a\n"})
    assert "cannot read" in minne(memory, "capture", "text").stderr


def test_a_misspelt_exclusion_stops_capture(memory):
    write(memory.root, {"minne.yaml": "exclude_app: [VaultBox]\n"})
    assert "unknown key `exclude_app`" in minne(memory, "capture", "text").stderr


def test_a_damaged_repository_gives_a_next_step_and_no_traceback(memory, monkeypatch):
    monkeypatch.delenv("MINNE_DEBUG")
    tree = git(memory, "rev-parse", "main^{tree}")
    (memory.root / ".git/objects" / tree[:2] / tree[2:]).unlink()

    errors = minne_process("status", "--dir", memory.root).communicate()[1]

    assert ("run `minne doctor`" in errors, "Traceback" in errors) == (True, False)


def test_escape_codes_in_a_page_do_not_reach_the_terminal(memory):
    write(memory.root, {"wiki/kiln.md": page("Kiln", "[[\x1bcgone]]\n")})

    assert "[[\ufffdcgone]]" in minne(memory, "lint").stdout


def test_the_demo_runs_the_loop_and_leaves_the_home_alone(home, tmp_path):
    process = minne_process("demo", env=os.environ | {"TMPDIR": str(tmp_path)})

    stdout, stderr = process.communicate()

    assert (process.returncode, stderr) == (0, "")
    assert "[[tomas-lindqvist|Tomas Lindqvist]]: “" in stdout
    (root,) = tmp_path.glob("*/Minne")
    assert git(root, "log", "-1", "--format=%h %s") in stdout
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_an_example(tmp_path, name):
    inner = getattr(cli.get_command(None, name), "commands", ())
    for words in ([name], *([name, subcommand] for subcommand in inner)):
        assert "Example" in minne(tmp_path, *words, "--help").stdout


@pytest.mark.posix
def test_bash_completes_commands():
    script = (
        'eval "$(minne completion bash)"; COMP_WORDS=(minne proposals ap); COMP_CWORD=2; '
        '_minne_completion minne; echo "${COMPREPLY[@]}"'
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    completed = subprocess.check_output(["bash", "-c", script], env=os.environ | {"PATH": path})

    assert b"apply" in completed.split()


def test_the_help_fits_a_screen_and_names_every_command(tmp_path):
    shown = minne(tmp_path, "--help").stdout
    source = "".join(path.read_text() for path in Path(commands.__file__).parent.glob("*.py"))
    defined = set(re.findall(r"^def ([a-z]+)_command\(", source, re.MULTILINE))
    assert len(shown.splitlines()) < 24
    assert defined == set(COMMANDS)
    assert defined <= set(shown.replace(",", "").split())


def test_wrong_usage_is_json_too(memory):
    done = minne(memory, "forget", "--json")
    assert (done.exit_code, json.loads(done.stdout)["error"][:14]) == (2, "Give citations")


def test_search_drops_hits_below_a_score(memory):
    write(
        memory.root,
        {"wiki/a.md": page("Kiln rota", "The kiln rota."), "wiki/b.md": page("B", "A kiln.")},
    )
    best, weaker = minne_json(memory, "search", "kiln rota", "--keyword")
    between = (best["score"] + weaker["score"]) / 2
    assert minne_json(memory, "search", "kiln rota", "--keyword", "--min-score", between) == [best]


def test_config_says_what_a_new_list_has_replaced(memory):
    first = minne(memory, "config", "exclude_domains", "bank.example")
    longer = minne(memory, "config", "exclude_domains", "bank.example", "shop.example")
    other = minne(memory, "config", "exclude_domains", "clinic.example", "shop.example")

    assert first.stderr == longer.stderr == ""
    assert "That replaced bank.example." in other.stderr


def test_config_replaces_a_bad_value(memory):
    (memory.root / "minne.yaml").write_text("retention_days: soon\n")

    assert minne_json(memory, "config", "retention_days", "30") == {"retention_days": "30"}
