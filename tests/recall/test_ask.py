import json
import os
import sys

import pexpect
import pytest

from minne_git import Memory
from tests.helpers import minne, minne_json, note, read, wiki
from tests.model_server import DROP, reply

QUESTION = "What is the deposit?"


@pytest.fixture
def citation(memory):
    return note(memory, "The deposit is 400.\n<private>My deposit code is zebra.</private>")


def test_without_a_model_the_best_passages_are_the_answer(memory, citation):
    told = minne(memory, "ask", QUESTION, "--save").stdout

    assert "No model is set" in told
    assert f"[1] {citation}" in told
    memory.apply_all()
    assert f"- “The deposit is 400.” `{citation}`" in read(memory, "wiki/what-is-the-deposit.md")


@pytest.mark.parametrize("writer", ["claude", "openai"])
def test_an_answer_is_streamed_and_every_citation_is_checked(memory, model, citation, writer):
    text = "The deposit is 400 [1]. The deposit is 4000. [1] It is due today [7]. Pets are fine."
    model.script, pieces = [reply(text)], []

    answer = memory.ask(QUESTION, writer=writer, on_text=pieces.append)

    assert ("".join(pieces), len(pieces) > 5) == (text, True)
    assert [statement.doubts[:1] for statement in answer.statements] == [
        (),
        ("the source does not give the number 4000",),
        ("there is no passage 7",),
        ("it cites no passage",),
    ]
    assert "zebra" not in json.dumps(model.requests)
    assert memory.status().tokens_today > 0


@pytest.mark.parametrize("writer", ["claude", "openai"])
def test_a_dropped_stream_is_an_error_and_saves_nothing(memory, model, citation, writer):
    model.script = [DROP]

    done = minne(memory, "ask", QUESTION, "--save", "--writer", writer)

    assert (done.exit_code, "no usable answer" in done.stderr, memory.proposals()) == (1, True, [])


def test_a_saved_answer_is_a_chat_proposal_and_reads_no_snapshot(memory, model, citation):
    model.script = [reply("The deposit is 400 [1].")]

    proposal = minne_json(memory, "ask", QUESTION, "--save", "--writer", "claude")["proposal"]

    assert (wiki(memory), memory.status().unread, memory.proposal(proposal).flagged) == ({}, 1, 0)
    memory.apply(proposal)
    assert f"- The deposit is 400. `{citation}`" in read(memory, "wiki/what-is-the-deposit.md")
    assert "— chat\n" in read(memory, "log.md")


@pytest.mark.parametrize("command", ["search", "ask"])
def test_our_own_output_captured_again_adds_no_claim(memory, citation, command):
    memory.apply(*memory.sync().proposals)

    note(memory, minne(memory, command, QUESTION).stdout, app="Terminal")

    assert (memory.status().unread, memory.sync().proposals) == (1, [])


def test_a_linked_stores_passage_is_named_and_never_saved_under_our_citation(
    memory, tmp_path, fake_clock
):
    work = Memory.create(tmp_path / "work")
    assert note(work, "The deposit is 900.") == note(memory, "Firing is on Mondays.")
    for name, store in (("home", memory), ("work", work)):
        memory.stores().add(name, store.root)
    memory.stores().link("home", "work")

    done = minne(memory, "ask", QUESTION, "--save")

    assert "[1] [work] sources/2026-08-17/1400-note.md#1" in done.stdout
    assert ("no cited statement" in done.stderr, memory.proposals()) == (True, [])


def test_a_question_that_matches_nothing_costs_nothing(memory, model, citation):
    told = minne(memory, "ask", "xylophone quartz", "--writer", "claude").stdout
    assert (told, model.requests) == ("Nothing in the memory matches that question.\n", [])


@pytest.mark.posix
def test_a_terminal_takes_follow_up_questions(memory, model, citation):
    model.script = [reply("The deposit is 400 [1]."), reply("The memory does not say.")]
    command = ["-m", "minne_git", "ask", QUESTION, "--writer", "claude", "--dir", str(memory.root)]
    terminal = pexpect.spawn(sys.executable, command, env=os.environ, encoding="utf-8", timeout=90)

    terminal.expect("Follow-up")
    terminal.sendline("And when?")
    terminal.expect("does not say")
    terminal.sendline("")
    terminal.expect(pexpect.EOF)

    prompt = model.requests[1]["messages"][0]["content"]
    assert f"Q: {QUESTION}\nA: The deposit is 400." in prompt
    assert prompt.endswith("Question: And when?")
