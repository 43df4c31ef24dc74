import json
import re
import signal
import socket
import webbrowser
from queue import Queue

import pytest

from minne_git.cli import hints
from tests.helpers import minne, minne_process, note, page, wiki, write
from tests.web.support import Visitor, client, propose_page, words


@pytest.fixture
def stranger():
    with client() as without_cookies:
        yield without_cookies


def test_nothing_is_served_without_this_servers_token(web, memory, serve, stranger):
    other = serve(memory).url.partition("token=")[2]
    cookie = web.first.headers["set-cookie"].partition(";")[0]
    attempts = [
        stranger.get(address)
        for start in (f"{web.origin}/", web.base)
        for address in (
            start,
            f"{start}?token={other}",
            f"{start}?token=ø",
            f"{start}static/keys.js",
        )
    ]
    attempts += [
        stranger.post(f"{web.base}apply", headers={"Origin": web.origin}),
        stranger.get(f"{web.origin}/wiki", headers={"Cookie": cookie}),
    ]

    assert {answer.status_code for answer in attempts} == {401}
    assert not any(web.base.removeprefix(web.origin) in a.text + str(a.headers) for a in attempts)
    assert web.get().status_code == 200
    assert web.url.partition("token=")[2] not in web.first.text + str(web.first.headers)


def test_only_a_post_from_its_own_page_changes_anything(web, memory):
    name = propose_page(memory, "Rent", "Rent is 900.")
    memory.apply(name)
    address, form = f"{web.base}revert", {"proposal": name}
    origins = ("null", "http://example.org", "http://127.0.0.1", f"{web.origin}0")

    refused = [web.client.post(address, data=form, headers={"Origin": o}) for o in origins]
    refused += [web.client.post(address, data=form)]
    refused += [web.client.get(web.url, headers={"Host": "example.org"})]

    assert {answer.status_code for answer in refused} == {403}
    assert web.get("revert", **form).status_code == 405
    assert list(wiki(memory)) == ["wiki/rent.md"]
    assert (web.post("revert", **form).status_code, wiki(memory)) == (200, {})


def test_every_answer_carries_the_policy(web, stranger):
    for answer in (
        web.get(),
        web.get("nowhere"),
        web.get("static/keys.js"),
        stranger.get(web.base),
    ):
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert not re.search(r"unsafe|\*|data:|http", policy)
        assert answer.headers["referrer-policy"] == "same-origin"
        assert answer.headers["cache-control"] == "no-store"


@pytest.mark.posix
def test_paths_are_confined_to_the_memory(web, memory, tmp_path):
    citation = note(memory, "Kept outside.")
    source = memory.root / citation.partition("#")[0]
    source.rename(tmp_path / "source.md")
    source.symlink_to(tmp_path / "source.md")
    write(tmp_path, {"outside.md": page("Outside", "Kept outside.")})
    write(memory.root, {".trash/old.md": "Kept outside.", "wiki/a.md": page("A")})
    (memory.root / "wiki/link.md").symlink_to(tmp_path / "outside.md")
    names = [
        "..%2Foutside.md",
        f"{tmp_path}/outside.md",
        "wiki/link.md",
        "wiki%2F..%2F..%2Foutside.md",
    ]
    names += [".git/config", ".trash/old.md", "minne.yaml", "wiki/a%00.md", "a" * 5000 + ".md"]

    answers = [web.get(f"page/{n}", view=view) for n in names for view in ("", "origins")]
    answers += [web.get("snapshot", citation=c) for c in (citation, "sources/../../outside.md#1")]
    answers += [web.get("static/..%2Fgate.py")]

    assert {answer.status_code for answer in answers} == {404}
    assert not any("Kept outside" in answer.text for answer in answers)
    assert "Kept outside" not in web.get(f"timeline/{citation.split('/')[1]}").text


def test_the_browser_is_opened_with_a_token_that_works_once(memory, serve, stranger, monkeypatch):
    opened = Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    serve(memory).open_browser()
    address = opened.get(timeout=30)

    assert [stranger.get(address).status_code for _ in range(2)] == [200, 401]


@pytest.mark.posix
def test_the_command_serves_until_interrupted(memory):
    propose_page(memory, "Rent", "Rent is 900.")
    process = minne_process("--dir", memory.root, "web", "--port", 0, "--no-open", "--json")
    try:
        visitor = Visitor(json.loads(process.stdout.readline())["url"])
        assert "1 to take" in words(visitor.press(visitor.first, "Take"))
        process.send_signal(signal.SIGINT)
        printed, said = process.communicate(timeout=30)
    finally:
        process.kill()

    assert visitor.origin.startswith("http://127.0.0.1:")
    assert (process.returncode, printed, wiki(memory)) == (0, "", {})
    assert "not applied 1 choice" in said


def test_a_port_in_use_and_a_missing_package_are_explained(memory, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = minne(memory, "web", "--no-open", "--port", taken.getsockname()[1])
    monkeypatch.setattr(hints, "find_spec", lambda name: name != "uvicorn")
    missing = minne(memory, "web", "--no-open")

    assert (busy.exit_code, missing.exit_code) == (1, 1)
    assert "already in use" in busy.output
    assert "needs the package uvicorn" in missing.output
