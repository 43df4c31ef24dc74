import re
from pathlib import Path

import pytest

from minne_git.lint.findings import SEVERITIES
from minne_git.lint.layouts import LintTarget, lint
from tests.helpers import git, minne, minne_json, write

VAULT = {
    "Home.md": "# Home\n\n## Q&A: what *now*?\n\n### Deep\n\nText. ^a1\n\nOld style\n---\n",
    "Trips/Oslo trip.md": "# Oslo\n",
    "Trips/2026/Plan.md": "## New\n",
    "Work/Plan.md": "## Old\n",
    "sources/Paper.md": "",
    "files/map 1.png": "\0",
    "LICENSE": "",
}
FEEDBACK = (
    "---\ntitle: Run the tests first\ndescription: Settles the order\ncategory: Feedback\n---\n\n"
    "Run them before a push.\n\n**Why:** A push broke main.\n**How to apply:** See [[unwritten]].\n"
)
RECORD = (
    "---\nid: build/use-make\nkind: memory\ntype: decision\ntitle: Use make\nconfidence: 0.9\n"
    "timestamp: 2026-08-17T14:31:07Z\napplies_to:\n  - src/**\nretention: {}\n---\n\n# Use make\n"
)
PROPOSAL = (
    "---\nid: p1\nkind: proposal\ntype: fact\nlane: semantic\ntitle: A\ndescription: B\n"
    "timestamp: 2026-08-17T14:31:07Z\nstatus: proposed\nsensitivity: repo-safe\n"
    "scope:\n  kind: repo\nproposal:\n  action: create\n  proposed_by: agent\n"
    "  proposed_at: 2026-08-17T14:31:07Z\n---\n\n# A\n"
)


def findings(layout, files):
    encoded = {p: text.encode() if isinstance(text, str) else text for p, text in files.items()}
    return lint(layout, LintTarget(encoded))


def codes(layout, files):
    return [found.code for found in findings(layout, files)]


@pytest.mark.parametrize(
    "link",
    [
        *("[[home]]", "[[/Home]]", "[[Trips/Oslo trip|x]]", "[[2026/Plan#New]]", "[[Plan#Old]]"),
        *("[[../Home]]", "[[./Plan.md]]", "![[map 1.png|200]]", "![[map 1.png#x]]", "[[Paper]]"),
        *("[[Home#Q&A what now]]", "[[Home#Home#Deep]]", "[[Home#^A1]]", "[[Home#Old style]]"),
        *("[x](../Trips/Oslo%20trip.md)", "[x](<Oslo trip>)", "[x](../Home.md#qa-what-now)"),
        *("[x](../Trips)", "[x](../LICENSE)", "[x](/about/)", "[x](mailto:a@b.example)", "[x](#)"),
        *("![x](../files/map%201.png?raw=true)", "[[{{date}}]]", "[x]: ../Home.md"),
    ],
)
def test_a_link_that_works_is_not_reported(link):
    assert findings("vault", VAULT | {"Work/Note.md": link}) == []


@pytest.mark.parametrize(
    ("link", "ending"),
    [
        ("[[Hoem]]", "broken_link [[Hoem]] matches no file; did you mean [[Home]]?"),
        ("[[Old/Oslo trip]]", "did you mean [[Oslo trip]]?"),
        ("[[Trips/2025]]", "broken_link [[Trips/2025]] matches no file"),
        ("[[/Oslo trip]]", "did you mean [[Oslo trip]]?"),
        ("![[map 2.png]]", "broken_link [[map 2.png]] matches no file"),
        ("[x](../gone.md)", "broken_link (../gone.md) matches no file"),
        ("[x]: gone.md", "broken_link (gone.md) matches no file"),
        ('---\nup: ["[[Gone]]"]\n---\n', "broken_link [[Gone]] matches no file"),
        ("[[Home#Deeep]]", "Home.md has no heading `Deeep`; did you mean `Deep`?"),
        ("[[Home#Deep#Home]]", "has no heading `Deep#Home`"),
        ("[[Plan#New]]", "broken_anchor Plan.md has no heading `New`"),
        ("[x](../Home.md#gone)", "has no heading `gone`"),
        ("[[Home#^zz9]]", "has no block `^zz9`"),
        ("---\ncreated: 2025-02-29\n---\n", "date_impossible 2025-02-29 is not a real date"),
        (b"caf\xe9", "this line is not valid UTF-8; save it with the UTF-8 encoding"),
    ],
)
def test_a_break_is_reported_once(link, ending):
    (found,) = findings("vault", VAULT | {"Work/Note.md": link})
    assert str(found).endswith(ending)


def test_a_vault_may_show_conflict_markers_in_code_and_use_a_question_mark():
    (found,) = findings("vault", {"Why?.md": "```\n<<<<<<< HEAD\n>>>>>>> x\n```\n"})
    assert (found.code, found.severity) == ("name_unportable", "warning")


def test_entries_that_follow_the_standard_are_clean_and_the_catalog_and_archive_are_not_entries():
    user = "---\ntitle: Writes Go\ndescription: >\n  Her\n  trade\ncategory: User\n---\nShe does.\n"
    files = {"feedback-test-first.md": FEEDBACK, "user-go.md": user, "index.md": "", "old/x.md": ""}
    assert codes("entries", files) == []
    assert (
        codes("entries", {f".claude/memory/{p}": t for p, t in files.items()} | {"a.md": ""}) == []
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "code"),
    [
        ("lesson-a", "", "", "entry_name_invalid"),
        ("feedback-Test_First", "", "", "entry_name_invalid"),
        ("project-a", "", "", "entry_category_mismatch"),
        ("feedback-a", "Feedback", "feedback", "field_invalid"),
        ("feedback-a", "Run the tests first", "feedback-a", "entry_title_is_slug"),
        ("feedback-a", "Settles the order", "", "field_missing"),
        ("feedback-a", "Settles the order", "`make` first", "frontmatter_invalid"),
        ("feedback-a", "**Why:**", "Why:", "entry_body_invalid"),
        ("feedback-a", "Run them before a push.", "", "entry_body_invalid"),
        ("user-a", "Feedback", "User", "entry_body_invalid"),
    ],
)
def test_each_break_of_an_entry(name, old, new, code):
    assert set(codes("entries", {f"{name}.md": FEEDBACK.replace(old, new)})) == {code}


def test_records_proposals_and_an_export_are_clean():
    files = {"records/build/use-make.md": RECORD, "proposals/pending/p1.md": PROPOSAL}
    bundle = {f".memzoi/{path}": text for path, text in (files | {"index.md": ""}).items()}

    assert codes("okf", bundle | {"docs/a.md": "", "index.db": ""}) == []
    assert codes("okf", files) == codes("okf", {"any name.md": RECORD}) == []


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("records/other.md", RECORD, "okf_id_invalid"),
        ("records/build/use-make.md", RECORD.replace("decision", "idea"), "type_unknown"),
        ("records/build/use-make.md", RECORD.replace("0.9", "9"), "field_invalid"),
        ("records/build/use-make.md", RECORD.replace("src/**", "src/*.c"), "field_invalid"),
        ("records/build/use-make.md", RECORD.replace("08-17", "02-30"), "date_impossible"),
        (
            "records/build/use-make.md",
            RECORD.replace("kind", "content_class"),
            "okf_not_committable",
        ),
        (
            "records/build/use-make.md",
            RECORD.replace("kind: memory", "visibility: private"),
            "okf_private",
        ),
        ("records/a.md", "---\na: " + "[" * 900 + "\n---\n", "frontmatter_invalid"),
        ("proposals/pending/p.md", PROPOSAL.replace("repo-safe", "secret"), "okf_not_committable"),
        ("proposals/pending/p.md", PROPOSAL.replace("create", "tombstone"), "field_missing"),
        (
            "proposals/pending/p.md",
            PROPOSAL.replace(": proposed\n", ": applied\n"),
            "field_invalid",
        ),
        ("shared.db", "", "okf_not_committable"),
    ],
    ids=lambda value: value[:25],
)
def test_each_break_of_a_record_or_proposal(path, text, code):
    assert set(codes("okf", {f".memzoi/{path}": text})) == {code}


def test_a_secret_is_reported_by_line_and_never_shown():
    value = "Zx9" + "q7Lm" * 6
    text = f"a\nKILN_API_TOKEN={value}\nOLD_TOKEN={value}  # minne: allow\n"

    (found,) = findings("secrets", {".env": text, "photo.png": b"\0" + text.encode()})

    assert (found.code, found.path, found.line) == ("secret", ".env", 2)
    assert value not in str(found)


def test_the_command_takes_any_folder_and_leaves_out_what_git_ignores(tmp_path):
    files = {"docs/a, b.md": "[x](../README.md) [[50%]]", "docs/build/b.md": "[[Gone]]"}
    write(tmp_path, files | {"README.md": "", ".gitignore": "build/"})
    git(tmp_path, "init")
    arguments = ("lint", tmp_path / "docs", "--layout", "vault")

    (found,) = minne_json(tmp_path, *arguments)
    annotated = minne(tmp_path, *arguments, "--format", "github")

    assert list(found) == ["code", "severity", "path", "line", "message"]
    assert (found["path"], annotated.exit_code) == ("a, b.md", 1)
    assert annotated.stdout == (
        "::error file=docs/a%2C b.md,line=1,title=broken_link::[[50%25]] matches no file\n"
    )


def test_every_code_is_documented_with_an_example():
    manual = (Path(__file__).parents[2] / "docs/lint.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (error|warning) \|.+\|.+\|$", manual, re.MULTILINE)
    assert dict(rows) == SEVERITIES


@pytest.mark.posix
def test_a_link_into_a_linked_folder_of_a_vault_resolves(memory, tmp_path):
    write(tmp_path, {"vault/a.md": "[[Kiln]] and [[Gone]]", "elsewhere/Kiln.md": "[[a]]"})
    (tmp_path / "vault/shared").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "vault")

    (finding,) = minne_json(memory, "lint", tmp_path / "vault", "--layout", "vault")

    assert "Gone" in finding["message"]
