"""What a newcomer meets in the first month: narrow terminals, and messages that lead on."""

import os
import sys

import pexpect
import pytest

from minne_git.cli.output import wrapped_rows
from minne_git.repo.repository import Repository
from tests.helpers import CITATION, commit, git, minne, minne_json, note, page, propose

FACT = "We decided to hire Brandt Roofing for the repair of the roof above the kiln room."


def on_terminal(memory, *words):
    command = ["-m", "minne_git", "--dir", str(memory.root), *words]
    env = os.environ | {"NO_COLOR": "1"}
    child = pexpect.spawn(sys.executable, command, env=env, encoding="utf-8", dimensions=(24, 50))
    return child.read().replace("\r\n", "\n")


def wrapped(text, width):
    return [" " * indent + text[start:end] for indent, start, end in wrapped_rows(text, width)]


def test_a_long_line_hangs_under_its_column_and_keeps_commands_whole():
    assert wrapped("Expired     some are past their time; `minne prune` erases them", 40) == [
        "Expired     some are past their time;",
        "            `minne prune` erases them",
    ]
    assert wrapped("next: run `minne proposals apply 20260817-3f9a1`", 30) == [
        "next: run",
        "      `minne proposals apply 20260817-3f9a1`",
    ]
    assert wrapped("", 40) == [""]


@pytest.mark.posix
def test_a_narrow_terminal_breaks_between_words_but_not_in_text_to_be_copied(memory):
    citation = note(memory, FACT)
    search = ("search", "roofing", "--keyword")

    shown, piped = on_terminal(memory, *search), minne(memory, *search).stdout

    assert max(map(len, shown.splitlines())) <= 50
    assert (FACT in " ".join(shown.split()), "\x1b[33m" in shown) == (True, False)
    assert FACT in piped
    assert FACT in on_terminal(memory, "show", citation)


@pytest.mark.posix
def test_work_that_waits_shows_a_spinner_and_a_pipe_gets_none(memory):
    propose(memory, FACT)
    command = ["-m", "minne_git", "--dir", str(memory.root), "proposals", "apply", "--all"]

    with Repository(memory.root).writing():
        child = pexpect.spawn(sys.executable, command, env=os.environ | {"TERM": "xterm"})
        child.expect("Applying")
    child.expect("Applied")

    assert child.wait() == 0
    assert minne(memory, "proposals", "apply", "--all").stderr == ""


@pytest.mark.parametrize("command", ["show", "why"])
def test_a_page_that_is_only_proposed_leads_to_review(memory, command):
    proposal = propose(memory, FACT, to="Roof repair")

    refusal = minne_json(memory, command, "Roof Repair")

    assert refusal["error"] == "wiki/roof-repair.md is proposed, and not in the wiki yet"
    assert proposal in refusal["hint"]
    assert "there is no page" in minne_json(memory, command, "Cellar")["error"]


def test_a_quote_is_not_printed_again_as_its_own_evidence(memory):
    propose(memory, f"From: Ada Berg <ada@example.org>\nSubject: Re: Rent\n\n{FACT}", app="Mail")
    claims = [claim for page in memory.inbox() for claim in page.claims]
    assert any(FACT in evidence.passage for claim in claims for evidence in claim.evidence)

    assert f": {FACT}" not in minne(memory, "review").stdout


def test_an_entry_that_is_only_proposed_is_not_called_remembered(memory):
    minne(memory, "remember", "Prefers tea")
    assert "proposed already" in minne(memory, "remember", "Prefers tea").stdout
    memory.apply_all()
    assert "says this already" in minne(memory, "remember", "Prefers tea").stdout


def test_config_gives_a_line_only_to_what_was_changed(memory):
    memory.configure("retention_days", "30")

    changed, defaults, _ = minne(memory, "config").stdout.splitlines()

    assert changed.split()[:2] == ["retention_days", "30"]
    assert "writer=builtin, model, " in defaults
    assert len(minne(memory, "config", "list").stdout.splitlines()) == len(memory.settings())


def test_expired_citations_do_not_bury_other_findings(memory):
    claims = "".join(f"- Firing {n}. `{CITATION}`\n" for n in range(20))
    commit(memory, {"wiki/kiln.md": page("Kiln", f"{claims}- See [[gone]].\n")})

    printed = minne(memory, "lint").stdout

    assert (printed.count("warning citation_missing"), "broken_link" in printed) == (5, True)
    assert "And 16 more" in printed
    assert sum(f["code"] == "citation_missing" for f in minne_json(memory, "lint")) == 21


def test_the_completion_script_can_be_had_as_json(memory):
    assert minne(memory, "--json", "completion", "bash").stdout.startswith('"_minne_completion')


def test_after_a_forget_the_remote_is_said_to_need_a_push(memory, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    memory.apply(propose(memory, FACT))
    memory.push(str(tmp_path / "remote.git"))

    receipt = minne(memory, "forget", "--text", "Brandt", "--yes").stdout

    assert "Next: `minne push`" in receipt
    assert memory.status().unpushed
    memory.push()
    assert not memory.status().unpushed
