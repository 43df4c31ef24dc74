import shutil

from tests.helpers import edit, read
from tests.machines.support import exchange, require_converged

SAID = "We decided that the quorvex shelf is sold on Friday."


def test_a_restore_that_lacks_only_a_hand_edit_does_not_undo_it(pair, remote, tmp_path):
    desk, laptop = pair
    exchange(laptop, desk)
    shutil.copytree(remote, tmp_path / "backup")
    edit(desk, "wiki/kiln.md", "Mondays", "Fridays")
    exchange(*pair)
    shutil.rmtree(remote)
    (tmp_path / "backup").rename(remote)

    exchange(laptop, desk)

    assert "Fridays" in read(desk, "wiki/kiln.md")
    require_converged(*pair)
