from dataclasses import replace

import pytest

from minne_git.formats.entries import (
    CATALOG,
    Entry,
    compose,
    free_name,
    is_private,
    read_entry,
    update_catalog,
)
from minne_git.formats.pages import Overlay
from minne_git.lint.entries import check_entries

RULE = Entry(
    "feedback",
    "Never fire: the kiln #2 at night",
    "`No` night firings",
    compose("Never fire at night.", "It tripped the fuse.", "When booking the kiln."),
    kind="warning",
    applies_to=("kiln/**", "a, b"),
    expires="2030-01-01",
    extra={"confidence": "0.5", "tags": ["x"]},
)
FOREIGN = """---
Title: 'Ask first'   # kept
description: >
  Ask before
  firing
category: User
Expiry: 2030-01-01
metadata:
  origin: {tool: other}
---

Ask first.
"""


def test_an_entry_round_trips_and_lints_clean():
    assert RULE.path == "entries/feedback-never-fire-the-kiln-2-at-night.md"
    parsed = Entry.parse(RULE.path, RULE.render())
    assert replace(parsed, name="") == RULE
    assert not list(check_entries({RULE.path: RULE.render().encode()}, [RULE.path]))


def test_a_change_leaves_every_other_key_as_it_was_written():
    entry = Entry.parse("entries/user-ask.md", FOREIGN)
    assert (entry.title, entry.description) == ("Ask first", "Ask before firing")
    assert entry.render() == FOREIGN
    changed = replace(entry, expires="", kind="fact").render()
    assert changed == FOREIGN.replace("Expiry: 2030-01-01\n", "").replace("}\n", "}\nkind: fact\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_entry_reads_the_same_however_it_was_saved(encoding):
    saved = ("\n" + FOREIGN).replace("\n", "\r\n").encode(encoding)
    assert read_entry("entries/user-a.md", saved) == Entry.parse("entries/user-a.md", FOREIGN)


@pytest.mark.parametrize(
    "lines",
    [
        "visibility: private\n---",
        'Visibility : "Private" # mine\n---',
        "visibility: privat\n---",
        "visibility: ▮▮▮\n---",
        "visibility:\n  - private\n---",
        "metadata:\n  visibility: private\n---",
        "metadata: {visibility: private}\n---",
        "visibility: public\nvisibility: private\n---",
        "private: true\n---",
        "visibility: private",
    ],
)
def test_what_may_be_meant_as_private_is(lines):
    assert is_private(f"---\ntitle: A\n{lines}\nText.\n")
    assert not is_private("---\ntitle: A\nvisibility: Team\n---\nvisibility: private\n")


def test_names_are_free_and_never_bare():
    assert free_name("user", "Tea", {"user-tea"}) == "user-tea-2"
    assert free_name("user", "?! <private>tea</private>", ()) == "user-entry"


def test_the_catalog_lists_what_is_neither_private_nor_retired():
    others = [
        Entry("user", "Hidden", "Hidden", "Hidden.", visibility="private"),
        Entry("user", "Old", "Old", "Old.", retired=True),
    ]
    files = Overlay({entry.path: entry.render().encode() for entry in [RULE, *others]})
    update_catalog(files)
    catalog = files.text(CATALOG)
    assert "## Feedback\n\n- [[feedback-never-fire" in catalog
    assert "Hidden" not in catalog
    assert "Old" not in catalog
    files.put(RULE.path, None)
    update_catalog(files)
    assert CATALOG not in files


def test_a_catalog_of_the_owners_own_is_left_alone():
    files = Overlay({CATALOG: b"Mine.\n", RULE.path: RULE.render().encode()})
    update_catalog(files)
    assert not files.changes
