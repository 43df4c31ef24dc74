from minne_git.proposals.review import DROP, Review
from tests.helpers import propose_body, wiki
from tests.model_server import call, reply


def two_pages_with_one_claim(memory, model):
    propose_body(memory, model, "Clay", "- “Clay is grey.” {cite}", summary="")
    (claim,) = memory.inbox()[0].claims
    body = f"{claim.new}\n- It is soft. {{cite}}"
    model.script.append(reply(call("read_page", path=claim.evidence[0].citation)))
    propose_body(memory, model, "Kiln", body, source="It is soft.", summary="")
    return Review(memory.inbox())


def test_dropping_a_claim_drops_its_copy(memory, model):
    walk = two_pages_with_one_claim(memory, model)

    walk.choose(DROP)

    assert (len(walk.named("drop")), walk.claim.new[:12]) == (2, "- It is soft")


def test_dropping_a_page_drops_the_copies_of_its_claims(memory, model):
    walk = two_pages_with_one_claim(memory, model)

    walk.drop_rest_of_page()
    memory.decide(drop=walk.named("drop"))
    memory.apply_all()

    assert list(wiki(memory)) == ["wiki/kiln.md"]
    assert "Clay is grey." not in wiki(memory)["wiki/kiln.md"]


def test_a_cleared_claim_is_not_dropped_with_its_page_or_its_copy(memory, model):
    walk = two_pages_with_one_claim(memory, model)
    walk.drop_rest_of_page()

    walk.position = 0
    walk.clear()

    assert walk.choices == {}
