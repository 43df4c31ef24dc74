import json
import re

import pytest

from minne_git.mcp.catalogue import TOOLS
from tests.helpers import bare_wiki, claims, commit, errors, git, note, page, wiki
from tests.model_server import claim

MINUTES = "We chose the gas kiln, since power is dear. Tuva will order it. The shed is damp."


def fetch(call):
    return re.match(r"Batch (\w+):", call("fetch_unread"))[1]


def opened(answer):
    return re.match(r"Opened proposal ([\w-]+)", answer)[1]


def said(memory):
    return "\n".join(found.new for found in claims(memory) if found.claim_kind)


def test_claims_become_pages_and_a_bad_one_costs_only_itself(memory, call):
    source = note(memory, MINUTES)
    found = [
        claim(source, "We chose the gas kiln, since power is dear", kind="decision"),
        claim(source, "Tuva will order it", "Order the gas kiln.", kind="action", person="Tuva"),
        claim(source, "The kiln is free of charge"),
    ]
    pages = [{"title": "Kiln", "type": "project", "aliases": ["Oven"]}]

    answer = call("propose", batch=fetch(call), claims=found, pages=pages)

    assert "Filed 2 claims" in answer
    assert 'Refused "The kiln is free of charge", because `words` do not stand' in answer
    memory.apply_all()
    kiln = wiki(memory)["wiki/kiln.md"]
    assert "**Decided:** “We chose the gas kiln, since power is dear”" in kiln
    assert "[ ] Tuva: Order the gas kiln. (“Tuva will order it”)" in kiln
    assert "type: project" in kiln
    assert "Oven" in kiln
    assert (memory.status().unread, errors(memory)) == (0, [])


def test_a_dry_run_reports_flags_and_keeps_nothing(memory, call):
    source = note(memory, MINUTES)
    batch, refs = fetch(call), git(memory, "for-each-ref")
    wrong = [claim(source, "We chose the gas kiln", "We chose 3 gas kilns.")]

    answer = call("propose", batch=batch, claims=wrong, dry_run=True)

    assert "Flagged, because the source does not give the number 3" in answer
    assert (git(memory, "for-each-ref"), memory.status().unread) == (refs, 1)
    assert opened(call("propose", batch=batch, claims=wrong))


def test_an_agent_amends_its_proposal(memory, call):
    source = note(memory, MINUTES)
    first = [claim(source, "We chose the gas kiln"), claim(source, "The shed is damp", page="Shed")]
    proposal = opened(call("propose", batch=fetch(call), claims=first))

    more = [claim(source, "Tuva will order it")]
    call("propose", amend=proposal, claims=more, remove=["shed is damp"])

    assert [(p.id, p.pages[1:]) for p in memory.proposals()] == [(proposal, ("wiki/kiln.md",))]
    assert re.findall("“(.*)”", said(memory)) == ["We chose the gas kiln", "Tuva will order it"]
    memory.apply_all()
    assert errors(memory) == []


def test_a_withdrawn_proposal_leaves_its_snapshots_unread_and_is_no_rejection(memory, call):
    found = [claim(note(memory, MINUTES), "We chose the gas kiln")]
    proposal = opened(call("propose", batch=fetch(call), claims=found))

    assert "1 snapshot unread again" in call("propose", withdraw=proposal)

    assert (memory.proposals(), memory.status().unread) == ([], 1)
    assert "turned these claims down" not in call("fetch_unread")
    call("propose", batch=fetch(call), claims=found)
    assert "We chose the gas kiln" in said(memory)


@pytest.mark.parametrize("verb", ["amend", "withdraw"])
def test_only_its_own_pending_proposal_is_an_agents_to_change(memory, call, verb):
    found = [claim(note(memory, MINUTES), "We chose the gas kiln")]
    proposal = opened(call("propose", batch=fetch(call), claims=found))
    change = {verb: proposal} | ({"remove": ["gas kiln"]} if verb == "amend" else {})

    assert "no open proposal of yours" in call("propose", client="other", refused=True, **change)
    memory.approve(proposal)
    assert "has approved" in call("propose", refused=True, **change)
    assert [p.status for p in memory.proposals()] == ["approved"]


@pytest.mark.parametrize(
    ("line", "new", "expected"),
    [
        ("It is blue. Rent is 900. It is dry.", "Rent is 950.", "It is blue. {new} It is dry.\n"),
        ("- It is blue. Rent is 900. `{old}`", "Rent is 950.", "- It is blue. `{old}` {new}\n"),
        ("It is blue. Rent is 900. It is dry.", "", "It is blue. It is dry.\n"),
        ("- It is blue.\n- Rent is 900.\n- It is dry.", "", "- It is blue.\n- It is dry.\n"),
    ],
)
@pytest.mark.usefixtures("fake_clock")  # At 19:00 or 09:00, a citation would hold the old rent.
def test_replacing_one_sentence_keeps_the_rest(memory, call, line, new, expected):
    old, source = note(memory, "It is blue. Rent is 900."), note(memory, "Rent is 950 from now")
    commit(memory, {"wiki/shed.md": page("Shed", line.format(old=old) + "\n", sources=[old])})
    new = new and f"{new} `{source}`"
    change = {"title": "Shed", "replace": [{"old": "Rent is 900", "new": new}]}

    proposal = opened(call("propose", batch=fetch(call), pages=[change]))

    memory.approve(proposal)  # It changes a line of the owner's.
    memory.apply_all()
    body, history = bare_wiki(memory)["wiki/shed.md"].split("## History")
    assert f"\n\n{expected.format(old=old, new=new)}" in body
    assert "900" not in body
    assert "- Rent is 900." in history


def test_a_timeline_claim_is_replaced_whole_and_struck_if_nothing_replaces_it(memory, call):
    found = [claim(note(memory, MINUTES), "Tuva will order it. The shed is damp.")]
    call("propose", batch=fetch(call), claims=found)
    memory.apply_all()

    def retiring(old):
        return [{"title": "Kiln", "replace": [{"old": old, "new": ""}]}]

    assert "replaced whole" in call("propose", pages=retiring("shed is damp"), refused=True)
    call("propose", pages=retiring("Tuva will order it. The shed is damp."))

    memory.apply_all()
    assert "~~“Tuva will order it. The shed is damp.”" in wiki(memory)["wiki/kiln.md"]


def test_what_an_agent_is_told_names_only_tools_and_arguments_that_exist(memory, call):
    source = note(memory, MINUTES)
    long = page("Shed", "".join(f"- Row {n}\n" for n in range(9)), sources=[source])
    commit(memory, {"wiki/shed.md": long})
    told = [call("fetch_unread"), *(tool.description for tool in TOOLS.values())]
    for bad in ({"body": f"Short. `{source}`"}, {"replace": [{"old": "absent", "new": ""}]}):
        told.append(call("propose", pages=[{"title": "Shed"} | bad], refused=True))

    named = set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", " ".join(told)))

    arguments = {name for tool in TOOLS.values() for name in tool.schema["properties"]}
    assert named - arguments - set(TOOLS) == {"file_under", "last_updated"}  # Fields.


def test_no_result_is_longer_than_claude_code_takes(memory, call):
    for number in range(3):
        note(memory, " ".join(f"Firing {number}x{n} went well." for n in range(1700)))
    commit(memory, {"profile.md": "I like kilns. " * 3000, "wiki/a.md": page("A", "x " * 30_000)})

    batch = call("fetch_unread", limit=48)

    assert max(len(batch), len(call("read_page", path="A"))) < 50_000
    assert "Now call propose" in batch
    assert len(json.dumps([(name, *tool[:2]) for name, tool in TOOLS.items()])) < 8000


def test_words_end_a_claim_only_on_the_page_that_is_named(memory, call):
    first = note(memory, "The vote on the kiln starts soon. The vote on the roof starts soon.")
    found = [
        claim(first, f"The vote on the {one} starts soon", page=one) for one in ("kiln", "roof")
    ]
    call("propose", batch=fetch(call), claims=found)
    later = claim(note(memory, "It has passed"), "It has passed", page="kiln", ends="starts soon")

    call("propose", batch=fetch(call), claims=[later])

    memory.apply_all()
    assert ["~~" in wiki(memory)[f"wiki/{one}.md"] for one in ("kiln", "roof")] == [True, False]
