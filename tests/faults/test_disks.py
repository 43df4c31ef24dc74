import os
import subprocess

import pytest

from tests.faults.disks import Disk, can_mount, give_up_root, in_child, starve
from tests.faults.operations import OPERATIONS, PAGE
from tests.faults.promises import require_sound, run
from tests.helpers import minne, minne_process

needs_mounts = pytest.mark.skipif(not can_mount(), reason="needs Linux, and user namespaces")


@needs_mounts
@pytest.mark.parametrize("name", OPERATIONS)
def test_a_full_disk_is_named_and_does_no_damage(name, scene, tmp_path, monkeypatch, no_waiting):
    plan, folder = OPERATIONS[name](scene), tmp_path / "small"
    monkeypatch.setenv("MINNE_APP_SUPPORT_DIR", str(folder / "state"))

    assert in_child(lambda: starve(scene, plan, folder, rooms=(0, 14))) > 0


def _require_readable_and_not_writable(scene, reason):
    root, (applied, pending, *_) = scene.root, scene.proposals
    assert run(root, "status")["open_proposals"] == 3
    assert run(root, "search", "Mondays", "--scope", "wiki")[0]["path"] == PAGE
    assert "Mondays" in run(root, "show", "kiln-rota")["text"]
    assert applied in [event["proposal"] for event in run(root, "log")]
    assert len(run(root, "proposals", "list")) == 3
    assert "locker 12" in minne(root, "proposals", "show", pending).stdout
    assert "read_only" in minne(root, "doctor", "--json").stdout
    decisions = [("proposals", verb, pending) for verb in ("approve", "apply", "reject")]
    for command in [("capture", "More"), ("revert", applied), *decisions]:
        refused = minne(root, *command)
        assert (refused.exit_code, reason in refused.stderr) == (1, True), refused.stderr
        assert "next: " in refused.stderr


@needs_mounts
def test_a_memory_on_a_read_only_disk_can_be_read(scene, tmp_path):
    def work():
        disk = Disk(tmp_path / "disk")
        copy = scene.copy_to(disk.folder)
        disk.make_read_only()
        _require_readable_and_not_writable(copy, "Read-only file system")

    in_child(work)


@pytest.mark.skipif(os.geteuid() == 0 and not can_mount(), reason="root may write anywhere")
def test_a_memory_that_we_may_not_write_to_can_be_read(scene):
    def work():
        give_up_root()
        _require_readable_and_not_writable(scene, "Permission denied")

    subprocess.run(["chmod", "-R", "a-w", scene.root], check=True)
    try:
        in_child(work)
    finally:
        subprocess.run(["chmod", "-R", "u+w", scene.root], check=True)
    require_sound(scene.root, scene.acknowledged)


def test_a_capture_that_does_not_fit_leaves_no_half_snapshot(scene):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    hour = ("--at", "2026-03-02T10:00Z")
    file = scene.root / scene.capture("Kiln rota", "The first of its hour.", *hour).split("#")[0]
    before = file.read_bytes()

    process = minne_process("capture", "word " * 4000, *hour, "--dir", scene.root, preexec_fn=limit)

    assert "File too large" in process.communicate()[1]
    assert (process.returncode, file.read_bytes()) == (1, before)
    assert scene.capture("Kiln rota", "The second that counts.", *hour).endswith("#2")
