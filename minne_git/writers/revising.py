"""Changing what a page says, one claim at a time, so that no reply can take more with it."""

from collections.abc import Sequence

from minne_git import clock
from minne_git.formats.citations import cited_in, without_citations
from minne_git.markdown.document import Block, insert, parse_lines, render, section_of
from minne_git.markdown.links import unlinked
from minne_git.text.folding import caseless
from minne_git.text.strings import shorten
from minne_git.writers.draft import Draft, Written, as_item
from minne_git.writers.gate import Refused

HISTORY = "History"


def replace_claim(draft: Draft, page: str, old: str, new: str) -> Written:
    """The old claim stays on the page as dated history, unless this batch wrote it."""
    path, body = draft.body_of(page)
    outline = parse_lines(body)
    _, node = _find(outline, old)
    earlier, node.text = node.text, node.text[: -len(node.text.lstrip())] + as_item(new)
    node.kind = "item"
    if earlier != node.text and draft.had_line(path, earlier):
        heading = f"{clock.now():%Y-%m-%d}: replaced"
        insert(section_of(outline, [HISTORY, heading]), Block("item", earlier.strip()))
    return draft.save_body(path, render(outline))


def condense_claims(draft: Draft, page: str, old: Sequence[str], new: str) -> Written:
    """Several cited claims become one, which inherits every citation."""
    path, body = draft.body_of(page)
    outline = parse_lines(body)
    found = list({node: parent for parent, node in (_find(outline, text) for text in old)}.items())
    if not 2 <= len(found) <= 20:
        raise Refused("give 2 to 20 different claims")
    if any(node.children or not cited_in(node.text) for node, _ in found):
        raise Refused("a line without a citation, or with lines beneath it, is left as it is")
    cited = dict.fromkeys(citation for node, _ in found for citation in cited_in(node.text))
    found[0][0].text = " ".join([as_item(without_citations(new)), *(f"`{c}`" for c in cited)])
    for node, parent in found[1:]:
        parent.children.remove(node)
    emptied = {parent for _, parent in found if parent.level > 1 and not parent.children}
    for parent in (outline, *outline.walk()):
        parent.children = [node for node in parent.children if node not in emptied]
    return draft.save_body(path, render(outline))


def _find(outline: Block, words: str) -> tuple[Block, Block]:
    """The one claim that holds these words, and its parent. History is not searched."""
    wanted = _plain(words).removeprefix("- ")
    past = {n for section in outline.walk() if section.content == HISTORY for n in section.walk()}
    claims = [
        (parent, node)
        for parent in (outline, *outline.walk())
        for node in parent.children
        if node.kind in ("item", "paragraph")
        and node not in past
        and wanted
        and wanted in _plain(node.text)
    ]
    exact = [pair for pair in claims if _plain(pair[1].content) == wanted]
    if len(exact or claims) != 1:
        problem = "several claims hold" if claims else "no claim holds"
        raise Refused(
            f'{problem} "{shorten(words, 80)}"', hint="read the page, and quote one whole"
        )
    return (exact or claims)[0]


def _plain(text: str) -> str:
    return caseless(without_citations(unlinked(text)))
