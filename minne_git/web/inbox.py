"""The inbox. As in the terminal, choices are collected first and then carried out together."""

from collections.abc import Callable

from starlette.responses import Response

from minne_git.errors import MinneError
from minne_git.proposals.claims import short_hash
from minne_git.proposals.review import DROP, TAKE, Choice, Review
from minne_git.text.strings import count
from minne_git.web.cards import CLAIMS_A_SCREEN, cards, split_claim
from minne_git.web.site import PageRequest, screen_of

_ACTIONS: dict[str, Callable[[Review], None]] = {
    "take": lambda walk: walk.choose(TAKE),
    "drop": lambda walk: walk.choose(DROP),
    "clear": Review.clear,
    "take-page": lambda walk: walk.take_rest(of_page=True),
    "drop-page": Review.drop_rest_of_page,
    "take-all": lambda walk: walk.take_rest(of_page=False),
    "drop-all": Review.drop_rest,
    "undo": Review.undo,
}
_STALE = "the inbox has changed since this page was loaded, so nothing was done"
_LOOK_AGAIN = "this is what is open now"


def show(visit: PageRequest) -> Response:
    earlier, visit.site.walk = visit.site.walk, Review(visit.memory.inbox())
    if lost := visit.site.walk.carry_over(earlier):
        visit.tell(f"cleared {count(lost, 'choice')}: what you chose has changed or been decided")
    return _render(visit, visit.number("screen"))


def choose(visit: PageRequest) -> Response:
    """Record a choice. The inbox is not read again, so it is quick in any memory."""
    walk, action = visit.site.walk, visit.text("do")
    if visit.text("shown") != _version(walk) or visit.text("claim") not in walk.places:
        return _refused(visit, _STALE, _LOOK_AGAIN)
    walk.position = stayed = walk.places[visit.text("claim")]
    if action == "reword":
        _reword(walk, visit.text("text"))
    elif action in _ACTIONS:
        _ACTIONS[action](walk)
    else:
        raise MinneError("that is nothing that can be done with a claim", hint="reload the inbox")
    visit.site.undoable = None
    if action != "undo" and not visit.text("advance"):
        walk.position = stayed
    number = walk.position // CLAIMS_A_SCREEN + 1
    if visit.by_script:
        return _render(visit, number, focus=walk.claim.id)
    return visit.redirect(f"{visit.site.to(screen=number)}#c-{walk.claim.id}")


def apply(visit: PageRequest) -> Response:
    walk = visit.site.walk
    if visit.text("chosen") != _chosen(walk) or not walk.choices:
        return _refused(visit, _STALE, _LOOK_AGAIN)
    take, drop = walk.named("take"), walk.named("drop")
    try:
        done = visit.memory.decide(take=take, drop=drop, edits=walk.edits(), shown=walk.pages)
    except MinneError as error:
        return _refused(visit, f"nothing was applied: {error}", error.hint)
    visit.site.walk, visit.site.undoable = Review([]), done
    return visit.redirect(visit.site.to())


def undo(visit: PageRequest) -> Response:
    """Undo the last `apply`."""
    done = visit.site.undoable
    names = (*done.applied, *done.rejected) if done else ()
    if not names or visit.text("decided") != " ".join(names):
        return _refused(visit, _STALE, _LOOK_AGAIN)
    try:
        visit.memory.reopen(*names)
    except MinneError as error:
        return _refused(visit, f"nothing was undone: {error}", error.hint)
    visit.site.undoable = None
    visit.tell("undone. Those claims are open again")
    return visit.redirect(visit.site.to())


def _reword(walk: Review, words: str) -> None:
    claim = walk.claim
    bullet, _, citations = split_claim(claim.new or claim.old or "")
    text = bullet + words.strip() + citations
    walk.choose(DROP if not words.strip() else TAKE if text == claim.new else Choice("take", text))


def _refused(visit: PageRequest, message: str, hint: str | None) -> Response:
    visit.tell(message, hint, is_problem=True)
    return visit.redirect(visit.site.to())


def _render(visit: PageRequest, number: int, focus: str = "") -> Response:
    walk = visit.site.walk
    screen = screen_of(walk.rows, number, CLAIMS_A_SCREEN)
    undecided = [(at, c) for at, (_, c) in enumerate(walk.rows) if c.id not in walk.choices]
    flagged = [(at // CLAIMS_A_SCREEN + 1, claim) for at, claim in undecided if claim.flags]
    return visit.render(
        "inbox.html",
        walk=walk,
        screen=screen,
        cards=cards(visit, walk, screen.items),
        flagged=flagged,
        undecided=len(undecided),
        focus=focus,
        shown=_version(walk),
        chosen=_chosen(walk),
        undoable=visit.site.undoable,
        waiting=None if walk.rows else visit.memory.status(),
    )


def _version(walk: Review) -> str:
    """Hash the inbox. Each form carries it, so a tab with an older one can choose nothing."""
    return short_hash(*(f"{claim.id} {claim.version}" for _, claim in walk.rows))


def _chosen(walk: Review) -> str:
    return short_hash(_version(walk), repr(walk.choices))
