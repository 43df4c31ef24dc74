import json
from dataclasses import asdict
from pathlib import Path

import pytest

from minne_git import Memory, MinneError
from minne_git.mcp.session import Session
from tests.compatibility.make_memory import LETTER
from tests.helpers import claims, edit, errors, git, minne, read, stale_views, wiki, write

STORED = Path(__file__).parent / "format-1"
REST = json.loads((STORED / "rest.json").read_text(encoding="utf-8"))
REFUSAL = "this memory has format 2, and this Minne reads formats up to 1"


@pytest.fixture
def old(tmp_path, fake_clock):
    """The stored memory, as its owner's folder held it, less the hook that names their Python."""
    (root := tmp_path / "old").mkdir(mode=0o700)
    git(root, "init", "--initial-branch=main")
    git(root, "fetch", "--update-head-ok", STORED / "refs.bundle", "refs/*:refs/*")
    git(root, "reset", "--hard")
    for key, value in REST["config"].items():
        git(root, "config", key, value)
    write(root, REST["files"])
    return Memory.open(root)


def ids(status):
    return [proposal["id"] for proposal in REST["proposals"] if proposal["status"] == status]


def test_a_memory_of_format_1_opens_whole(old):
    refs = git(old, "for-each-ref")

    found = json.loads(json.dumps([asdict(proposal) for proposal in old.proposals("all")]))
    stored = REST["proposals"]
    assert [{key: now[key] for key in stored[0]} for now in found] == stored
    status = old.status()
    assert (status.unread, status.open_proposals, status.hand_edits) == (1, 3, ("profile.md",))
    assert errors(old) == []
    assert [hit.path for hit in old.search("天目", scope="wiki")][:1] == ["wiki/glaze-order.md"]
    assert LETTER["text"] in old.show("sources/2026-03-01/1600-mail.md#1").text
    lines = read(old, "wiki/kiln-rota.md").split("\n")
    taken, own = (
        old.why("kiln-rota", 1 + max(n for n, line in enumerate(lines) if word in line))[0]
        for word in ("locker 12", "Ask before")
    )
    assert (taken.proposal, own.proposal) == (ids("applied")[2], None)
    assert ids("reverted")[0] in [event.proposal for event in old.log()]
    assert {found.code for found in old.doctor()} == {"hook"}
    assert git(old, "for-each-ref") == refs


def test_work_goes_on_in_a_memory_of_format_1(old, tmp_path):
    write(tmp_path, {"mail.jsonl": json.dumps(LETTER | {"time": "2026-03-01T16:20+01:00"})})
    assert old.import_paths(tmp_path / "mail.jsonl").captured == 0
    late = minne(old, "capture", "The flue is mended.", "--at", "2026-03-02T12:40+01:00")
    assert late.stdout == "sources/2026-03-02/1200-note.md#3\n"

    assert [p.id for p in old.apply_all(only_approved=True).applied] == ids("approved")
    old.reject(ids("pending")[1])
    assert old.sync().read == 2
    assert not old.apply_all().refused
    old.revert(ids("applied")[2])

    pages = "".join(wiki(old).values())
    assert all(text in pages for text in ("14 bags", "type K", "950", "Ask before", "天目"))
    assert not any(text in pages for text in ("40 cars", "1100.", "90 kg", "locker", "new belt"))
    assert "I teach on Tuesdays." in git(old, "show", "main:profile.md")
    assert errors(old) == []


def state(memory):
    return git(memory, "for-each-ref"), git(memory, "status", "--porcelain", "--ignored")


def test_every_command_refuses_a_newer_format(memory):
    edit(memory, "minne.yaml", "format: 1", "format: 2")
    before = state(memory)
    commands = ["init", "status", "capture x", "sync", "search x", "proposals list", "log", "lint"]
    commands += [
        "lint --fix",
        "config approval auto",
        "prune",
        "mcp",
        "watch --once",
        "doctor --fix",
    ]

    for command in commands:
        refused = minne(memory, *command.split())
        assert (refused.exit_code, REFUSAL in refused.output) == (1, True), command
        assert "upgrade minne-git" in refused.output
    assert state(memory) == before


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_hook_refuses_a_newer_format(memory, encoding):
    write(memory.root, {"minne.yaml": 'Format: "2"  # new\r\n'.encode(encoding)})

    assert REFUSAL in git(memory, "commit", "--all", "--message=Upgrade", check=False).stderr


def test_a_process_that_was_running_before_the_upgrade_writes_nothing(memory):
    server = Session(memory, read_only=False)
    edit(memory, "minne.yaml", "format: 1", "format: 2")
    before = state(memory)

    assert REFUSAL in server.call("capture", {"text": "The kiln is cold."}).text
    assert any(REFUSAL in problem for problem in memory.watch(once=True))
    assert state(memory) == before


@pytest.mark.parametrize(
    ("written", "reason"),
    [("one", "not a number"), ("9" * 5000, "has format 99")],
    ids=["word", "huge"],
)
def test_a_format_that_makes_no_sense_is_refused(memory, written, reason):
    edit(memory, "minne.yaml", "format: 1", f"format: {written}")

    with pytest.raises(MinneError, match=reason):
        Memory.open(memory.root)


def test_its_open_proposals_are_decided_claim_by_claim_and_its_pages_gain_views(old):
    before = claims(old)
    take = [claim for claim in before if "14 bags" in claim.new]
    drop = [claim for claim in before if "new belt" in claim.new]

    done = old.decide(take=[c.id for c in take], drop=[c.id for c in drop])

    assert (done.taken, done.dropped) == (len(take), len(drop)) != (0, 0)
    assert done.left == len(before) - len(take) - len(drop)
    old.apply_all()
    lines = {line for text in wiki(old).values() for line in text.split("\n") if line[:2] == "- "}
    assert not any("## Now" in text for text in wiki(old).values())
    old.apply(*old.sync(lint=True).proposals)
    pages = "".join(wiki(old).values())
    assert ("## Now" in read(old, "wiki/kiln-rota.md"), "Latest:" in pages) == (True, False)
    assert ("new belt" in pages, lines <= set(pages.split("\n"))) == (False, True)
    assert (errors(old), stale_views(old)) == ([], [])


def test_status_names_the_replay_until_it_is_applied(old):
    old.apply_all()
    assert "minne sync --replay" in minne(old, "status").output

    old.apply(*old.sync(replay=True).proposals)

    assert "--replay" not in minne(old, "status").output
