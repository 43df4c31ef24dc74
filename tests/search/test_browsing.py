import shutil

import pytest

from minne_git import Memory, MinneError
from tests.helpers import minne, minne_json, note, page, write


@pytest.fixture
def wiki(memory):
    def with_fields(text, fields):
        return text.replace("last_updated", f"{fields}\nlast_updated")

    tuva = with_fields(page("Tuva Ekre", "Runs the [[kiln]]. `[[rent]]`"), "aliases: [TE]")
    kiln = with_fields(page("Kiln"), 'depends_on: "[[Permit]]"')
    permit = with_fields(page("Permit"), "links: [issued-by:k-7:civic]")
    council = with_fields(page("Council"), "id: k-7")
    files = {"tuva-ekre": tuva, "kiln": kiln, "permit": permit, "council": council}
    write(memory.root, {f"wiki/{name}.md": text for name, text in files.items()})
    write(memory.root, {"wiki/rent.md": page("Rent")})
    return memory


def test_show_takes_any_name_and_suggests_on_a_typo(wiki):
    for name in ("tuva ekre", "TE", "wiki/tuva-ekre.md", "[[tuva-ekre|her]]", "Tuva Ekre#Notes"):
        assert wiki.show(name).path == "wiki/tuva-ekre.md"
    assert minne_json(wiki, "show", "schema")["kind"] == "schema"
    for typo in ("Tuva Erke", "Tuva"):
        done = minne(wiki, "show", typo)
        assert (done.exit_code, "did you mean `Tuva Ekre`?" in done.stderr) == (1, True)


def test_show_gives_one_snapshot_or_names_those_there_are(memory, fake_clock):
    note(memory, "first")
    citation = note(memory, "second\n## Snapshot 9")

    assert memory.show(citation).text == "second\n## Snapshot 9"
    assert "that file has #1 and #2" in minne(memory, "show", citation[:-1] + "9").stderr
    assert (
        f"did you mean {citation[:-2]}?"
        in minne(memory, "show", citation.replace("note", "ntoe")).stderr
    )


@pytest.mark.posix
def test_links_out_of_the_memory_are_neither_indexed_nor_shown(memory, tmp_path):
    citation = note(memory, "outsider")
    outside = tmp_path / "outside"
    shutil.move((memory.root / citation).parent, outside)
    write(outside, {"x.md": page("X", "outsider")})
    (memory.root / citation).parent.symlink_to(outside)
    (memory.root / "wiki").mkdir(exist_ok=True)
    (memory.root / "wiki/x.md").symlink_to(outside / "x.md")
    (memory.root / "wiki/git.md").symlink_to(memory.root / ".git/config")
    (memory.root / "entries").symlink_to(outside)
    (memory.root / "log.md").unlink()
    (memory.root / "log.md").symlink_to(outside / "x.md")

    assert memory.search("outsider repositoryformatversion") == []
    names = ("wiki/x.md", "wiki/git.md", "entries/x.md", "log.md", citation, "../outside/x.md")
    for name in (*names, str(outside / "x.md"), ".git/config", "sources/../.git/config", "a\0b"):
        with pytest.raises(MinneError):
            memory.show(name)


def test_graph_follows_wikilinks_and_typed_links(wiki):
    def graph(*arguments):
        return minne(wiki, "graph", *arguments).stdout.splitlines()

    assert graph("Kiln", "--backlinks") == ["Tuva Ekre → Kiln"]
    assert graph("Kiln", "--relation", "depends-on") == ["Kiln —depends_on→ Permit"]
    assert graph("TE", "--depth", "2") == ["Tuva Ekre → Kiln", "  Kiln —depends_on→ Permit"]
    assert graph("k-7", "TE") == [
        "Permit —issued-by civic→ Council",
        "Kiln —depends_on→ Permit",
        "Tuva Ekre → Kiln",
    ]
    assert "no chain of links" in minne(wiki, "graph", "TE", "Rent").stderr
    write(wiki.root, {"wiki/rent.md": page("Rent", "[[TE]] [[tuva-ekre]] [[council]]")})
    assert len(graph("k-7", "TE")) == 2


def test_linked_stores_are_searched_together_and_labelled(memory, tmp_path):
    work = Memory.create(tmp_path / "work")
    note(memory, "the kiln at home")
    citation = note(work, "the kiln permit at work")
    minne(memory, "stores", "add", "home")
    minne(memory, "stores", "add", "work", work.root)

    def stores(*options, where=memory):
        return [hit["store"] for hit in minne_json(where, "search", "kiln permit", *options)]

    assert (stores(), stores("--store", "work")) == ([None], ["work"])
    assert stores("--all-stores") == ["work", "home"]
    minne(memory, "stores", "link", "home", "work")
    assert (stores(), stores(where=work)) == (["work", "home"], [None])
    assert "permit" in minne(memory, "show", citation, "--store", "work").stdout

    shutil.rmtree(work.root)
    assert "work was not searched" in minne(memory, "search", "kiln").stderr
    minne(memory, "stores", "remove", "work")
    assert minne_json(memory, "stores", "list") == [
        {"name": "home", "path": str(memory.root), "links": []}
    ]


def test_a_store_needs_a_memory_and_a_free_name(memory, tmp_path):
    minne(memory, "stores", "add", "home")

    for words, message in [
        (("add", "other", tmp_path), "there is no memory in"),
        (("add", "a:b"), "cannot be a store's name"),
        (("add", "again"), "`home` is already"),
        (("link", "home", "wrok"), "there is no store `wrok`"),
    ]:
        assert message in minne(memory, "stores", *words).stderr


def test_a_comment_in_a_code_block_is_no_title(memory):
    write(memory.root, {"wiki/setup.md": "```sh\n# install it\n```\n"})
    assert memory.graph().notes["wiki/setup.md"].title == "setup"


def test_a_graph_that_is_kept_follows_edits_as_a_new_one_does(wiki):
    def edges(graph):
        return {path: graph.neighbours(path) for path in graph.notes}

    first = wiki.graph()
    was = edges(first)
    for name, text in [
        ("rent", page("Rent", "For the [[kiln]] and the [[Yard]].")),
        ("tuva-ekre", page("Tuva Ekre", "Pays the [[rent]].")),
        ("rent", page("Rent", "See [[k-7]] and the [[Yard]].")),
        ("kiln", page("Yard")),
        ("shed", page("Shed", "In the [[Yard]].")),
    ]:
        write(wiki.root, {f"wiki/{name}.md": text})
        assert edges(wiki.graph()) == edges(Memory.open(wiki.root).graph()) != was

    assert [edge.source for edge in wiki.graph().backlinks("Yard")] == [
        "wiki/rent.md",
        "wiki/shed.md",
    ]
    assert edges(first) == was
