import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from minne_git import Memory
from minne_git.repo.ledger import Ledger
from minne_git.repo.repository import Repository
from minne_git.settings import Settings
from tests.faults.operations import PAGE
from tests.faults.promises import require_sound, run
from tests.helpers import edit, git, minne, minne_json, read, write

HOOK = ".git/hooks/pre-commit"


def codes(root, *options):
    return [(one["code"], one["fixed"]) for one in minne_json(root, "doctor", *options)]


def test_a_sound_memory_has_nothing_to_report(scene):
    run(scene.root, "search", "kiln")
    write(scene.root, {"wiki/kiln-rota 2.md": "Named so on purpose."})

    assert Memory.open(scene.root).doctor() == []
    assert "Nothing is wrong" in minne(scene.root, "doctor").stdout


def damage_index(scene):
    run(scene.root, "search", "kiln")
    with (Settings(scene.root).state_folder() / "index.db").open("r+b") as file:
        file.seek(16384 * 3)
        file.write(b"\xff" * 20000)


def cut_source(scene):
    file = next(scene.root.glob("sources/*/*.md"))
    file.write_bytes(file.read_bytes()[:-30])


HARMS = {
    "no hook": ("hook", lambda s: (s.root / HOOK).unlink()),
    "hook switched off": ("hook", lambda s: (s.root / HOOK).chmod(0o644)),
    "python gone": ("hook", lambda s: edit(s, HOOK, sys.executable, "/gone/python")),
    "hooks elsewhere": ("hook", lambda s: git(s.root, "config", "core.hooksPath", "../hooks")),
    "git clean": ("sources_missing", lambda s: git(s.root, "clean", "-fdx")),
    "source cut short": ("sources_missing", cut_source),
    "index": ("index", damage_index),
    "index lock": ("lock", lambda s: write(s.root, {".git/index.lock": ""})),
    "ref lock": ("lock", lambda s: write(s.root, {".git/refs/heads/main.lock": ""})),
}


@pytest.mark.parametrize("harm", HARMS)
def test_harm_is_found_and_mended_only_when_asked(scene, no_waiting, harm):
    code, do_harm = HARMS[harm]
    if code == "lock" and not Path("/proc/self").exists():
        pytest.skip("needs /proc, to see that no git is running")
    do_harm(scene)

    report = minne(scene.root, "doctor")
    assert (report.exit_code, "minne doctor --fix" in report.stdout) == (1, True)
    assert codes(scene.root, "--fix") == [(code, True)]
    assert codes(scene.root) == []
    require_sound(scene.root, scene.acknowledged)
    assert scene.times_captured("in the yard.\n```\n") == 1
    assert run(scene.root, "search", "Mondays", "--scope", "wiki")[0]["path"] == PAGE


def test_mending_keeps_the_owners_own_hook_and_edited_source(scene):
    write(scene.root, {HOOK: "#!/bin/sh\n# mine\n"})
    source = next(scene.root.glob("sources/*/*.md"))
    source.write_text("Rewritten by hand.\n")

    assert codes(scene.root, "--fix") == [("hook", True)]
    assert "# mine" in read(scene, f"{HOOK}.kept")
    assert source.read_text() == "Rewritten by hand.\n"


@pytest.mark.parametrize(
    ("folder", "service"),
    [("Dropbox", "Dropbox"), ("Library/Mobile Documents/com~apple~CloudDocs", "iCloud")],
)
def test_a_cloud_folder_and_its_copies_are_named_and_nothing_is_deleted(
    scene, home, folder, service
):
    root = scene.copy_to(home / folder).root
    copies = ["wiki/kiln (conflicted copy).md", "wiki/kiln-rota 2.md"]
    copies += ["log.sync-conflict-20260302-101500-ABCDEFG.md", ".git/index 2"]
    write(root, dict.fromkeys([*copies, "wiki/room 2.md", "wiki/conflict-resolution.md"], "Mine"))

    report = minne(root, "doctor", "--fix")

    assert report.exit_code == 0
    assert f"a folder that {service} syncs" in report.stdout
    assert all(f"warning: {copy} looks like" in report.stdout for copy in copies)
    assert report.stdout.count("looks like") == len(copies)
    assert all((root / copy).read_text() == "Mine" for copy in copies)


def test_folders_that_others_can_read_are_closed(scene, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        monkeypatch.setenv("MINNE_APP_SUPPORT_DIR", name)
        root = scene.copy_to(above := Path(name)).root
        folders = [root, Settings(root).state_folder()]
        for folder in folders:
            folder.chmod(0o755)
        above.chmod(0o700)
        assert codes(root) == []
        above.chmod(0o755)

        assert codes(root, "--fix") == [("permissions", True)] * 2
        assert [folder.stat().st_mode & 0o777 for folder in folders] == [0o700] * 2


def test_a_plain_clone_is_recognised_and_set_up(scene, tmp_path):
    git(tmp_path, "clone", scene.root, clone := tmp_path / "clone")

    assert codes(clone) == [("plain_clone", False)]
    assert codes(clone, "--fix") == [("plain_clone", True)]
    assert git(clone, "rev-parse", "main") == git(scene.root, "rev-parse", "main")
    assert run(clone, "capture", "From the clone")["citation"] not in scene.acknowledged.captures


def test_another_repository_is_not_made_into_a_memory(tmp_path):
    git(tmp_path, "init")

    assert "there is no memory" in minne(tmp_path, "doctor", "--fix").stderr
    assert [file.name for file in tmp_path.iterdir()] == [".git"]


def damage_ledger(scene):
    ledger = Ledger(Repository(scene.root))
    ledger.put_record(scene.proposals[1], {"id": 1}, is_open=True)
    ledger.save("Damage")


def lose_object(scene):
    name = git(scene.root, "rev-parse", f"main:{PAGE}")
    (scene.root / ".git/objects" / name[:2] / name[2:]).unlink()


@pytest.mark.parametrize(
    ("code", "do_harm"),
    [
        ("damaged", lose_object),
        ("damaged", damage_ledger),
        (
            "damaged",
            lambda s: shutil.rmtree(s.root / ".git/objects") or (s.root / ".git/objects").mkdir(),
        ),
        ("branch", lambda s: git(s.root, "switch", "--create", "mine")),
        ("branch", lambda s: git(s.root, "update-ref", "-d", "refs/heads/main")),
        ("sources_tracked", lambda s: (s.root / ".gitignore").unlink()),
        ("settings", lambda s: write(s.root, {"minne.yaml": "approval: [\n"})),
        ("settings", lambda s: write(s.root, {"minne.yaml": "approval: maybe\n"})),
    ],
)
def test_what_cannot_be_mended_says_what_to_do(scene, code, do_harm):
    do_harm(scene)

    found = minne_json(scene.root, "doctor", "--fix")

    assert found[0]["code"] == code
    assert all(one["hint"] and not one["fixed"] for one in found)
