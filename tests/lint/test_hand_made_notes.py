import codecs
from datetime import date

import pytest

from minne_git.formats.pages import read_page
from minne_git.lint import layouts
from minne_git.lint.repairs import repair
from tests.helpers import minne, read, write
from tests.lint.test_wiki import SOURCES, wiki_with

NOTE, TODAY = "wiki/Glaze tests.md", date(2026, 8, 17)


def repairs(changes):
    return repair("wiki", layouts.LintTarget(wiki_with({}) | changes), TODAY)


def mended(data, path=NOTE):
    changes = {path: data} | repairs({path: data})
    assert repairs(changes) == {}
    findings = layouts.lint("wiki", layouts.LintTarget(wiki_with({}) | changes, SOURCES.get))
    assert {found.code for found in findings} <= {"no_sources"}
    return changes[path]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
def test_every_byte_of_the_note_is_kept(mark, encoding, end):
    text = f"# Blå glaze{end}{end}It runs: badly. Twice.  \n\r\n\tend"
    block = (
        '---\ntitle: Blå glaze\ntype: topic\nsummary: "It runs: badly."\n'
        "sources: []\nlast_updated: 2026-08-17\n---\n\n"
    )
    expected = mark + (block.replace("\n", end) + text).encode(encoding)
    assert mended(mark + text.encode(encoding)) == expected


@pytest.mark.parametrize(
    ("text", "title", "summary"),
    [
        ("", "Glaze tests", "Glaze tests"),
        ("# Kiln\n\n- [ ] Ask about [[kiln|the oven]]\n", "Glaze tests", "Ask about the oven"),
        ("```\ncode\n```\n\n#todo\n\nIt is blue.", "Glaze tests", "It is blue."),
        ("<private>\n# Debts\nOwe 40.\n</private>\n%% no %%\n\nBlue.", "Glaze tests", "Blue."),
        ("---\nprivate: true\n---\n# Debts\n\nOwe 40.", "Glaze tests", "Glaze tests"),
    ],
)
def test_the_title_is_free_and_the_summary_shows_nothing_hidden(text, title, summary):
    page = read_page(mended(text.encode()))
    assert (page.title, page.summary) == (title, summary)


def test_properties_that_the_owner_wrote_stay():
    start, end = b"---\r\ntags:\r\n  - clay\r\ntype: person\r\n", b"---\r\nShe fires."
    data = mended(start + end)
    assert (data.startswith(start), data.endswith(end)) == (True, True)
    assert (read_page(data).type, read_page(data).summary) == ("person", "She fires.")


def test_a_note_named_for_a_day_among_the_daily_logs_is_one():
    assert read_page(mended(b"Fired.", "wiki/daily/2026-08-01.md")).type == "daily"


@pytest.mark.parametrize(
    "data",
    [b"Bl\xe5", b"---\ntitle: A\n", b"\n---\ntitle: A\n---\n", b"---\ntype: meeting\n---\n"],
)
def test_what_cannot_be_read_or_is_of_another_type_is_left(data):
    assert repairs({NOTE: data}) == {}


def test_what_the_policy_ignores_is_left():
    assert repairs({NOTE: b"Blue.", "minne.yaml": b"lint: {ignore: [Glaze*]}"}) == {}


def test_in_a_memory_it_is_proposed_and_then_listed(memory):
    text = b"# Glaze\r\n\r\nIt runs.\r\n"
    write(memory.root, {NOTE: text})

    minne(memory, "lint", "--fix")
    assert (memory.root / NOTE).read_bytes() == text
    (claim,) = memory.inbox()[0].claims
    assert claim.new.endswith("of a page (title: Glaze; type: topic; summary: It runs.)")
    assert (claim.old, claim.flags) == (None, ())
    memory.decide(take=[claim.id])

    assert (memory.root / NOTE).read_bytes().endswith(b"---\r\n\r\n" + text)
    assert "|Glaze]] — It runs." in read(memory, "index.md")
    assert [found.code for found in memory.lint()] == ["no_sources"]
