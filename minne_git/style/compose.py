"""Drafting a message in the owner's voice, and learning from how they steer and edit it."""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from minne_git.capture.item import Item
from minne_git.capture.privacy import Exclusions, Masking
from minne_git.errors import MinneError
from minne_git.formats.markers import marked
from minne_git.formats.pages import PROFILE, Page
from minne_git.formats.secrets import MASK
from minne_git.formats.slugs import name_key
from minne_git.formats.snapshots import read_mail
from minne_git.markdown.document import Block, parse_lines, render
from minne_git.models.chat import Model, Request
from minne_git.notices import notify
from minne_git.pages.draft import Draft
from minne_git.proposals.drafts import open_draft
from minne_git.repo.admission import text_filter
from minne_git.repo.disk import Folder
from minne_git.repo.repository import Repository
from minne_git.search.hits import Hit
from minne_git.search.sections import without_hidden_text
from minne_git.settings import Settings
from minne_git.style.counters import ANYWHERE, open_counters, style_title
from minne_git.style.messages import people_in
from minne_git.style.pages import GUIDANCE, REGISTER
from minne_git.text.encoding import unix_lines
from minne_git.text.strings import one_line, printable
from minne_git.writers.concerned import concerned_pages
from minne_git.writers.prompts import DATA_IS_DATA, enclosed, for_model, owners_files

_RECIPIENT_PAGES = 2

MAX_INPUT = 1_000_000
_OWN_CHARACTERS, _MESSAGE_CHARACTERS, _STYLE_CHARACTERS, _PAGE_CHARACTERS = 20_000, 6000, 4000, 2000
_MAX_STEERS, _SUBJECT_PAGES = 20, 3
_TASK = """\
You write a message that the owner will send as their own. Sound like them: follow the style page,
and above it this draft's steers. The pages are background, so use only what the message needs.
Never invent a fact, a date or a promise. Reply with the message alone: no preamble, no quotation
marks around it, no citations and no wiki links."""
_ASKED = {
    "rewrite": "Rewrite the owner's text. Keep its meaning and every fact.",
    "instruction": "Write what the owner asks for.",
    "reply": "Write the owner's reply to the message.",
}


def recipient_named(written: str, wiki: Draft) -> str:
    """Return the wiki's name for somebody. A shared first name is left as it is."""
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
    """Return the best style page's text, and any section it lacks from the next best."""
    titles = (style_title(place, to) for place in (*places, ANYWHERE) for to in (recipient, ""))
    chosen: dict[str, str] = {}
    lacking = {REGISTER.lower(), GUIDANCE.lower()}
    for path in dict.fromkeys(filter(None, map(wiki.find, titles))):
        if _type(wiki, path) == "style":
            body = without_hidden_text(wiki.pages[path].body)
            sections = list(_sections(body, lacking))
            if not chosen or sections:
                part = render(Block("root", "", children=sections))
                chosen[path] = (part if chosen else body).strip()
    return chosen


def recipient_pages(wiki: Draft, recipient: str) -> dict[str, str]:
    """Return the recipient's own page, then those that name them most, days last."""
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
        path: without_hidden_text(f"{pages[path].summary}\n{pages[path].body}").strip()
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
    return len(re.findall(rf"(?<!\w){re.escape(name)}(?!\w)", without_hidden_text(text).lower()))


def _type(wiki: Draft, path: str) -> str:
    return wiki.pages[path].type if path in wiki.pages else ""


def _only(names: Iterable[str]) -> str:
    distinct = {name_key(name): name for name in names}
    return distinct.popitem()[1] if len(distinct) == 1 else ""


@dataclass(frozen=True)
class DraftRequest:
    """What the owner wants drafted, and where it is going."""

    text: str
    instruction: str
    rewrite: bool
    app: str
    to: str
    window: str
    url: str
    steers: Sequence[str]

    @property
    def mode(self) -> str:
        if self.rewrite:
            return "rewrite"
        return "instruction" if self.instruction else "reply"

    @property
    def places(self) -> list[str]:
        """The site and the app that it is written in, the more exact first."""
        host = urlsplit(self.url).hostname or ""
        return list(filter(None, [host.removeprefix("www."), self.app])) or [ANYWHERE]


@dataclass(frozen=True)
class Drafted:
    text: str  # Empty without a model, and in a dry run.
    mode: str
    to: str
    model: str | None
    prompt: str  # All that a model is told, as one text that a capture would leave out.
    pages: tuple[str, ...]  # What it is grounded in, besides the profile.
    redactions: int
    request: dict[str, Any] | None = None  # In a dry run, the body that would be sent.
    learned: tuple[str, ...] = ()  # Habits that the next pass will propose.


def draft_message(
    repo: Repository,
    settings: Settings,
    given: DraftRequest,
    *,
    model: Model | None,
    editor: Callable[[str], str] | None,
    dry_run: bool,
    standing: Callable[[str], list[Hit]],
) -> Drafted:
    wanted = _cleaned(given, settings)
    wiki = open_draft(repo, Folder(repo.root), [])
    sender = read_mail(wanted.text)[0].get("from", "") if not wanted.rewrite else ""
    wanted = replace(wanted, to=recipient_named(wanted.to or sender[:200], wiki))
    style, about = style_pages(wiki, wanted.places, wanted.to), recipient_pages(wiki, wanted.to)
    system = "\n\n".join([_TASK, DATA_IS_DATA, *owners_files(wiki.files, [PROFILE])])
    subjects = _subject_pages(wiki, wanted, besides=about)
    # Only the owner's own words choose snapshots, or a sender could fish for them.
    latest = standing(wanted.instruction) if wanted.instruction else []
    prompt = _prompt(wanted, style, about, subjects, [hit for hit in latest if hit.citation])
    masked = "".join([wanted.text, wanted.instruction, *wanted.steers]).count(MASK)
    name, whole = model.name if model else None, marked(f"{system}\n\n{prompt}").rstrip()
    drafted = Drafted("", wanted.mode, wanted.to, name, whole, (*style, *about, *subjects), masked)
    if dry_run:
        request = model.body(Request(system, prompt)) if model else None
        return replace(drafted, request=request)
    written = _write(model, Request(system, prompt)) if model else ""
    edited = editor(written + "\n").strip() if editor and written else None
    if edited == "":
        raise MinneError("the draft was emptied, so nothing was learned", hint="draft it again")
    # A steer for whoever happened to send the mail says more about the app than about them.
    counted = wanted if given.to else replace(wanted, to="")
    learned = _learn(repo, settings, counted, written, edited)
    return replace(drafted, text=edited or written, learned=learned)


def _cleaned(given: DraftRequest, settings: Settings) -> DraftRequest:
    """Apply capture's exclusions and masking, since this text goes to a model."""
    view = Item(text="", app=given.app, window=given.window, url=given.url)
    if reason := Exclusions(settings).reason(view):
        raise MinneError(f"nothing was drafted, because {reason}", hint="see `minne config`")
    if len(given.steers) > _MAX_STEERS:
        raise MinneError(f"there are over {_MAX_STEERS} steers", hint="keep the ones that matter")
    own = [given.instruction, *given.steers, given.text if given.rewrite else ""]
    if sum(map(len, own)) > _OWN_CHARACTERS or len(given.text) > MAX_INPUT:
        limit = MAX_INPUT if len(given.text) > MAX_INPUT else _OWN_CHARACTERS
        raise MinneError(f"the text is over {limit:,} characters", hint="give a part of it")
    masking = Masking.installed()

    def clean(text: str) -> str:
        return printable(masking.text(without_hidden_text(unix_lines(text)))).strip()

    labels = (given.app, given.to, given.window, _bare_url(given.url))
    app, to, window, url = (one_line(clean(label[:2000]))[:300] for label in labels)
    steers = list(filter(None, (one_line(clean(steer)) for steer in given.steers)))
    text, instruction = clean(given.text), clean(given.instruction)
    if not text and (given.rewrite or not instruction):
        hint = 'pipe in a text, or say what to write: minne draft "ask Ines for the key"'
        raise MinneError("there is nothing to draft from", hint=hint)
    return DraftRequest(text, instruction, given.rewrite, app, to, window, url, steers)


def _bare_url(url: str) -> str:
    """Strip a URL of its login, query and fragment, which is where tokens are."""
    try:
        parts = urlsplit(url if "://" in url or not url else f"https://{url}")
    except ValueError:
        raise MinneError("that URL cannot be read", hint="give it as https://host/path") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}" if url else ""


def _subject_pages(wiki: Draft, wanted: DraftRequest, *, besides: Container[str]) -> dict[str, str]:
    """Return where the subjects stand that the message is about."""
    text = f"{wanted.instruction} {wanted.window} {wanted.text[:_MESSAGE_CHARACTERS]}"
    pages = (page for page in concerned_pages(wiki, text) if page.path not in besides)
    return {page.path: page.standing() for page in islice(pages, _SUBJECT_PAGES)}


def _prompt(
    wanted: DraftRequest,
    style: dict[str, str],
    about: dict[str, str],
    subjects: dict[str, str],
    mentions: list[Hit],
) -> str:
    parts = [
        f"{title} ({path}):\n{enclosed('page', for_model(text, limit))}"
        for title, pages, limit in (
            ("About the recipient", about, _PAGE_CHARACTERS),
            ("A subject that it may concern", subjects, _PAGE_CHARACTERS),
            ("The style page, which says how the owner writes here", style, _STYLE_CHARACTERS),
        )
        for path, text in pages.items()
    ]
    for hit in (hit for hit in mentions if not hit.superseded):
        label = f"A recent note on it, of {(hit.date or '')[:10]}"
        parts.append(f"{label}:\n{enclosed('note', for_model(hit.snippet, _PAGE_CHARACTERS))}")
    where = {"app": wanted.app, "to": wanted.to, "window": wanted.window, "url": wanted.url}
    if known := {key: value for key, value in where.items() if value}:
        parts.append(f"Where it goes: {json.dumps(known, ensure_ascii=False)}")
    if wanted.rewrite:
        parts.append(f"The owner's text:\n{enclosed('text', wanted.text)}")
    elif wanted.text:
        parts.append(f"The message:\n{enclosed('message', _both_ends(wanted.text))}")
    parts.append(_ASKED[wanted.mode])
    if wanted.instruction:
        parts.append(f"The owner asks: {wanted.instruction}")
    return "\n\n".join([*parts, *(f"Steer: {steer}" for steer in wanted.steers)])


def _both_ends(text: str) -> str:
    """Cut the middle out of a long message. The newest words may be at either end."""
    if len(text) <= _MESSAGE_CHARACTERS:
        return text
    half = _MESSAGE_CHARACTERS // 2
    notify(f"The message is long, so only its first and last {half:,} characters are used.")
    return f"{text[:half]}\n[The middle is left out.]\n{text[-half:]}"


def _write(model: Model, request: Request) -> str:
    model.require_ready()
    reply = model.send(request)
    if reply.cut_short:
        raise MinneError(f"{model.name} stopped early: {reply.cut_short}", hint="try again")
    if not (words := reply.text).strip():
        raise MinneError(f"{model.name} wrote nothing", hint="try again")
    return printable(unix_lines(words)).strip()


def _learn(
    repo: Repository, settings: Settings, wanted: DraftRequest, written: str, edited: str | None
) -> tuple[str, ...]:
    if not wanted.steers and edited is None:
        return ()
    with open_counters(repo, settings) as counters:
        admitted = text_filter(repo)
        habits = counters.of(style_title(admitted(wanted.places[0]), admitted(wanted.to)))
        steers = [steer for steer in map(admitted, wanted.steers) if MASK not in steer]
        rules, is_retry = habits.steer(steers, f"{wanted.instruction}\0{wanted.text}")
        rules += habits.edit(admitted(written), admitted(edited)) if edited is not None else []
    if is_retry:
        notify("You gave that steer for this very text before, so it was not counted again.")
    return tuple(rule.removeprefix("- ") for rule in rules)
