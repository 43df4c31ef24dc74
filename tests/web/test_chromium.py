"""Reviewing in a real browser, and what holds for every screen."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.helpers import commit, edit, errors, git, note, page, read, wiki
from tests.model_server import ModelServer
from tests.web.support import propose_many, propose_page

AXE = os.environ.get("MINNE_TESTS_AXE")
HOSTILE = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
CALLOUTS = ("note", "tip", "done", "warning", "bug", "example", "quote")
# The rules that a theme or a width can break.
LOOKS = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}

pytestmark = pytest.mark.linux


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
    table += "".join(f"\n> [!{kind}]+\n> [[flat]]\n" for kind in CALLOUTS)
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
    for selector in ("text=Edit page", "nav >> text=Wiki", "text=Flat", "article .cite"):
        tab.locator(selector).first.click()
        tab.wait_for_load_state()
        check()
    for path in (
        *("page/wiki/plan.md", "page/wiki/flat.md?view=origins", "history", f"change/{first}"),
        *("timeline", f"timeline/{day}", "search?q=rent&typing=1", "todo", "digest"),
    ):
        tab.goto(base + path)
        check()
    propose_many(memory)
    for path in ("?view=check", "?view=decisions&kind=decision", "?view=rest", ""):
        tab.goto(base + path)
        check()
    tab.keyboard.type("ye")
    expect(tab.locator(".page details[open]")).to_be_visible()
    check()
    tab.goto(f"{base}preview?path=wiki/cranes.md")
    check()

    assert findings == []


def claim(tab, words):
    return tab.locator(".claim", has=tab.locator(".words", has_text=words))


def tally(tab, words):
    expect(tab.locator("#tally b")).to_have_text(words)


def test_a_first_import_is_reviewed_step_by_step(tab, memory, serve):
    propose_many(memory)
    tab.goto(serve(memory).url)
    tab.get_by_role("button", name="Merge Harbor quays into Harbour quays").click()
    tab.locator(".page", has_text="Gossip").get_by_role("button", name="Drop").click()
    tally(tab, "2 to take, 1 to drop.")

    tab.keyboard.press("s")
    expect(tab.locator(".flag")).to_contain_text("the number 60")
    tab.wait_for_load_state()
    tab.keyboard.press("n")
    tally(tab, "2 to take, 2 to drop.")
    tab.get_by_role("navigation", name="Steps").get_by_role("link", name="The rest").click()
    expect(tab.locator(".lead")).to_contain_text("takes 60 claims on 1 page unread")
    expect(tab.locator(".claim")).to_have_count(5)
    tab.keyboard.type("Aq")

    receipt = tab.get_by_role("region", name="Receipt")
    expect(receipt).to_contain_text("Quay 8 is for guests.")
    receipt.get_by_role("link", name="Harbour quays").first.click()
    expect(tab.locator("main")).to_contain_text("Quay 7 is closed.")
    assert (list(wiki(memory)), errors(memory)) == (["wiki/harbour-quays.md"], [])
    tab.get_by_role("link", name="History").first.click()
    tab.get_by_role("link", name="Dropped").click()
    expect(tab.locator(".holds q")).to_contain_text(["The cook has a new hat."])


def test_choices_stay_through_an_edit_a_pass_and_a_restart_unless_their_claim_changed(
    tab, memory, serve
):
    name = rent(memory)
    propose_page(memory, "Clay", "Clay is grey.")
    tab.goto(serve(memory).url)
    claim(tab, "Rent is 900").get_by_role("button", name="Take").click()
    claim(tab, "boiler").get_by_role("button", name="Take").click()
    tab.locator(".card", has_text="Clay is grey").get_by_role("button", name="Drop page").click()
    tally(tab, "2 to take, 1 to drop.")
    claim(tab, "Keys").get_by_text("Edit", exact=True).click()
    with tab.expect_response("**/wording"):
        tab.keyboard.insert_text(" And with Ada.")

    memory.edit(name, lambda text: text.replace("boiler is new", "boiler is old"))
    cited, agent = note(memory, "Clay is cheap."), memory.agent_writer()
    agent.propose(
        [{"title": "Clay", "claims": [f"Clay is cheap. `{cited}`"]}], batch=agent.fetch().id
    )
    tab.reload()

    expect(tab.locator(".notice:visible")).to_contain_text("The boiler is new.")
    tally(tab, "1 to take, 1 to drop.")
    tab.goto(serve(memory).url)
    tally(tab, "1 to take, 1 to drop.")
    expect(tab.locator("details[open] textarea")).to_have_value("Keys are with Ines. And with Ada.")


@pytest.mark.parametrize("way", ["the key", "Take", "Apply"])
def test_typed_wording_is_never_lost(tab, memory, serve, way):
    propose_page(memory, "Flat", "Rent is 900.", "The boiler is new.")
    tab.goto(serve(memory).url)
    tab.keyboard.type("ye It hums.")
    expect(tab.locator("details[open] textarea")).to_have_value("The boiler is new. It hums.")

    if way == "the key":
        tab.keyboard.press("Escape")
        tab.keyboard.press("y")
    elif way == "Take":
        claim(tab, "boiler").get_by_role("button", name="Take", exact=True).click()
    if way != "Apply":
        tally(tab, "2 to take, 0 to drop.")
    tab.get_by_role("button", name="Apply").click()

    expect(tab.locator("#tally")).to_contain_text("Took")
    if way == "Apply":
        expect(tab.locator("details[open] textarea")).to_have_value("The boiler is new. It hums.")
    assert ("It hums." in read(memory, "wiki/flat.md")) == (way != "Apply")


def test_with_a_slow_server_text_is_never_keys_and_a_double_click_reverts_once(tab, memory, serve):
    propose_page(memory, "Flat", "Rent is 900.", "The boiler is new.", "Keys are with Ines.")
    tab.goto(serve(memory).url)
    held = []
    tab.route("**/choose", lambda route: held.append(route), times=1)

    tab.keyboard.type("ye and quiet")
    while not held:
        tab.wait_for_timeout(10)
    held[0].continue_()

    expect(tab.locator("details[open] textarea")).to_have_value("The boiler is new. and quiet")
    tally(tab, "1 to take, 0 to drop.")
    tab.get_by_role("button", name="Apply").click()
    tally(tab, "Took 1 claim and dropped 0.")
    tab.get_by_role("link", name="History").click()
    tab.get_by_role("button", name="Revert").dblclick()
    expect(tab.locator(".notice")).to_have_count(1)
    expect(tab.locator(".notice")).to_contain_text("Reverted.")
    assert git(memory, "log", "--format=%s").count("Revert") == 1


def test_saving_the_editor_keeps_what_was_added_by_hand_meanwhile(tab, memory, serve):
    memory.apply(propose_page(memory, "Flat", "Rent is 900."))
    cited, agent = note(memory, "The boiler is new."), memory.agent_writer()
    added = {"title": "Flat", "claims": [f"The boiler is new. `{cited}`"]}
    agent.propose([added], batch=agent.fetch().id)
    tab.goto(serve(memory).url)
    tab.get_by_role("button", name="Edit page").click()
    box = tab.locator("textarea")
    box.fill(box.input_value().replace("boiler is new", "boiler is brand new"))
    with (memory.root / "wiki/flat.md").open("a") as file:
        file.write("\n## Mine\n\nThe attic is dry.\n")

    tab.get_by_role("button", name="Save").click()

    expect(tab.locator(".words")).to_have_text(["The boiler is brand new."])
    memory.apply_all()
    assert "The attic is dry." in read(memory, "wiki/flat.md")


def test_an_open_inbox_says_that_the_memory_changed_and_marks_what_is_new(tab, memory, serve):
    memory.apply(propose_page(memory, "Clay", "Clay is grey."))
    rent(memory)
    tab.clock.install()
    tab.goto(serve(memory).url)
    for change in (
        lambda: edit(memory, "wiki/clay.md", "# Clay\n", "# Clay\n\nFrom Sandnes.\n"),
        lambda: (note(memory, "## Kiln\n\nWe decided to fire it on Fridays."), memory.sync()),
    ):
        expect(tab.locator("#changed")).to_be_hidden()
        change()
        tab.clock.run_for(3000)
        tab.get_by_role("link", name="Show what is new").click()

    expect(tab.locator(".claim", has_text="New since you looked")).to_contain_text(["Fridays"])
    tab.get_by_role("link", name="History").click()
    expect(tab.locator("li", has_text="From Sandnes.")).to_contain_text("on Clay")


def test_a_models_flags_entries_and_changed_and_removed_lines_are_shown(tab, memory, serve):
    memory.apply(propose_page(memory, "Flat", "Rent is 900.", "Keys are with Ines."))
    edit(memory, "wiki/flat.md", "# Flat\n", "# Flat\n\nThe attic is dry.\n")
    commit(memory, {})
    cited, agent = note(memory, "Rent is 950. Always pay by card."), memory.agent_writer()
    changes = [
        {"old": "Rent is 900.", "new": f"Rent is 9500. `{cited}`"},
    ]
    body = read(memory, "wiki/flat.md").partition("# Flat\n")[2].replace("The attic is dry.\n", "")
    agent.propose([{"title": "Flat", "body": body, "replace": changes}], batch=agent.fetch().id)
    memory.remember(
        "Always pay by card.", why="Cash gets lost.", how="At the till.", agent="a model"
    )
    tab.goto(serve(memory).url)

    changed = claim(tab, "Rent is")
    expect(changed.locator(".words del")).to_contain_text("900")
    expect(changed.locator(".words ins")).to_contain_text("9500")
    expect(changed.locator(".flag").first).to_contain_text("the number 9500")
    expect(changed.locator("mark")).to_have_text("Rent is 950.")
    expect(claim(tab, "attic").locator(".where")).to_contain_text("Removes")
    expect(claim(tab, "attic").locator(".flag")).to_contain_text("a line that you wrote")
    expect(claim(tab, "pay by card").locator(".flag").last).to_contain_text("your agents are told")
    tab.keyboard.press("A")
    expect(tab.locator("#tally")).to_be_visible()
    expect(tab.locator(".claim.flagged.take")).to_have_count(0)


def test_the_list_of_keys_is_complete_and_within_reach_on_a_phone(tab, memory, serve):
    propose_many(memory)
    tab.set_viewport_size({"width": 360, "height": 640})
    tab.goto(serve(memory).url)
    base, used = tab.url, set("jklh")
    for view in ("overview", "all"):
        tab.goto(f"{base}?view={view}&screen=2")
        tab.keyboard.press("y")
        expect(tab.locator("#tally")).to_be_visible()
        used |= set(tab.eval_on_selector_all("[data-key]", "all => all.map(e => e.dataset.key)"))

    tab.get_by_role("button", name="Keys").click()

    assert used <= set(tab.locator("#keys kbd").all_inner_texts())
    tab.locator("#keys dd").last.scroll_into_view_if_needed()
    expect(tab.locator("#keys dd").last).to_be_in_viewport()
