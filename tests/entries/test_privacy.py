import json

from minne_git.mcp.catalogue import TOOLS
from minne_git.mcp.session import Session
from tests.entries.support import entry, files
from tests.helpers import commit, edit, git, minne, note, page, write

SECRET = "zanzibar"


def plant(memory):
    """Private entries that came about in every way, each with the word in name, title and body."""
    rule = f"Never fire the kiln in {SECRET}"
    memory.remember(f"{rule} applied.", visibility="private", kind="risk", apply=True)
    later = memory.remember(f"{rule} turned.", new=True, apply=True).path
    memory.reject(memory.remember(f"{rule} reworded.", update=later).proposal)
    memory.reject(memory.remember(f"{rule} rejected.", visibility="private", new=True).proposal)
    memory.retire(
        memory.remember(f"{rule} old.", visibility="private", new=True, apply=True).path, apply=True
    )
    by_hand = entry(f"project-{SECRET}", f"{rule}.", visibility="private")
    public = entry("project-kiln", f"Fire the kiln <private>{SECRET}</private> slowly.")
    commit(memory, files(by_hand, public) | {"wiki/kiln.md": page("Kiln", "Hot.\n")})
    memory.remember(f"{rule} pending.", visibility="private", new=True)
    assert SECRET in memory.search(SECRET)[0].path
    # Not committed, so the catalog and every tree still have it as public.
    edit(memory, later, "category:", "Visibility: Private\ncategory:")
    broken = f"---\ntitle: {rule}\nvisibility: private\n{rule}\n".encode("utf-16")
    write(memory.root, {f"entries/user-{SECRET}.md": broken, "entries/MEMORY.md": f"- {rule}\n"})
    return [later, by_hand.path]


def test_a_private_entry_is_in_no_export_event_context_or_reply(memory, tmp_path, model):
    paths = plant(memory)
    citation, main = note(memory, "The kiln is hot."), git(memory, "rev-parse", "main")
    rule = {"text": "Never fire the kiln in winter applied.", "why": "Frost.", "how": "In winter."}
    new_page = {"title": "Firing", "type": "topic", "summary": "Hot."}
    names = ["entries/catalog.md", "catalog", "MEMORY", "log.md", "index.md", "project-kiln"]
    guesses = ["project-zanzibr", "feedback-never-fire-the-kiln-in", "never fire the kiln"]
    calls = [
        *((tool, {"query": q}) for tool in TOOLS if "search" in tool for q in ("kiln", SECRET)),
        *(
            ("read_page", {"path": n, "pending": p})
            for n in names + guesses + paths
            for p in (False, True)
        ),
        *(
            ("memory_get_details", {"results": [{"path": n, "startLine": 1, "endLine": 99}]})
            for n in names
        ),
        *(("knowledge_graph", {"nodeId": name, "depth": 3}) for name in ["Kiln", *guesses]),
        ("knowledge_path", {"fromId": "Kiln", "toId": guesses[0]}),
        ("list_index", {}),
        ("todo", {"all": True}),
        ("digest", {}),
        ("fetch_unread", {}),
        *(("context", {"task": task, "path": str(tmp_path)}) for task in ("fire the kiln", SECRET)),
        *(("context", {"pages": [name]}) for name in guesses),
        *(("remember", rule | {"update": name}) for name in [*guesses, *paths, "project-kiln"]),
        ("remember", rule),
        ("remember", rule | {"new": True}),
        ("propose", {"pages": [new_page | {"claims": [f"[[project-zanzibr]] `{citation}`"]}]}),
        ("propose", {"pages": [new_page | {"claims": [f"The kiln is hot. `{citation}`"]}]}),
        ("capture", {"text": "More on the kiln."}),
    ]
    session = Session(memory, read_only=False)
    assert {tool for tool, _ in calls} == set(TOOLS)
    for tool, arguments in calls:
        answer = session.call(tool, dict(arguments), "tester")
        echoed = arguments.get("path") or arguments.get("update")
        if echoed in paths:
            assert answer.is_error
        text = answer.text.replace(f"`{echoed}`", "") if echoed in paths else answer.text
        assert SECRET not in text.lower(), (tool, arguments)
    assert git(memory, "rev-parse", "main") == main
    assert [proposal.writer for proposal in memory.proposals()].count("mcp (tester)") >= 2

    linking = entry("project-see", f"See [[project-{SECRET}|{SECRET}]].", supersedes=(paths[0],))
    write(memory.root, files(linking))
    commands = [
        *(("export", name) for name in ("agents-md", "claude-md", "okf")),
        ("context", "fire the kiln", "--path", tmp_path),
        ("events",),
    ]
    for words in [*commands, *((*c, "--json") for c in commands), ("events", "--jsonl")]:
        done = minne(memory, *words)
        assert "project-kiln" in done.stdout
        assert SECRET not in done.output.lower(), words
    assert SECRET not in json.dumps(memory.dry_run(writer="claude"))
    assert (
        git(memory, "log", "-1", "--format=%s", memory.proposals()[0].branch)
        == "Add a private entry"
    )
    assert sum(listed.private for listed in memory.entries("all")) == 4


def test_an_agent_is_offered_the_entry_to_update_and_cannot_apply(memory):
    commit(memory, files(entry("user-tea", "Drinks green tea.")))
    memory.configure("approval", "auto")
    session = Session(memory, read_only=False)
    wish = {"text": "Drinks green tea daily."}

    assert "- user-tea: Drinks green tea." in session.call("remember", wish).text
    assert session.call("remember", wish | {"update": "user-tea", "apply": True}).is_error
    assert "Opened proposal" in session.call("remember", wish | {"update": "user-tea"}).text

    assert memory.proposals()[0].status == "pending"
    assert "lines that you wrote" in memory.apply_all().refused[0].reason
    assert Session(memory, read_only=True).call("remember", wish).is_error
