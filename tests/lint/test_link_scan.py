import sys
from urllib.parse import unquote

import mistune
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git.formats.snapshots import parse_source
from minne_git.lint.citations import snapshot_numbers
from minne_git.markdown import frontmatter
from minne_git.markdown.links import (
    find_links,
    link_to,
    place_links,
    possible_destinations,
    rewrite_links,
    unlinked,
)


def _wikilink(inline, found, state):
    state.append_token({"type": "wikilink", "raw": found["inside"]})
    return found.end()


reference = mistune.create_markdown(renderer="ast", plugins=["table"])
reference.inline.register(
    "wikilink",
    r"!?\[\[(?P<inside>[^\[\]\n]+)\]\]",
    _wikilink,
    before="link",
    start_chars=["!", "["],
)


def reference_targets(tokens):
    for token in tokens:
        if token["type"] == "wikilink":
            yield token["raw"].replace("\\|", "|").partition("|")[0].partition("#")[0]
        yield from reference_targets(token.get("children", ()))
        if token["type"] in ("link", "image") and "://" not in token["attrs"]["url"]:
            yield unquote(token["attrs"]["url"]).partition("#")[0]


def targets(text):
    return [placed.link.target for placed in place_links(text)]


words = st.sampled_from(
    [
        *("[[a]]", "[[b|label]]", "![[c.png]]", "[[d#Heading]]", "\\[[e]]", "[[open", "shut]]"),
        *("[f](f.md)", "![g](<g h.png>)", '[i](i%20j.md "title")', "[web](https://x.example/k)"),
        *("`", "``", "`[[code]]`", "\\`", "word", "*word*", "x<!-- [[note]] -->", "[sic]"),
    ]
)
lines = st.lists(words, min_size=1, max_size=5).map(" ".join).map("x {}".format)
cells = st.sampled_from(["[[a]]", "[[b\\|label]]", "`[[code]]`", "word", "[f](f.md)"])


def prefixed(first, rest):
    return lambda text: first + text.replace("\n", "\n" + rest)


leaves = st.one_of(
    st.lists(lines, min_size=1, max_size=3).map("\n".join),
    lines.map("## {}".format),
    lines.map("{}\n===".format),
    lines.map("word\n\n    {}".format),
    lines.map("```python\n{}\n```".format),
    lines.map("~~~\n```\n{}\n~~~".format),
    lines.map("````\n```\n{}\n```\n````".format),
    lines.map("<!--\n{}\n\n[[note]] -->".format),
    lines.map("<div>\n{}\n</div>".format),
    st.tuples(cells, cells).map(lambda pair: "| a | b |\n|---|---|\n| {} | {} |".format(*pair)),
    st.just("***"),
)
documents = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("\n\n".join),
        inner.map(prefixed("> ", "> ")),
        inner.map(prefixed("- x\n\n  ", "  ")),
        inner.map(prefixed("10. x\n\n    ", "    ")),
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(documents)
def test_the_scan_finds_the_links_that_mistune_finds(text):
    assert targets(text) == list(reference_targets(reference(text + "\n")))


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"[[]]|#`\\a \n", "[[", "]]", "[[a]]"]), max_size=12).map("".join))
def test_the_quick_scan_misses_no_wikilink(text):
    exact = {text[p.start + 2 : p.end - 2].partition("|")[0] for p in place_links(text)}
    assert exact <= set(possible_destinations(text))


@settings(max_examples=500)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a: ", "b: ", "c: ", "c:", "- ", "# "]),
            st.lists(st.sampled_from([*"x[]\"', ~\\", ", ", "null", "[x]", "[x, y]"]), max_size=3),
        ),
        max_size=3,
    )
)
def test_the_frontmatter_shortcut_reads_what_the_parser_reads(rows):
    def outcome(read):
        try:
            return read("---\n" + "".join(k + "".join(v) + "\n" for k, v in rows) + "---\n")
        except frontmatter.FrontmatterError as error:
            return str(error)

    parsed = outcome(lambda text: {k: f.value for k, f in frontmatter.parse(text).items()})
    assert outcome(frontmatter.values) == parsed


@given(st.lists(st.sampled_from(["## Snapshot 9", "```", "``", "", "text"]), max_size=6))
def test_snapshots_are_counted_as_they_are_read(captured):
    texts = {1: "\n".join(captured), 3: "last"}
    data = "".join(f"\n## Snapshot {n}\n\n````text\n{t}\n````\n" for n, t in texts.items()).encode()
    read = parse_source("sources/2026-08-17/1400-mail.md", data).snapshots
    assert snapshot_numbers(data) == set(read) == {1, 3}


@pytest.mark.parametrize(
    "text",
    [
        "```\n[[3, 5]]\n```",
        "Write `[[sample]]` like so.",
        "````\n```\n[[inner]]\n```\n[[between]]\n````",
        "A span `that\n[[runs]] on` here.",
        "%% [[aside]] %% and\n%%\n\n[[long aside]]\n\n%%",
        "$$\n[[1, 2]]\n$$ and $[[x]]$",
        "<code>[[x]]</code> <img alt='[[y]]'>",
        "As in [[1]](https://x.example), [[1, 2], [3, 4]] and [[ ]].",
        "[later]: tomorrow\n[^1]: notes.md\n[//]: # (a comment)",
        "<% tp.file.include('[[x]]') %>",
    ],
)
def test_code_comments_and_lookalikes_hold_no_links(text):
    assert targets(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "- one\n    - two\n\t\t- [[a]]",
        "- one\n\n\t[[a]]",
        "> ```\n> never closed\n\n[[a]]",
        "It costs $5 at [[a]], or $6.",
        "A 100%% match: [[a]]",
        "An odd ` here.\n\n[[a]] and ` there.",
        "[[a|see [1] and `this`]]",
        '---\nup: "[[a]]"\nnote: not [[b]]\n---\n',
    ],
)
def test_links_are_found_next_to_what_could_hide_them(text):
    assert targets(text) == ["a"]


def test_a_line_taken_out_of_its_list_is_not_code():
    assert unlinked("        - see [[kiln|the kiln]]") == "        - see the kiln"


def test_a_pipe_is_escaped_in_table_cells_and_only_there():
    text = "[[a\\|A]]\n\nx | y\n--|--\n[[a\\|A]] | [[a]]\n\n| not a table [[a]]\n"

    assert {(link.target, link.label) for link in find_links(text)} == {("a", "A"), ("a", "")}
    assert rewrite_links(text, lambda link: link_to("b.md", "B")) == (
        "[[b|B]]\n\nx | y\n--|--\n[[b\\|B]] | [[b\\|B]]\n\n| not a table [[b|B]]\n"
    )


@pytest.mark.parametrize("piece", ["[", "[[a", "]", " ", "> ", "`` `", "<!--", "[a]("])
def test_ten_times_the_hostile_text_takes_ten_times_the_steps(piece):
    """This counts calls. The benchmark times a megabyte, which covers the regexes too."""

    def steps(size):
        text, calls = f"[[a]] x\n{piece * size}x\n# {piece * size}", []
        sys.setprofile(lambda *event: calls.append(None))
        try:
            assert targets(text)[0] == "a"
        finally:
            sys.setprofile(None)
        return len(calls)

    steps(10)
    assert steps(3000) <= 11 * steps(300)


@pytest.mark.parametrize("piece", ["[", " "])
def test_a_link_is_found_after_a_megabyte_of_brackets_or_spaces(piece):
    assert targets(f"# x{piece * 1_000_000}x [[a]]") == ["a"]
