import json
import os
import re
import subprocess
import tomllib

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.helpers import git, minne, minne_json, minne_process, note, wiki, write


def conversation(*calls):
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "raw", "version": "1"},
    }
    messages = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        *(
            {"id": n, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
            for n, (name, arguments) in enumerate(calls, start=1)
        ),
    ]
    return "".join(json.dumps({"jsonrpc": "2.0"} | m, ensure_ascii=False) + "\n" for m in messages)


def server(memory, **options):
    return minne_process(
        "--dir", memory.root, "mcp", stdin=subprocess.PIPE, encoding="utf-8", **options
    )


def answers(stdout):
    messages = [json.loads(line) for line in stdout.splitlines()]
    assert all(message["jsonrpc"] == "2.0" for message in messages)
    assert not any(message["result"].get("isError") for message in messages), stdout
    return {m["id"]: m["result"]["content"][0]["text"] for m in messages if m["id"]}


def test_a_real_client_does_a_whole_pass(memory):
    note(memory, "Tuva Ekre now runs the kiln rota")
    entry = json.loads(minne(memory, "connect", "cursor").stdout)["mcpServers"]["minne"]
    main = git(memory, "rev-parse", "main")

    async def agent():
        async with Client(StdioServerParameters(**entry, env=dict(os.environ))) as client:
            listed = await client.list_tools()
            assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 8000
            text = (await client.call_tool("fetch_unread", {})).content[0].text
            batch, citation = re.search(r'Batch (\w+).*"citation": "(.*?)"', text, re.S).groups()
            page = {"title": "Tuva Ekre", "type": "person", "summary": "Runs the rota."}
            page["claims"] = [f"Runs the kiln rota. `{citation}`"]
            return await client.call_tool("propose", {"pages": [page], "batch": batch})

    result = anyio.run(agent)

    (proposal,) = memory.proposals()
    assert proposal.id in result.content[0].text
    assert (git(memory, "rev-parse", "main"), memory.status().unread) == (main, 0)
    memory.apply(proposal.id)
    assert "Runs the kiln rota." in wiki(memory)["wiki/tuva-ekre.md"]


@pytest.mark.posix
def test_stdout_is_json_rpc_whatever_else_prints_or_reads(memory, tmp_path, fake_clock):
    plugin = {
        "noisy.py": "print('a plugin says hello')\n",
        "noisy-1.dist-info/METADATA": "Name: noisy\nVersion: 1\n",
        "noisy-1.dist-info/entry_points.txt": "[minne]\nnoisy = noisy\n",
    }
    write(tmp_path / "site", plugin)
    hook = memory.root / ".git/hooks/pre-commit.kept"
    hook.write_text("#!/bin/sh\ncat\necho a hook says hello\n")
    hook.chmod(0o755)
    citation = note(memory, "Łucja 陶芸")
    page = {"title": "Łucja", "type": "person", "summary": "陶芸", "claims": [f"陶芸 `{citation}`"]}
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(tmp_path / "site")}
    environment.pop("PYTHONUNBUFFERED", None)
    calls = [
        ("read_page", {"path": citation}),
        ("propose", {"pages": [page]}),
        ("capture", {"text": "Łucja again"}),
        ("search_memory", {"query": "Łucja 陶芸"}),
    ]

    stdout, _ = server(memory, env=environment).communicate(conversation(*calls), timeout=120)

    answered = answers(stdout)
    assert sorted(answered) == [1, 2, 3, 4]
    assert "Łucja 陶芸" in answered[4]
    assert memory.proposals()[0].pages[-1] == "wiki/łucja.md"


def test_two_servers_and_eight_captures_start_together_on_a_fresh_index(memory):
    servers = [server(memory) for _ in range(2)]
    captures = [
        minne_process("--dir", memory.root, "capture", f"kiln {n}", "--window", n) for n in range(8)
    ]
    for number, process in enumerate(servers):
        search = ("search_memory", {"query": "kiln"})
        capture = ("capture", {"text": f"kiln by server {number}", "window": f"s{number}"})
        process.stdin.write(conversation(search, capture, search))
        process.stdin.flush()

    assert [len(answers(process.communicate(timeout=120)[0])) for process in servers] == [3, 3]
    citations = {process.communicate()[0].strip() for process in captures}
    found = {hit.citation for hit in memory.search("kiln", limit=20)}
    assert (len(citations), len(found), citations <= found) == (8, 10, True)


@pytest.mark.parametrize("client", ["claude-code", "claude-desktop", "cursor"])
@pytest.mark.posix
def test_connect_merges_json_and_keeps_the_rest(memory, home, client):
    printed = minne_json(memory, "connect", client)
    file = home / os.path.relpath(printed["file"], home)
    assert file.resolve().is_relative_to(home)
    assert not file.exists()
    theirs = {
        "theme": "mørk",
        "mcpServers": {"other": {"command": "x"}, "minne": {"env": {"K": "v"}}},
    }
    write(
        file.parent,
        {file.name: json.dumps(theirs, indent=4).replace("\n", "\r\n").encode("utf-8-sig")},
    )
    file.chmod(0o640)

    minne(memory, "connect", client, "--write", "--read-only")

    merged = json.loads(file.read_bytes())
    assert merged["mcpServers"]["minne"].pop("args")[-3:] == [
        "--dir",
        str(memory.root),
        "--read-only",
    ]
    assert os.access(merged["mcpServers"]["minne"].pop("command"), os.X_OK)
    assert (merged, file.stat().st_mode & 0o777) == (theirs, 0o640)
    assert b'\r\n    "theme"' in file.read_bytes()


def test_connect_keeps_the_comments_in_codexs_file(memory, home):
    theirs = '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y" # why\n'
    write(home, {".codex/config.toml": theirs})

    for _ in range(2):
        minne(memory, "connect", "codex", "--write")

    text = (home / ".codex/config.toml").read_text()
    assert text.startswith(theirs)
    printed = tomllib.loads(minne(memory, "connect", "codex").stdout)
    assert tomllib.loads(text)["mcp_servers"]["minne"] == printed["mcp_servers"]["minne"]


@pytest.mark.parametrize("text", ['{"a": 1, // why\n}', "[]", '{"mcpServers": 3}'])
def test_connect_leaves_a_file_that_it_cannot_read(memory, home, text):
    write(home, {".cursor/mcp.json": text})

    done = minne(memory, "connect", "cursor", "--write")

    assert (done.exit_code, (home / ".cursor/mcp.json").read_text()) == (1, text)
    assert "left alone" in done.stderr
