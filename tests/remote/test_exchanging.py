import re
import shutil
import sys

import pytest

from minne_git import Memory, MinneError
from tests.helpers import (
    bare_wiki,
    claims,
    commit,
    edit,
    git,
    history,
    minne,
    minne_json,
    note,
    page,
    propose,
    read,
    wiki,
    write,
)
from tests.remote.support import exchange, on_remote, require_converged

KILN = "wiki/kiln.md"


def test_from_the_command_line_only_the_wiki_and_the_ledger_travel(memory, remote, tmp_path):
    memory.apply(propose(memory, "We decided that the roof is mended in May."))
    propose(memory, "We agreed that the quorvex is sold on Friday.")
    note(memory, "A blimtar, unread.")

    assert "minne push ADDRESS" in minne(memory, "push").stderr
    assert "Pushed the wiki and the ledger" in minne(memory, "push", remote).stdout
    assert "1 page and 0 days" in minne(tmp_path / "laptop", "clone", remote).stdout

    laptop = Memory.open(tmp_path / "laptop")
    assert wiki(laptop) == wiki(memory)
    assert "quorvex" not in on_remote(remote)
    assert "blimtar" not in on_remote(remote)
    assert (laptop.sync().read, laptop.proposals()) == (0, [])
    assert laptop.why(*wiki(laptop))[0].proposal == memory.proposals("applied")[0].id
    exchange(laptop, memory)
    assert (memory.status().unread, len(memory.proposals())) == (1, 1)
    assert minne(laptop, "push").stdout == "Nothing new from origin.\n"
    assert minne_json(memory, "pull")["files"] == []


def test_two_offline_machines_capture_in_one_hour_and_each_add_a_page(pair):
    said = {
        "Roof": "We decided that the roof is mended in May.",
        "Door": "We agreed on a red door.",
    }
    cited = {}
    for memory, (title, text) in zip(pair, said.items(), strict=True):
        memory.configure("share", ["captures"])
        cited[note(memory, text, app="Mail", to=title)] = text
        memory.apply(*memory.sync().proposals)
        write(memory.root, {".obsidian/workspace.json": f'{{"open": "{title}"}}'})

    exchange(*pair)

    require_converged(*pair)
    assert len(cited) == 2
    for memory in pair:
        assert {citation: memory.show(citation).text for citation in cited} == cited
        assert all(f"[[{title.lower()}|{title}]]" in read(memory, "index.md") for title in said)
        assert (memory.sync().read, memory.proposals()) == (0, [])
        assert memory.search("red door", scope="sources", keyword=True)


def test_edits_to_one_page_and_to_the_policy_merge(pair):
    desk, laptop = pair
    edit(desk, KILN, "locker 12", "locker 14")
    edit(laptop, KILN, "Mondays", "Fridays")
    desk.configure("retention_days", "30")
    laptop.configure("exclude_apps", ["Vault"])
    assert "origin, with changes to push" in minne(laptop, "status").stdout
    exchange(*pair)
    require_converged(*pair)
    assert "- The key is in locker 14.\n- Firing is on Fridays.\n" in read(desk, KILN)
    assert (laptop.setting("retention_days").value, desk.setting("exclude_apps").value) == (
        "30",
        ["Vault"],
    )


def test_a_true_conflict_becomes_a_proposal(pair):
    desk, laptop = pair
    edit(desk, KILN, "800", "900")
    edit(laptop, KILN, "800.\n- The key is in locker 12", "950.\n- The key is in locker 14")
    desk.push()

    said = minne(laptop, "push").stdout

    (conflict,) = laptop.proposals()
    assert conflict.id in said
    assert "- Rent is 900.\n- The key is in locker 14.\n" in read(laptop, KILN)
    (claim,) = laptop.inbox()[0].claims
    assert (claim.old, claim.new) == ("- Rent is 900.", "- Rent is 950.")
    assert [flag.code for flag in claim.flags] == ["machines", "owners_line"]
    assert laptop.apply_all().applied == ()
    laptop.apply(conflict.id)
    exchange(laptop, desk)
    require_converged(*pair)
    assert "Rent is 950." in read(desk, KILN)


@pytest.mark.parametrize("renamer", [0, 1])
def test_a_rename_on_one_machine_takes_the_others_edits_and_links_along(pair, renamer):
    other = pair[1 - renamer]
    pair[renamer].move_page("kiln", "Big oven")
    edit(other, KILN, "Mondays", "Fridays")
    commit(other, {"wiki/glaze.md": page("Glaze", "Fired in the [[kiln]].\n", sources=())})
    exchange(*pair)
    require_converged(*pair)
    assert set(wiki(other)) == {"wiki/big-oven.md", "wiki/glaze.md"}
    assert "Fridays" in read(other, "wiki/big-oven.md")


def test_a_lint_error_that_only_the_merge_has_stays_off_main(pair):
    desk, laptop = pair
    commit(desk, {"wiki/oven.md": page("Oven", "Hot.\n", sources=())})
    exchange(*pair)
    edit(desk, KILN, "title: Kiln", "title: Furnace")
    edit(laptop, "wiki/oven.md", "title: Oven", "title: Furnace")
    exchange(*pair)
    require_converged(*pair)
    assert "+title: Furnace" in laptop.diff(laptop.proposals()[0].id)


def test_one_machine_decides_what_another_proposed(pair, remote):
    desk, laptop = pair
    desk.configure("share", "proposals")
    texts = ("roof is mended", "quorvex is sold", "door is painted", "gutter is cleaned")
    ids = [propose(desk, f"We decided that the {text} in May.") for text in texts]
    own = propose(laptop, "We agreed that the floor is sanded in June.", app="Mail")
    exchange(*pair)
    assert {p.id for p in laptop.proposals()} == {*ids, own}
    assert {claim.flags for shown in laptop.inbox() for claim in shown.claims} == {()}

    laptop.apply(ids[0])
    laptop.reject(ids[1])
    laptop.approve(ids[2])
    laptop.edit(ids[3], lambda text: text.replace("gutter is cleaned", "gutter is replaced"))
    desk.apply(propose(desk, "We agreed that the fence is moved in July."))  # This restacks them.
    exchange(*pair)

    assert [desk.proposal(name).status for name in ids[:3]] == ["applied", "rejected", "approved"]
    assert git(desk, "branch", "--list", "proposal/*").split() == [f"proposal/{ids[2]}"]
    assert "quorvex" not in on_remote(remote)
    assert "floor" not in on_remote(remote)
    desk.apply_all(only_approved=True)
    laptop.diff(own)  # Its page has arrived from the desk since it was shown.
    assert laptop.apply_all().refused == ()
    exchange(*pair)
    require_converged(*pair)
    (text,) = (text for path, text in wiki(desk).items() if "daily" in path)
    body = text.split("\n---\n")[1]
    assert [body.count(w) for w in ("roof", "quorvex", "door", "gutter is replaced")] == [
        1,
        0,
        1,
        1,
    ]
    assert (desk.proposals(), laptop.proposals()) == ([], [])
    assert "proposal/" not in git(remote, "branch")


def test_an_edit_to_a_proposal_that_was_rejected_elsewhere_stays_open(pair):
    desk, laptop = pair
    desk.configure("share", "proposals")
    name = propose(desk, "We decided that the roof is mended in May.")
    exchange(*pair)
    laptop.reject(name)
    desk.edit(name, lambda text: text.replace("mended in May", "mended by Ada"))
    exchange(laptop, desk)
    (left,) = desk.proposals()
    assert "mended by Ada" in desk.diff(left.id)


def test_captures_expire_on_the_remote_and_leave_it_when_sharing_stops(pair, remote, fake_clock):
    desk, laptop = pair
    for memory in pair:
        memory.configure("share", "captures")
    note(desk, "A quorvex.")
    fake_clock.advance(days=50)
    note(laptop, "A blimtar.")
    exchange(*pair)
    assert "quorvex" in on_remote(remote)

    fake_clock.advance(days=50)
    laptop.prune()
    laptop.push()  # The machine that captured it need not be on.
    assert "quorvex" not in on_remote(remote)
    assert list(laptop.expiry()) == ["2026-10-06"]
    desk.push()
    assert "quorvex" not in on_remote(remote)

    laptop.configure("share", None)
    laptop.push()
    assert "blimtar" not in on_remote(remote)


def test_a_history_rewritten_by_hand_is_followed(pair):
    desk, laptop = pair
    commit(desk, {"wiki/mistake.md": page("Mistake", "A quorvex.\n", sources=())})
    exchange(*pair)
    git(desk, "reset", "--hard", "HEAD~")
    git(desk, "push", "--force", "origin", "main")
    applied = propose(laptop, "We decided that the roof is mended in May.")
    laptop.apply(applied)

    assert laptop.push().rewritten
    desk.pull()

    require_converged(*pair)
    assert "quorvex" not in history(laptop)
    assert "roof" in history(desk)
    desk.revert(applied)
    assert list(wiki(desk)) == [KILN]


def test_a_remote_restored_from_a_backup_drops_nothing(pair, remote, tmp_path):
    desk, _ = pair
    shutil.copytree(remote, tmp_path / "backup")
    desk.apply(propose(desk, "We decided that the roof is mended in May."))
    desk.push()
    shutil.rmtree(remote)
    shutil.copytree(tmp_path / "backup", remote)
    assert not desk.push().rewritten
    assert "roof" in on_remote(remote)


def test_a_copied_folder_takes_a_name_of_its_own(pair, tmp_path):
    desk, _ = pair
    shutil.copytree(desk.root, tmp_path / "copy")
    note(desk, "On the desk.")
    desk.push()
    assert "so this one is now" in minne(tmp_path / "copy", "pull").stderr
    assert (
        note(Memory.open(tmp_path / "copy"), "On the copy.") != "sources/2026-08-17/1400-note.md#2"
    )


def test_what_is_not_this_memory_is_refused(pair, remote, tmp_path):
    desk, laptop = pair
    stranger = Memory.create(tmp_path / "stranger")
    assert "another memory" in minne(stranger, "push", remote).stderr
    assert git(stranger, "remote") == ""
    assert "cannot reach" in minne(tmp_path / "new", "clone", tmp_path / "nowhere").stderr
    assert not (tmp_path / "new").exists()
    assert "not empty" in minne(laptop, "clone", remote).stderr

    edit(desk, "minne.yaml", "format: 1", "format: 2")
    git(desk, "commit", "--all", "--no-verify", "--message=Upgrade")
    git(desk, "push", "origin", "main")
    with pytest.raises(MinneError, match="format 2"):
        laptop.pull()
    assert "format: 1" in read(laptop, "minne.yaml")


@pytest.mark.posix
def test_a_push_that_loses_a_race_pulls_again(pair, remote):
    desk, laptop = pair
    edit(desk, KILN, "locker 12", "locker 14")
    edit(laptop, KILN, "Mondays", "Fridays")
    rival = f"env -u GIT_DIR {sys.executable} -m minne_git --dir {desk.root} push"
    write(laptop.root, {".git/hooks/pre-push": f'#!/bin/sh\nrm "$0"\n{rival}\n'})
    (laptop.root / ".git/hooks/pre-push").chmod(0o755)
    laptop.push()
    assert "locker 14.\n- Firing is on Fridays" in git(remote, "show", f"main:{KILN}")


def test_the_watcher_exchanges_and_reads_only_its_own_captures(pair, remote):
    desk, laptop = pair
    desk.configure("share", "captures")
    note(desk, "We decided that the roof is mended in May.")
    desk.push()
    edit(laptop, KILN, "Mondays", "Fridays")
    laptop.pull()
    assert laptop.watch(once=True) == []
    assert "fridays" in on_remote(remote)
    assert (laptop.proposals(), laptop.status().unread) == ([], 1)
    assert laptop.sync().read == 1


@pytest.mark.posix
def test_the_watcher_never_waits_on_a_prompt_or_a_silent_server(pair, tmp_path, monkeypatch):
    desk, _ = pair
    asks = "#!/bin/sh\nread password </dev/tty || { echo 'Permission denied' >&2; exit 255; }\n"
    write(tmp_path, {"asks": asks, "hangs": "#!/bin/sh\nexec sleep 600\n"})
    git(desk, "remote", "set-url", "origin", "ssh://git.invalid/memory.git")
    monkeypatch.setenv("MINNE_REMOTE_TIMEOUT_MS", "1500")
    for name, problem in (("asks", "SSH agent"), ("hangs", "did not finish")):
        (tmp_path / name).chmod(0o755)
        git(desk, "config", "core.sshCommand", str(tmp_path / name))
        (said,) = desk.watch(once=True)
        assert problem in said


@pytest.mark.parametrize("on_the_desk", ["every Monday", None])
def test_a_claim_that_two_machines_took_in_different_words_lands_once(pair, on_the_desk):
    desk, laptop = pair
    desk.configure("share", "proposals")
    propose(desk, "We sweep the flue weekly.\n\nThe lid weighs 90 kg.", to="Flue")
    exchange(desk, laptop)
    for memory, words in ((desk, on_the_desk), (laptop, "every Friday")):
        flue, lid = claims(memory)
        edits = {flue.id: flue.new.replace("weekly", words)} if words else {}
        memory.decide(take=[flue.id, *([lid.id] if memory is laptop else [])], edits=edits)

    exchange(desk, laptop)

    require_converged(*pair)
    written = bare_wiki(laptop)["wiki/flue.md"]
    assert (written.count("We sweep"), written.count("90 kg")) == (1, 1)
    assert (on_the_desk or "weekly") in written
    (other,) = claims(laptop)
    assert ("every Friday" in other.new, other.flags[0].code) == (True, "machines")


@pytest.mark.parametrize("first_to_push", [0, 1])
@pytest.mark.parametrize("meanwhile", ["tick", "revert"])
def test_a_claim_that_one_machine_moves_follows_what_the_other_did(
    pair, fake_clock, meanwhile, first_to_push
):
    desk, laptop = pair
    opening = "Attendees: Marta Lind, Joy Okoro\n\n## Van hire\n\nMarta Lind:"
    first = propose(desk, f"{opening} I will book the van by 20 November.", app="Notes")
    desk.apply(first)
    exchange(desk, laptop)
    fake_clock.advance(days=1)
    desk.apply(propose(desk, f"{opening} We decided to spend 300 euros on it.", app="Notes"))
    assert [action.page for action in desk.todo()] == ["wiki/van-hire.md"]

    if meanwhile == "tick":
        edit(laptop, "wiki/daily/2026-08-17.md", "- [ ]", "- [x]")
    else:
        laptop.revert(first)
    exchange(pair[first_to_push], pair[1 - first_to_push])

    require_converged(desk, laptop)
    assert (desk.proposals(), laptop.proposals()) == ([], [])
    lines = re.findall(r"- \[(.)\] .*book the van", "".join(wiki(desk).values()))
    assert lines == (["x"] if meanwhile == "tick" else [])
