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
from tests.model_server import call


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


def test_the_lint_pass_has_a_model_condense_long_pages_only(memory, model):
    first, second = (note(memory, f"The kiln was fired for batch {n}.") for n in "AB")
    claims = [f"- Fired for batch A. `{first}`", f"- Fired for batch B. `{second}`", "- Mine."]
    filler = [f"- Shelf {'x' * n} is full. `{first}`" for n in range(1, 60)]
    commit(
        memory, {"wiki/kiln.md": page("Kiln", "\n".join(claims + filler)), "wiki/a.md": page("A")}
    )
    model.will(
        call("condense_claims", page="kiln", old=["batch A", "Mine"], new="Gone."),
        call("condense_claims", page="kiln", old=["batch A", "batch B"], new="Fired twice."),
    )

    memory.apply(*memory.sync(lint=True, writer="claude").proposals)
    memory.sync(lint=True, writer="claude")

    assert [result["is_error"] for result in model.tool_results()] == [True, False]
    assert f"- Fired twice. `{first}` `{second}`\n- Mine.\n" in read(memory, "wiki/kiln.md")
    assert len(model.requests) == 2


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
    body = f"- Relocated north. `{citation}`"
    model.will(call("write_page", type="person", title="Tuva Ekre", summary="Potter.", body=body))
    memory.apply(*memory.sync(writer="claude").proposals)

    memory.sync(replay=True)
    memory.apply_all()

    text = read(memory, "wiki/tuva-ekre.md")
    assert ("Relocated" in text, "moved to Alta”" in text, memory.lint()) == (False, True, [])


def test_replaying_a_wiki_that_has_not_drifted_proposes_nothing(memory):
    memory.import_paths(shipped("demo"))
    memory.sync()

    assert memory.sync(replay=True).proposals == []
