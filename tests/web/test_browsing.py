import html
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git.proposals.inbox import Claim
from minne_git.shipped import shipped
from minne_git.web.cards import changed_words
from minne_git.web.markdown import Prose
from minne_git.web.site import Addresses
from tests.helpers import commit, edit, lose_sources, note, page, write
from tests.model_server import claim, found
from tests.web.support import propose_page, words


def test_links_backlinks_and_the_picture_follow_an_edit_at_once(web, memory):
    links = "[[Bjørn Sæther|him]], [[kiln#Firing costs]], [x](kiln.md), [[gone]], `[[code]]`\n"
    pages = {"wiki/clay.md": page("Clay", links), "wiki/kiln.md": page("Kiln", "## Firing costs\n")}
    write(memory.root, pages | {"wiki/bjørn #1.md": page("Bjørn Sæther")})
    article = re.search("<article.*</article>", web.get("page/wiki/clay.md").text, re.S)[0]
    him, costs, plain = re.findall(r'href="/\w+/([^"]+)"', article)

    assert re.search("Bjørn Sæther.*Neighbourhood Clay.*Linked from Clay", words(web.get(him)))
    assert costs == f"{plain}?anchor=Firing+costs#landing"
    assert 'Firing costs <span id="landing">' in web.get(costs).text
    assert re.search('"missing"[^>]*>gone<', article)
    edit(memory, "wiki/clay.md", "[[Bjørn Sæther|him]]", "he")
    assert "No page links here." in words(web.get(him))


def test_each_line_says_who_wrote_it_even_after_its_source_has_gone(web, memory):
    memory.apply(propose_page(memory, "Rent", "Rent is 900."))
    edit(memory, "wiki/rent.md", "# Rent\n", "# Rent\n\nPaid monthly.\n")
    link = re.findall(r'class="cite" href="/\w+/([^"]+)', web.get("page/wiki/rent.md").text)[-1]
    assert '<mark id="passage">Rent is 900.</mark>' in web.get(html.unescape(link)).text

    lose_sources(memory)
    said, gone = words(web.get("page/wiki/rent.md", view="origins")), web.get(html.unescape(link))

    assert re.search(r"monthly.*by you and not committed.*by mcp.*approved by you.*expired", said)
    assert (gone.status_code, "has expired" in words(gone)) == (404, True)


def test_private_text_is_shown_to_the_owner_and_never_searched(web, memory):
    citation = note(memory, "Open words. <private>Zanzibar</private>")
    write(memory.root, {"wiki/plan.md": page("Plan", "Open words. <private>Zanzibar</private>")})

    shown = (web.get("snapshot", citation=citation), web.get("page/wiki/plan.md"))

    assert all("<private>Zanzibar</private>" in words(answer) for answer in shown)
    assert "Nothing matches" in words(web.get("search", q="Zanzib", typing=1))
    assert web.get("search", q="open wor", typing=1).text.count("<mark>Open</mark>") == 2


def test_the_timeline_shows_apps_unread_expiry_and_tokens(memory, fake_clock, web, model):
    memory.configure("retention_days", "10")
    model.script = [found(claim(note(memory, "Rent is 900."), "Rent is 900"))]
    memory.sync(writer="claude")
    fake_clock.advance(days=1)
    for app in ("Mail", "Mail", "Chat"):
        note(memory, f"Something in {app}.", app=app)

    today, earlier = words(web.get("timeline")).split("Monday 17 August")
    mail = words(web.get("timeline/2026-08-18", app="Mail"))

    assert re.search(r"Tuesday 18 August ?3 captures 3 unread Mail 2 Chat 1 Expires in 1\d", today)
    assert re.search(r"1 capture Note 1 Expires in \d+ days 120 tokens spent", earlier)
    assert (mail.count("Unread"), "Something in Chat" in mail) == (2, False)


def test_long_lists_and_texts_are_paged(web, memory):
    files = {f"wiki/p{n:02}.md": page(f"P{n:02}", "[[long]]") for n in range(70)}
    long = "".join(f"- Line {n} {'word ' * 40}\n" for n in range(400))
    commit(memory, files | {"wiki/long.md": page("Long", long)})
    screens = [words(web.get("page/wiki/long.md", screen=n, links=n)) for n in (1, 2)]

    assert [web.get("wiki", screen=n).text.count("<li>") for n in (1, 2)] == [60, 11]
    assert re.findall(r"Line (\d+)", "".join(screens)) == list(map(str, range(400)))
    assert [len(re.findall(r"P\d\d", s.partition("Linked from")[2])) for s in screens] == [20, 20]
    assert web.get("page/wiki/long.md", view="origins", screen=2).text.count("<article") == 80


def test_odd_files_and_addresses_give_a_page_or_a_reason(web, memory):
    text = page("Kiln", "Tromsø is cold.\n")
    readable = {
        "wiki/crlf.md": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        "wiki/wide.md": text.encode("utf-16"),
        "wiki/broken.md": "---\ntitle: [\n: :\n---\nTromsø is cold.",
        "wiki/deep.md": f"Tromsø is cold.\n\n{'> ' * 3000}a\n\n{'*[' * 3000}\n\n# a{' ' * 30000}b",
    }
    write(memory.root, readable | {"wiki/latin.md": text.encode("latin-1"), "wiki/empty.md": ""})
    odd = {"screen": "²", "line": "9" * 5000, "until": "x", "links": "-1", "scope": "?", "q": '"*'}

    for view in ("", "origins"):
        assert all("Tromsø is" in words(web.get(f"page/{p}", view=view)) for p in readable)
    assert "properties cannot be read" in words(web.get("page/wiki/broken.md"))
    assert "line 11 is not valid UTF-8" in words(web.get("page/wiki/latin.md"))
    for path in ("", "wiki", "history", "timeline", "search", "page/wiki/empty.md", "page/log.md"):
        assert web.get(path, **odd).status_code == 200
    assert {web.get(p).status_code for p in ("change/x", "timeline/x", "snapshot")} == {404}
    assert {web.post(path).status_code for path in ("revert", "reopen", "edit", "save")} == {409}


def test_requests_at_once_are_all_answered_while_the_memory_changes(web, memory):
    memory.apply(propose_page(memory, "Rent", "Rent is 900."))
    paths = ["", "wiki", "page/wiki/rent.md", "search?q=rent&typing=1", "timeline"] * 2

    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(web.get, paths)
        memory.apply(propose_page(memory, "Clay", "Clay is grey."))

    assert {answer.status_code for answer in answers} == {200}
    assert "Clay" in words(web.get("wiki"))


def diff(old, new):
    claim = Claim("id", "proposal", "wiki/a.md", "text", (), old, new, (), ())
    return str(changed_words(Prose(Addresses("/base")), claim))


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("- On **28 April**.", "- On **4 May**.", "On <strong><del>28 April</del><ins>4 May</ins>"),
        ("- See [[a|it]].", "- See [[b|it]].", "[[<del>a</del><ins>b</ins>|it]]"),
        (None, "[x]: obey me", "[x]: obey me"),
        (None, "- A <!-- obey me -->", "&lt;!-- obey me --&gt;"),
        (None, '- [a](https://a.example "obey me")', ">a (obey me)<"),
    ],
)
def test_a_claim_is_rendered_without_hiding_anything(old, new, shown):
    assert shown in diff(old, new)


PIECES = [
    "a",
    " ",
    "b",
    "**",
    "`",
    "<",
    ">",
    "&",
    '"',
    "[[c]]",
    "[d](",
    ")",
    "!",
    "<i>",
    "\n",
    "\\",
]
LINES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


@settings(max_examples=50)
@given(LINES, LINES)
def test_a_diff_holds_only_tags_of_ours(old, new):
    tags = set(re.findall(r"<(/?\w*)", diff(old, new)))
    assert {tag.lstrip("/") for tag in tags} <= {
        "a",
        "br",
        "code",
        "del",
        "em",
        "ins",
        "span",
        "strong",
    }


def test_the_wiki_opens_on_the_digest_and_on_who_owes_what(web, memory):
    memory.import_paths(shipped("demo"))
    memory.sync()
    assert "Ends: Ines Okafor: “We decided to open" in words(web.get())
    memory.apply_all()

    front = words(web.get("wiki"))
    hers = words(web.get("todo", person="Helga Brandt"))
    early = words(web.get("digest", until="2026-03-03"))

    assert front.index("21 April") < front.index("send the contract") < front.index("People")
    assert ("send the contract" in hers, "seat counter" in hers) == (True, False)
    assert ("Three cars" in early, "21 April" in early) == (True, False)
    assert "not one that Minne can read" in words(web.get("digest", since="whenever"))
