import pytest

from tests.faults.killing import can_kill
from tests.faults.operations import OPERATIONS
from tests.faults.sweeping import sweep, telling_writes

pytestmark = pytest.mark.skipif(not can_kill(), reason="needs Linux, and leave to trace a child")


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_kill_at_any_write_loses_nothing(name, scene, tmp_path, monkeypatch, no_waiting):
    plan, folder = OPERATIONS[name](scene), tmp_path.resolve() / "killed"
    monkeypatch.setenv("MINNE_APP_SUPPORT_DIR", str(folder / "state"))

    kills = list(sweep(scene, plan, folder, telling_writes))

    assert len(kills) > 3
