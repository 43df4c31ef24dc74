from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git.markdown import frontmatter
from minne_git.markdown.document import (
    is_heading,
    lines_in,
    parse_document,
    parse_lines,
    render,
    unwrapped,
)
from minne_git.markdown.line_roles import line_roles, parsed_roles
from minne_git.markdown.scan import find_prose, read_prose

NOTE = """\
Board
=====

## Roof

We agreed that we will not
replace the roof this year.

1. Ask for offers from at least
   three local firms.
  - One is in Alta.
        - It is the cheapest.

```sh
# not a heading

- not an item
```

#todo call them
"""
LINES = ["", "", "text", "  more", "# One", "## Two", "- item", "  - inner", "1. first", "> quote"]
ODD_LINES = ["```", "  ```", "~~~", "---", "===", "-", ">", "\t- tab", "<div>", "\u00a0", "> # q"]
ODD_LINES += ["<pre>", "</pre>", "    run()", "It is a line that was cut off", "- and ends."]


def shape(block):
    return [(child.kind, child.prose[:60], *shape(child)) for child in block.children]


def test_paragraphs_and_items_are_whole_and_nested():
    (board,) = parse_document(NOTE).children
    (roof,) = board.children

    assert [(board.level, board.content), (roof.level, roof.content)] == [(1, "Board"), (2, "Roof")]
    assert [block.line for block in roof.children] == [6, 9, 14, 20]
    assert shape(roof)[:2] == [
        ("paragraph", "We agreed that we will not replace the roof this year."),
        (
            "item",
            "Ask for offers from at least three local firms.",
            ("item", "One is in Alta.", ("item", "It is the cheapest.")),
        ),
    ]
    assert [block.kind for block in roof.children[2:]] == ["code", "paragraph"]


def test_each_line_knows_its_headings():
    paths = {line.text: [heading.content for heading in line.headings] for line in lines_in(NOTE)}

    assert paths["====="] == ["Board"]
    assert paths["# not a heading"] == paths["#todo call them"] == ["Board", "Roof"]


def test_only_a_heading_is_a_heading():
    assert all(map(is_heading, ["# Roof", "Roof\n----"]))
    assert not any(map(is_heading, ["#todo", "# Roof\nIt leaks.", "It leaks.\n---", "- # Roof"]))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES + ODD_LINES), max_size=12))
def test_any_text_renders_back_unchanged(lines):
    text = "".join(f"{line}\n" for line in lines)

    assert render(parse_document(text)) == render(parse_lines(text)) == text
    assert unwrapped(text).replace("\n", " ") == text.replace("\n", " ")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*LINES, "```\n# code\n```", "\nTitle\n-----"]), max_size=12))
def test_the_hooks_scan_finds_the_same_headings(lines):
    text = "".join(f"{line}\n" for line in lines)

    modelled = [(block.level, block.content) for block in parse_lines(text).walk() if block.level]

    assert [(prose.level, prose.title) for prose in find_prose(text) if prose.level] == modelled


def test_any_tools_frontmatter_is_read_and_updated_key_by_key():
    text = "---\nbad line\nnested:\n  a: 1\nlong: >\n  two\n  lines\nhour: 0700 \n---\nBody\n"

    assert frontmatter.read(text) == {"nested": "a: 1", "long": "two lines", "hour": "0700"}
    assert frontmatter.update(text, {"long": "one", "hour": "0700"}) == text.replace(
        ">\n  two\n  lines", "one"
    )


@settings(max_examples=500)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["- ", "- ", "# ", "### ", "\n", ""]),
            st.sampled_from(["a", "**a", "~~a", "[a]: ", "2026-", "_(", ""]),
            st.text("a -#>*=`~1.<|", max_size=3),
        )
    )
)
def test_the_quick_reading_of_a_plain_page_agrees_with_the_full_one(parts):
    body = "".join(f"{''.join(part)}\n" for part in parts) + "\n"

    assert line_roles(body) == parsed_roles(body)
    assert find_prose(body) == read_prose(body)
