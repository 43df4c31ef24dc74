"""`ask`, `context`, `draft` and search give what holds now."""

from datetime import datetime

import pytest

from minne_git.formats.claims import parse_claim
from minne_git.formats.pages import Overlay
from minne_git.markdown.quoting import without_markup
from minne_git.pages.refresh import update_views
from tests.helpers import commit, minne, note
from tests.model_server import reply

OLD = "We decided that the quay gets oak planks."
NEW = "We go with larch planks after all, because oak is too dear."
OWED = "I will order the ladder by 1 September."
pytestmark = pytest.mark.usefixtures("fake_clock")


def subject(title, body, type="project"):
    head = f"title: {title}\ntype: {type}\nsummary: ''\nsources: []\nlast_updated: 2026-08-17"
    return f"---\n{head}\nviews: []\n---\n\n# {title}\n\n{body}".encode()


@pytest.fixture
def cited(memory):
    """A decision that was reversed four days later, an action, and a mention that no pass read."""

    def on(day, text):
        return note(memory, text, at=datetime.fromisoformat(f"2026-{day}T10:00+02:00"))

    found = {"old": on("08-03", OLD), "new": on("08-07", NEW), "owed": on("08-07", OWED)}
    later = (
        "## Harbour\n\n- The north quay opened today.\n  - The mayor came.\n- The crane is idle."
    )
    found["later"] = on("08-14", f"{later}\n<private>The north quay is cursed.</private>")
    first = f"- **Decided:** “{OLD}” `{found['old']}`"
    timeline = (
        f"## Timeline\n\n### 2026-08-07\n\n"
        f"- **Decided:** “{NEW}” <!-- ends {parse_claim(first).id} --> `{found['new']}`\n"
        f"- [ ] Eivind Rød: “{OWED}” `{found['owed']}`\n\n### 2026-08-03\n\n{first}\n"
    )
    pages = {
        "wiki/north-quay.md": subject("North quay", timeline),
        "wiki/quay.md": subject("Quay", f"- **Status:** 2026-08-03 Rented. `{found['old']}`\n"),
        "wiki/eivind-rød.md": subject(
            "Eivind Rød", f"- Harbour master `{found['owed']}`\n", "person"
        ),
    }
    update_views(files := Overlay({}, pages), {}, list(pages))
    commit(memory, files.changes)
    return found


def test_a_subjects_now_leads_and_its_latest_mention_follows(memory, cited):
    now, latest, *_ = memory.ask("Where does the north quay stand?").passages

    assert (now.path, now.snippet) == ("wiki/north-quay.md", f"2026-08-07 Decided: “{NEW}”")
    assert (latest.citation, latest.snippet) == (
        cited["later"],
        "The north quay opened today.\nThe mayor came.",
    )


def test_a_reversed_choice_is_marked_and_stands_below_its_replacement(memory, cited):
    passages = memory.ask("Do we use oak planks?").passages
    told = minne(memory, "ask", "Do we use oak planks?").stdout

    assert "larch" in passages[0].snippet
    assert [hit.superseded for hit in passages] == [OLD in hit.snippet for hit in passages]
    assert passages[-1].superseded
    assert all(hit.date for hit in passages)
    assert told.index("2026-08-07") < told.index("2026-08-03") < told.index("superseded")


def test_a_model_that_cites_only_a_replaced_claim_is_doubted(memory, cited, model):
    last = len(memory.ask("Do we use oak planks?").passages)
    model.script = [reply(f"The quay gets oak planks [{last}].")]

    answer = memory.ask("Do we use oak planks?", writer="claude")

    assert answer.statements[0].doubts == ("a later claim has replaced what that passage says",)
    assert '"superseded": true' in model.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("question", "heading", "words"),
    [
        ("What does Eivind owe?", "Open", f"2026-08-07 Eivind Rød owes: “{OWED}” (due 2026-09-01)"),
        ("Who owes what?", "Open", OWED),
        ("Any open tasks for the north quay?", "Open", OWED),
        ("Who is Eivind Rød?", "Now", "Harbour master"),
        ("What changed in the week of 5 August 2026?", "Digest", f"North quay: Decided: “{NEW}”"),
        ("What's new?", "Digest", NEW),
    ],
)
def test_debts_people_and_periods_are_answered_from_claims(memory, cited, question, heading, words):
    first = memory.ask(question).passages[0]

    assert (first.heading, words in first.snippet, OLD in first.snippet) == (heading, True, False)
    assert memory.standing(question)[0] == first


@pytest.mark.parametrize(
    "question",
    [
        "What does the crane driver's insurance cost?",
        "Where does the crane permit stand?",
        "Is the Liebherr crane idle?",
    ],
)
def test_a_shared_word_is_not_passed_off_as_an_answer(memory, cited, question):
    answer, told = memory.ask(question), minne(memory, "ask", question).stdout

    assert (answer.passages, answer.nearest[0].citation) == ((), cited["later"])
    assert told.startswith("Nothing in the memory answers that.")


def test_a_claim_and_the_views_that_repeat_it_are_one_hit(memory, cited):
    assert "ladder" in memory.page_text("wiki/eivind-rød.md")

    (hit,) = memory.search("ladder", scope="wiki", keyword=True)

    assert (hit.path, hit.date) == ("wiki/north-quay.md", "2026-08-07")
    assert hit.snippet == f"Eivind Rød: “{OWED}”"


def test_search_prefers_what_stands_and_marks_what_does_not(memory, cited):
    (standing,) = memory.search("oak planks", scope="wiki", keyword=True)
    (outdated,) = memory.search('"gets oak"', scope="wiki", keyword=True)

    assert (standing.superseded, standing.date) == (False, "2026-08-07")
    assert (outdated.superseded, outdated.date) == (True, "2026-08-03")


def test_a_context_and_a_draft_lead_with_the_subject(memory, cited):
    context = memory.context("current state of the north quay").text
    prompt = memory.draft(instruction="tell Liv about the north quay").prompt

    for text in (context, prompt):
        assert text.index("North quay") < text.index("larch") < text.index("Rented")
        assert ("opened today" in text, "cursed" in text, "crane" in text) == (True, False, False)
    assert context.count(OWED) == 1
    assert OWED in memory.context("what does Eivind owe?").text.partition("## Pages")[0]


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("- [ ] **Ask** [Liv](https://a.example) about `kiln_2`", "Ask Liv about kiln_2"),
        ("> [!note] _Really_ ~~old~~ ==new== [[a|b]]", "Really old new b"),
        ("### 2 * 3 * 4, snake_case_name, C#", "2 * 3 * 4, snake_case_name, C#"),
        ("| Clay | 14 |", "Clay · 14"),
        ("|---|:-:|", ""),
        ("Larch[^1] it is%%or oak%% ^wood", "Larch it is"),
        ("-5 degrees<br>at night", "-5 degrees at night"),
    ],
)
def test_a_snippet_shows_no_markup(line, plain):
    assert without_markup(line) == plain


def test_a_long_items_outcome_is_shown_wherever_it_is_asked_for(memory):
    talk = "\n\n".join(f"Speaker {n} had a good deal to say. {'Indeed. ' * 20}" for n in range(9))
    note(memory, f"## Mooring fees\n\n{talk}\n\nWe agreed on 900 crowns.")
    question = "what did we decide about mooring fees?"

    assert memory.ask(question).passages[0].snippet.endswith("We agreed on 900 crowns.")
    assert "900 crowns" in memory.context(question).text.partition("## Latest mentions")[2]
    assert "900 crowns" in memory.draft(instruction=question).prompt


def test_a_days_heading_shows_that_days_claim_and_not_the_summary(memory, cited):
    hits = memory.search("2026-08-03", scope="wiki", keyword=True, until="2026-08-03")

    assert "gets oak" in next(hit.snippet for hit in hits if hit.path == "wiki/north-quay.md")


def test_an_empty_week_and_an_unknown_owner_are_named(memory, cited):
    assert memory.ask("what changed in the week of 1 June 2026?").nearest == ()
    assert "profile.md" in minne(memory, "ask", "what do I owe?").output
