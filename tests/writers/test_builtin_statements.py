"""What the built-in writer keeps, of which kind, and whose it is."""

import re

import pytest

from minne_git.search import embedders
from minne_git.writers.builtin.classifier import Classifier
from tests.helpers import wiki
from tests.writers.builtin_wiki import Wiki, mail, said
from tests.writers.test_builtin_subjects import DAYS, agenda, journal


def section(page, title):
    found = re.search(rf"(?ms)^## {title}\n(.*?)(?=^## |\Z)", page.body)
    return found[1] if found else ""


def simulator(*texts):
    found = Wiki()
    for day, text in zip(DAYS, texts, strict=False):
        found.read(journal(day, f"### Simulator\n\n{text}"))
    return found.pages["Simulator"]


def test_an_attendee_is_one_person_with_initials_handle_and_employer():
    found = Wiki().read(agenda(DAYS[0], "- [x] Hull\n    - LH: I will revise the design"))

    liv = found.pages["Liv Haugen"]
    assert found.titles("person") == {"Liv Haugen"}
    assert (set(liv.aliases), "Kust Pay" in liv.summary) == ({"LH", "@lhaugen"}, True)
    assert "“I will revise the design”" in section(liv, "Open")


def test_a_table_of_attendees_gives_the_same():
    table = "| Name | Initials | Affiliation | Username |\n|-|-|-|-|\n"
    table += "| Liv Haugen | LHA | Kust Pay | liv |"
    text = f"## Attendees\n\n{table}\n\n## Hull\n\nLHA to order the paint."

    liv = Wiki().read(said(text, "Notes")).pages["Liv Haugen"]

    assert (set(liv.aliases), "Kust Pay" in liv.summary) == ({"LHA", "@liv"}, True)
    assert "order the paint" in section(liv, "Open")


@pytest.mark.parametrize(
    "sender", ["Boat Owners <owners@lists.example.org>", "Kust Pay <no-reply@example.org>"]
)
def test_a_mailing_list_or_a_firm_is_no_person(sender):
    found = Wiki().read(*(mail(sender, f"No. {n}", f"The fee is {n}00.") for n in "12"))

    assert found.titles("person") == set()


@pytest.mark.parametrize("name", ["Sunniva Berg", "Thuy Tran", "Wednesday Kim", "April Chen"])
def test_a_person_is_known_by_what_they_do_and_not_by_their_given_name(name):
    assert Wiki().read(f"{name} takes over the keys from 3 May").titles("person") == {name}


def test_now_shows_the_decision_that_stands_and_what_was_done_since():
    page = simulator(
        "We decided on library A.", "Going with B after all.", "Removed the old engine."
    )

    now = section(page, "Now")
    assert ("Going with B" in now, "Removed the old engine" in now) == (True, True)
    assert "library A" not in now
    assert "~~**Decided:** “We decided on library A.”~~" in page.body


def test_an_edited_line_replaces_the_old_one_and_a_ticked_box_closes_its_action():
    page = simulator(
        "The launch is on 3 June.\n\n- [ ] Order 400 bolts",
        "The launch is on 17 June.\n\n- [x] Order 400 bolts",
    )

    assert "~~“The launch is on 3 June.”~~" in page.body
    assert f"- [x] “Order 400 bolts” (closed {DAYS[1]})" in page.body
    assert section(page, "Open") == ""


def test_a_decision_keeps_its_reason_and_it_has_what_it_refers_to():
    decided = "We chose the north quay. The reason is that the south one dries at low tide."
    referring = "Ek Marine sent a new pump. It was fitted on 3 June."

    assert Wiki().read(journal(DAYS[0], decided)).quotes() == [decided]
    assert Wiki().read(journal(DAYS[0], referring)).quotes() == [referring]


def test_a_nested_point_carries_its_agenda_item():
    items = "- [x] Dredging of the {} basin\n    - It was approved for {}."

    found = Wiki().read(
        agenda(DAYS[0], items.format("inner", "May")),
        agenda(DAYS[1], items.format("outer", "June")),
    )

    (title,) = found.titles("topic")
    assert "“It was approved for May.” (on Dredging of the inner basin)" in found.pages[title].body


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Removed the old simulator.", "- **Status:** “"),
        ("Version 2.4 is out.", "- **Status:** “"),
        ("No objections to the new fee.", "- **Decided:** “"),
        ("We won't support the old gauge.", "- **Decided:** “"),
        ("We have not decided on the fee of 400.", "- “"),
        ("Tuva to send the drawings.", "- [ ] Tuva: “"),
        ("Next steps:\n\n- Paint the hull", "- [ ] “"),
        ("The hull will need 2 coats of paint.", "- “"),
    ],
)
def test_each_statement_has_its_kind(text, line):
    assert f"\n{line}" in Wiki().read(journal(DAYS[0], text)).pages[DAYS[0]].body


@pytest.mark.parametrize("app", ["Note", "Chat"])
@pytest.mark.parametrize(
    "text",
    [
        "Discussed the permit",
        "No update",
        "Hi Liv,",
        "Zoom link: https://meet.example.org/j/12",
        "https://meet.example.org/j/12",
        "total = sum(prices)",
        "Build #13 succeeded",
        "All 42 tests passed in 3.9s",
        "heartbeat OK",
        "got it, cheers",
        "brb",
    ],
)
def test_what_says_nothing_gives_no_claim(text, app):
    assert Wiki().read(said(text, app), journal(DAYS[0], text)).quotes() == []


def test_without_the_model_it_works_and_says_so_once(memory, caplog, tmp_path):
    for day in DAYS[:2]:
        lines = (
            f"Shelf {n} of the {day} firing holds {n}0 bowls and some mugs." for n in range(20)
        )
        (tmp_path / f"{day}.md").write_text("\n\n".join(lines))
        memory.import_paths(tmp_path / f"{day}.md")

    assert memory.sync().proposals
    assert caplog.text.count("by rules alone") == 1


@pytest.mark.local_model
def test_the_classifier_tells_kinds_that_have_no_cue_word(monkeypatch, pytestconfig):
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setattr(embedders, "state_root", lambda: pytestconfig.cache.mkdir("models").parent)
    notices = []
    sentences = {
        "decision": "We keep the old van instead of buying a new one, since it is cheaper.",
        "status": "The roof is watertight again after the repair.",
        "none": "Not sure how I feel about all this, honestly.",
    }

    odds = Classifier(("local", "", ""), notices.append)(list(sentences.values()))

    if not odds[0]:
        pytest.skip(notices[-1])
    assert [max(one, key=one.get) for one in odds] == list(sentences)


def test_editing_minutes_that_gave_no_page_ends_their_lines(memory, tmp_path, fake_clock):
    text = "# Garden committee\n\nPresent: Will Baker, Ada Berg\n\n## Shed roof\n\n"
    text += "The roofer comes on 9 January.\n\n## Actions\n\n- [ ] Order the skip\n"
    text += "- [ ] Will to clear the shed\n"
    file = tmp_path / "2026-01-05.md"

    def save(text):
        file.write_text(text)
        memory.import_paths(file)
        memory.sync()
        memory.apply_all()
        return sorted((action.owner or "", action.text) for action in memory.todo())

    assert [owner for owner, _ in save(text)] == ["", "Will Baker"]
    assert save(text.replace("9 January", "16 January").replace("[ ]", "[x]")) == []
    assert "~~“The roofer comes on 9 January.”" in "".join(wiki(memory).values())


def test_a_note_closes_an_action_that_has_no_page():
    found = Wiki().read(said("I need to renew my passport", "Note", day=DAYS[0]))

    found.read(said("Renewed my passport today", "Note", day=DAYS[1]))

    assert f"passport” (closed {DAYS[1]})" in found.pages[DAYS[0]].body


def test_a_word_before_to_is_no_owner_but_a_handle_is():
    items = "- Crane\n  - Hoping to launch it in May.\n  - @tuva to make a spreadsheet of lifts."

    body = Wiki().read(agenda(DAYS[0], items)).pages[DAYS[0]].body

    assert re.findall(r"\[ \] (\S+):", body) == ["@tuva"]


@pytest.mark.parametrize("opening", ["@liv\n", "**@liv**\n\n", "### @liv\n\n"])
def test_what_a_stand_up_lists_under_a_name_is_that_persons(opening):
    text = f"{opening}- Next:\n  - Paint the hull that @eivind sanded\n\n"
    text += "@eivind\n- Next:\n  - Order rope"
    found = Wiki().read(
        *(said(text.replace("\n\n@", f" {n}\n\n@") + f" {n}", "Notes", day=DAYS[n]) for n in (1, 2))
    )

    assert "Paint the hull" in section(found.pages["Liv"], "Open")
    assert "Paint the hull" not in section(found.pages["Eivind"], "Open")


def decision_on(item, resolution):
    return f"### {item}\n\n**Summary:** See the issue.\n\n**Analysis:**\n- None\n\n{resolution}"


def test_a_decision_keeps_its_item_past_a_bold_field_and_ends_none_on_another_item():
    first = "**Resolution:** The board agreed to move forward with the request."
    second = "**Resolution:** The board agreed to change the request instead."
    found = Wiki().read(
        said(decision_on("Skerry ramp", first), "Notes", day=DAYS[0]),
        said(decision_on("Winter lighting", second), "Notes", day=DAYS[1]),
    )
    bodies = "".join(page.body for page in found.pages.values())

    assert [bodies.count(words) for words in ("~~", "Analysis", "Resolution")] == [0, 0, 0]
    assert "**Decided:** “The board agreed to change" in bodies
    assert "Winter lighting" in bodies


@pytest.mark.parametrize(
    "text", ["We have not yet reached a firm consensus on it.", "Larch is now widely adopted."]
)
def test_a_word_of_deciding_does_not_always_decide(text):
    assert "**Decided:**" not in simulator(text, "Fixed the simulator's clock.").body
