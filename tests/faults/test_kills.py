import pytest

from tests.faults.killing import can_kill
from tests.faults.operations import OPERATIONS
from tests.faults.sweeping import sweep, telling_writes

pytestmark = pytest.mark.skipif(not can_kill(), reason="needs Linux, and leave to trace a child")

# These are slow, or share most steps with another operation. `scripts/faults every` skips none.
STRIDES = {"import": 4, "decide": 4, "forget": 4, "pull": 4}


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_kill_at_any_write_loses_nothing(name, scene, tmp_path, monkeypatch, no_waiting):
    plan, folder = OPERATIONS[name](scene), tmp_path.resolve() / "killed"
    monkeypatch.setenv("MINNE_APP_SUPPORT_DIR", str(folder / "state"))

    kills = list(sweep(scene, plan, folder, telling_writes, STRIDES.get(name, 1)))

    assert len(kills) >= (1 if name == "pack" else 2)
