import pytest

from minne_git import Memory
from tests.helpers import edit, git, history, note, propose, read, wiki, write
from tests.remote.support import exchange, is_gone, require_converged

SAID = "We decided that the quorvex shelf is sold on Friday."
MAIL = f'{{"text": "{SAID}", "app": "Mail", "time": "2026-08-17T09:00:00+02:00"}}\n'
CITATION = "sources/2026-08-17/0900-mail.md#1"


@pytest.mark.parametrize("what", [{"text": "quorvex"}, {}], ids=["text", "citation"])
@pytest.mark.parametrize("stale_pushes_first", [False, True])
def test_it_stays_gone_after_a_stale_machine_syncs_and_the_original_is_imported(
    pair, remote, home, tmp_path, what, stale_pushes_first
):
    desk, laptop = pair
    write(tmp_path, {"mail.jsonl": MAIL})
    for memory in pair:
        memory.configure("share", ["captures", "proposals"])
    desk.import_paths(tmp_path / "mail.jsonl")
    desk.apply(*desk.sync().proposals)
    exchange(*pair)
    laptop.apply(propose(laptop, "We agreed that the roof is mended in May."))
    waiting = propose(laptop, "We agreed that the door is painted in June.")
    note(laptop, SAID, app="Chat")
    laptop.search("quorvex", keyword=True)
    if stale_pushes_first:
        laptop.push()
    edit(laptop, "wiki/kiln.md", "Mondays", "Fridays")

    receipt = desk.forget(*([] if what else [CITATION]), **what)
    exchange(*pair)
    for memory in pair:
        memory.import_paths(tmp_path / "mail.jsonl")
    exchange(*pair)
    late = Memory.clone(str(remote), tmp_path / "late")
    late.import_paths(tmp_path / "mail.jsonl")

    assert str(remote) in receipt.out_of_reach[0]
    assert is_gone("quorvex", home, remote, desk, laptop, late)
    require_converged(desk, laptop, late)
    assert "Fridays" in read(desk, "wiki/kiln.md")
    assert git(desk, "log", "--first-parent", "--format=%s", "main").count("Start the memory") == 1
    desk.apply(waiting)
    assert all(word in "".join(wiki(desk).values()) for word in ("roof", "door"))


def test_old_history_that_plain_git_pushes_back_is_erased_again(pair, remote, home):
    desk, laptop = pair
    desk.apply(propose(desk, SAID))
    exchange(*pair)
    desk.forget(text="quorvex")
    desk.push()
    git(laptop, "pull", "--no-rebase", "--no-edit", "--strategy=ours", "origin", "main")
    git(laptop, "push", "origin", "main")

    exchange(*pair)

    assert is_gone("quorvex", home, remote, *pair)
    require_converged(*pair)


def test_two_machines_forget_different_things_at_once(pair, remote, home):
    desk, laptop = pair
    desk.apply(propose(desk, SAID))
    blimtar = note(desk, "We agreed that the blimtar is fired in June.")
    desk.apply(*desk.sync().proposals)
    desk.apply(propose(desk, "We agreed that the roof is mended in May."))
    exchange(*pair)
    desk.forget(text="quorvex")
    laptop.forget(blimtar)

    exchange(*pair)

    assert all(is_gone(word, home, remote, *pair) for word in ("quorvex", "blimtar"))
    require_converged(*pair)
    assert "roof" in history(desk)
