"""What a draft is grounded in: who it is to, the pages on them, and the style page that fits."""

import re
from collections.abc import Iterable, Iterator

from minne_git.formats.pages import Page
from minne_git.formats.slugs import name_key
from minne_git.markdown.document import Block, parse_lines, render
from minne_git.search.documents import concealed
from minne_git.writers.draft import Draft
from minne_git.writers.style.counters import ANYWHERE, style_title
from minne_git.writers.style.proposing import GUIDANCE, REGISTER
from minne_git.writers.style.sent import people_in

_RECIPIENT_PAGES = 2


def recipient_named(written: str, wiki: Draft) -> str:
    """The name that the wiki has for somebody. A first name that two people share is neither."""
    people = people_in(written) if "<" in written or "@" in written[1:] else []
    if len(people) > 1 or not written:
        return written
    name, address = people[0] if people else (written, "")
    found = filter(None, (wiki.find(spelled) for spelled in (name, address) if spelled))
    if titles := [wiki.pages[p].title for p in found if _type(wiki, p) == "person"]:
        return titles[0]
    persons = [page for page in wiki.pages.values() if page.type == "person"]
    if not name:
        return _only(p.title for p in persons if _mentions(address, p)) or address
    styled = (p.title.split(" — ")[2:] for p in wiki.pages.values() if p.type == "style")
    known = [*(page.title for page in persons), *(title for titles in styled for title in titles)]
    exact = _only(title for title in known if name_key(title) == name_key(name))
    return exact or _only(t for t in known if name_key(t.split(" ")[0]) == name_key(name)) or name


def style_pages(wiki: Draft, places: Iterable[str], recipient: str) -> dict[str, str]:
    """The page that fits best. A counted section that it lacks comes from the next that has it."""
    titles = (style_title(place, to) for place in (*places, ANYWHERE) for to in (recipient, ""))
    chosen: dict[str, str] = {}
    lacking = {REGISTER.lower(), GUIDANCE.lower()}
    for path in dict.fromkeys(filter(None, map(wiki.find, titles))):
        if _type(wiki, path) == "style":
            body = concealed(wiki.pages[path].body)
            sections = list(_sections(body, lacking))
            if not chosen or sections:
                part = render(Block("root", "", children=sections))
                chosen[path] = (part if chosen else body).strip()
    return chosen


def recipient_pages(wiki: Draft, recipient: str) -> dict[str, str]:
    """Their own page, then those that name them most, days last."""
    pages = {path: page for path, page in wiki.pages.items() if page.type != "style"}
    own, key = recipient and wiki.find(recipient), name_key(recipient)
    first_names = [name_key(p.title.split(" ")[0]) for p in pages.values() if p.type == "person"]
    if not key or (own not in pages and first_names.count(key) > 1):
        return {}
    scores = {path: _mentions(recipient, page) for path, page in pages.items()}
    ranked = sorted(
        (path for path in pages if path == own or scores[path]),
        key=lambda path: (path != own, pages[path].type == "daily", -scores[path]),
    )
    return {
        path: concealed(f"{pages[path].summary}\n{pages[path].body}").strip()
        for path in ranked[:_RECIPIENT_PAGES]
    }


def _sections(body: str, lacking: set[str]) -> Iterator[Block]:
    for node in parse_lines(body).walk():
        if node.level and node.children and node.content.lower() in lacking:
            lacking.remove(node.content.lower())
            yield node


def _mentions(name: str, page: Page) -> int:
    text, name = f"{page.title}\n{page.summary}\n{page.body}", name.lower()
    if name not in text.lower():
        return 0
    return len(re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", concealed(text).lower()))


def _type(wiki: Draft, path: str) -> str:
    return wiki.pages[path].type if path in wiki.pages else ""


def _only(names: Iterable[str]) -> str:
    distinct = {name_key(name): name for name in names}
    return distinct.popitem()[1] if len(distinct) == 1 else ""
