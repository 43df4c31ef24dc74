"""Search. While typing it goes by words alone, which needs no model; Enter adds meaning."""

from starlette.responses import Response

from minne_git.errors import MinneError, with_hint
from minne_git.search.embedders import embed_later
from minne_git.search.hits import Hit, Hits
from minne_git.text.words import words_in
from minne_git.web.cards import highlighted
from minne_git.web.site import PageRequest, screen_of

SCOPES = {"all": "Everything", "wiki": "Wiki", "sources": "Captures"}
_HITS_A_SCREEN, _SCREENS = 20, 25


def search(request: PageRequest) -> Response:
    query, is_typing = request.text("q"), bool(request.text("typing"))
    scope = request.text("scope") if request.text("scope") in SCOPES else "all"
    number = min(max(request.number("screen"), 1), _SCREENS)
    limit = min(number * _HITS_A_SCREEN + 1, _SCREENS * _HITS_A_SCREEN)

    def find(words: str) -> Hits:
        # Hits in linked stores could not be opened here.
        own = [request.memory.stores().linked(request.memory.root)[0].name]
        return request.memory.search(words, scope=scope, limit=limit, keyword=is_typing, stores=own)

    hits = Hits()
    try:
        if query.strip():
            # The last word may be unfinished. A whole one is found in its other forms too.
            unfinished = [f"{query}*"] if query[-1].isalnum() else []
            for words in [*unfinished, query] if is_typing else [query, *unfinished]:
                if hits := find(words):
                    break
    except MinneError as error:
        hits.notes.append(with_hint(error))
    embed_later(hits.behind)
    screen = screen_of(hits, number, _HITS_A_SCREEN)
    return request.render(
        "search.html",
        query=query,
        scope=scope,
        scopes=SCOPES,
        is_typing=is_typing,
        screen=screen,
        hits=[(h, highlighted(h.snippet, h.highlights), _best_line(h)) for h in screen.items],
        notes=hits.notes,
    )


def _best_line(hit: Hit) -> int | None:
    """Return the number of the line that a hit's snippet shows, or None if it shows the summary."""
    marked = {word for start, end in hit.highlights for word in words_in(hit.snippet[start:end])}
    shown = set(words_in(hit.snippet))
    lines = {n: set(words_in(line)) for n, line in enumerate(hit.text.split("\n"), hit.start_line)}
    best = max(lines, key=lambda n: (len(lines[n] & marked), len(lines[n] & shown)))
    return best if lines[best] & (marked or shown) else None
