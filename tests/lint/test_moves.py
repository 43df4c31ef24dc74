import pytest

from minne_git import MinneError
from minne_git.formats.pages import read_page
from minne_git.markdown.links import file_stem
from minne_git.proposals.record import Record, new_id
from minne_git.proposals.stack import open_stack
from tests.helpers import CITATION, commit, edit, errors, git, minne, minne_json, page, read, write

OTHER = "sources/2026-08-18/0900-chat.md#2"
KILN = page("Kiln", f"## Costs\n\n- Four hundred. `{CITATION}` ^q1\n\nSee [the rota](rota.md).\n")
LINKS = (
    "[[kiln]] [[Kiln#Costs|its cost]] ![[kiln#^q1]] [[kiln#Kiln]] [it](kiln.md#Costs) `[[kiln]]`\n"
    "\n| a |\n|---|\n| [[kiln]] |\n"
)


@pytest.fixture
def wiki(memory):
    commit(memory, {"wiki/kiln.md": KILN, "wiki/rota.md": page("Rota", LINKS)})
    memory.apply(memory.propose_repairs().id)
    return memory


def proposed(memory, changes):
    with open_stack(repo := memory._repo) as stack:
        after = repo.tree(repo.main).with_changes({p: t.encode() for p, t in changes.items()})
        stack.propose(record := Record(new_id(stack.ledger), "test"), repo.main, after)
    return record.id


def problems(memory):
    return [str(found) for found in memory.lint() if found.code != "citation_missing"]


def test_a_new_title_moves_the_file_and_every_link_keeps_its_label_and_anchor(wiki):
    edit(wiki, "wiki/rota.md", "# Rota\n", "# Rota\n\nNot committed yet.\n")

    moved = minne_json(wiki, "mv", "kiln", "Big oven")

    assert (moved["path"], moved["commit"]) == ("wiki/big-oven.md", git(wiki, "rev-parse", "main"))
    expected = KILN.replace(": Kiln", ": Big oven").replace("# Kiln", "# Big oven")
    assert read(wiki, "wiki/big-oven.md") == expected.replace("17\n---", "17\naliases: [Kiln]\n---")
    assert read(wiki, "wiki/rota.md").endswith(
        "Not committed yet.\n\n[[big-oven|kiln]] [[big-oven#Costs|its cost]] ![[big-oven#^q1]] "
        "[[big-oven#Big oven|kiln]] [it](big-oven.md#Costs) `[[kiln]]`\n"
        "\n| a |\n|---|\n| [[big-oven\\|kiln]] |\n"
    )
    assert "- [[big-oven|Big oven]] — About Kiln." in read(wiki, "index.md")
    assert (problems(wiki), git(wiki, "status", "--short")) == ([], "")


def test_a_path_moves_only_the_file_and_its_own_relative_links_follow(wiki):
    commit(wiki, {"wiki/kiln.md": (KILN + "\n[[Broken before]]\n").replace("\n", "\r\n")})
    old = (wiki.root / "wiki/kiln.md").read_bytes()

    wiki.move_page("Kiln", "wiki/old/")

    assert (wiki.root / "wiki/old/kiln.md").read_bytes() == old.replace(b"(rota", b"(../rota")
    assert read(wiki, "wiki/rota.md").endswith(LINKS.replace("(kiln", "(old/kiln"))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("mv", "kiln", "Rota"), "minne merge"),
        (("mv", "kiln", "other", "--title", "ROTA"), "duplicate_title"),
        (("mv", "kiln", "wiki/../../x.md"), "cannot be a page's path"),
        (("mv", "klin", "x"), "did you mean wiki/kiln.md?"),
        (("mv", "index", "x"), "not a wiki page"),
        (("merge", "kiln", "Kiln"), "both names mean"),
    ],
)
def test_a_refusal_changes_nothing(memory, arguments, reason):
    commit(memory, {"wiki/kiln.md": KILN, "wiki/rota.md": page("Rota")})
    main = git(memory, "rev-parse", "main")

    done = minne(memory, *arguments)

    assert (done.exit_code, reason in done.stderr) == (1, True)
    assert (git(memory, "rev-parse", "main"), git(memory, "status", "--short")) == (main, "")


def test_staged_work_is_never_swept_into_a_rename(wiki):
    write(wiki.root, {"wiki/new.md": page("New", "[[kiln]]")})
    git(wiki, "add", "wiki")

    with pytest.raises(MinneError, match="you have staged changes"):
        wiki.move_page("kiln", "Oven")


def test_a_merge_keeps_every_line_citation_alias_and_anchor(wiki):
    body = f"Like the [[kiln|old one]].\n\n## Costs\n\n- Fifty. `{OTHER}` ^q1\n"
    oven = page("Oven", body, sources=[OTHER]).replace("type:", "aliases: [Stove]\ntype:")
    commit(wiki, {"wiki/oven.md": oven})

    done = minne(wiki, "merge", "Kiln", "Stove")

    joined = read_page((wiki.root / "wiki/oven.md").read_bytes())
    assert (joined.aliases, joined.sources) == (("Stove", "Kiln"), (OTHER, CITATION))
    assert joined.body == (
        f"\n# Oven\n\nLike the old one.\n\n## Costs\n\n- Fifty. `{OTHER}` ^q1\n\n"
        f"- Four hundred. `{CITATION}` ^q1-2\n\nSee [the rota](rota.md).\n"
    )
    assert (
        "[[oven|kiln]] [[oven#Costs|its cost]] ![[oven#^q1-2]] [[oven|kiln]] [it](oven.md#Costs)"
    ) in read(wiki, "wiki/rota.md")
    assert "summary: About Kiln." in done.stderr
    assert not (wiki.root / "wiki/kiln.md").exists()
    assert (problems(wiki), "Kiln" in read(wiki, "index.md")) == ([], False)


@pytest.mark.parametrize(
    ("arguments", "path"),
    [
        (("mv", "Kiln", "Big oven"), "wiki/big-oven.md"),
        (("mv", "Kiln", "wiki/old/stove.md"), "wiki/old/stove.md"),
        (("merge", "Kiln", "Oven"), "wiki/oven.md"),
    ],
)
def test_an_open_proposal_follows_the_page(wiki, arguments, path):
    commit(wiki, {"wiki/oven.md": page("Oven", "- It is clean.\n")})
    changes = {
        "wiki/kiln.md": KILN + "\n## Repairs\n\n- A shelf cracked.\n",
        "wiki/oven.md": page("Oven", "- It is clean.\n- It is warm.\n"),
        "wiki/rota.md": page("Rota", LINKS + "\n- Mend [[kiln|the kiln]].\n"),
    }
    waiting = proposed(wiki, changes)

    assert minne(wiki, *arguments).exit_code == 0
    wiki.apply(waiting)

    assert all(read(wiki, path).count(words) == 1 for words in ("Four hundred", "shelf cracked"))
    assert read(wiki, "wiki/oven.md").count("It is warm") == 1
    assert f"- Mend [[{file_stem(path)}|the kiln]]." in read(wiki, "wiki/rota.md")
    assert not (wiki.root / "wiki/kiln.md").exists()
    assert errors(wiki) == []


@pytest.mark.parametrize("arguments", [("mv", "Stove", "Range"), ("merge", "Stove", "Kiln")])
def test_a_revert_finds_its_claims_in_the_renamed_or_merged_page(wiki, arguments):
    wiki.apply(added := proposed(wiki, {"wiki/stove.md": page("Stove", "- It smokes.\n")}))
    assert minne(wiki, *arguments).exit_code == 0

    wiki.revert(added)

    assert not any("It smokes" in file.read_text() for file in wiki.root.glob("wiki/*.md"))
    assert ("Four hundred" in read(wiki, "wiki/kiln.md"), errors(wiki)) == (True, [])
