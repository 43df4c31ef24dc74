import json
import re

from minne_git.shipped import shipped
from tests.helpers import (
    CITATION,
    commit,
    edit,
    lose_sources,
    minne,
    note,
    page,
    propose,
    read,
    wiki,
)
from tests.model_server import claim, found, reply


def test_the_lint_pass_repairs_and_points_out_as_one_proposal_and_only_once(memory):
    cite = f"`{note(memory, 'Rent is 800. Rent is 950. It has a yard.')}`"
    body = f"- Rent is 800 {cite}\n- Rent is 950 {cite}\n" + f"- It has a yard {cite}\n" * 2
    pages = {
        "flat": page("Flat", body + "\n[[The kiln repair]]\n"),
        "kiln": page("The kiln repair"),
    }
    commit(
        memory, {f"wiki/{n}.md": text for n, text in (pages | {"k": page("Kiln repairs")}).items()}
    )
    before = wiki(memory)

    (proposal,) = memory.sync(lint=True).proposals

    assert wiki(memory) == before
    memory.apply(proposal)
    flat = read(memory, "wiki/flat.md")
    assert "[[kiln|The kiln repair]]" in flat
    assert f"These disagree: “Rent is 800” {cite} and “Rent is 950” {cite}" in flat
    assert flat.count("It has a yard") == 1
    assert "may be the same subject as [[k|Kiln repairs]]" in read(memory, "wiki/kiln.md")
    assert "— lint\n" in read(memory, "log.md")
    assert "orphan" not in {finding.code for finding in memory.lint()}
    memory.revert(proposal)
    assert minne(memory, "sync", "--lint").stdout == "Nothing to tidy.\n"


def tidied(**advice):
    return reply(json.dumps({"merge": [], "condense": [], "retire": [], "note": ""} | advice))


def test_a_model_condenses_and_retires_claims_of_a_long_page_once(memory, model):
    first, second = (
        note(memory, f"The kiln was fired for batch {n}. Ada will sweep.") for n in "AB"
    )
    claims = [f"- Fired for batch A. `{first}`", f"- Fired for batch B. `{second}`", "- Mine."]
    claims.append(f"- [ ] Ada: Sweep. `{first}`")
    filler = [f"- Shelf {'x' * n} is full. `{first}`" for n in range(1, 60)]
    commit(memory, {"wiki/kiln.md": page("Kiln", "\n".join(claims + filler))})

    def advice(request):
        ids = re.findall(r"\[(\w+)\] .*(?:batch|Sweep)", request["messages"][0]["content"])
        condense = [{"ids": ["zzzzz"], "text": "Gone."}, {"ids": ids[:2], "text": "Fired twice."}]
        return tidied(condense=condense, retire=ids[2:])

    model.script = [advice]

    memory.apply(*memory.sync(lint=True, writer="claude").proposals)
    memory.sync(lint=True, writer="claude")

    text = read(memory, "wiki/kiln.md")
    assert (f"- Fired twice. `{first}` `{second}`" in text, "batch A" in text) == (True, False)
    assert ("- Mine.\n" in text, "~~Ada: Sweep.~~" in text, memory.todo()) == (True, True, [])
    assert len(model.requests) == 1


def test_a_model_merges_two_pages_by_moving_their_claims(memory, model):
    cited = note(memory, "The kiln is electric. The oven holds nine shelves.")
    both = claim(cited, "The kiln is electric."), claim(cited, "holds nine shelves", page="Oven")
    model.script = [found(*both), tidied(merge=[{"page": "Oven", "into": "Kiln"}])]
    memory.apply(*memory.sync(writer="claude").proposals)

    memory.sync(lint=True, writer="claude")
    moved = [one.moved_from for page in memory.inbox() for one in page.claims if one.moved_from]
    memory.apply_all()

    assert (moved, "wiki/oven.md" in wiki(memory), memory.lint()) == (["wiki/oven.md"], False, [])
    assert all(
        words in read(memory, "wiki/kiln.md") for words in ("nine shelves", "aliases: [Oven]")
    )


def test_replay_rebuilds_from_sources_and_keeps_what_cannot_be_rebuilt(memory, fake_clock):
    memory.apply(propose(memory, "Tuva Ekre lived in Bodø"))
    lose_sources(memory)
    fake_clock.advance(days=1)
    memory.apply(propose(memory, "Tuva Ekre moved to Alta"))
    memory.reject(propose(memory, "Tuva Ekre likes Zanzibar clay"))
    lost = next(
        line
        for line in read(memory, "wiki/tuva-ekre.md").split("\n")
        if line.startswith("- **Status:** “Tuva Ekre moved")
    )
    edit(memory, "wiki/tuva-ekre.md", lost, f"- My own note. `{CITATION}`")

    (proposal,) = memory.sync(replay=True).proposals
    memory.apply(proposal)

    text = read(memory, "wiki/tuva-ekre.md")
    assert [words in text for words in (lost, "Bodø", "My own note", "Zanzibar")] == [True] * 3 + [
        False
    ]


def test_replay_replaces_a_models_claims_with_the_chosen_writers(memory, model):
    citation = note(memory, "Tuva Ekre moved to Alta")
    model.script = [found(claim(citation, "moved to Alta", "Relocated north.", page="Tuva Ekre"))]
    memory.apply(*memory.sync(writer="claude").proposals)

    memory.sync(replay=True)
    memory.apply_all()

    text = read(memory, "wiki/tuva-ekre.md")
    assert ("Relocated" in text, "moved to Alta”" in text, memory.lint()) == (False, True, [])


def test_replaying_a_wiki_that_has_not_drifted_proposes_nothing(memory):
    memory.import_paths(shipped("demo"))
    memory.sync()

    assert memory.sync(replay=True).proposals == []


def test_replay_keeps_a_later_decision_on_the_page_where_it_ended_another(memory):
    memory.import_paths(shipped("demo"))
    memory.apply(*memory.sync().proposals)
    memory.apply(propose(memory, "We decided to postpone online booking to 28 April instead."))

    memory.sync(replay=True)
    memory.apply_all()

    now = read(memory, "wiki/online-booking.md").partition("## Timeline")[0]
    assert ("28 April" in now, "21 April" in now) == (True, False)
