import shutil

import pytest

from minne_git import MinneError
from tests.helpers import edit, propose, read
from tests.machines.support import exchange, is_gone, require_converged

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


def test_a_text_is_not_allowed_again_while_the_remote_could_bring_it_back(pair, remote, home):
    desk, _ = pair
    desk.apply(propose(desk, SAID))
    desk.push()
    desk.forget(text="quorvex")

    with pytest.raises(MinneError, match="has not been pushed"):
        desk.allow("quorvex")
    desk.push()
    assert desk.allow("quorvex")
    desk.push()

    assert is_gone("quorvex", home, remote, desk)
