import os
import plistlib
import stat
import subprocess
import sys

import pytest

from minne_git import Memory
from minne_git.watch import service
from tests.capture.support import require
from tests.helpers import minne, minne_json, note
from tests.model_server import found


@pytest.fixture
def memory(tmp_path):
    return Memory.create(tmp_path / 'my "100%" $HOME ø')


@pytest.mark.linux
def test_the_systemd_unit_is_valid_and_is_started_and_removed(
    memory, home, programs, monkeypatch, tmp_path
):
    require("systemd-analyze")
    monkeypatch.setattr(service, "manager", service.Systemd)

    name = minne_json(memory, "service", "install")["name"]

    unit = home / ".config/systemd/user" / name
    env = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    verify = ["systemd-analyze", "--user", "verify", unit]
    checked = subprocess.run(verify, env=env, capture_output=True, text=True)
    assert (checked.returncode, name in checked.stderr) == (0, False), checked.stderr
    assert 'my \\x22100%%\\x22 $$HOME ø"' in unit.read_text("utf-8")
    assert minne_json(memory, "service", "status")["installed"]

    assert minne_json(memory, "service", "uninstall") == {"removed": True}
    assert minne_json(memory, "service", "uninstall") == {"removed": False}
    assert not unit.exists()
    verbs = ("daemon-reload", f"enable {name}", f"restart {name}", f"disable --now {name}")
    assert programs.read_text().splitlines() == [f"systemctl --user {verb}" for verb in verbs]


@pytest.mark.posix
def test_the_service_reaches_the_model_with_a_key_that_only_the_owner_can_read(
    memory, home, model, programs, monkeypatch
):
    monkeypatch.setattr(service, "manager", service.Launchd)
    memory.configure("writer", "claude")
    note(memory, "Tuva Ekre now runs the kiln rota.")
    model.script = [found()]

    def holders():
        return [f for f in home.rglob("*") if f.is_file() and b"test-key" in f.read_bytes()]

    minne(memory, "service", "install")

    (file,) = (home / "Library/LaunchAgents").iterdir()
    command = plistlib.loads(file.read_bytes())["ProgramArguments"]
    assert [stat.S_IMODE(holder.stat().st_mode) for holder in holders()] == [0o600]
    assert f"launchctl bootstrap gui/{os.getuid()} {file}" in programs.read_text()
    assert command[0] == sys.executable
    subprocess.run([*command, "--once"], env={"HOME": str(home)}, check=True)
    assert model.requests

    minne(memory, "service", "uninstall")
    assert (holders(), file.exists()) == ([], False)


@pytest.mark.posix
def test_a_key_that_the_writer_does_not_need_is_not_copied(memory, model):
    assert "ANTHROPIC_API_KEY" not in minne_json(memory, "service", "install")["variables"]


@pytest.mark.posix
def test_an_install_that_cannot_work_leaves_nothing_behind(memory, home, programs):
    for name in ("systemctl", "launchctl"):
        programs.with_name(name).write_text("#!/bin/sh\necho 'No bus' >&2\nexit 1\n")

    assert "failed: No bus" in minne(memory, "service", "install").stderr
    memory.configure("writer", "claude")
    assert "ANTHROPIC_API_KEY is not set" in minne(memory, "service", "install").stderr
    assert [f.name for f in home.rglob("*") if f.is_file()] == ["config.yaml"]
