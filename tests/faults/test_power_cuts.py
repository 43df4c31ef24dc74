"""Files of git's that a power cut has left empty, or full of zeros."""

import re
import shutil
import subprocess

import pytest

from minne_git import Memory
from minne_git.repo import main_branch
from tests.faults.operations import PAGE
from tests.faults.promises import require_read_once, require_sound, require_tidy, run
from tests.helpers import commit, git, minne, minne_json, note, propose, read

LEDGER = "refs/minne/ledger"


def refs(root):
    rows = git(root, "for-each-ref", "--format=%(refname) %(objectname)").splitlines()
    return dict(map(str.split, rows))


def captures(scene):
    return next(name for name in refs(scene.root) if name.startswith("refs/captures/"))


def branch(scene, number):
    return f"refs/heads/proposal/{scene.proposals[number]}"


def stored(scene, revision):
    name = git(scene.root, "rev-parse", revision)
    return f"objects/{name[:2]}/{name[2:]}"


def blank(root, *names, zeros=False):
    for name in names:
        file = root / ".git" / name
        size = file.stat().st_size if zeros else 0
        file.unlink()
        file.write_bytes(bytes(size))


def mend(root):
    found = minne_json(root, "doctor", "--fix")
    assert found[0]["code"] == "blank_file"
    assert all(one["fixed"] for one in found), found
    assert minne_json(root, "doctor") == []


def require_working(scene):
    require_sound(scene.root, scene.acknowledged)
    scene.propose("Wheel", "The wheel needs a new belt.")
    run(scene.root, "proposals", "apply", scene.proposals[-1])
    require_read_once(scene.root)


FILES = {
    "index": lambda s: ["index"],
    "ORIG_HEAD": lambda s: ["ORIG_HEAD"],
    "HEAD": lambda s: ["HEAD"],
    "capture ref": lambda s: [captures(s)],
    "proposal": lambda s: [branch(s, 2)],
    "ledger": lambda s: [LEDGER],
    "main": lambda s: ["refs/heads/main"],
    "all": lambda s: ["index", "HEAD", "ORIG_HEAD", *refs(s.root)],
}


@pytest.mark.parametrize(
    ("harm", "zeros"), [*((harm, False) for harm in FILES), ("index", True), ("all", True)]
)
def test_a_blank_file_is_named_and_then_mended_exactly(scene, harm, zeros):
    before, names = refs(scene.root), FILES[harm](scene)
    scene.edit(PAGE, "A line that was not committed yet.")
    blank(scene.root, *names, zeros=zeros)

    for command in (["status"], ["capture", "A note"], ["sync"], ["init"], ["doctor"]):
        done = minne(scene.root, *command)
        assert (done.exit_code, "power cut" in done.output) == (1, True)
        assert "minne doctor --fix" in done.output
    mend(scene.root)

    assert refs(scene.root) == before
    require_working(scene)


@pytest.mark.parametrize("lines_kept", [0, 1])
def test_refs_are_found_when_their_reflogs_are_lost_or_behind(scene, lines_kept):
    run(scene.root, "proposals", "reject", scene.proposals[2])
    before = refs(scene.root)
    for log in scene.root.glob(".git/logs/**/*"):
        if log.is_file():
            log.write_text("".join(log.read_text().splitlines(keepends=True)[:lines_kept]))
    blank(scene.root, *before)

    mend(scene.root)

    assert refs(scene.root) == before


def test_a_cut_just_after_an_apply_moved_main_is_mended_and_the_apply_finished(scene, monkeypatch):
    def cut(file):
        if file.name == "index":
            shutil.copytree(scene.root, scene.root.with_name("cut"))
            raise KeyboardInterrupt

    # The last thing before the real index is replaced, with every lock and journal still there.
    with monkeypatch.context() as patch:
        patch.setattr(main_branch, "flush", cut)
        minne(scene.root, "proposals", "apply", scene.proposals[1])
    scene.root = scene.root.with_name("cut")
    blank(scene.root, "refs/heads/main", "ORIG_HEAD", "index")

    mend(scene.root)

    assert scene.state(1) == "applied"
    require_working(scene)


def test_the_refs_of_two_machines_are_told_apart(memory, tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    memory.configure("share", "captures")
    note(memory, "The kiln is fired on Mondays.")
    memory.push(str(tmp_path / "remote.git"))
    laptop = Memory.clone(str(tmp_path / "remote.git"), tmp_path / "laptop")
    laptop.configure("share", "captures")
    note(laptop, "The quorvex shelf is heavy.")
    laptop.push()
    note(memory, "The key hangs in locker 12.")
    memory.pull()
    laptop.forget(text="quorvex")
    laptop.push()
    git(memory, "fetch", "origin", f"+{LEDGER}:refs/minne/incoming/ledger")
    kept = ("refs/captures/", "refs/heads/", LEDGER)
    before = {name: tip for name, tip in refs(memory).items() if name.startswith(kept)}
    blank(memory.root, *before, "refs/remotes/origin/main")

    mend(memory.root)

    assert before.items() <= refs(memory).items()
    assert Memory.open(memory.root).pull().forgotten == 1


def last_source(scene):
    return git(scene.root, "ls-tree", "-r", "--name-only", captures(scene)).split()[-1]


OBJECTS = {
    "a page": lambda s: f"main:{PAGE}",
    "main's tree": lambda s: "main^{tree}",
    "a source file": lambda s: f"{captures(s)}:{last_source(s)}",
    "a capture's commit": captures,
    "a capture's tree": lambda s: captures(s) + "^{tree}",
    "the ledger's commit": lambda s: LEDGER,
}


@pytest.mark.parametrize("harm", OBJECTS)
def test_a_blank_object_is_written_again_from_what_is_on_disk(scene, harm):
    scene.capture("Shelf", "The shelf is painted green.")
    blank(scene.root, stored(scene, OBJECTS[harm](scene)))

    mend(scene.root)

    assert "painted green" in git(scene.root, "show", f"{captures(scene)}:{last_source(scene)}")
    require_working(scene)


def test_a_lost_commit_of_the_owners_leaves_their_edit_in_the_folder(scene):
    scene.edit(PAGE, "A line that plain git did not flush.")
    commit(Memory.open(scene.root), {})
    blank(scene.root, *(stored(scene, name) for name in ("main", "main^{tree}", f"main:{PAGE}")))
    assert "minne doctor --fix" in minne(scene.root, "status").output

    mend(scene.root)

    require_working(scene)
    assert "did not flush" in git(scene.root, "show", f"main:{PAGE}")


def test_a_lost_proposal_is_made_again(memory):
    lost = propose(memory, "We decided that the kiln is fired on Mondays.", to="Kiln")
    blank(memory.root, stored(memory, f"proposal/{lost}"))

    mend(memory.root)

    (again,) = run(memory.root, "sync")["proposals"]
    run(memory.root, "proposals", "apply", again)
    assert "Mondays" in read(memory, "wiki/kiln.md")
    require_tidy(memory.root)


def test_blank_settings_are_made_anew(scene):
    blank(scene.root, "config", zeros=True)

    mend(scene.root)

    require_working(scene)


def test_the_hint_brings_back_an_object_that_only_a_copy_has(scene, tmp_path):
    git(tmp_path, "clone", "--no-local", scene.root, "copy")
    before = refs(scene.root)
    blank(scene.root, stored(scene, git(scene.root, "rev-list", "--max-parents=0", "main")))

    (found,) = minne_json(scene.root, "doctor", "--fix")

    assert not found["fixed"]
    command = re.search("`(.*)`", found["hint"])[1].replace("COPY", str(tmp_path / "copy"))
    subprocess.run(command, shell=True, cwd=scene.root, check=True)
    mend(scene.root)
    assert refs(scene.root) == before


def test_a_main_that_nothing_records_is_not_guessed(scene):
    tip = git(scene.root, "rev-parse", "main")
    shutil.rmtree(scene.root / ".git/logs")
    blank(scene.root, "refs/heads/main", "index")

    (found,) = minne_json(scene.root, "doctor", "--fix")

    assert not found["fixed"]
    assert "into .git/refs/heads/main" in found["hint"]
    command = re.search("`(.*?)`", found["hint"])[1]
    assert (
        tip
        in subprocess.run(
            command, shell=True, cwd=scene.root, capture_output=True, text=True
        ).stdout
    )
    (scene.root / ".git/refs/heads/main").write_text(f"{tip}\n")
    mend(scene.root)
    require_working(scene)
