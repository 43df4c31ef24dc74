"""The tidying pass gives old pages their views, and moves a busy page's old months away."""

from datetime import date, timedelta

import pytest

from minne_git.text.dates import parse_time
from tests.helpers import (
    bare_wiki,
    claims,
    commit,
    errors,
    note,
    page,
    propose,
    read,
    stale_views,
    wiki,
)

KILN = "wiki/kiln.md"


def test_an_old_page_stays_as_it_is_until_its_views_are_taken(memory):
    citation = note(memory, "The kiln is hot.")
    day = citation.split("/")[1]
    body = f"## Timeline\n\n### {day}\n\n- [[mine|Mine]]: “The kiln is hot.” `{citation}`\n"
    old = page("Kiln", body, sources=[citation])
    commit(memory, {KILN: old, "wiki/mine.md": page("Mine", "My own words.\n")})

    memory.sync(lint=True)

    (claim,) = (claim for claim in claims(memory) if claim.path.startswith("wiki/"))
    assert (claim.path, read(memory, KILN)) == (KILN, old)
    assert not memory.apply_all().refused
    assert "## Now\n" in read(memory, KILN)
    assert (claim.old, read(memory, KILN).endswith(body)) == (None, True)
    assert memory.sync(lint=True).proposals == []


@pytest.fixture
def busy(memory, fake_clock):
    """Three years of a page, whose oldest claim came through a proposal of its own."""
    first = propose(memory, "The kiln has 1 burner.", to="Kiln", at=parse_time("2023-01-01"))
    memory.apply(first)
    days = [date(2023, 1, 2) + timedelta(weeks=week) for week in reversed(range(160))]
    lines = "".join(
        f"### {day}\n\n- Load {day:%j%y} was fired. `sources/{day}/0900-log.md#1`\n\n"
        for day in days
    )
    lines = lines.replace("- Load 00923", "- **Decided:** Load 00923")
    text = read(memory, KILN).replace("## Timeline\n\n", f"## Timeline\n\n{lines}")
    commit(memory, {KILN: text, "wiki/roof.md": page("Roof", "See [[kiln#2023-01-16]].\n")})
    memory.sync(lint=True)
    return memory, first


def loads(memory):
    return sorted(
        line for text in bare_wiki(memory).values() for line in text.split("\n") if "`" in line
    )


def test_old_months_move_to_archives_with_one_decision_and_no_link_breaks(busy):
    memory, _ = busy
    before = loads(memory)
    (move,) = (claim for claim in claims(memory) if claim.kind == "file" and claim.path == KILN)
    assert not move.flags

    memory.decide(take=[move.id])

    text = read(memory, KILN)
    assert loads(memory) == before
    assert text.count("\n### ") < 35
    assert ("### 2023-01-09" in text, "### 2023-01-16" in text) == (True, True)
    assert "- [[kiln-2023|Kiln, 2023]]" in text.partition("## Earlier")[2]
    assert "sources/2024" not in text
    assert errors(memory) == []
    assert not [found for found in memory.lint() if "anchor" in found.code]
    assert [path for path in stale_views(memory) if "roof" not in path and path != "index.md"] == []


def test_an_archived_claim_can_still_be_reverted(busy):
    memory, first = busy
    memory.apply_all()
    assert "1 burner" in read(memory, "wiki/archive/kiln-2023.md")

    memory.revert(first)

    assert "1 burner" not in "".join(wiki(memory).values())
    assert "Load 00223" in read(memory, "wiki/archive/kiln-2023.md")
