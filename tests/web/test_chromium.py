"""One module, so that Playwright's event loop is gone before any other test runs."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import commit, errors, note, page, read, wiki
from tests.model_server import ModelServer
from tests.web.support import propose_page

AXE = os.environ.get("MINNE_TESTS_AXE")
HOSTILE = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# The rules that a theme or a width can break.
LOOKS = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    env = {"HOME": str(tmp_path_factory.mktemp("chromium")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=QUIET, env=env)
        yield launched
        launched.close()


@pytest.fixture
def tab(browser, serve):
    """Whatever a test does, the console stays clean and nothing is asked of another host."""
    opened, faults = browser.new_page(), []
    opened.on("console", lambda said: said.type == "error" and faults.append(said.text))
    opened.on("pageerror", faults.append)
    opened.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield opened
    opened.close()
    assert faults == []


def rent(memory):
    lines = ("Rent is 900.", "The deposit is 4000.", "The boiler is new.", "Keys are with Ines.")
    source = "Rent is 900. The deposit is 400. The boiler is new. Keys are with Ines."
    return propose_page(memory, "Flat", *lines, source=source, app="Mail")


def test_reviewing_in_part_and_undoing_it_by_keyboard_alone(tab, memory, serve):
    rent(memory)
    tab.goto(serve(memory).url)
    expect(tab.locator(".claim").first).to_contain_text("does not give the number 4000")
    assert "token" not in tab.url

    tab.keyboard.type("nynue")
    expect(tab.locator("details[open] textarea")).to_be_focused()
    tab.keyboard.type(" It is quiet.")
    tab.keyboard.press("Control+Enter")
    expect(tab.locator(".claim.take ins")).to_have_text("It is quiet.")
    assert wiki(memory) == {}
    tab.keyboard.press("q")

    expect(tab.locator("#tally")).to_have_text("Took 2 claims and dropped 1.")
    expect(tab.locator(".words")).to_have_text(["Keys are with Ines."])
    taken = re.findall(r"^- (.*) `sources/", read(memory, "wiki/flat.md"), re.M)
    assert (taken, errors(memory)) == (["Rent is 900.", "The boiler is new. It is quiet."], [])

    tab.keyboard.press("u")
    expect(tab.locator(".claim")).to_have_count(4)
    assert wiki(memory) == {}


def test_applying_searching_and_reverting_by_mouse(tab, memory, serve):
    rent(memory)
    tab.goto(serve(memory).url)
    tab.get_by_role("button", name="Take unflagged").click()
    tab.get_by_role("button", name="Apply").dblclick()
    expect(tab.locator("#tally")).to_have_text("Took 3 claims and dropped 0.")

    tab.get_by_role("link", name="Search").click()
    tab.get_by_role("searchbox").press_sequentially("boil")
    expect(tab.locator(".hits mark")).to_have_text(["boiler", "boiler"])
    tab.get_by_role("link", name="Flat").click()
    tab.locator("li", has_text="boiler").locator(".cite").click()
    expect(tab.locator("#passage")).to_have_text("The boiler is new.")
    tab.go_back()
    tab.get_by_label("Views of this page").get_by_text("History").click()
    tab.get_by_role("button", name="Revert").click()

    expect(tab.locator(".notice")).to_contain_text("Reverted")
    assert wiki(memory) == {}


def test_hostile_text_stays_text_and_the_token_stays_here(tab, memory, serve):
    with ModelServer() as neighbour:
        seen = []

        class Recording(neighbour.RequestHandlerClass):
            def do_GET(self):
                seen.append((self.path, self.headers["Cookie"], self.headers["Referer"]))
                self.send_response(204)
                self.end_headers()

        neighbour.RequestHandlerClass = Recording
        links = (
            "[one](javascript:window.ran=1) [two](JaVaScript:window.ran=1) <javascript:ran=1> "
            f"[three](data:text/html,x) ![pixel]({neighbour.url}/pixel) [out]({neighbour.url}/out)"
        )
        name = propose_page(memory, "Claim", "Words.", app=HOSTILE, window=HOSTILE)
        memory.edit(name, lambda text: text.replace("Words.", f"Words {HOSTILE} {links}"))
        citation = note(memory, f"</pre>{HOSTILE}", window=HOSTILE, url="javascript:window.ran=1")
        title = f"</title>{HOSTILE}"
        bad, other = (
            page(
                title, f"{links} [four](java&#83;cript:window.ran=1) [[b|{HOSTILE}]]\n\n{HOSTILE}"
            ),
            page(f"B{title}", "[[a]]"),
        )
        commit(memory, {"wiki/a.md": bad, "wiki/b.md": other})
        tab.goto(serve(memory).url)
        base = tab.url

        for path in (
            *("", "wiki", f"change/{name}", "timeline", f"timeline/{citation.split('/')[1]}"),
            *(f"snapshot?citation={citation.replace('#', '%23')}", "search?q=script&typing=1"),
            *("page/wiki/a.md?view=origins", "page/wiki/a.md"),
        ):
            tab.goto(base + path)
            addresses = tab.evaluate("[...document.links].map(link => link.href)")
            assert "<script>window.ran" in tab.inner_text("main"), path
            assert tab.locator("main :is(script, img, [onerror])").count() == 0
            assert addresses
            assert all(address.startswith((base, neighbour.url)) for address in addresses)
            assert tab.evaluate("window.ran") is None
        with tab.expect_response(f"{neighbour.url}/out"):
            tab.get_by_role("link", name="out").click(no_wait_after=True)

    assert seen == [("/out", None, None)]


def test_no_screen_has_a_serious_accessibility_finding(tab, memory, serve):
    if not AXE:
        pytest.skip("MINNE_TESTS_AXE does not name axe-core's axe.min.js")
    first = rent(memory)
    memory.apply(first)
    table = (
        "[[flat]] [[gone]] <private>x</private>\n\n| a | b |\n|--:|---|\n| 1 | 2 |\n\n    code\n"
    )
    commit(memory, {"wiki/plan.md": page("Plan", f"{table}\n- [ ] Ada: pay by 1 May 2020\n")})
    propose_page(memory, "Flat", "Rent is 950.", "The deposit is 4500.", source="Rent is 950.")
    day = note(memory, "Not read yet.").split("/")[1]
    tab.add_init_script(path=Path(AXE))
    tab.goto(serve(memory).url)
    base, findings = tab.url, []

    def check():
        for scheme, width, rules in (("light", 1200, {}), ("dark", 360, LOOKS)):
            tab.emulate_media(color_scheme=scheme)
            tab.set_viewport_size({"width": width, "height": 800})
            options = {"resultTypes": ["violations"], "preload": False} | rules
            found = tab.evaluate("o => axe.run(o).then(r => r.violations)", options)
            serious = (f for f in found if f["impact"] in ("serious", "critical"))
            findings.extend((tab.url, scheme, f["id"], f["nodes"][0]["html"]) for f in serious)
            assert tab.evaluate("document.documentElement.scrollWidth") <= width

    tab.keyboard.type("nye")
    expect(tab.locator("details[open]")).to_be_visible()
    check()
    for selector in ("text=Edit page", "nav >> text=Wiki", "text=Flat", ".cite"):
        tab.locator(selector).first.click()
        tab.wait_for_load_state()
        check()
    for path in (
        *("page/wiki/plan.md", "page/wiki/flat.md?view=origins", "history", f"change/{first}"),
        *("timeline", f"timeline/{day}", "search?q=rent&typing=1", "todo", "digest"),
    ):
        tab.goto(base + path)
        check()

    assert findings == []
