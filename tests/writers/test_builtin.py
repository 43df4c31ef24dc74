"""The built-in writer through the whole loop, with real git."""

import re
from datetime import datetime

import pytest

from minne_git.formats.citations import Citation
from minne_git.formats.pages import read_page
from minne_git.shipped import shipped
from tests.helpers import commit, minne, note, page, read, wiki, write


def distil(memory):
    memory.sync(drain=True)
    assert [claim.new for review in memory.inbox() for claim in review.claims if claim.flags] == []
    memory.apply_all()
    assert [str(found) for found in memory.lint() if found.severity == "error"] == []
    return {path: read_page(text.encode()) for path, text in wiki(memory).items()}


def quotes(pages):
    written = (
        re.sub(r"(?ms)^## (?:Now|Open)\n.*?(?=^## )", "", page.body) for page in pages.values()
    )
    return re.findall(r"“(.*)”", "".join(written))


def test_the_demo_week_becomes_people_projects_topics_and_days(memory):
    memory.import_paths(shipped("demo"))

    pages = distil(memory)

    titles = {
        kind: {p.title for p in pages.values() if p.type == kind}
        for kind in ("person", "project", "topic")
    }
    assert titles == {
        "person": {"Ines Okafor", "Tomas Lindqvist", "Priya Raman", "Marek Dvorak", "Helga Brandt"},
        "project": {"FERRY-212 Double-booked car deck"},
        "topic": {"Online booking", "Payment terms"},
    }
    booking = pages["wiki/online-booking.md"]
    assert booking.body.index("21 April") < booking.body.index("14 April")
    assert booking.summary.startswith("“We agreed to postpone")
    assert "[[online-booking|Online booking]]" in pages["wiki/daily/2026-03-06.md"].body
    assert "- [[online-booking|Online booking]] (2026-03-06) `" in pages["wiki/ines-okafor.md"].body
    everything = "".join(page.body for page in pages.values())
    assert not re.search("Sounds good|No updates|Sent from|health check|TOKEN", everything)
    lines = [line for line in everything.split("\n") if line and line[0] != "#"]
    assert all(re.fullmatch(r"- .* `sources/\S+`", line) for line in lines)
    cited = re.findall(r"“(.*)”.*`(sources/\S+)`", everything)
    assert len(cited) > 20
    assert all(quote in read(memory, Citation.parse(source).path) for quote, source in cited)


def test_chatter_proposes_nothing_and_one_fact_among_it_gives_one_claim(memory):
    for text in ["ok thanks", "health check passed"] * 3:
        note(memory, text)
    synced = memory.sync()
    assert (synced.read, synced.proposals) == (6, [])

    for text in ["ok thanks", "health check passed"] * 3:
        note(memory, text, app="Chat")
    note(memory, "Tuva moved to Tromsø", app="Chat")
    memory.sync()

    (claim,) = (claim for review in memory.inbox() for claim in review.claims)
    assert "“Tuva moved to Tromsø”" in claim.new


def test_a_page_or_the_index_captured_again_proposes_nothing(memory):
    memory.import_paths(shipped("demo"))
    distil(memory)

    for path in ("wiki/online-booking.md", "wiki/daily/2026-03-02.md", "index.md", "log.md"):
        note(memory, read(memory, path), app="Editor")
    synced = memory.sync()

    assert (synced.read, synced.proposals) == (4, [])


def test_other_spellings_become_aliases_of_the_one_page(memory):
    commit(memory, {"wiki/Fjellbekk Keramikk.md": page("Fjellbekk Keramikk", sources=())})
    note(memory, "Fjellbekk Keramikk AS delivers 40 kg of clay on Monday.")
    note(memory, "The invoice from fjellbekk-keramikk came to 1200.")

    pages = {path: p for path, p in distil(memory).items() if p.type != "daily"}

    assert list(pages) == ["wiki/Fjellbekk Keramikk.md"]
    (firm,) = pages.values()
    assert firm.aliases == ("Fjellbekk Keramikk AS", "fjellbekk-keramikk")
    assert (len(quotes(pages)), firm.summary) == (2, "About Fjellbekk Keramikk.")


def test_a_first_name_that_two_people_share_goes_to_neither(memory):
    note(memory, "Tuva Ekre chairs the choir")
    note(memory, "Tuva Eide chairs the chess club")
    distil(memory)
    note(memory, "Tuva moved to Tromsø")
    note(memory, "Tuva wants the keys back")

    pages = distil(memory)

    people = {p.title: quotes({"": p}) for p in pages.values() if p.type == "person"}
    assert people == {
        "Tuva Ekre": ["Tuva Ekre chairs the choir"],
        "Tuva Eide": ["Tuva Eide chairs the chess club"],
    }
    assert "Tuva moved to Tromsø" in quotes(pages)


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_fact_reads_as_latest_in_either_order(memory, order):
    facts = [("2026-03-10", "Oddvar lives in Bodø"), ("2026-06-10", "Oddvar moved to Alta")]
    for day, text in facts[::order]:
        note(memory, text, at=datetime.fromisoformat(f"{day}T10:00Z"))
        pages = distil(memory)

    oddvar = pages["wiki/oddvar.md"]

    sections = re.findall(r"### (\S+)\n\n- .*“(.*)” `sources/\1/", oddvar.body)
    assert sections == facts[::-1]
    assert oddvar.summary == "“Oddvar moved to Alta”"


def test_a_rejected_quote_is_not_picked_up_when_its_subject_recurs(memory):
    note(memory, "Oddvar lives in Bodø.", app="Chat")
    memory.reject(*memory.sync().proposals)
    note(memory, "Oddvar moved to Alta.", app="Chat")

    assert quotes(distil(memory)) == ["Oddvar moved to Alta."]


def test_capture_to_and_rules_reach_the_writer(memory):
    write(memory.root, {"minne.yaml": "format: 1\nfiling:\n  - page: Kiln\n    words: glaze\n"})
    minne(memory, "capture", "The glaze costs 90.", "--to", "Budget")
    note(memory, "The glaze cracked.")

    pages = distil(memory)

    assert "costs 90" in pages["wiki/budget.md"].body
    assert quotes({"": pages["wiki/kiln.md"]}) == ["The glaze cracked."]


def test_a_bad_rule_stops_the_pass_and_leaves_the_capture_unread(memory):
    write(memory.root, {"minne.yaml": "format: 1\nfiling:\n  - page: Kiln\n    window: #kiln\n"})
    note(memory, "The glaze cracked.")

    done = minne(memory, "sync")

    assert done.exit_code == 1
    assert "`window` in filing rule 1" in done.output
    assert memory.status().unread == 1
