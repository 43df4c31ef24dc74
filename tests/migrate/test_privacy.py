import json

from minne_git.mcp.session import Session
from tests.helpers import git, minne, wiki, write
from tests.migrate.folders import CLAUDE_CODE, ENTRIES, MEMZOI, MINIMEM, TYPEME


def test_what_was_private_there_reaches_no_export_context_agent_or_model(memory, tmp_path, model):
    whole = {"memory/diary.md": "---\nprivate: true\n---\n# HUSH diary\n\nHUSH words.\n"}
    folders = {"a": MINIMEM | whole, "b": TYPEME, "kiln": MEMZOI | ENTRIES, "c": CLAUDE_CODE}
    for name, files in folders.items():
        write(tmp_path / "old" / name, files)
    minne(memory, "import", tmp_path / "old")
    (proposal,) = memory.proposals()
    session = Session(memory, read_only=False)
    told = [session.call("fetch_unread", {}).text, json.dumps(memory.dry_run(writer="claude"))]
    memory.sync()
    assert not memory.apply_all().refused

    logs = (file.relative_to(memory.root).as_posix() for file in memory.root.glob("sources/*/*"))
    for path in (*proposal.pages, *wiki(memory), *logs, "index.md", "log.md"):
        whole_file = {"results": [{"path": path, "startLine": 1, "endLine": 99}]}
        told.append(session.call("read_page", {"path": path}).text)
        told.append(session.call("memory_get_details", whole_file).text)
    for query in ("hush*", "alarm word", "celadon", "paid the rent", "python"):
        told.append(session.call("search_memory", {"query": query}).text.replace("hush*", ""))
    told.append(session.call("list_index", {}).text)
    for words in (
        *(("export", name, "--json") for name in ("agents-md", "claude-md", "okf")),
        ("context", "studio glaze lease", "--path", tmp_path / "old/kiln/src/kiln/a.py"),
        ("events", "--jsonl"),
        ("draft", "--to", "Studio", "say hello"),
    ):
        told.append(minne(memory, *words).stdout)
    told.append(git(memory, "log", "--format=%B", "main"))

    everything = "\n".join(told)
    for public in ("Convert at the edge", "shares two kilns", "Paid the rent", "Knows Python"):
        assert public in everything
    assert "hush" not in everything.lower()
    assert sum(entry.private for entry in memory.entries("all")) == 4
    assert "HUSHone" in wiki(memory)["wiki/studio.md"]
