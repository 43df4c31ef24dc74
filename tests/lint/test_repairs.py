import codecs

import pytest

from minne_git.lint import layouts
from minne_git.lint.repairs import safe_repairs
from minne_git.shipped import template
from tests.helpers import commit, git, minne, minne_json, page, read, write
from tests.lint.test_wiki import CLEAN, KILN, LISTED, SOURCES, wiki_with

BERG = page("Ingrid Berg").replace("type:", "aliases: [The boss]\ntype:")


def repaired(changes):
    files = wiki_with(changes)
    files |= safe_repairs(files)
    assert safe_repairs(files) == {}
    return {path: data.decode() for path, data in files.items()}, layouts.lint(
        "wiki", layouts.LintTarget(files, SOURCES.get)
    )


def test_a_clean_wiki_needs_no_repair():
    assert safe_repairs(wiki_with({})) == {}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[[Ingrid Berg]]", "[[ingrid-berg|Ingrid Berg]]"),
        ("[[ingrid_berg#Ingrid Berg|her]]", "[[ingrid-berg#Ingrid Berg|her]]"),
        ("[[the boss]]", "[[ingrid-berg|the boss]]"),
        ("![[people/ingrid-berg]]", "![[ingrid-berg]]"),
        ('[her](old/Ingrid%20Berg.md "x")', '[her](ingrid-berg.md "x")'),
        ("\na|b\n-|-\n[[Ingrid Berg]]|", "\na|b\n-|-\n[[ingrid-berg\\|Ingrid Berg]]|"),
        ("\na|b\n-|-\n[[ingrid-berg|her]]|", "\na|b\n-|-\n[[ingrid-berg\\|her]]|"),
    ],
)
def test_a_link_with_one_clear_match_is_repointed_and_reads_as_before(written, expected):
    files, left = repaired({"wiki/kiln.md": KILN + written, "wiki/ingrid-berg.md": BERG})
    assert (files["wiki/kiln.md"], left) == (KILN + expected, [])


@pytest.mark.parametrize(
    "link", ["[[kiln-permit|the permit]]", "[[Kiln!]]", "[[ingrid-borg]]", "[[The boss]]"]
)
def test_a_link_is_never_pointed_at_its_own_page_a_near_name_or_one_of_two(link):
    pages = {"wiki/ingrid-berg.md": BERG, "wiki/other.md": BERG.replace("Ingrid Berg", "Other")}

    files, left = repaired(pages | {"wiki/kiln.md": KILN + link})

    assert files["wiki/kiln.md"] == KILN + link
    assert [found.code for found in left] == ["broken_link"]


def test_the_index_gains_orphans_and_loses_what_is_stale_but_not_the_owners_lines():
    own = "\n## Mine\n\n- [[kiln]] — the hot one\n- [[gone]] — to write again\n"
    lines = "- [[Kiln]] — It was new.\n- [[gone|Gone]] — Deleted.\n- [[tuva|Tuva]] — About Tuva."
    pages = {"wiki/tuva.md": page("Tuva", type="person"), "wiki/oven.md": page("Oven")}

    files, left = repaired(pages | {"index.md": CLEAN["index.md"].replace(LISTED, lines) + own})

    expected = CLEAN["index.md"].replace(LISTED, f"{LISTED}\n- [[oven|Oven]] — About Oven.")
    expected = expected.replace("_(none yet)_", "- [[tuva|Tuva]] — About Tuva.", 1)
    assert files["index.md"] == expected + own
    assert [found.message for found in left] == ["[[gone]] matches no file"]


def test_a_section_that_loses_its_last_line_says_so():
    files, left = repaired({"wiki/kiln.md": None})
    assert (files["index.md"], left) == (template("index.md"), [])


def test_what_the_policy_silences_is_not_repaired():
    policy = "lint: {severity: {link_by_title: off}, ignore: [wiki/drafts]}"
    pages = {
        "wiki/kiln.md": KILN + "[[Ingrid Berg]]",
        "wiki/drafts/a.md": page("A", "[[the boss]]"),
    }
    files = wiki_with(pages | {"wiki/ingrid-berg.md": BERG, "minne.yaml": policy})
    assert safe_repairs(files) == {}


@pytest.mark.parametrize(
    "save", [str.encode, lambda t: codecs.BOM_UTF8 + t.encode(), lambda t: t.encode("utf-16")]
)
@pytest.mark.posix
def test_in_a_folder_fix_touches_no_other_byte(tmp_path, save):
    text = "a  \r\n`[[oslo-trip]]`\r\nTo [[oslo-trip]].\n\r\n\tend"
    write(tmp_path, {"Note.md": save(text), "Oslo trip.md": ""})
    (tmp_path / "Note.md").chmod(0o600)

    assert minne_json(tmp_path, "lint", "--layout", "vault", "--fix") == []

    expected = text.replace("To [[", "To [[Oslo trip|")
    assert (tmp_path / "Note.md").read_bytes() == save(expected)
    assert (tmp_path / "Note.md").stat().st_mode & 0o777 == 0o600


def test_in_a_memory_fix_makes_one_proposal_and_changes_no_page(memory):
    commit(memory, {"wiki/kiln.md": KILN + "[[The boss]]", "wiki/ingrid-berg.md": BERG})
    main = git(memory, "rev-parse", "main")

    first, _ = (minne(memory, "lint", "--fix") for _ in range(2))

    (proposal,) = memory.proposals()
    assert proposal.id in first.stderr
    assert (git(memory, "rev-parse", "main"), git(memory, "status", "--short")) == (main, "")
    assert minne(memory, "lint", "--fix", "--layout", "vault").stderr.count("is a memory") == 1
    memory.apply(proposal.id)
    assert {found.code for found in memory.lint()} == {"citation_missing"}
    assert "— lint" in read(memory, "log.md")
