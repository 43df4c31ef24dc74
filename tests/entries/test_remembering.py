import sys

import pexpect
import pytest

from minne_git import MinneError
from minne_git.formats.entries import CATALOG
from tests.entries.support import entry, files, names
from tests.helpers import commit, edit, errors, git, minne, minne_json, read, write

VENT = entry("feedback-vent", "Open the kiln vent before firing.", extra={"mine": "kept"})


def test_remember_proposes_and_only_approval_moves_main(memory, fake_clock):
    main = git(memory, "rev-parse", "main")
    words = ("Never glaze on Fridays. It stays wet.", "--kind", "risk", "--applies-to", "./glaze")
    done = minne_json(memory, "remember", *words, "--expires", "1 Jan 2030")
    assert done["path"] == "entries/project-never-glaze-on-fridays.md"
    assert (git(memory, "rev-parse", "main"), names(memory)) == (main, [])
    ((claim,),) = (page.claims for page in memory.inbox())
    assert (claim.flags, "kind: risk; expires: 2030-01-01" in claim.new.replace('"', "")) == (
        (),
        True,
    )

    minne(memory, "proposals", "take", claim.id)

    assert read(memory, done["path"]).endswith(
        "applies_to: [glaze]\n---\n\nNever glaze on Fridays. It stays wet.\n\n"
        "**Why:** The owner asked for this on 2026-08-17.\n\n"
        "**How to apply:** When working on `./glaze`.\n"
    )
    assert "[[project-never-glaze-on-fridays|" in read(memory, CATALOG)
    assert (memory.lint(), memory.search("glaze")[0].path) == ([], done["path"])
    assert memory.why("project-never-glaze-on-fridays")[0].proposal == done["proposal"]
    assert "Never glaze on Fridays" in minne(memory, "entries", "list").stdout
    fake_clock.advance(days=2000)
    assert (names(memory), memory.search("glaze")) == ([], [])


def test_a_near_duplicate_is_offered_and_updated_in_place(memory):
    write(memory.root, {VENT.path: VENT.render().replace("\n", "\r\n")})
    text = "Always open the vent of the kiln well before firing."
    offered = minne(memory, "remember", text)
    assert (offered.exit_code, memory.proposals()) == (1, [])
    assert "--update feedback-vent" in offered.stdout
    assert "says this already" in minne(memory, "remember", VENT.title.lower()).stdout

    minne(memory, "remember", text, "--update", "vent")
    assert memory.apply_all().refused == ()

    saved = (memory.root / VENT.path).read_bytes().decode()
    assert f"mine: kept\r\n---\r\n\r\n{text}\r\n\r\n**Why:** It cracked." in saved
    assert minne_json(memory, "remember", text, "--new", "--project", "loom", "--apply")["applied"]
    assert len(names(memory)) == 2


@pytest.mark.posix
def test_a_terminal_is_asked_whether_to_update(memory):
    commit(memory, files(VENT))
    words = ["-m", "minne_git", "--dir", str(memory.root), "remember", "Open the kiln vent first."]
    child = pexpect.spawn(sys.executable, words, encoding="utf-8", timeout=60)
    child.expect("Update it")
    child.sendline()
    child.expect(pexpect.EOF)
    assert memory.proposals()[0].pages == (VENT.path,)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_stacked_entries_are_applied_reverted_and_rejected_in_any_order(memory, order):
    rules = ["Drinks tea.", "Lives by the harbour."]
    listed = lambda: [r for r in rules if r[:-1] in read(memory, CATALOG)]  # noqa: E731
    ids = [memory.remember(rule).proposal for rule in rules]
    for done, at in enumerate(order, 1):
        memory.apply(ids[at])
        assert listed() == [rules[n] for n in sorted(order[:done])]
    memory.revert(ids[0])
    assert (listed(), memory.lint()) == (rules[1:], [])
    memory.revert(ids[1])
    assert not (memory.root / "entries").exists()

    ids = [memory.remember(rule).proposal for rule in rules]
    memory.reject(ids[order[0]])
    memory.apply(ids[order[1]])
    assert (listed(), memory.lint()) == ([rules[order[1]]], [])


def test_an_entry_that_the_owner_changed_meanwhile_keeps_their_words(memory):
    commit(memory, files(VENT))
    update = memory.remember("Shut the vent.", update="vent").proposal
    edit(memory, VENT.path, "Each firing.", "Only bisque.")
    memory.apply(update)
    assert "Shut the vent.\n\n**Why:** It cracked.\n\n**How to apply:** Only bisque." in read(
        memory, VENT.path
    )

    retirement, new = memory.retire("vent"), memory.remember("Drinks tea.")
    edit(memory, VENT.path, "Only bisque.", "Only glaze.")
    write(memory.root, files(entry("user-drinks-tea", "Drinks green tea only.")))
    assert [refusal.id for refusal in memory.apply_all().refused] == [retirement.id, new.proposal]
    assert (names(memory), names(memory, "retired")) == (["feedback-vent", "user-drinks-tea"], [])


def test_retiring_moves_an_entry_whole_and_can_be_undone(memory):
    commit(memory, files(VENT, entry("user-tea", "Drinks tea.")))
    proposal = minne_json(memory, "entries", "retire", "vent", "user-tea")
    assert proposal["summary"].startswith("Retire “Open the kiln vent")
    assert [len(page.claims) for page in memory.inbox()] == [1, 1]

    (taken,) = memory.decide(take=[VENT.path], drop=["entries/user-tea.md"]).applied

    assert read(memory, "entries/archive/feedback-vent.md") == VENT.render()
    assert (names(memory), memory.search("vent"), memory.proposals()) == (["user-tea"], [], [])
    assert "vent" not in read(memory, CATALOG)
    assert memory.log(VENT.path)[0].proposal == taken
    assert "retired already" in minne(memory, "entries", "retire", "feedback-vent").stderr
    memory.revert(taken)
    assert (read(memory, VENT.path), names(memory, "retired")) == (VENT.render(), [])


def test_superseding_retires_the_old_entry_in_the_same_proposal(memory):
    commit(memory, files(VENT))
    done = minne_json(memory, "remember", "Never vent.", "--supersedes", "vent", "--apply")
    assert "supersedes: [feedback-vent]" in read(memory, done["path"])
    assert (names(memory), names(memory, "retired")) == (["feedback-never-vent"], [VENT.name])


def test_promotion_puts_the_rule_where_it_lasts(memory):
    linked = entry("project-cone", "Fire to cone 6, see [[not-written-yet]].", project="Kiln")
    secret = entry("user-secret", "Hidden.", visibility="private")
    commit(memory, files(linked, secret, entry("user-tea", "Drinks tea.")))
    for name in ("cone", "tea"):
        assert minne(memory, "entries", "promote", name, "--apply").exit_code == 0
    assert "## Rules\n\n- Fire to cone 6, see not-written-yet. Why:" in read(memory, "wiki/kiln.md")
    assert read(memory, "profile.md").endswith("\n- Drinks tea.\n")
    assert "is private" in minne(memory, "entries", "promote", "secret").stderr
    assert (names(memory), errors(memory)) == (["user-secret"], [])


def test_a_declined_promotion_is_folded_into_the_why_line(memory, fake_clock):
    commit(memory, files(VENT, entry("user-tea", "Drinks tea.")))
    memory.reject(memory.promote("tea").id, reason="no")
    assert memory.proposals() == []

    minne(memory, "proposals", "reject", memory.promote("vent").id, "--reason", "too rare")
    memory.apply_all()
    why = "**Why:** It cracked. Declined on 2026-08-17: promoting it to"
    assert f"{why} Working rules (too rare).\n\n**How" in read(memory, VENT.path)

    memory.promote("vent", to="Kiln")
    memory.decide(drop=[VENT.path, "wiki/kiln.md"])
    memory.apply_all()
    assert f"{why} Kiln.\n\n**How" in read(memory, VENT.path)


def test_a_proposed_entry_can_be_edited_and_a_stale_catalog_mended(memory):
    done = memory.remember("Drinks tea.")
    memory.edit(done.proposal, lambda text: text.replace("tea\n", "cocoa\n"))
    memory.apply(done.proposal)
    assert "|Drinks cocoa]]" in read(memory, CATALOG)

    edit(memory, done.path, "category: User", "category: User\nexpires: soon")
    edit(memory, done.path, "cocoa", "milk")
    assert [found.code for found in memory.lint()] == ["catalog_stale", "entry_field_invalid"]
    memory.apply(memory.propose_repairs().id)
    assert "|Drinks milk]]" in read(memory, CATALOG)


def test_secrets_are_masked_and_bad_entries_refused(memory):
    done = minne(memory, "remember", "-", input="The login is KILN_API_TOKEN=q8Zr2Lx9Vb4Nt7Kd1Wm6")
    assert "Masked 1 secret" in done.stdout
    assert "q8zr2" not in git(memory, "log", "--all", "--patch").lower()
    for text, fields, said in [
        (" ", {}, "no rule"),
        ("x" * 9000, {}, "8,000 characters"),
        ("Tea.", {"type": "user", "why": "So."}, "one sentence"),
        ("Tea.", {"expires": "2001-01-01"}, "passed already"),
        ("Tea.", {"expires": "soon"}, "not one that Minne can read"),
        ("See ![](https://example.org/a.png)", {}, "would load"),
        ("Tea.", {"update": "../SCHEMA"}, "no entry"),
        ("Never tea.", {"agent": "one"}, "needs `why`"),
        ("Tea.", {"agent": "one", "apply": True}, "cannot apply"),
    ]:
        with pytest.raises(MinneError, match=said):
            memory.remember(text, **fields)
    assert len(memory.proposals()) == 1


def test_plugins_hear_of_an_entrys_proposals(memory, monkeypatch):
    heard = []
    monkeypatch.setattr(
        "minne_git.capture.events.announce",
        lambda event, found, _: heard.extend(event for _ in found),
    )
    memory.remember("Never rush.", apply=True)
    memory.reject(memory.promote("never-rush").id)
    memory.remember("Drinks tea.", agent="one")
    assert heard == ["opened", "applied", "opened", "opened", "opened"]
