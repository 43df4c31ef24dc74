"""The inbox. As in the terminal, choices are collected first and then carried out together."""

from collections.abc import Callable

from starlette.responses import Response

from minne_git.errors import MinneError
from minne_git.proposals.changes import short_hash
from minne_git.proposals.review import DROP, TAKE, Review
from minne_git.text.strings import count
from minne_git.web.cards import CLAIMS_A_SCREEN, cards, split_claim
from minne_git.web.site import PageRequest, screen_of

_ACTIONS: dict[str, Callable[[Review], None]] = {
    "take": lambda review: review.choose(TAKE),
    "drop": lambda review: review.choose(DROP),
    "clear": Review.clear,
    "take-page": lambda review: review.take_rest(of_page=True),
    "drop-page": Review.drop_rest_of_page,
    "take-all": lambda review: review.take_rest(of_page=False),
    "drop-all": Review.drop_rest,
    "undo": Review.undo,
}
_STALE = "the inbox has changed since this page was loaded, so nothing was done"
_LOOK_AGAIN = "this is what is open now"


def show(request: PageRequest) -> Response:
    earlier, request.site.review = request.site.review, Review(request.memory.inbox())
    if lost := request.site.review.carry_over(earlier):
        request.tell(f"cleared {count(lost, 'choice')}: what you chose has changed or been decided")
    return _render(request, request.number("screen"))


def choose(request: PageRequest) -> Response:
    """Record a choice. The inbox is not read again, so it is quick in any memory."""
    review, action = request.site.review, request.text("do")
    if request.text("shown") != _version(review) or request.text("claim") not in review.places:
        return _refused(request, _STALE, _LOOK_AGAIN)
    review.position = stayed = review.places[request.text("claim")]
    if action == "reword":
        _reword(review, request.text("text"))
    elif action in _ACTIONS:
        _ACTIONS[action](review)
    else:
        raise MinneError("that is nothing that can be done with a claim", hint="reload the inbox")
    request.site.undoable = None
    if action != "undo" and not request.text("advance"):
        review.position = stayed
    number = review.position // CLAIMS_A_SCREEN + 1
    if request.by_script:
        return _render(request, number, focus=review.claim.id)
    return request.redirect(f"{request.site.to(screen=number)}#c-{review.claim.id}")


def apply(request: PageRequest) -> Response:
    review = request.site.review
    if request.text("chosen") != _chosen(review) or not review.choices:
        return _refused(request, _STALE, _LOOK_AGAIN)
    take, drop = review.named("take"), review.named("drop")
    try:
        done = request.memory.decide(take=take, drop=drop, edits=review.edits(), shown=review.pages)
    except MinneError as error:
        return _refused(request, f"nothing was applied: {error}", error.hint)
    request.site.review, request.site.undoable = Review([]), done
    return request.redirect(request.site.to())


def undo(request: PageRequest) -> Response:
    """Undo the last `apply`."""
    done = request.site.undoable
    names = (*done.applied, *done.rejected) if done else ()
    if not names or request.text("decided") != " ".join(names):
        return _refused(request, _STALE, _LOOK_AGAIN)
    try:
        request.memory.reopen(*names)
    except MinneError as error:
        return _refused(request, f"nothing was undone: {error}", error.hint)
    request.site.undoable = None
    request.tell("undone. Those claims are open again")
    return request.redirect(request.site.to())


def _reword(review: Review, words: str) -> None:
    claim = review.claim
    bullet, _, citations = split_claim(claim.new or claim.old or "")
    review.reword(bullet + words.strip() + citations if words.strip() else "")


def _refused(request: PageRequest, message: str, hint: str | None) -> Response:
    request.tell(message, hint, is_problem=True)
    return request.redirect(request.site.to())


def _render(request: PageRequest, number: int, focus: str = "") -> Response:
    review = request.site.review
    screen = screen_of(review.rows, number, CLAIMS_A_SCREEN)
    undecided = [(at, c) for at, (_, c) in enumerate(review.rows) if c.id not in review.choices]
    flagged = [(at // CLAIMS_A_SCREEN + 1, claim) for at, claim in undecided if claim.flags]
    return request.render(
        "inbox.html",
        review=review,
        screen=screen,
        cards=cards(request, review, screen.items),
        flagged=flagged,
        undecided=len(undecided),
        focus=focus,
        shown=_version(review),
        chosen=_chosen(review),
        undoable=request.site.undoable,
        waiting=None if review.rows else request.memory.status(),
    )


def _version(review: Review) -> str:
    """Hash the inbox. Each form carries it, so a tab with an older one can choose nothing."""
    return short_hash(*(f"{claim.id} {claim.version}" for _, claim in review.rows))


def _chosen(review: Review) -> str:
    return short_hash(_version(review), repr(review.choices))
