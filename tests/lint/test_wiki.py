import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git.lint import layouts
from minne_git.lint.findings import introduced
from minne_git.lint.layouts import LintTarget, new_errors
from minne_git.shipped import template
from tests.helpers import CITATION, page

KILN = page("Kiln", f"- Fired on Monday. `{CITATION}`\n")
LOG = template("log.md")
LISTED = "- [[Kiln]] — About Kiln."
ENTRY = "---\ntitle: Likes tea\ndescription: A drink\ncategory: User\n---\n\nShe likes tea.\n"
SOURCES = {CITATION.partition("#")[0]: b"## Snapshot 1\n\n```text\n## Snapshot 9\n```\n"}
CLEAN = {
    "SCHEMA.md": "Rules.",
    "index.md": template("index.md").replace("Topics\n\n_(none yet)_", f"Topics\n\n{LISTED}"),
    "log.md": LOG,
    "wiki/kiln.md": KILN,
}
BREAKS = {
    "index_missing": {"index.md": None},
    "log_missing": {"log.md": None},
    "schema_missing": {"SCHEMA.md": None, "index.md": CLEAN["index.md"].replace("[[SCHEMA]]", "")},
    "frontmatter_invalid": {"wiki/kiln.md": KILN.replace("type:", "  type:")},
    "type_missing": {"wiki/kiln.md": KILN.replace("type: topic\n", "")},
    "type_unknown": {"wiki/kiln.md": KILN.replace("topic", "index")},
    "field_missing": {"wiki/kiln.md": KILN.replace("About Kiln.", "")},
    "field_invalid": {"wiki/kiln.md": KILN.replace("d: 2026-08-17", "d: Monday")},
    "duplicate_title": {"wiki/kiln.md": KILN + "[[oven]]", "wiki/oven.md": page("KILN")},
    "broken_link": {"wiki/kiln.md": KILN + "[[Oven]]"},
    "citation_invalid": {"wiki/kiln.md": KILN + "`sources/2026-08-17/mail.md`"},
    "citation_missing": {"wiki/kiln.md": KILN + "`sources/2020-01-01/0000-gone.md#1`"},
    "log_entry_invalid": {"log.md": LOG + "\n## yesterday\n"},
    "log_pass_unknown": {"log.md": LOG + "\n## 2026-08-17T14:31:07+02:00 — tidy\n"},
    "no_sources": {"wiki/kiln.md": page("Kiln", sources=())},
    "orphan": {"wiki/oven.md": page("Oven"), "log.md": LOG + "\n[[oven]] [[gone]]\n"},
    "broken_anchor": {"wiki/kiln.md": KILN + "[[#Gone]]"},
    "link_by_title": {"wiki/kiln.md": KILN + "[[The oven]]", "wiki/oven.md": page("The oven")},
    "link_splits_cell": {"wiki/kiln.md": KILN + "\n| a |\n|---|\n| [[kiln|Kiln]] |\n"},
    "index_stale": {"index.md": CLEAN["index.md"].replace("About Kiln.", "It was new.")},
    "snapshot_missing": {"wiki/kiln.md": KILN.replace("#1`", "#9`")},
    "date_impossible": {"wiki/kiln.md": KILN.replace("d: 2026-08-17", "d: 2026-02-30")},
    "conflict_marker": {"wiki/kiln.md": KILN + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"},
    "name_collision": {"files/café.png": "", "files/Cafe\u0301.png": ""},
    "name_unportable": {"files/aux.png": ""},
    "policy_invalid": {"minne.yaml": "lint:\n  severity:\n    orphans: off\n"},
    "entry_name_invalid": {"entries/note-tea.md": ENTRY},
}


def wiki_with(changes):
    files = {path: text for path, text in (CLEAN | changes).items() if text is not None}
    return {p: text.encode() if isinstance(text, str) else text for p, text in files.items()}


def lint(changes):
    return layouts.lint("wiki", LintTarget(wiki_with(changes), SOURCES.get))


def brought(before, after):
    old, new = wiki_with(before), wiki_with(after)
    changed = sorted({path for path, _ in old.items() ^ new.items()})
    found = new_errors("wiki", LintTarget(old, SOURCES.get), LintTarget(new, SOURCES.get), changed)
    return [(error.code, error.path) for error in found]


def test_a_clean_wiki_has_no_findings():
    assert lint({}) == []


@pytest.mark.parametrize("code", BREAKS)
def test_each_break_gives_its_code_and_no_other(code):
    assert {found.code for found in lint(BREAKS[code])} == {code}


def test_a_link_resolves_by_name_or_path_in_any_case():
    links = "[[Oven]] [[wiki/oven|it]] `[[code]]`\n```\n[[fenced]]\n```\n"
    assert lint({"wiki/kiln.md": KILN + links, "wiki/oven.md": page("The oven")}) == []


def test_frontmatter_as_obsidian_rewrites_it_is_clean():
    rewritten = KILN.replace(f"[{CITATION}]", f"\n  - {CITATION}\naliases:\ncssclasses:")
    assert lint({"wiki/kiln.md": rewritten}) == []


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.rstrip("\n").encode(),
    ],
)
def test_findings_do_not_depend_on_how_a_page_was_saved(save):
    broken = KILN + "[[Oven]]\n"

    (found,) = lint({"wiki/kiln.md": save(broken)})

    assert [found] == lint({"wiki/kiln.md": broken})
    assert (found.code, found.line) == ("broken_link", 12)


def test_only_new_errors_count_as_introduced():
    before = lint({"wiki/kiln.md": KILN + "[[Old]]\n"})
    after = lint({"wiki/kiln.md": KILN + "[[New]]\n[[Old]]\n"})

    assert [found.line for found in introduced(before, after)] == [12]


def test_of_all_the_kinds_of_link_only_the_missing_heading_is_reported():
    links = "[[kiln#Costs]] [[kiln#^q1]] [[#Costs]] [[kiln.md]] ![[plan.png]] [[glaze v2.4]]\n"
    body = f"## Costs\n\nFour hundred. ^q1\n\n{links}[[kiln#Gone]]\n"
    files = {"files/plan.png": b"\0", "wiki/glaze v2.4.md": page("Glaze")}

    assert list(map(str, lint(files | {"wiki/kiln.md": page("Kiln", body)}))) == [
        "wiki/kiln.md:16: warning broken_anchor this page has no heading `Gone`"
    ]


def test_a_link_in_code_does_not_rescue_an_orphan_but_a_markdown_link_does():
    pages = {"wiki/oven.md": page("Oven"), "wiki/shelf.md": page("Shelf")}
    (found,) = lint(pages | {"wiki/kiln.md": KILN + "`[[oven]]` [shelf](shelf.md)"})
    assert (found.code, found.path) == ("orphan", "wiki/oven.md")


def test_impossible_dates_are_found_in_the_log_and_in_citations():
    log = LOG + "\n## 2026-08-17T25:00:00Z — sync\n\n`sources/2026-13-01/1400-mail.md#1`\n"
    assert [(f.code, f.line) for f in lint({"log.md": log})] == [
        ("date_impossible", 11),
        ("date_impossible", 13),
    ]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("severity: {broken_link: Warning, orphan: error}", ["error", "warning"]),
        ("severity: {orphan: off}", ["error"]),
        ("ignore: [wiki/drafts]", []),
        ("ignore: ['**/ov*.md']", []),
        ("ignore: ['oven.md': [broken_link]]", ["warning"]),
        ("ignore: ['wiki/*.md', wiki/draft]", ["warning", "error"]),
    ],
)
def test_the_policy_sets_severities_and_ignores(policy, expected):
    files = {"wiki/drafts/oven.md": page("Oven", "[[Gone]]"), "minne.yaml": f"lint:\n  {policy}"}
    assert [found.severity for found in lint(files)] == expected


@pytest.mark.parametrize(
    "policy",
    ["lint: [", "lint: yes", "lint: {ignores: a}", "lint: {severity: {orphan: loud}}", "- lint"],
)
def test_a_policy_that_cannot_be_understood_is_a_finding(policy):
    assert [found.code for found in lint({"minne.yaml": policy})] == ["policy_invalid"]


def test_old_errors_are_not_new_after_a_rename_a_new_guess_or_a_stricter_policy():
    old = {"wiki/oven.md": page("Oven", "[[shelves]] [[#Gone]]")}
    strict = {"minne.yaml": "lint: {severity: {broken_anchor: error}}"}

    assert brought(old, {"wiki/stove.md": old["wiki/oven.md"]}) == []
    assert brought(old, old | {"wiki/shelve.md": page("Shelve")}) == []
    assert brought(old, old | strict) == []
    assert brought(old, old | {"wiki/copy.md": page("Copy", "[[shelves]]")}) == [
        ("broken_link", "wiki/copy.md")
    ]


def test_an_edit_is_blamed_for_what_it_breaks_in_other_pages():
    pages = {"wiki/a.md": page("First", "## Costs\n"), "wiki/b.md": page("B", "[[First#Costs]]")}
    strict = pages | {"minne.yaml": "lint: {severity: {broken_anchor: error}}"}

    assert brought(pages, pages | {"wiki/a.md": page("Other")}) == [("broken_link", "wiki/b.md")]
    assert brought(strict, strict | {"wiki/a.md": page("First")}) == [
        ("broken_anchor", "wiki/b.md")
    ]


some_pages = st.dictionaries(
    st.sampled_from(["wiki/a.md", "wiki/A.md", "wiki/b.md", "wiki/x/a.md", "wiki/X", "Wiki"]),
    st.builds(
        page,
        st.sampled_from(["One", "'ONE'", "One two", "Index", "'It''s'", "It's"]),
        st.sampled_from(["", "[[a]]", "[[One]]", "[b](b.md)", "[[Gone]]"]),
    ),
    max_size=3,
)


@settings(max_examples=200)
@given(some_pages, some_pages)
def test_judging_only_a_changes_files_gives_what_judging_everything_does(before, changes):
    everything = introduced(lint(before), lint(before | changes))
    assert brought(before, before | changes) == [(found.code, found.path) for found in everything]
