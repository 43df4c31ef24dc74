"""Showing the inbox: the overview, each step's claims, and a page as it will be."""

from collections import Counter
from dataclasses import asdict, fields

from starlette.responses import PlainTextResponse, Response

from minne_git.errors import MinneError
from minne_git.formats.pages import SUBJECT_TYPES
from minne_git.markdown import frontmatter
from minne_git.proposals.choices import Chosen
from minne_git.proposals.inbox import unchecked_note
from minne_git.proposals.overview import Overview
from minne_git.proposals.review import Review
from minne_git.proposals.steps import CHECK, DECISIONS, KINDS, REST, STEPS, Filter
from minne_git.text.hashes import short_hash
from minne_git.text.sentences import cut
from minne_git.text.strings import count, listing
from minne_git.web.cards import CLAIMS_A_SCREEN, cards
from minne_git.web.reading_view import ReadingView
from minne_git.web.site import PageRequest, screen_of

OVERVIEW, EVERYTHING = "overview", "all"
_FEW_CLAIMS = 60  # Up to so many are shown at once, with no overview before them.
_LONGEST_PREVIEW = 60_000
_PAGES_A_SCREEN, _DECISIONS_A_SCREEN, _SAMPLE = 20, 15, 5


def show(request: PageRequest) -> Response:
    """Show the inbox as it is now."""
    overview = request.memory.overview()
    if _view(request, overview) != OVERVIEW:
        open_review(request)
    return render(request, overview=overview)


def state(request: PageRequest) -> Response:
    """Answer an open page that asks whether anything has changed."""
    return PlainTextResponse(request.memory.reviewing().stamp())


def open_review(request: PageRequest) -> Review:
    """Return the review with the saved choices. The inbox is read again only if it has changed."""
    site, reviewing = request.site, request.memory.reviewing()
    if site.review_of == reviewing.stamp():
        site.review.restore(reviewing.chosen())
        return site.review
    earlier = site.review
    site.review, lost = reviewing.open(earlier)
    site.review_of = reviewing.stamp()
    site.fresh = site.review.places.keys() - earlier.places.keys() if earlier.rows else set()
    if lost:
        request.tell(
            f"cleared {count(len(lost), 'choice')}, for what has changed or been decided since",
            listing(lost, 10),
        )
    return site.review


def place(request: PageRequest) -> dict[str, str]:
    """Return the part of the address that says what is in view, which every form passes on."""
    names = ("view", "screen", "type", "sample", *(field.name for field in fields(Filter)))
    return {name: request.text(name) for name in names if request.text(name)}


def filter_of(request: PageRequest) -> Filter:
    given = {field.name: request.text(field.name).strip() for field in fields(Filter)}
    step = request.text("view") if request.text("view") in STEPS else ""
    try:
        return Filter(**given | {"step": step})
    except MinneError as error:
        request.tell(str(error), error.hint, is_problem=True)
        return Filter(step)


def claims_a_screen(review: Review) -> int:
    return _DECISIONS_A_SCREEN if review.filter.step in (CHECK, DECISIONS) else CLAIMS_A_SCREEN


def version_of(review: Review) -> str:
    """Hash the inbox. Each form carries it, so a tab with an older one can choose nothing."""
    return short_hash(*(f"{claim.id} {claim.version}" for _, claim in review.rows))


def chosen_hash(chosen: Chosen) -> str:
    """Hash the choices, but not their wordings, which are saved as they are typed."""
    fates = sorted((name, choice.fate, choice.to or "") for name, choice in chosen.claims.items())
    return short_hash(repr(fates), repr(sorted(chosen.pages.items())))


def render(
    request: PageRequest, *, overview: Overview | None = None, focus: str = "", screen: int = 0
) -> Response:
    overview = overview or request.memory.overview()
    view, reviewing = _view(request, overview), request.memory.reviewing()
    chosen, number = reviewing.chosen(), screen or request.number("screen")
    context = (
        _overview(request, overview, number) if view == OVERVIEW else _claims(request, view, number)
    )
    return request.render(
        "overview.html" if view == OVERVIEW else "inbox.html",
        200,
        overview=overview,
        view=view,
        has_steps=overview.claims > _FEW_CLAIMS or bool(request.text("view")),
        steps=STEPS,
        types=SUBJECT_TYPES,
        place=place(request) | ({"screen": number} if number > 1 else {}),
        stamp=reviewing.stamp(),
        choices=chosen,
        chosen=chosen_hash(chosen),
        can_undo=request.site.review.can_undo,
        focus=focus,
        undoable=request.site.undoable,
        **context,
    )


def _view(request: PageRequest, overview: Overview) -> str:
    view = request.text("view")
    if not overview.pages:
        return EVERYTHING
    if view in (OVERVIEW, EVERYTHING, *STEPS):
        return view
    return (
        OVERVIEW if overview.claims > _FEW_CLAIMS and filter_of(request) == Filter() else EVERYTHING
    )


def _overview(request: PageRequest, overview: Overview, number: int) -> dict[str, object]:
    wanted = request.text("type")
    pages = [page for page in overview.pages if wanted in ("", page.type)]
    return {"screen": screen_of(pages, number, _PAGES_A_SCREEN), "shown": overview.version}


def _claims(request: PageRequest, view: str, number: int) -> dict[str, object]:
    review = request.site.review
    review.narrow(filter_of(request))
    rows, size = review.in_view(), claims_a_screen(review)
    undecided = [
        (at, claim) for at, (_, claim) in enumerate(rows) if claim.id not in review.choices
    ]
    screen = screen_of(rows, number, size)
    shown = review.sample(_SAMPLE, request.number("sample")) if view == REST else screen.items
    is_brief = not review.filter.page  # A page that is opened by itself shows every passage.
    return {
        "is_brief": is_brief,
        "unchecked": unchecked_note(review.pages),
        "review": review,
        "screen": screen,
        "cards": cards(request, review, shown, is_brief=is_brief),
        "flagged": [(at // size + 1, claim) for at, claim in undecided if claim.flags],
        "undecided": [claim for _, claim in undecided],
        "left": {step: len(review.undecided(step)) for step in STEPS},
        "by_page": _by_page(review) if view == REST else [],
        "filter": asdict(review.filter),
        "kinds": KINDS,
        "fresh": request.site.fresh,
        "shown": version_of(review),
        "waiting": None if review.rows else request.memory.status(),
    }


def _by_page(review: Review) -> list[tuple[object, int]]:
    """Return each page with how many of its claims would be taken unread, the most first."""
    pages = {page.path: page for page in review.pages}
    sizes = Counter(page.path for page, _ in review.undecided(REST))
    return [(pages[path], size) for path, size in sizes.most_common()]


def preview(request: PageRequest) -> Response:
    review, path = open_review(request), request.text("path")
    page = next((page for page in review.pages if page.path == path), None)
    if not page:
        raise MinneError("nothing that is open changes this page", hint="reload the inbox")
    body = frontmatter.body(request.memory.reviewing().preview(review, path))
    first = next(cut(body, _LONGEST_PREVIEW), "")
    html = ReadingView(request).body(first)
    return request.render("preview.html", page=page, body=html, is_cut=first != body)
