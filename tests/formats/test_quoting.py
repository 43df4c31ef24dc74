import mistune
from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git.formats.citations import cited_in
from minne_git.markdown.links import find_links
from minne_git.markdown.quoting import as_plain_text, without_private
from tests.helpers import CITATION

pieces = [
    "[[",
    "]]",
    "`",
    "``",
    "\\",
    "a",
    " ",
    "sources/x",
    "<b>",
    "![a](https://x/y)",
    "[a](b.md)",
]
render = mistune.create_markdown(escape=False)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(pieces), max_size=8).map("".join))
def test_quoted_text_adds_no_link_citation_image_or_html(text):
    line = f"- “{as_plain_text(text)}” `{CITATION}`"

    assert list(find_links(line)) == []
    assert cited_in(line) == [CITATION]
    html = render(line)
    assert not any(tag in html for tag in ("<b>", "<img", 'href="b.md"'))
    assert f"<code>{CITATION}</code>" in html


def test_ordinary_words_code_and_web_links_stay_verbatim():
    text = "Use `a[0]` for 5% < 6%, see [#1](https://x.example/1) [sic]"
    assert as_plain_text(text) == text


def test_private_spans_are_blanked_and_lines_keep_their_numbers():
    assert without_private("a <Private>b\nc</private> d\n<private>e") == "a \n d\n"
