"""Reading pages, sources and search results in a real browser."""

import re
import shutil
from datetime import date, datetime
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.embedding_server import EmbeddingServer
from tests.helpers import commit, edit, git, note, page, write
from tests.web.support import propose_page, words

pytestmark = pytest.mark.linux

MINUTES = """\
Boat club, spring meeting

Present:
- Signe Moe
- Arvid Holt

The slipway was tarred in April.
The winch needs a new cable.
Guests pay 40 crowns a night.
We will not dredge the inlet this year.
Arvid Holt wants a ladder at the slipway.
"""

OBSIDIAN = """\
First line
second line %%hidden aside%% and `%%code%%` ^opening

%%
A hidden paragraph.

- And a hidden list.
%%

> [!WARNING] Tides
> | Day | High |
> |---|--:|
> | Monday | 06:10<br>18:35 |
> | Tuesday |
> | [[tides\\|Friday]] | 09:00 | surplus |

> [!tip]- Folded
> Bring boots.

> [!harbour-note]
> ![[tides#Spring]]

- [ ] Scrape
- [/] Paint
- [x] Launch^[On a calm day.]

![[tides#^neap]] ![[chart.gif|30]] ![[lost.png]] ![[hull]]
"""
TIDES = (
    "## Spring\n\nHigh at full moon.\n\n## Neap\n\n- Low range\n- Weak current\n\n^neap\n\nLast.\n"
)
GIF = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
SHOWN = re.compile('(?:<mark id="passage"|class="flag")>([^<]*)')

# Returns each number that is laid out on more than one line.
BROKEN_NUMBERS = r"""() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const broken = [];
  while (walker.nextNode()) {
    for (const found of walker.currentNode.data.matchAll(/\d+(?:[ ,.:–-]\d+)*(?: Nov\w*)?/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, found.index);
      range.setEnd(walker.currentNode, found.index + found[0].length);
      const tops = [...range.getClientRects()].map((box) => box.top);
      if (new Set(tops).size > 1) broken.push(found[0]);
    }
  }
  return broken;
}"""


@pytest.fixture
def visit(tab, web):
    """Opens a path of the memory's site in the tab."""
    tab.context.request.get(web.url)  # It takes the cookie, and saves drawing the inbox.
    return lambda path: tab.goto(web.base + path)


def at(stamp):
    return datetime.fromisoformat(stamp)


def test_each_citation_opens_its_own_words_or_says_that_it_has_none(tab, visit, web, memory):
    source = note(memory, MINUTES)
    body = (
        "The quay is old. The slipway was tarred.[^tar] Nothing else was done.\n\n"
        "[^tar]: The minutes, CITE\n\n"
        "```\nCITE\n```\n\n"
        "- Guests pay 40 crowns CITE, and the winch needs a cable CITE\n"
        "- “We will not dredge the inlet this year.” (on [[slipway|Slipway ladder]]) CITE\n"
        "- Present at the spring meeting: [[signe-moe|Signe Moe]], Arvid Holt CITE\n"
        "- Arvid Holt wants a ladder, which is to stand at the\n  slipway. CITE\n"
        "- [ ] Buy a new cable for the winch CITE\n"
        "- The treasurer sold the winch to a museum abroad. CITE\n"
    )
    write(memory.root, {"wiki/club.md": page("Club", body.replace("CITE", f"`{source}`"))})
    write(memory.root, {"wiki/arvid.md": page("Arvid Holt", f"- [[club]] (2026-04-02) `{source}`")})
    visit("page/wiki/club.md")
    links = tab.locator("article .cite").evaluate_all("links => links.map(link => link.href)")

    opened = [tuple(SHOWN.findall(web.client.get(link).text)) for link in links]

    assert opened == [
        ("Guests pay 40 crowns a night.",),
        ("The winch needs a new cable.",),
        ("We will not dredge the inlet this year.",),
        ("Signe Moe\n- Arvid Holt",),
        ("Arvid Holt wants a ladder at the slipway.",),
        ("The winch needs a new cable.",),
        ("No passage of the source says this.",),
        ("The slipway was tarred in April.",),
    ]
    visit("page/wiki/club.md?view=origins")
    invented = tab.locator(".claim", has_text="museum")
    expect(invented.locator(".flag, mark")).to_have_text(["No passage of the source says this."])
    for path, passage in (("todo", "a new cable"), ("page/wiki/arvid.md", "Arvid Holt")):
        visit(path)
        tab.locator(".cite").last.click()
        expect(tab.locator("mark")).to_contain_text(passage)


def test_a_page_is_shown_as_obsidian_shows_it(tab, visit, memory):
    properties = 'berth: 0700\nafloat: true\ncrew:\n  - "[[tides]]"\n  - "*Signe*"\nlast_updated'
    hull = page("Hull", OBSIDIAN).replace("last_updated", properties)
    write(memory.root, {"wiki/hull.md": hull, "wiki/tides.md": page("Tides", TIDES)})
    write(memory.root, {"attachments/chart.gif": GIF, "notes.txt": "Not a picture."})
    visit("page/wiki/hull.md")
    article = tab.locator("article")
    warning, folded, unknown = article.locator("> .callout").all()
    rows = [row.locator("td").all_inner_texts() for row in warning.locator("tbody tr").all()]
    embeds = [embed.inner_text() for embed in article.locator(".embed").all()]

    assert article.locator("p").first.inner_text() == "First line\nsecond line and %%code%%"
    assert [sign for sign in ("hidden", "^", "[!", "|") if sign in article.inner_text()] == []
    assert rows == [["Monday", "06:10\n18:35"], ["Tuesday", ""], ["Friday", "09:00"]]
    expect(warning.locator("td").nth(1)).to_have_css("text-align", "right")
    titles = [callout.locator(".title").first for callout in (warning, folded, unknown)]
    assert [title.inner_text() for title in titles] == ["Tides", "Folded", "Harbour note"]
    assert len({title.evaluate("t => getComputedStyle(t).color") for title in titles}) == 3
    expect(folded.get_by_text("Bring boots.")).to_be_hidden()
    boxes = article.locator("> ul input").all()
    assert [box.is_checked() for box in boxes] == [False, True, True]
    expect(article.locator("> .footnotes")).to_contain_text("On a calm day.")
    assert ("full moon" in embeds[0], "Low range" in embeds[0]) == (True, False)
    assert ("Low range\nWeak current" in embeds[1], "Last" in embeds[1]) == (True, False)
    assert len(embeds) == 3  # The page that embeds itself does so once.
    assert article.locator("img").first.evaluate("i => [i.naturalWidth, i.width]") == [1, 30]
    expect(article.locator(".image").first).to_have_text("Not loaded: lost.png")
    shown = tab.locator(".properties dd")
    expect(shown).to_contain_text(["0700", "tides *Signe*"])
    expect(shown.locator("input")).to_be_checked()
    expect(shown.get_by_role("link", name="tides")).to_be_visible()


def test_only_the_memorys_own_pictures_are_served(web, memory):
    write(memory.root, {"a.gif": GIF, "a.svg": "<svg/>", ".hidden/a.gif": GIF, "../out.gif": GIF})
    (memory.root / "link.gif").symlink_to(memory.root.parent / "out.gif")
    refused = ("a.svg", "minne.yaml", ".hidden/a.gif", "%2E%2E/out.gif", "link.gif", "none.gif")

    assert web.get("picture/a.gif").content == GIF
    assert {web.get(f"picture/{path}").status_code for path in refused} == {404}


def test_hits_and_links_land_on_their_place_in_a_long_page(tab, visit, memory):
    filler = "".join(f"- Entry {n}: {'calm water ' * 25}\n" for n in range(120))
    body = (
        f"## Spring\n\n### Costs\n\nMooring.[^fee]\n\n{filler}\n## Autumn\n\n{filler}"
        f"- A walrus slept on the quay.\n{filler}- Oars were counted. ^oars\n\n"
        f"### Costs\n\n{filler}\n```\nbilge --drain\n```\n\n[^fee]: Paid yearly.\n"
    )
    links = "[[long#Autumn#Costs|heading]] [[long#^oars|block]] [[long#Winter|gone]]"
    write(memory.root, {"wiki/long.md": page("Long", body), "wiki/way.md": page("Way", links)})
    landed = tab.locator(":has(> #landing)")

    for start, label, place in (
        ("page/wiki/way.md", "heading", "Costs"),
        ("page/wiki/way.md", "block", "Oars were counted."),
        ("search?q=walrus&typing=1", "Long", "A walrus slept on the quay."),
        ("search?q=bilge&typing=1", "Long", "bilge --drain"),
    ):
        visit(start)
        tab.locator("article, .hits").get_by_role("link", name=label).click()
        expect(landed).to_have_text(place)
        expect(landed).to_be_in_viewport()
        expect(tab.locator(".pager")).not_to_contain_text("1 of")
    visit("page/wiki/long.md?anchor=Winter")
    expect(tab.locator(".notice")).to_contain_text("has no heading Winter")
    expect(tab.locator(".footnotes")).to_contain_text("Paid yearly.")


def test_other_peoples_work_is_never_called_yours(tab, visit, memory, monkeypatch):
    git(memory, "config", "user.name", "Ada")
    git(memory, "config", "user.email", "ada@example.org")
    proposal = propose_page(memory, "Winch", "The winch is oiled.", "The cable is new.")
    with monkeypatch.context() as teammate:
        teammate.setenv("GIT_AUTHOR_NAME", "Signe Moe")
        teammate.setenv("GIT_AUTHOR_EMAIL", "signe@example.org")
        memory.apply(proposal)
        edit(memory, "wiki/winch.md", "# Winch\n", "# Winch\n\nIt squeaks.\n")
        commit(memory, {"wiki/slip.md": page("Slip", "It has a [[winch|hoist]].\n")})
    # As Obsidian renames a page: the links follow, and nothing is committed.
    shutil.move(memory.root / "wiki/winch.md", memory.root / "wiki/capstan.md")
    edit(memory, "wiki/slip.md", "[[winch|", "[[capstan|")
    edit(memory, "wiki/capstan.md", "It squeaks.\n", "It squeaks.\n\nI greased it.\n")

    def said_of(text):
        return tab.locator(".claim", has=tab.locator(".words", has_text=text)).locator(".where")

    for stage in ("Before the rename is committed.", "And after."):
        visit("page/wiki/capstan.md?view=origins")
        expect(said_of("squeaks")).to_contain_text("written by Signe Moe")
        expect(said_of("oiled")).to_contain_text("written by mcp")
        expect(said_of("oiled")).to_contain_text("approved by Signe Moe")
        expect(said_of("greased")).to_contain_text("written by you")
        visit("page/wiki/slip.md?view=origins")
        expect(said_of("hoist")).to_contain_text("written by Signe Moe")
        visit("page/wiki/capstan.md?view=history")
        expect(tab.locator(".story li")).to_contain_text(["by Signe Moe", "approved by Signe Moe"])
        commit(memory, {"profile.md": f"# Profile\n\n{stage}\n"})


def test_what_has_expired_or_was_forgotten_says_so(fake_clock, tab, visit, web, memory):
    memory.configure("retention_days", "5")
    old = note(memory, "The buoy was moved.")
    regretted = note(memory, "The key is under the mat.", at=at("2026-08-16T09:00+02:00"))
    commit(
        memory, {"wiki/buoy.md": page("Buoy", f"- The buoy was moved. `{old}`\n", sources=[old])}
    )
    memory.forget(day=date(2026, 8, 16))
    fake_clock.time = datetime.now().astimezone().replace(year=2090)
    memory.prune()

    visit("timeline")
    expect(tab.locator(".days li")).to_contain_text(["have expired", "were forgotten"])
    tab.get_by_role("link", name="16 August").click()
    expect(tab.locator(".empty")).to_contain_text("were forgotten")
    visit("page/wiki/buoy.md?view=origins")
    expect(tab.locator(".source")).to_contain_text("it has expired")
    # The browser would log these answers' status as an error.
    for citation, cause in (
        (old, "has expired"),
        (regretted, "was forgotten"),
        (f"{old}9", "no record"),
    ):
        assert cause in words(web.get("snapshot", citation=citation))


def test_hits_by_meaning_stay_when_the_scope_changes(tab, visit, memory):
    with EmbeddingServer() as embeddings:
        memory.configure("embeddings", "openai")
        memory.configure("embedding_url", embeddings.url)
        note(memory, "The kiln.", window="Studio")
        write(memory.root, {"wiki/kiln.md": page("Kiln", "The kiln.\n")})
        memory.rebuild()
        visit("search")
        tab.get_by_role("searchbox").fill("oven")
        expect(tab.locator(".empty")).to_contain_text("Press Enter")
        tab.keyboard.press("Enter")
        expect(tab.locator(".hits li")).to_have_count(2)
        tab.wait_for_load_state()

        tab.get_by_label("Captures").check()

        expect(tab.locator(".hits a")).to_have_text(["Studio"])


def test_a_day_is_listed_in_order_of_time_across_time_zones(tab, visit, memory):
    for window, text, time in (
        ("Lisbon", "Sails came back.", "2026-11-04T08:00+00:00"),
        ("Tokyo", "Rope was ordered.", "2026-11-04T15:00+09:00"),
        ("Diary", "It rained.", "2026-11-04T00:00+00:00"),
    ):
        note(memory, text, window=window, at=at(time))

    visit("timeline/2026-11-04")
    expect(tab.locator(".captures a")).to_have_text(["Lisbon", "Tokyo", "Diary"])
    expect(tab.locator(".captures time")).to_have_text(["08:00 UTC", "15:00 UTC+9", ""])


def test_a_search_for_a_date_gives_that_day_first(web, memory):
    note(memory, "Sails came back.", window="Loft", at=at("2026-11-04T08:00Z"))
    note(memory, "Keep 4 November 2026 free.", at=at("2026-11-02T10:00Z"))
    note(memory, "November 2026: 4 invoices.", at=at("2026-11-05T10:00Z"))

    for typing in ("", "1"):
        found = words(web.get("search", q="4 November 2026", typing=typing))
        assert found.index("Sails") < min(found.index("Keep"), found.index("invoices"))


def test_numbers_stay_whole_and_a_date_alone_has_no_time(tab, visit, memory):
    said = "On 2026-11-04 or 4 November we paid 1 250 000 crowns for berths 110–140. "
    lines = [f"{'So ' * n}{said}".strip() for n in range(8)]
    propose_page(memory, "Berths", *lines, at=at("2026-11-04T00:00+01:00"))
    write(memory.root, {"wiki/sums.md": page("Sums", said * 12)})
    (capture,) = memory.timeline(until="2026-11-04", limit=1)[0].captures
    tab.set_viewport_size({"width": 360, "height": 800})

    for path in (
        *("", "page/wiki/sums.md", "search?q=crowns&typing=1"),
        *("timeline/2026-11-04", f"snapshot?citation={quote(capture.citation)}"),
    ):
        visit(path)
        assert "1 250 000" in tab.inner_text("main"), path
        assert "00:00" not in tab.inner_text("main"), path
        assert tab.evaluate(BROKEN_NUMBERS) == [], path
