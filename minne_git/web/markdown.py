"""A line of markdown as inert HTML: no raw HTML, no image, no link but to a page or the web."""

import re
from collections import Counter
from collections.abc import Callable
from urllib.parse import unquote

import mistune
from markupsafe import Markup, escape
from mistune.core import BlockState, InlineState

from minne_git.formats.citations import Citation
from minne_git.markdown.links import Link, find_links
from minne_git.web import wording
from minne_git.web.excerpts import MARKS, PLACE
from minne_git.web.site import Addresses

_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SCHEME = re.compile(r"[^/#?]*:|//")
_WIKILINK = r"!?\[\[[^\[\]\n|]{1,500}(?:\|(?:[^\[\]\n]|\[[^\[\]\n]{0,200}\]){0,500})?\]\](?!\(http)"
_COMMENT = re.compile(r"<!--(?:(?!-->).)*-->", re.DOTALL)
_PRIVATE = re.compile(r"</?private>", re.IGNORECASE)
_BULLET = re.compile(r"\A\s*[-*+] +")
_SPACES = re.compile(r"[ \t]{200,}")  # They would take mistune quadratic time.

Resolve = Callable[[Link, str], str | None]  # From a link and the path of its page.


class Prose(mistune.HTMLRenderer):
    """Renders what stands within a line.

    Without `resolve`, wikilinks are only labels, as pages may not exist yet.
    """

    def __init__(self, to: Addresses, path: str = "", resolve: Resolve | None = None) -> None:
        super().__init__(escape=True)
        self._to, self._path, self._resolve = to, path, resolve
        self.mentions: Counter[str] = Counter()  # How often each page has been linked to.
        plugins = ["strikethrough", "mark", "url", "footnotes"]
        self._markdown = mistune.create_markdown(renderer=self, plugins=plugins)
        inline = self._markdown.inline
        inline.register("wikilink", _WIKILINK, _wikilink, before="link", start_chars=("[", "!"))

    def line(self, text: str) -> Markup:
        """Render a claim as one line. Blocks are not read, since some would hide their text."""
        try:
            tokens = self._markdown.inline(_BULLET.sub("", self._tamed(text)).strip(), {})
            return self._finished(self.render_tokens(tokens, BlockState()))
        except RecursionError:
            return self._finished(escape(text))

    def wikilink(self, link: Link, written: str) -> str:
        if written.startswith("!") and not (self._resolve and self._resolve(link, self._path)):
            return self._not_loaded(escape(link.target))
        return self._into_wiki(link, escape(link.shown))

    def link(self, text: str, url: str, title: str | None = None) -> str:
        label = Markup(text) or escape(url)
        if title and not self._resolve:
            label += f" ({title})"
        if _WEB.match(url):
            anchor = '<a class="away" href="{0}" title="{0}" rel="noreferrer noopener">{1}</a>'
            return str(Markup(anchor).format(url, label))
        if link := local_link(url):
            return self._into_wiki(link, label)
        return str(Markup("{} ({})").format(label, unquote(url)))

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return self._not_loaded(Markup(self.link(text, url, title)))

    def codespan(self, text: str) -> str:
        name, _, at = text.partition(PLACE)
        citation = Citation.parse(name)
        if citation is None:
            return super().codespan(text)
        place = {"page": self._path, "at": at} if at else {}
        app = citation.path.rpartition("/")[2][5:-3]
        anchor = Markup('<a class="cite" href="{}" title="{}">{} · {}</a>')
        address = self._to.snapshot(name, **place)
        return str(anchor.format(address, name, app, wording.day(citation.day)))

    def inline_html(self, html: str) -> str:
        if self._resolve and _COMMENT.fullmatch(html):
            return ""
        marked = _PRIVATE.fullmatch(html)
        return f'<span class="private">{escape(html)}</span>' if marked else str(escape(html))

    def _into_wiki(self, link: Link, label: Markup) -> str:
        if not self._resolve:
            return str(Markup('<span class="name" title="{}">{}</span>').format(link.target, label))
        if path := self._resolve(link, self._path):
            self.mentions[path] += 1
            return str(
                Markup('<a href="{}">{}</a>').format(self._to.page(path, link.anchor), label)
            )
        return f'<span class="missing" title="There is no such page">{label}</span>'

    @staticmethod
    def _tamed(text: str) -> str:
        return _SPACES.sub(" ", text)

    @staticmethod
    def _finished(html: str) -> Markup:
        return Markup(MARKS.sub("", html))

    @staticmethod
    def _not_loaded(label: Markup) -> str:
        return f'<span class="image">Not loaded: {label}</span>'


def local_link(url: str, label: str = "") -> Link | None:
    """Read a markdown link's address, unless it leads out of the memory."""
    target, _, anchor = unquote(url).partition("#")
    return None if _SCHEME.match(url) else Link(target, anchor, label, 0)


def _wikilink(_: object, found: re.Match[str], state: InlineState) -> int | None:
    link = next(find_links(found[0]), None)
    if link is None:
        return None
    state.append_token({"type": "wikilink", "attrs": {"link": link, "written": found[0]}})
    return found.end()
