from datetime import date, datetime

import pytest

from minne_git import Memory, MinneError
from tests.helpers import (
    errors,
    everything_stored,
    git,
    minne,
    minne_json,
    note,
    propose,
    wiki,
    write,
)

pytestmark = pytest.mark.usefixtures("fake_clock")


def holds(memory, home, word):
    return word.encode() in everything_stored(memory, home).lower()


@pytest.mark.parametrize("packing", [(), ("gc",), ("gc", "--cruft", "--prune=never")])
def test_an_expired_day_is_in_no_file_object_or_index_byte(memory, home, fake_clock, packing):
    kept = propose(memory, "Ines Okafor decided that the roof is mended in May.")
    rejected = propose(memory, "We decided that the quorvex shelf is sold on Friday.")
    fake_clock.advance(days=30)
    later = propose(memory, "We agreed that the gutter is cleaned on Monday.")
    memory.reject(rejected, reason="nobody needs to know of the quorvex")
    memory.apply(kept)
    note(memory, "A blimtar was never read.", at=datetime.fromisoformat("2026-08-17T09:00+02:00"))
    assert memory.search("quorvex", keyword=True)
    if packing:
        git(memory, *packing)
    main, pages = git(memory, "rev-parse", "main"), wiki(memory)

    fake_clock.advance(days=91)
    fresh = note(memory, "Captured today.")
    pruned = memory.prune()

    assert (pruned.days, pruned.snapshots, pruned.unread) == (("2026-08-17", "2026-09-16"), 4, 1)
    assert pruned.proposals == (rejected,)
    assert not holds(memory, home, "quorvex")
    assert not holds(memory, home, "blimtar")
    assert (git(memory, "rev-parse", "main"), wiki(memory)) == (main, pages)
    assert git(memory, "fsck", "--no-dangling") == ""
    assert memory.show(fresh).text == "Captured today."
    assert memory.status().unread == 1
    assert memory.proposal(rejected).status == "rejected"
    memory.apply(later)
    assert "gutter" in "".join(wiki(memory).values())
    assert errors(memory) == []


def test_the_window_counts_from_the_later_of_the_date_and_the_import(memory, fake_clock):
    note(memory, "An old note.", at=datetime.fromisoformat("2024-03-01T00:20+01:00"))
    note(memory, "A booking.", at=datetime.fromisoformat("2026-09-01T10:00+02:00"))
    assert memory.expiry() == {"2024-03-01": date(2026, 11, 16), "2026-09-01": date(2026, 12, 1)}

    fake_clock.advance(days=90)
    assert memory.prune().days == ()
    fake_clock.advance(days=1)
    assert memory.prune(dry_run=True).days == ("2024-03-01",)
    assert (memory.root / "sources/2024-03-01").exists()
    assert memory.prune().days == ("2024-03-01",)
    assert list(memory.expiry()) == ["2026-09-01"]


def test_zero_keeps_everything(memory, fake_clock):
    note(memory, "For good.")
    memory.configure("retention_days", "0")
    fake_clock.advance(days=4000)
    assert "retention_days is 0" in minne(memory, "prune").stdout
    assert memory.expiry() == {"2026-08-17": None}
    with pytest.raises(MinneError, match="cannot be '-1'"):
        memory.configure("retention_days", "-1")


def test_an_expired_item_is_not_imported_again_and_its_number_stays_taken(
    memory, fake_clock, tmp_path
):
    line = '{"text": "%s", "app": "Mail", "time": "2026-08-17T14:00:00+02:00"}\n'
    write(tmp_path, {"old.jsonl": line % "First", "new.jsonl": line % "Second"})
    memory.import_paths(tmp_path / "old.jsonl")
    fake_clock.advance(days=100)
    assert minne_json(memory, "prune")["days"] == ["2026-08-17"]

    assert memory.import_paths(tmp_path / "old.jsonl", tmp_path / "new.jsonl").captured == 1
    assert memory.show("sources/2026-08-17/1400-mail.md#2").text == "Second"
    assert list(Memory.create(memory.root).expiry().values()) == [date(2027, 2, 24)]


def test_status_warns_a_week_before_unread_snapshots_expire(memory, fake_clock):
    note(memory, "We decided that the roof is mended in May.")
    fake_clock.advance(days=83)
    assert "Expiring" not in minne(memory, "status").stdout
    fake_clock.advance(days=1)
    assert "1 unread snapshot, the first on 2026-11-16" in minne(memory, "status").stdout
    memory.sync()
    assert memory.status().expiring == 0
    fake_clock.advance(days=7)
    assert "`minne prune` erases them" in minne(memory, "status").stdout
    assert memory.watch(once=True) == []
    assert (memory.status().overdue, memory.expiry()) == (False, {})


def test_pruning_packs_and_spares_the_owners_garbage(memory, fake_clock):
    note(memory, "Soon gone.")
    write(memory.root, {"profile.md": "An edit that is stashed, and dropped by mistake.\n"})
    git(memory, "stash")
    dropped = git(memory, "rev-parse", "stash")
    git(memory, "stash", "drop")
    fake_clock.advance(days=100)
    note(memory, "Stays.")

    memory.prune()

    assert "dropped by mistake" in git(memory, "show", f"{dropped}:profile.md")
    assert git(memory, "count-objects").startswith("0 objects")


def test_another_open_memory_sees_that_a_rejected_proposal_has_gone(memory, fake_clock):
    rejected = propose(memory, "We decided that the quorvex shelf is sold on Friday.")
    memory.reject(rejected)
    assert "quorvex" in memory.diff(rejected)
    fake_clock.advance(days=100)
    Memory.open(memory.root).prune()
    assert memory.diff(rejected) == ""


def test_an_older_policy_that_is_checked_out_erases_nothing(memory, fake_clock):
    citation, before = note(memory, "For good."), git(memory, "rev-parse", "main")
    memory.configure("retention_days", "0")
    fake_clock.advance(days=400)
    git(memory, "checkout", before)

    with pytest.raises(MinneError, match="not on main"):
        memory.prune()

    assert memory.show(citation).text == "For good."
