"""The review that the terminal and the browser share: opening, saving and applying its choices."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from minne_git.admin.finishing import finish
from minne_git.errors import MinneError
from minne_git.formats.pages import SUBJECT_TYPES, pages_in
from minne_git.notices import notify
from minne_git.proposals.choices import Chosen, SavedChoices
from minne_git.proposals.contents import Contents, as_said, contents_of
from minne_git.proposals.decide import Decided
from minne_git.proposals.inbox import PageReview
from minne_git.proposals.preview import preview
from minne_git.proposals.record import BRANCHES
from minne_git.proposals.review import Review
from minne_git.proposals.stack import open_stack
from minne_git.repo.admission import text_filter
from minne_git.repo.hand_edits import hand_edits
from minne_git.repo.repository import Repository
from minne_git.settings import Settings
from minne_git.text.hashes import short_hash
from minne_git.text.strings import shorten

NEVER = "never_propose"


class Deciding(Protocol):
    """The part of `Memory` that a review uses."""

    def inbox(self, proposal_id: str | None = None) -> list[PageReview]: ...

    def decide(
        self,
        *,
        take: Collection[str] = (),
        drop: Collection[str] = (),
        edits: Mapping[str, str] | None = None,
        shown: Sequence[PageReview] | None = None,
    ) -> Decided: ...

    def reopen(self, *proposal_ids: str) -> object: ...

    def configure(self, key: str, value: list[str] | None) -> object: ...


class Reviewing:
    def __init__(self, memory: Deciding, repo: Repository, settings: Settings) -> None:
        self._memory, self._repo, self._settings = memory, repo, settings
        self._saved = SavedChoices(settings.state_folder(create=False))

    def chosen(self) -> Chosen:
        return self._saved.load()

    def open(
        self, earlier: Review | None = None, only: str | None = None
    ) -> tuple[Review, list[str]]:
        """Read the inbox, and return its review with the saved choices.

        Also name each claim that was chosen, and has changed or been decided since.
        """
        review, chosen = self._review(only), self.chosen()
        lost = review.restore(chosen, earlier)
        if only or not lost:
            return review, []
        self.save(review)
        known = {claim.id: claim.new or claim.old for _, claim in earlier.rows} if earlier else {}
        texts = (known.get(name) for name in lost)
        names = [
            shorten(as_said(text), 80) if text else f"a claim on {chosen.paths.get(name)}"
            for name, text in zip(lost, texts, strict=True)
        ]
        return review, names

    def _review(self, only: str | None = None) -> Review:
        return Review(self._memory.inbox(only), self._landed)

    def _landed(self) -> dict[str, str]:
        pages = pages_in(self._repo.tree(self._repo.main))
        return {path: page.title for path, page in pages.items() if page.type in SUBJECT_TYPES}

    def save(self, review: Review, *, is_whole: bool = True) -> None:
        """Keep a review's choices. One that is not of the whole inbox leaves the others be."""
        ours = review.chosen.filtered(text_filter(self._repo))
        saved = Chosen() if is_whole else self.chosen()
        others = {name: path for name, path in saved.paths.items() if name not in review.places}
        claims = {name: choice for name, choice in saved.claims.items() if name in others}
        typed = {name: text for name, text in saved.typed.items() if name in others}
        pages = {path: plan for path, plan in saved.pages.items() if path in others.values()}
        self._saved.save(
            Chosen(
                claims | ours.claims, pages | ours.pages, typed | ours.typed, others | ours.paths
            )
        )

    def apply(self, review: Review) -> Decided:
        """Carry out a review's choices. What was typed for a claim that stays open is kept."""

        def decide() -> Decided:
            take, drop = review.named("take"), review.named("drop")
            return self._memory.decide(
                take=take, drop=drop, edits=review.edits(), shown=review.pages
            )

        done = finish(self._repo, review, decide, notify)
        if banned := _banned(review):
            self._memory.configure(NEVER, sorted({*self._settings.items(NEVER), *banned}))
        saved = self.chosen()
        open_paths = {
            name: path for name, path in saved.paths.items() if name not in review.choices
        }
        self._saved.save(
            Chosen(
                {name: choice for name, choice in saved.claims.items() if name in open_paths},
                {path: plan for path, plan in saved.pages.items() if path not in review.plans},
                {name: text for name, text in saved.typed.items() if name in open_paths},
                open_paths,
            )
        )
        return done

    def undo(self, review: Review, done: Decided) -> None:
        """Undo `apply`. The claims are open again, and what was planned for their pages stays."""
        self._memory.reopen(*done.applied, *done.rejected)
        if banned := _banned(review):
            still = [title for title in self._settings.items(NEVER) if title not in banned]
            self._memory.configure(NEVER, still or None)
        plans = {path: plan for path, plan in review.plans.items() if not plan.never}
        saved = self.chosen()
        self._saved.save(replace(saved, pages=saved.pages | plans))

    def decide_now(
        self,
        names: Sequence[str],
        *,
        into: str = "",
        title: str = "",
        type: str = "",
        kind: str = "",
    ) -> Decided:
        """Take claims by id or pages by path, and change them as they land."""
        review = self._review()
        for name in names:
            is_page = review.point_at(name)
            if (kind if is_page else title or type) != "":
                hint = "a claim has a kind, and a page has a title and a type"
                raise MinneError(f"`{name}` cannot be changed in that way", hint=hint)
            if is_page:
                review.keep_page(title=title, type=type, into=into)
            else:
                review.take_as(kind=kind, page=into)
        return self.apply(review)

    def ban(self, paths: Sequence[str]) -> Decided:
        """Drop pages, and let no writer propose them again."""
        review = self._review()
        for path in paths:
            if not review.point_at(path):
                raise MinneError(f"`{path}` is a claim", hint="give a page's path")
            review.drop_page(never=True)
        return self.apply(review)

    def preview(self, review: Review, path: str) -> str:
        with open_stack(self._repo) as stack:
            return preview(stack, review, path)

    def contents(self, commit: str) -> Contents | None:
        """Tell what a commit on main, or a proposal's commit, holds."""
        if not self._repo.has(commit):
            return None
        return contents_of(self._repo.tree(self._repo.parent(commit)), self._repo.tree(commit))

    def stamp(self) -> str:
        """Return a value that changes with every pass, decision and edit by hand."""
        edited = (self._repo.root / path for path in hand_edits(self._repo))
        times = (f"{file} {file.exists() and file.stat().st_mtime_ns}" for file in edited)
        return short_hash(self._repo.main, *self._repo.refs(BRANCHES).values(), *times)


def _banned(review: Review) -> list[str]:
    paths = {path for path, plan in review.plans.items() if plan.never}
    return [page.title for page in review.pages if page.path in paths]
