import json
import os
import sys

import pexpect
import pytest

from tests.helpers import everything_stored, minne, page, write
from tests.model_server import reply

MAIL = "From: Ines Okafor <ines@example.org>\nSubject: Kiln\n\nCan you fire it on Friday?\n"
SECRET = "KILN_API_TOKEN=" + "q7Zp2Lm9" * 4


@pytest.fixture
def wiki(memory):
    mail = (
        "Plain mails.\n\n## Register\n\n- Greeting: Dear\n\n## Standing guidance\n\n- No jokes.\n"
    )
    files = {
        "profile.md": "- Name: Ada Berg\n- Terms: the Beast is our kiln\n",
        "wiki/ines-okafor.md": page(
            "Ines Okafor", "Chairs the guild.\n<private>Owes me money.</private>\n", "person"
        ),
        "wiki/glaze.md": page("Glaze", "Ines Okafor mixes the celadon.\n"),
        "wiki/rent.md": page("Rent", "It is due monthly.\n"),
        "wiki/style/mail.md": page("Style — Mail", mail, "style"),
        "wiki/style/ines.md": page(
            "Style — Mail — Ines Okafor", "## Register\n\n- Greeting: Yo\n", "style"
        ),
        "wiki/style/forum.md": page("Style — forum.example", "Forum voice.\n", "style"),
    }
    write(memory.root, files)
    return memory


def test_without_a_model_the_grounded_prompt_is_printed(wiki):
    done = minne(wiki, "draft", "--app", "mail", "--steer", "say yes", input=MAIL)

    assert (done.exit_code, "No model is set" in done.stderr) == (0, True)
    for part in ("the Beast", "Chairs the guild", "celadon", "Greeting: Yo", "No jokes"):
        assert part in done.stdout
    for part in ("Owes me", "due monthly", "Greeting: Dear", "Plain mails"):
        assert part not in done.stdout
    assert "fire it on Friday" in done.stdout
    assert "Steer: say yes" in done.stdout
    assert wiki.capture(done.stdout).citation is None


def test_the_most_exact_style_page_is_chosen_and_a_shared_first_name_is_nobodys(wiki):
    def pages(**where):
        return wiki.draft("Hello?", app="Mail", **where).pages

    assert pages(to="ines")[0] == "wiki/style/ines.md"
    assert pages(to='"Okafor, Ines" <ines@example.org>')[0] == "wiki/style/ines.md"
    assert pages(to="Ines", url="www.forum.example/t")[0] == "wiki/style/forum.md"
    assert pages(to="Oddvar") == pages() == ("wiki/style/mail.md",)
    write(wiki.root, {"wiki/ines-eide.md": page("Ines Eide", "Plays chess.\n", "person")})
    assert pages(to="Ines") == ("wiki/style/mail.md",)


@pytest.mark.parametrize("writer", ["claude", "openai"])
def test_each_mode_prints_only_the_draft(wiki, model, writer):
    model.script = [reply("Yes.\x1b[2J")] * 3
    runs = [((), MAIL), (("say", "yes"), ""), (("--rewrite",), "ok i guess")]

    told = [minne(wiki, "draft", "--writer", writer, *a, input=i).stdout for a, i in runs]

    assert told == ["Yes.\ufffd[2J\n"] * 3
    asked = [json.dumps(request["messages"][-1]) for request in model.requests]
    assert "reply to the message" in asked[0]
    assert "Chairs the guild" in asked[0]
    assert "The owner asks: say yes" in asked[1]
    assert "Rewrite the owner's text" in asked[2]
    assert "Owes me" not in json.dumps(model.requests)
    assert wiki.status().tokens_today > 0


def test_a_dry_run_shows_the_very_request_and_nothing_in_it_is_secret(wiki, model, home):
    words = ["draft", "--writer", "claude", f"mention {SECRET}", "--steer", f"add {SECRET}"]
    words += ["--to", SECRET, "--url", "https://me:hunter2@forum.example/t?key=zebra", "--steer=x"]
    text = f"{SECRET} <private>quokka</private> card 4111 1111 1111 1111"
    model.script = [reply("Done.")]

    dry = json.loads(minne(wiki, *words, "--dry-run", "--json", input=text).stdout)
    assert model.requests == []
    assert "[user]" in minne(wiki, *words, "--dry-run", input=text).stdout
    minne(wiki, *words, input=text)

    assert model.requests == [dry["request"]]
    kept = json.dumps(model.requests).encode() + everything_stored(wiki, home)
    for secret in (b"q7Zp2Lm9", b"q7zp2lm9", b"hunter2", b"zebra", b"quokka", b"4111 1111"):
        assert secret not in kept


def test_a_refusal_names_its_cause_and_sends_nothing(memory, model):
    for words, text, cause in (
        (["--app", "1Password"], MAIL, "its app is excluded"),
        (["--url", "https://vault.bitwarden.com/x"], MAIL, "its host is excluded"),
        (["--window", "Mail (Private Browsing)"], MAIL, "private window"),
        (["--url", "https://[oops"], MAIL, "URL cannot be read"),
        ([], " \n", "nothing to draft from"),
        ([], b"\xff\x00\x01", "binary"),
        (["--rewrite"], "word " * 5000, "over 20,000 characters"),
    ):
        done = minne(memory, "draft", "--writer", "claude", *words, input=text)

        assert (done.exit_code, model.requests) == (1, [])
        assert cause in done.stderr


def test_a_draft_that_was_cut_off_is_not_printed(memory, model):
    model.script = [reply("Dear Ines, I", stop="max_tokens")]

    done = minne(memory, "draft", "--writer", "claude", input=MAIL)

    assert (done.exit_code, done.stdout, "stopped early" in done.stderr) == (1, "", True)


@pytest.mark.posix
def test_the_editor_gets_the_terminal_though_both_ends_are_pipes(memory, model, tmp_path):
    model.script = [reply("Yes, gladly!")]
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\n[ -t 1 ] && echo typing && read line && echo "$line" > "$1"\n')
    editor.chmod(0o755)
    command = f"{sys.executable} -m minne_git --dir {memory.root} draft --writer openai --edit"

    shell = pexpect.spawn(
        "sh", ["-c", f"echo Friday? | {command} | tr a-z A-Z"], env=os.environ | {"EDITOR": editor}
    )
    shell.expect("typing", timeout=60)
    shell.sendline("fine by me")

    assert shell.expect(["FINE BY ME", pexpect.EOF], timeout=60) == 0
