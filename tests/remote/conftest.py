import pytest

from minne_git import Memory
from tests.helpers import commit, git, page

KILN = "- Rent is 800.\n- The key is in locker 12.\n- Firing is on Mondays.\n"


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "--initial-branch=master", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def pair(memory, remote, tmp_path, fake_clock):
    commit(memory, {"wiki/kiln.md": page("Kiln", KILN, sources=())})
    memory.push(str(remote))
    return memory, Memory.clone(str(remote), tmp_path / "laptop")
