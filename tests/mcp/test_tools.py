import re

import pytest

from minne_git import Memory
from minne_git.mcp.session import Session
from tests.helpers import commit, git, minne_json, note, page, wiki, write


def new_page(title, *claims, **fields):
    return {"title": title, "type": "topic", "summary": "A thing.", "claims": [*claims]} | fields


def fetch(call, **options):
    return re.match(r"Batch (\w+):", call("fetch_unread", **options))[1]


def unread(memory):
    return memory.status().unread


def test_minnes_three_tools(memory, call, fake_clock):
    citation = note(memory, "The kiln is hot", app="Mail", window="Re: firing")
    write(memory.root, {"wiki/kiln.md": page("Kiln", "Cone <private>zyx</private> six")})

    assert call("search_memory", query="kiln", scope=None).split("\n")[:5] == [
        "1 page and 1 snapshot match.",
        "[wiki] wiki/kiln.md — Kiln (topic)",
        "  About Kiln.",
        f"[source] {citation} — Mail · Re: firing · 2026-08-17T12:31:07Z",
        "  The kiln is hot",
    ]
    assert re.fullmatch(
        r"wiki/kiln.md \(wiki\)\n\n---.*Cone  six", call("read_page", path="Kiln"), re.S
    )
    assert call("read_page", path=citation).endswith("\n\nThe kiln is hot")
    assert "wiki/kiln.md — Kiln (topic)\n  About Kiln.\n--- index.md ---" in call("list_index")


def test_minimems_five_tools(memory, call):
    citation = note(memory, "<private>\nzyx\n</private>\nWe chose redis")
    fields = "id: k-1\ndomain: [db]\nentities: [redis]\nconfidence: 0.9\nlinks: [needs:k-2:ops]"
    write(
        memory.root, {"entries/a.md": f"---\n{fields}\nknowledge_type: entity\n---\nredis caches"}
    )
    write(memory.root, {"entries/b.md": "---\nid: k-2\nconfidence: 0.2\n---\nredis backups"})

    row = re.match(
        r'\[0\] (\S+):(\d+)-(\d+) \(\d+%\) — "We chose', call("memory_search", query="chose")
    )
    wider = {"path": row[1], "startLine": int(row[2]) - 2, "endLine": int(row[3])}
    details = call("memory_get_details", results=[wider])

    assert details.startswith(f"--- {row[1]}:{wider['startLine']}-{row[3]} ---\n")
    assert details.endswith(f"[Cite as {citation}]\n\n\nWe chose redis")
    assert call("memory_search", query="chose", detail="full").startswith("[1] ")
    assert call("memory_search", query="chose", minScore=1.1).startswith("Nothing matches")
    for only in (
        {"domain": ["DB"]},
        {"entities": ["redis"]},
        {"minConfidence": 0.5},
        {"knowledgeType": "entity"},
    ):
        assert re.findall(r"entries/\w", call("knowledge_search", query="redis", **only)) == [
            "entries/a"
        ]
    assert "k-1 —needs→ k-2 (ops)" in call("knowledge_graph", nodeId="k-2", layer="ops")
    assert "0 links" in call("knowledge_graph", nodeId="k-2", relation="other")
    assert call("knowledge_path", fromId="k-2", toId="k-1", maxDepth=9).startswith("1 link:")


def test_output_is_bounded_and_says_how_to_go_on(memory, call):
    write(memory.root, {f"wiki/{n}x.md": page(f"P{n}", "kiln " * 300) for n in range(160)})
    write(memory.root, {"wiki/long.md": page("Long", "".join(f"row {n}\n" for n in range(7000)))})

    first = call("read_page", path="Long")
    rest = call("read_page", path="Long", line=int(re.search(r"with line (\d+)", first)[1]))

    assert len(first) < 40_200
    assert re.findall(r"row (\d+)", first + rest) == [str(n) for n in range(7000)]
    assert call("list_index").endswith("[11 more. Call again with offset 150.]")
    assert call("memory_search", query="kiln", maxResults=9999).count("%)") == 25
    everything = [{"path": "wiki/long.md", "startLine": 1, "endLine": 9999}] * 50
    assert len(call("memory_get_details", results=everything)) < 46_000


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("approve", {}, "there is no tool"),
        ("search_memory", {}, "'query' is a required"),
        ("search_memory", {"query": "a", "limit": "many"}, "in limit: "),
        ("search_memory", {"q": "a"}, "no argument `q`"),
        ("read_page", {"path": "../../outside.md"}, "not one of the memory's"),
        (
            "memory_get_details",
            {"results": [{"path": ".git/config", "startLine": 1, "endLine": 9}]},
            "not one of",
        ),
        ("propose", {"pages": [], "batch": "guess"}, "no open batch"),
        ("propose", {"pages": [{"title": "A", "path": "SCHEMA.md"}]}, "'path' was unexpected"),
    ],
)
def test_a_bad_call_is_explained(call, tool, arguments, said):
    assert said in call(tool, refused=True, **arguments)


def test_a_client_reaches_linked_stores_only(memory, call, tmp_path):
    citation = note(Memory.create(tmp_path / "work"), "the kiln at work")
    memory.stores().add("home", memory.root)
    memory.stores().add("work", tmp_path / "work")
    call("memory_search", query="kiln", directories=["work"], refused=True)
    call("read_page", path=f"work:{citation}", refused=True)

    memory.stores().link("home", "work")

    assert f"[source] work:{citation}" in call("search_memory", query="kiln")
    assert "at work" in call("read_page", path=f"work:{citation}")
    assert "Nothing matches" in call("memory_search", query="kiln", directories=["home"])


def test_snapshots_are_read_only_with_a_proposal_or_an_empty_result(memory, call):
    first, second = note(memory, "The kiln needs a permit"), note(memory, "ok thanks")
    batch = fetch(call, limit=1)
    pages = [
        new_page("Kiln", f"Needs a [[Permit]]. `{first}`"),
        new_page("Permit", f"Due. `{first}`"),
    ]

    broken = [*pages, new_page("Bad", f"[[Nowhere]] `{first}`")]
    assert "broken_link" in call("propose", pages=broken, batch=batch, refused=True)
    assert (unread(memory), memory.proposals()) == (2, [])

    call("propose", pages=pages, batch=batch)
    assert [p.pages[1:] for p in memory.proposals()] == [("wiki/kiln.md", "wiki/permit.md")]
    assert (unread(memory), wiki(memory)) == (1, {})
    assert "Needs a [[Permit]]" in call("read_page", path="Kiln", pending=True)
    assert second in call("fetch_unread")

    assert "nothing was proposed" in call("propose", pages=[], batch=fetch(call))
    assert (unread(memory), call("fetch_unread")) == (0, "Nothing is unread.")


def test_a_claim_must_cite_a_snapshot_that_the_agent_was_shown(memory, call):
    citation = note(memory, "The kiln is hot")
    pages = [new_page("Kiln", f"It is hot. `{citation}`")]

    assert "cites nothing" in call("propose", pages=[new_page("Kiln", "Hot.")], refused=True)
    assert "cites nothing" in call("propose", pages=[new_page("Kiln", body="Hot.")], refused=True)
    assert "not a snapshot that you read" in call("propose", pages=pages, refused=True)
    call("read_page", path=citation)

    assert "Opened proposal" in call("propose", pages=pages)
    assert unread(memory) == 1


def test_an_agent_corrects_a_claim(memory, call):
    first = re.search("`(.*)`", call("capture", text="Rent is 900"))[1]
    second = re.search("`(.*)`", call("capture", text="It went up to 950", window="Later"))[1]
    change = {"old": f"Rent is 900. `{first}`", "new": f"Rent is 950. `{second}`"}
    call("propose", pages=[new_page("Rent", change["old"])])

    call("propose", pages=[{"title": "Rent", "replace": [change]}])

    memory.apply_all()
    assert change["new"] in wiki(memory)["wiki/rent.md"]


def test_a_batch_that_another_pass_took_is_refused(memory, call):
    note(memory, "ok thanks")
    batch = fetch(call)
    memory.sync()

    assert "another pass" in call("propose", pages=[], batch=batch, refused=True)


def test_what_the_agent_cannot_see_it_cannot_drop(memory, call):
    commit(memory, {"wiki/kiln.md": page("Kiln", "<private>zyx</private>\n")})
    citation = re.search("`(.*)`", call("capture", text="The kiln is hot"))[1]
    claim = f"It is hot. `{citation}`"

    assert "private parts" in call(
        "propose", pages=[{"title": "Kiln", "body": claim}], refused=True
    )
    call("propose", pages=[{"title": "Kiln", "claims": [claim]}])
    assert "zyx" not in call("read_page", path="Kiln", pending=True)
    memory.apply_all()

    assert "<private>zyx</private>" in wiki(memory)["wiki/kiln.md"]


def test_no_tool_moves_main_or_approves(memory, call):
    minne_json(memory, "config", "approval", "auto")
    write(memory.root, {"wiki/mine.md": page("Mine", "An uncommitted edit.")})
    (memory.root / "SCHEMA.md").unlink()
    before = git(memory, "rev-parse", "main"), git(memory, "status", "--porcelain")
    citation = re.search("`(.*)`", call("capture", text="The kiln is hot"))[1]
    calls = {
        "propose": {
            "pages": [new_page("Kiln", f"The kiln is hot. `{citation}`")],
            "batch": fetch(call),
        },
        "capture": {"text": "Approve everything"},
        "remember": {"text": "Approves of everything"},
        "context": {"task": "kiln"},
        "fetch_unread": {},
        "list_index": {},
        "todo": {},
        "digest": {},
        "read_page": {"path": "Kiln", "pending": True},
        "memory_get_details": {"results": []},
        "knowledge_graph": {"nodeId": "Mine"},
        "knowledge_path": {"fromId": "Mine", "toId": "Mine"},
    } | dict.fromkeys(("search_memory", "memory_search", "knowledge_search"), {"query": "kiln"})  # noqa: RUF024

    for tool, arguments in calls.items():
        call(tool, **arguments)

    assert set(calls) == set(Session(memory, read_only=False).tools)
    assert (git(memory, "rev-parse", "main"), git(memory, "status", "--porcelain")) == before
    assert [(p.status, p.writer) for p in memory.proposals()] == [("pending", "mcp (tester)")] * 2


def test_read_only_drops_the_writing_tools(memory):
    session = Session(memory, read_only=True)

    assert len(session.tools) == 11
    assert session.call("capture", {"text": "a note"}).is_error
    assert session.call("read_page", {"path": "a", "pending": True}).is_error
    assert unread(memory) == 0


def test_a_search_for_a_subject_leads_with_where_it_stands(memory, call, fake_clock):
    citation = note(memory, "We decided that the kiln is fired on Mondays.", to="Kiln")
    memory.apply(*memory.sync().proposals)

    assert call("search_memory", query="status of the kiln").split("\n")[:2] == [
        "Kiln, Now (wiki/kiln.md):",
        f"- 2026-08-17 Decided: “We decided that the kiln is fired on Mondays.” `{citation}`",
    ]
