"""Two people, a bare remote, and a forge: a plain clone that has neither Minne nor its driver."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from minne_git import Memory, MinneError
from tests.helpers import claims, errors, git, minne, note, propose_pages, read, wiki, write
from tests.model_server import claim
from tests.remote.support import on_remote, require_converged

FIRST, SECOND, THIRD = "We take the north quay", "The permit is granted", "The crane is ordered"


def sign_in(folder, name):
    git(folder, "config", "user.name", name)
    git(folder, "config", "user.email", f"{name.lower()}@example.org")


def said(memory, words, text=""):
    source = note(memory, f"{words}. An unquoted aside about zyxqa.")
    return propose_pages(memory, claims=[claim(source, words, text, "Mooring", "decision")])


@pytest.fixture
def team(memory, remote, tmp_path):
    """Liv has published three proposals, and Bo has cloned."""
    memory.configure("verify", "off")
    sign_in(memory, "Liv")
    memory.configure("share", "proposals")
    names = [
        said(memory, FIRST, "The boat gets the north quay."),
        said(memory, SECOND),
        said(memory, THIRD),
    ]
    memory.push(str(remote))
    bo = Memory.clone(str(remote), tmp_path / "bo")
    sign_in(bo, "Bo")
    return memory, bo, names


class Forge:
    def __init__(self, remote, folder):
        git(folder.parent, "clone", "--branch=main", remote, folder)
        self.folder = folder

    def git(self, *arguments):
        return git(
            self.folder, "-c", "user.name=Eli", "-c", "user.email=eli@example.org", *arguments
        )

    def update(self):
        self.git("fetch", "--prune")
        self.git("reset", "--hard", "origin/main")

    def decide(self, action, name):
        self.update()
        branch = f"origin/proposal/{name}"
        if action == "merge":
            self.git("merge", "--no-ff", "--message=Merge pull request #1", branch)
        elif action == "squash":
            self.git("merge", "--squash", branch)
            self.git("commit", "--message=A title of the reviewer's own (#1)")
        elif action == "rebase":
            self.git("cherry-pick", f"main..{branch}")
        self.git("push", "origin", "main", f":proposal/{name}")


@pytest.mark.parametrize("action", ["merge", "squash", "rebase", "close"])
def test_after_a_forges_decision_the_next_proposal_merges_without_our_driver(
    team, remote, tmp_path, action
):
    (liv, bo, names), forge = team, Forge(remote, tmp_path / "forge")

    forge.decide(action, names[0])
    liv.push()
    forge.decide("merge", names[1])
    liv.push()
    bo.pull()

    first = "rejected" if action == "close" else "applied"
    for memory in (liv, bo):
        assert [p.status for p in memory.proposals("all")] == [first, "applied", "pending"]
        assert "north quay" in memory.proposal(names[0]).summary or action == "squash"
        origins = [o for o in memory.why("Mooring") if FIRST in o.text and o.writer != "view"]
        found = [(origin.proposal, origin.approved_by, origin.author) for origin in origins]
        assert found == ([] if action == "close" else [(names[0], "Eli", None)])
    assert ("north quay" in str(wiki(bo))) == (action != "close")
    assert (SECOND in str(wiki(bo)), THIRD in str(wiki(bo))) == (True, False)
    require_converged(liv, bo)
    assert {o.approved_by for o in liv.why("Mooring") if SECOND in o.text} == {None, "Eli"}
    forge.decide("squash", names[2])


def test_a_published_proposal_describes_itself_and_nothing_else_leaves(team, remote):
    liv, bo, names = team

    description = git(remote, "log", "--max-count=1", "--format=%B", f"proposal/{names[0]}")
    shown = minne(bo, "proposals", "show", names[0]).stdout

    assert "- Decided: The boat gets the north quay. `sources/" in description
    assert f"\n  > {FIRST}\n" in description
    assert "zyxqa" not in on_remote(remote)
    assert FIRST in shown
    assert "is not on this machine" in shown
    assert liv.push().sent == ()


def test_a_published_proposal_that_is_applied_here_keeps_the_commit_that_its_forge_knows(team):
    liv, _, names = team
    tip = liv.proposal(names[0]).commit

    liv.apply(names[0])

    assert git(liv, "rev-parse", "main^2") == tip


def test_a_teammates_decisions_are_theirs_and_a_rejection_stays_in_history(team):
    liv, bo, names = team
    bo.apply(names[0])
    bo.reject(names[2])
    bo.push()

    liv.pull()
    git(liv, "gc", "--prune=now")

    assert "approved  by Bo," in minne(liv, "why", "Mooring").stdout
    assert "approved  by you," in minne(bo, "why", "Mooring").stdout
    rejected = liv.proposal(names[2])
    assert (rejected.status, rejected.summary) == ("rejected", f"Mooring: {THIRD}")
    (again,) = liv.reopen(names[2])
    assert [THIRD in one.new for one in claims(liv, again.id)] == [True]


def test_ending_the_sharing_rejects_nothing(team):
    liv, _, names = team
    liv.configure("share", None)

    liv.push(), liv.push()

    assert [proposal.id for proposal in liv.proposals()] == names


@pytest.mark.posix
def test_the_workflow_refuses_a_pull_request_that_breaks_a_link(team, remote, tmp_path):
    forge = Forge(remote, tmp_path / "forge")
    workflow = yaml.safe_load((Path(__file__).parents[2] / "templates/lint-memory.yml").read_text())
    script = ["bash", "-ec", workflow["jobs"]["lint"]["steps"][-1]["run"]]
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def check(branch):
        forge.update()
        forge.git("merge", "--no-ff", "--message=Trial", branch)
        return subprocess.run(script, cwd=forge.folder, env=env, capture_output=True, text=True)

    assert check(f"origin/proposal/{team[2][0]}").returncode == 0
    write(
        forge.folder,
        {"wiki/mooring.md": (forge.folder / "wiki/mooring.md").read_text() + "[[Gone]]\n"},
    )
    forge.git("commit", "--all", "--message=Break it")
    refused = check(forge.git("rev-parse", "@"))
    assert (refused.returncode, "::error file=wiki/mooring.md" in refused.stdout) == (1, True)


def test_what_will_leave_is_said_first_and_a_local_entry_never_does(memory, remote, home):
    memory.remember("My doctor is Dr Berg", visibility="private", apply=True)
    kept = minne(memory, "remember", "The staging host is zyxqa", "--local").stdout
    memory.remember("Likes tea", apply=True)
    git(memory, "add", "--all")

    with pytest.raises(MinneError, match="nothing was sent"):
        memory.push(str(remote), confirm=lambda: False)
    assert git(remote, "for-each-ref") == ""
    first, second = (minne(memory, "push", remote).stderr for _ in range(2))
    widened = minne(memory, "config", "share", "captures").stderr

    assert "2 of your entries, 1 of them private" in first
    assert ("profile.md" in first, "profile.md" in second) == (True, False)
    assert ("raw captures" in first, "raw captures" in widened) == (False, True)
    assert "which git ignores" in kept
    assert "zyxqa" in memory.context().text
    assert [hit.path for hit in memory.search("zyxqa")] == [
        "entries/local/user-the-staging-host-is-zyxqa.md"
    ]
    assert "zyxqa" not in str(memory.export("okf").files) + read(memory, "entries/catalog.md")
    assert b"zyxqa" not in subprocess.check_output(
        ["git", "-C", memory.root, "cat-file", "--batch-all-objects", "--batch"]
    )
    assert (errors(memory), git(memory, "status", "--porcelain")) == ([], "")
    memory.forget(text="zyxqa")
    assert "zyxqa" not in memory.context().text
