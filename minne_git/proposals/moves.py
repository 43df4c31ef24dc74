"""Keeping each claim on one page, when a change is made on a tree in which claims have moved."""

from collections.abc import Container, Iterable
from itertools import product

from minne_git.formats.citations import cited_in
from minne_git.formats.claims import ticked, unticked
from minne_git.formats.edits import without_lines
from minne_git.formats.pages import Files, Overlay, is_page, read_page
from minne_git.formats.views import Bare, identity_of, line_key
from minne_git.markdown import frontmatter
from minne_git.text.encoding import decode

_Places = dict[str, set[str]]  # Claims by page, each claim as `identity_of` gives it.


class Moves:
    """The claims that a change from `old` to `new` adds and removes, and where `current` has them.

    All three are bare. `paths` are the pages that the change writes on, and `others` those that
    differ between `old` and `current`.
    """

    def __init__(
        self, old: Files, new: Files, current: Files, paths: list[str], others: Iterable[str]
    ) -> None:
        self._old, self._new, self._current = old, new, current
        self._removed = {path: _only_in(old, new, path) for path in paths}
        self._added = {path: _only_in(new, old, path) for path in paths}
        self.leaving = _all(self._removed)
        coming = _all(self._added)
        self.moving = self.leaving & coming
        cited = set(cited_in(" ".join(self.leaving | coming)))
        arrived = {path: _only_in(current, old, path, cited) for path in others if cited}
        self._arrived = {path: claims for path, claims in arrived.items() if claims}
        self._missing = {
            path: claims - _claims(current, path).keys()
            for path, claims in self._removed.items()
            if claims
        }

    def aligned(self, *, has_landed: bool) -> tuple[Files, Files]:
        """Return both sides of the change, without what it cannot do page by page.

        That is removing a claim that has moved on. A change that `has_landed` once knew where its
        claims were, so neither does it move one that has gone since.
        """
        old, new = Overlay(self._old), Overlay(self._new)
        called_off = _all(self._missing) & self.moving if has_landed else set()
        not_here = _all(self._arrived) | called_off
        for path in self._removed:
            _remove(old, path, self._missing.get(path, set()) & not_here)
            _remove(new, path, self._added[path] & called_off)
        return old, new

    def finish(self, result: Overlay) -> set[str]:
        """Do the rest on the merged pages. Return the pages that a claim has left for another."""
        left = {path for path, claims in self._removed.items() if claims & self.moving}
        unwanted = _all(self._missing) - self.moving
        for path, claims in self._arrived.items():
            _remove(result, path, claims & unwanted)
        for path, other in product(self._added, self._arrived):
            if path != other:
                for claim in self._added[path] & self._arrived[other]:
                    left |= _keep_one(result, claim, path, other)
        self._keep_ticks(result)
        return left

    def _keep_ticks(self, result: Overlay) -> None:
        """Tick each action that is new on a page, if it was ticked on the page that it has left."""
        if not self.moving and not self._arrived:
            return
        pages = {*self._removed, *self._arrived}
        lines = (line for path in pages for line in _cited_lines(self._current, path))
        done = {identity_of(line) for line in lines if unticked(line) != line}
        for path in pages:
            placed = self._added.get(path, set()) | self._arrived.get(path, set())
            if placed & done:
                _tick(result, path, placed & done)


def _tick(files: Overlay, path: str, claims: set[str]) -> None:
    for claim, line in _claims(Bare(files), path).items():
        if claim in claims and ticked(line) != line:
            files.put_text(path, decode(Bare(files)[path]).replace(line, ticked(line)))


def _keep_one(result: Overlay, claim: str, *paths: str) -> set[str]:
    """If the claim stands on its subject's page, take it off the page that it waited on."""
    holding = [path for path in paths if claim in _claims(Bare(result), path)]
    waiting = [path for path in holding if _waits_on(result, path, claim)]
    if len(holding) < 2 or len(waiting) != 1:
        return set()
    _remove(result, waiting[0], {claim})
    return set(waiting)


def _waits_on(files: Files, path: str, claim: str) -> bool:
    """Say whether it is unassigned, or a quote that is with its speaker for want of a subject."""
    page = read_page(files.get(path))
    waiting_places = ("daily", "person") if claim.startswith("“") else ("daily",)
    return page is not None and page.type in waiting_places


def _remove(files: Overlay, path: str, claims: set[str]) -> None:
    standing = _claims(Bare(files), path) if claims else {}
    if lines := {line_key(standing[claim]) for claim in claims & standing.keys()}:
        block, body = frontmatter.split(decode(Bare(files)[path]))
        files.put_text(path, block + without_lines(body, lines))


def _all(places: _Places) -> set[str]:
    return set[str]().union(*places.values())


def _claims(files: Files, path: str) -> dict[str, str]:
    """Return the cited lines of a bare page, by their identity."""
    return {identity_of(line): line for line in _cited_lines(files, path)}


def _only_in(
    files: Files, others: Files, path: str, citing: Container[str] | None = None
) -> set[str]:
    lines, other_lines = _cited_lines(files, path), _cited_lines(others, path)
    own = lines - other_lines
    if citing is not None:
        own = {line for line in own if any(citation in citing for citation in cited_in(line))}
    if not own:
        return set()
    return set(map(identity_of, own)) - set(map(identity_of, other_lines - lines))


def _cited_lines(files: Files, path: str) -> set[str]:
    page = read_page(files.get(path)) if is_page(path) else None
    return {line for line in page.body.split("\n") if "`sources/" in line} if page else set()
