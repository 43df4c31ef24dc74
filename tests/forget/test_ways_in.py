"""After a forget, the phrase is typed again in every place that takes text."""

import pytest

from minne_git import MinneError
from tests.helpers import claims, everything_stored, note, propose, propose_pages

PHRASE = "Quorvex Tandry"
SAID = f"The key is with {PHRASE} until May."
pytestmark = pytest.mark.usefixtures("fake_clock")


def remember(memory, proposal):
    memory.remember(f"Ask {PHRASE} first.", why=SAID, how=SAID, title=PHRASE, apply=True)


def remember_locally(memory, proposal):
    memory.remember(SAID, why=SAID, how=SAID, local=True, applies_to=[f"{PHRASE}/*.py"])


def remember_as_an_agent(memory, proposal):
    memory.remember(SAID, why=SAID, how=SAID, agent=PHRASE, project=PHRASE)


def give_a_reason(memory, proposal):
    assert memory.reject(proposal, reason=SAID).reason == "The key is with ▮▮▮ until May."


def give_a_reason_for_keeping_an_entry(memory, proposal):
    made = memory.remember("Always lock the shed.", why="Theft.", how="Daily.", apply=True)
    memory.reject(memory.retire(made.path).id, reason=SAID)


def reword_a_claim(memory, proposal):
    claim = next(claim for claim in claims(memory) if claim.kind == "text")
    memory.decide(edits={claim.id: SAID})
    assert "with ▮▮▮ until" in memory.page_text("wiki/shed.md")


def edit_the_proposal(memory, proposal):
    memory.edit(proposal, lambda text: text.replace("# Shed\n", f"# Shed\n\n{SAID}\n"))
    assert "with ▮▮▮ until" in memory.diff(proposal)


def leave_a_review_half_done(memory, proposal):
    review, _ = memory.reviewing().open()
    review.point_at("wiki/shed.md")
    review.keep_page(title=PHRASE)
    review.typed[claims(memory)[0].id] = SAID
    memory.reviewing().save(review)
    assert "▮▮▮" in str(memory.reviewing().chosen())


def rename_a_page(memory, proposal):
    memory.apply(proposal)
    with pytest.raises(MinneError, match="had Minne forget"):
        memory.move_page("shed", PHRASE)


def write_as_an_agent(memory, proposal):
    cited = note(memory, "The key is lent out until May.")
    written = {"type": "person", "title": PHRASE, "summary": SAID, "body": f"- {SAID} `{cited}`"}
    propose_pages(memory, written, agent=PHRASE)


def name_an_app(memory, proposal):
    note(memory, "The shed is open.", app=PHRASE)


def steer_a_draft(memory, proposal):
    memory.draft("Can you come?", to=PHRASE, steers=[f"Never mention {PHRASE}"])


@pytest.mark.parametrize(
    "way_in",
    [
        *(remember, remember_locally, remember_as_an_agent, write_as_an_agent, steer_a_draft),
        *(name_an_app, give_a_reason, give_a_reason_for_keeping_an_entry),
        *(reword_a_claim, edit_the_proposal, leave_a_review_half_done, rename_a_page),
    ],
)
def test_it_gets_into_no_object_file_or_message(memory, home, way_in):
    note(memory, SAID)
    memory.forget(text=PHRASE)
    proposal = propose(memory, "We decided that the shed is painted in June.", to="Shed")

    way_in(memory, proposal)

    assert b"quorvex" not in everything_stored(memory, home).lower()
    assert not [path for path in memory.root.rglob("*") if "quorvex" in path.name.lower()]


def test_a_secret_in_a_reason_is_masked_too(memory, home):
    proposal = propose(memory, "We decided that the shed is painted in June.")

    memory.reject(proposal, reason="It shows password=Tr0ub4dor9")

    assert b"Tr0ub4dor9" not in everything_stored(memory, home)
