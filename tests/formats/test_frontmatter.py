import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from minne_git.markdown import frontmatter

EMPTY = "---\n---\nbody\n"
printable = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from(" \n\t"))


@pytest.mark.parametrize(
    "value",
    ["Kiln: phase two", "No", "1984", "Room #4 key", "0700", "14:31", "null", "[x]", "a, b"],
)
def test_a_value_reads_back_as_the_same_string_here_and_in_yaml(value):
    text = frontmatter.update(EMPTY, {"title": value, "aliases": [value, "Ekre, Tuva"]})

    expected = {"title": value, "aliases": [value, "Ekre, Tuva"]}
    assert frontmatter.values(text) == expected
    assert yaml.safe_load(text.split("---\n")[1]) == expected


@given(printable, st.lists(printable.filter(bool), max_size=4))
def test_any_text_round_trips(title, items):
    fields = {"title": title, "aliases": items}
    assert frontmatter.values(frontmatter.update(EMPTY, fields)) == fields


def test_bare_values_stay_strings():
    text = "---\nhour: 0700\nnote: fixes issue #3\nit: 'it''s'\nnone: ~\n---\n"
    expected = {"hour": "0700", "note": "fixes issue #3", "it": "it's", "none": None}
    assert frontmatter.values(text) == expected


def test_changing_one_key_leaves_every_other_line_as_written():
    text = "---\n# mine\ntitle:   'Kiln'\nsources:\n  - a\ncssclasses:\n---\nbody"

    changed = frontmatter.update(text, {"title": "Kiln", "sources": ["a", "b"]})

    assert changed == text.replace("  - a\n", "  - a\n  - b\n")


@pytest.mark.parametrize(
    ("block", "reason", "line"),
    [
        ("a: 1\na: 2", "twice", 3),
        ("a:\n  b: 1", "nesting", 3),
        ('a: "open', "never closed", 2),
        ("a: [x", "never closed", 2),
        ("a:b", "no key", 2),
    ],
)
def test_an_invalid_block_names_its_line(block, reason, line):
    with pytest.raises(frontmatter.FrontmatterError, match=reason) as raised:
        frontmatter.parse(f"---\n{block}\n---\n")
    assert raised.value.line == line
