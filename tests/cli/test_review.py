"""`minne review` in a real pseudo-terminal, read through a terminal emulator."""

import os
import sys

import pexpect
import pyte
import pytest

from tests.helpers import commit, edit, git, heed_ctrl_c, minne, page, propose_body, read, wiki
from tests.web.support import propose_many


class Terminal:
    def __init__(self, memory, **env):
        self.screen = pyte.Screen(80, 24)
        self.stream = pyte.Stream(self.screen)
        command = ["-m", "minne_git", "review", "--dir", str(memory.root)]
        env = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"} | env
        self.child = pexpect.spawn(
            sys.executable,
            command,
            env=env,
            encoding="utf-8",
            dimensions=(24, 80),
            preexec_fn=heed_ctrl_c,
        )

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def press(self, keys, *, until):
        self.child.send(keys)
        while not all(words in self.text for words in until):
            try:
                self.stream.feed(self.child.read_nonblocking(65536, timeout=60))
            except pexpect.ExceptionPexpect:
                pytest.fail(f"{until} never appeared on:\n{self.text}")

    def exit_status(self):
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture
def waiting(memory):
    memory.apply(propose_body(memory, "Rent", "- Rent is 800 a month"))
    propose_body(
        memory,
        "Clay",
        "- Clay comes from Sandnes. {cite}\n- Clay is grey. {cite}",
        summary="",
    )
    body = "- Rent is 9000 a month {cite}"
    propose_body(memory, "Rent", body, source="Rent is 900 a month")
    return memory


@pytest.mark.posix
def test_flagged_claims_come_first_and_decisions_can_be_undone(waiting):
    terminal = Terminal(waiting)
    first = [
        "[-800-]{+9000+}",
        "does not give the number 9000",
        ": Rent is 900 a month",
        "q finish",
    ]
    terminal.press("", until=first)

    terminal.press("y", until=["1 of 3 decided", "wiki/clay.md (new)"])
    terminal.press("u", until=["0 of 3 decided", "wiki/rent.md"])
    terminal.press("n\x1b[By", until=["2 of 3 decided"])
    assert "wiki/clay.md" not in wiki(waiting)
    terminal.press("q", until=["Took 1 claim and dropped 1. 1 still open."])

    assert terminal.exit_status() == 0
    assert "Rent is 800" in read(waiting, "wiki/rent.md")
    assert (
        "grey" in read(waiting, "wiki/clay.md"),
        "Sandnes" in read(waiting, "wiki/clay.md"),
    ) == (True, False)


@pytest.mark.posix
def test_a_claim_is_reworded_in_the_editor_and_the_rest_taken_with_one_key(waiting):
    terminal = Terminal(waiting, VISUAL="sed -i.bak s/9000/900/")

    terminal.press("A", until=["2 of 3 decided", "1 flagged"])
    terminal.press("e", until=["{+900+}", "All decided"])
    terminal.press("q", until=["Took 3 claims"])

    assert (terminal.exit_status(), waiting.proposals()) == (0, [])
    assert "- Rent is 900 a month `" in read(waiting, "wiki/rent.md")


@pytest.mark.posix
def test_a_refusal_keeps_the_review_open_and_ctrl_c_changes_nothing(waiting):
    terminal = Terminal(waiting)
    terminal.press("ya", until=["All decided"])
    edit(waiting, "wiki/rent.md", "is 800", "is 950")
    commit(waiting, {"wiki/other.md": page("Other")})
    main = git(waiting, "rev-parse", "main")

    terminal.press("q", until=["is now: - Rent is 950", "Nothing has changed"])
    terminal.child.sendintr()
    terminal.press("", until=["Nothing was decided."])

    assert terminal.exit_status() == 130
    assert (git(waiting, "rev-parse", "main"), len(waiting.proposals())) == (main, 2)


def test_without_a_terminal_the_claims_are_printed_with_ids_to_decide_by(waiting):
    printed = minne(waiting, "review").stdout
    claim = next(line for line in printed.split("\n") if "+ Clay is grey." in line).split()[0]

    assert "Took 1 claim" in minne(waiting, "proposals", "take", claim).stdout
    assert "dropped 1" in minne(waiting, "proposals", "drop", "wiki/rent.md").stdout


@pytest.mark.posix
def test_a_large_inbox_opens_with_an_overview_and_goes_on_in_steps(memory):
    propose_many(memory)
    terminal = Terminal(memory)
    terminal.press("", until=["It would make pages for 4 topics.", "like Harbour quays"])

    terminal.press("/gossip\rN", until=["Never again."])
    terminal.press("/harbor\rm\r", until=["Merges into Harbour quays."])
    terminal.press("s", until=["To check · claim 1 of 1", "the number 60"])
    terminal.press("n", until=["The rest: 60 claims on 1 page", "has a bollard"])
    terminal.press("Aq", until=["Took 62 claims and dropped 2.", "on Harbour quays"])

    assert (terminal.exit_status(), list(wiki(memory))) == (0, ["wiki/harbour-quays.md"])


def test_without_a_terminal_a_large_inbox_is_printed_in_steps(memory):
    propose_many(memory)

    printed = minne(memory, "review").stdout

    places = [printed.rindex(words) for words in ("May be the same", "number 60", "for guests")]
    assert places == sorted(places)
    assert ("Quay 130" in printed, "The rest: 62 claims" in printed) == (False, True)
    assert "Quay 130" in minne(memory, "review", "--page", "harbour").stdout


@pytest.mark.posix
def test_what_was_only_captured_is_read_and_reviewed_in_one_go(memory):
    memory.capture("We decided to fire the kiln on Mondays.", to="Kiln")
    assert "minne sync --all" in minne(memory, "review").output

    declining = Terminal(memory)
    declining.press("", until=["Read 1 new snapshot with the builtin writer?"])
    declining.press("n\r", until=["Nothing to review."])
    assert (declining.exit_status(), memory.status().unread) == (0, 1)

    terminal = Terminal(memory)
    terminal.press("\r", until=["fire the kiln on Mondays", "q finish"])
    terminal.press("Aq", until=["minne show"])

    assert terminal.exit_status() == 0
    assert "fire the kiln on Mondays" in read(memory, "wiki/kiln.md")
