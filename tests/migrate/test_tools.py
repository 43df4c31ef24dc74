import json
import re
import shutil

import pytest

from minne_git import Memory
from minne_git.formats.entries import Entry
from tests.helpers import (
    commit,
    errors,
    everything_stored,
    git,
    minne,
    minne_json,
    page,
    read,
    wiki,
    write,
)
from tests.migrate.folders import CLAUDE_CODE, ENTRIES, MEMZOI, MINIMEM, TOKEN, TYPEME, record

TOOLS = {"minimem": MINIMEM, "Typeme": TYPEME, "Memzoi": MEMZOI, "Claude": CLAUDE_CODE | ENTRIES}
NOT_TEXT = ("config.", "index.", ".index", ".png", "proposals/", ".jsonl")


@pytest.fixture
def old(tmp_path):
    return tmp_path / "kiln"


def move_in(memory, folder, files=(), *options):
    write(folder, dict(files))
    done = minne(memory, "import", folder, "--json", *options)
    assert done.exit_code == 0, done.output
    assert minne(memory, "proposals", "apply", "--all").exit_code == 0
    return json.loads(done.stdout)


def entry(memory, name):
    return Entry.parse(f"entries/{name}.md", read(memory, f"entries/{name}.md"))


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and ".git" not in file.parts)
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def said(text):
    """A file's words, less the keys of its fields and the names of other files."""
    values = re.sub(r"(?m)^kind: memory|^status: active|^[ -]*\w+:(?= |$)|\]\(\S+\)", " ", text)
    return set(re.findall(r"[^\W_]+", values.lower()))


@pytest.mark.parametrize("tool", TOOLS)
def test_a_folder_moves_in_whole_and_once(memory, old, home, tool):
    write(old, TOOLS[tool])
    before, main = contents(old), git(memory, "rev-parse", "main")

    told = minne(memory, "import", old)

    (proposal,) = memory.proposals()
    assert (told.exit_code, git(memory, "rev-parse", "main")) == (0, main)
    assert f"Recognised {tool}." in told.stdout
    assert f"minne proposals apply {proposal.id}" in told.stdout
    assert minne_json(memory, "import", old)["proposals"] == []
    assert minne(memory, "proposals", "apply", "--all").exit_code == 0
    assert memory.lint() == []
    kept = " ".join(data.decode() for data, _ in contents(memory.root).values()).lower()
    texts = (text for name, text in TOOLS[tool].items() if not any(n in name for n in NOT_TEXT))
    lost = set().union(*map(said, texts)) - set(re.findall(r"[^\W_]+", kept))
    excluded = {"10", "42", "safari", "bank", "private", "browsing", "hushfour"}
    assert lost <= {"minimem": {TOKEN.lower()}, "Typeme": excluded}.get(tool, set())
    assert b"HUSHfour" not in (stored := everything_stored(memory, home))
    assert TOKEN.encode() not in stored
    again = minne_json(memory, "import", shutil.copytree(old, old.parent / "copy"))
    assert (again["captured"], again["proposals"], contents(old)) == (0, [], before)


def test_minimem_keeps_its_times_links_and_fields(memory, old):
    moved = move_in(memory, old, MINIMEM)

    (hit,) = memory.search("wheel downstairs", keyword=True)
    assert hit.citation == "sources/2026-03-01/2300-minimem.md#1"
    assert "[firing](firing-schedule.md) and [[glaze|k-2]]" in read(memory, "wiki/studio.md")
    assert "then [[glaze]]." in read(memory, "wiki/firing-schedule.md")
    fields = {"domains": ["ceramics"], "knowledge_type": "observation", "min_confidence": 0.7}
    assert memory.search("bisque", keyword=True, **fields)[0].path == "wiki/firing-schedule.md"
    assert "depends-on" in minne(memory, "graph", "k-1", "k-2").stdout
    listed = "\n".join(moved["unmapped"])
    assert all(name in listed for name in ("index.db", "never written", "plans/gone.md"))


def test_typeme_fills_the_profile_and_joins_a_page_that_is_there(memory, old):
    own = page("Cracked shelf", "## Notes\n\n- I told Ines.\n\n## Costs\n\n- 400.\n")
    commit(memory, {"wiki/shelf.md": own})

    move_in(memory, old, TYPEME)

    assert "- Name: Signe Aas\n- Other names:\n" in read(memory, "profile.md")
    assert list(wiki(memory)) == ["wiki/shelf.md"]
    assert "- I told Ines.\n- A spare arrives in April.\n\n## Costs" in read(
        memory, "wiki/shelf.md"
    )
    shown = memory.show("sources/2026-03-02/0900-slack.md#1")
    assert (shown.text, "#studio · 2026-03-02T09:05" in shown.about) == (
        "Who has the spare key?",
        True,
    )


def test_memzoi_records_keep_their_kind_scope_and_standing(memory, old):
    moved = move_in(memory, old, MEMZOI)

    decision = entry(memory, "project-use-celsius")
    assert (decision.kind, decision.project) == ("decision", "kiln")
    assert (decision.applies_to, decision.supersedes) == (("src/kiln/**",), ("project-old-units",))
    assert entry(memory, "archive/project-old-units").retired
    exported = minne(memory, "export", "agents-md").stdout
    assert re.findall("### (.*)", exported) == ["Store temperatures in Celsius [decision]"]
    assert any("pending/p.md: it is a proposal" in line for line in moved["unmapped"])


def test_claude_codes_memory_is_found_among_its_transcripts(memory, old):
    moved = move_in(memory, old, CLAUDE_CODE)

    rule = entry(memory, "feedback-db")
    assert (rule.title, rule.project, moved["captured"]) == ("Real databases", "kiln-log", 1)
    assert rule.description == "Tests: never mock, see issue #3"
    assert "[[user-role|user_role]] prefers.\n\n**Why:** a migration broke." in rule.body
    assert entry(memory, "user-role").description == "Potter who programs"


def test_an_export_to_okf_comes_back_as_it_was(memory, old, tmp_path):
    move_in(memory, old, MEMZOI | ENTRIES)
    minne(memory, "export", "okf", "--into", tmp_path / "okf")
    other = Memory.create(tmp_path / "other")

    assert move_in(memory, tmp_path / "okf")["proposals"] == []
    move_in(other, tmp_path / "okf")

    for name in ("feedback-short-commits", "reference-board"):
        assert read(other, f"entries/{name}.md") == read(memory, f"entries/{name}.md")
    assert "Convert at the edge" in entry(other, "project-use-celsius").body


def test_a_later_import_brings_only_what_changed_and_removes_nothing(memory, old):
    move_in(memory, old / "a", MINIMEM)
    move_in(memory, old / "b", MEMZOI)
    commit(memory, {"wiki/glaze.md": read(memory, "wiki/glaze.md") + "\nMy own line.\n"})
    grown = {
        f"a/memory/{name}": MINIMEM[f"memory/{name}"] + more
        for name, more in (
            ("notes/glaze.md", "</private>\n\nTenmoku does not.\n"),
            ("2026-03-01.md", "\nSwept the floor.\n"),
        )
    }
    grown["b/.memzoi/records/freeze.md"] = record("Avoid releases", "Thawed.", status="expired")

    moved = move_in(memory, old, grown)

    assert (moved["captured"], moved["files"]) == (1, 3)
    assert read(memory, "wiki/glaze.md").count("Celadon needs reduction.") == 2  # With the summary.
    assert read(memory, "wiki/glaze.md").endswith("Tenmoku does not.\n")
    assert "My own line." in read(memory, "wiki/glaze.md")
    assert entry(memory, "archive/project-freeze").body.startswith("Thawed.")
    assert not (memory.root / "entries/project-freeze.md").exists()


def test_rejected_notes_return_only_when_asked_for(memory, old):
    write(old, ENTRIES)
    memory.reject(*memory.import_paths(old).proposals)

    assert move_in(memory, old)["proposals"] == []
    assert len(move_in(memory, old, (), "--again")["proposals"]) == 1
    assert move_in(memory, old, (), "--again")["proposals"] == []


@pytest.mark.posix
def test_a_bad_file_is_named_and_the_rest_moves_in(memory, old, tmp_path):
    write(tmp_path, {"elsewhere.md": "Not part of it."})
    bomb = "".join(f"  k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}]\n" for n in range(30))
    files = {
        "MEMORY.md": "# Studio\r\n\r\nTwo kilns.\r\n".encode("utf-16"),
        "memory/binary.md": b"\0\1",
        "memory/huge.md": "x" * 1_000_001,
        "memory/bomb.md": f"---\nb:\n  k0: &k0 x\n{bomb}---\nStill text.\n",
    }
    write(old, files)
    (old / "memory/link.md").symlink_to(tmp_path / "elsewhere.md")

    done = minne(memory, "import", old)

    assert done.exit_code == 1
    assert re.findall(r"memory/(\w+)\.md: it is", done.stderr) == ["binary", "huge", "link"]
    memory.apply_all()
    assert (list(wiki(memory)), errors(memory)) == (["wiki/bomb.md", "wiki/studio.md"], [])


def test_a_vault_with_a_daily_folder_is_still_a_folder_of_notes(memory, old):
    names = ("profile", "daily/2026-03-01", "memory/palace", "MEMORY", "kiln", "clay", "rent")
    write(old, {f"{name}.md": f"A note on {name}." for name in names})

    moved = minne_json(memory, "import", old)

    assert (moved["tools"], moved["captured"]) == ([], len(names))
