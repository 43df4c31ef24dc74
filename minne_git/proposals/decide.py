"""Taking, dropping and rewording claims, and undoing such a decision."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from minne_git.errors import MinneError
from minne_git.formats.claims import in_other_words
from minne_git.formats.pages import Files, Resolver
from minne_git.formats.views import identity_of
from minne_git.proposals.apply import PendingMerges, revert_all
from minne_git.proposals.changes import Change, changes_in, digest
from minne_git.proposals.contents import Contents, contents_of
from minne_git.proposals.inbox import PageReview, Seen, changed_since_shown, claim_id
from minne_git.proposals.provenance import line_hashes, require_no_secret
from minne_git.proposals.record import Record, new_id
from minne_git.proposals.selection import select
from minne_git.proposals.stack import Stack
from minne_git.repo.admission import text_filter
from minne_git.repo.tree import Tree

Fate = Literal["take", "leave", "drop"]


@dataclass(frozen=True)
class Decided:
    taken: int
    dropped: int
    left: int
    applied: tuple[str, ...]  # What `revert` can undo.
    rejected: tuple[str, ...] = ()  # `reopen` undoes these, and those that were applied.
    learned: Contents | None = None
    problem: str | None = None  # Why a page was not renamed or merged, or a claim not moved.


@dataclass
class _Plan:
    """One proposal's claims, and what is to become of each."""

    record: Record
    before: Tree
    after: Tree
    changes: list[Change]
    fates: dict[str, Fate] = field(default_factory=dict)
    reworded: dict[str, str] = field(default_factory=dict)

    def keys(self, fate: Fate) -> list[str]:
        return [key for key, found in self.fates.items() if found == fate]

    def creates(self, paths: Iterable[str]) -> bool:
        return any(path in self.after and path not in self.before for path in paths)


def decide(
    stack: Stack,
    take: Collection[str],
    drop: Collection[str],
    edits: Mapping[str, str],
    shown: Sequence[PageReview] | None = None,
    approver: str | None = None,
) -> Decided:
    """Take, drop and reword claims by id, or pages by name. All of it happens, or none."""
    plans = _plans(stack, stack.open)
    fates: dict[str, Fate] = {**dict.fromkeys(take, "take"), **dict.fromkeys(drop, "drop")}
    fates = _with_paths_for_titles(fates, plans)
    versions = None if shown is None else {c.proposal: c.version for p in shown for c in p.claims}
    _assign(plans, fates, _admitted(stack, edits), versions)
    _require_as_shown(stack, plans, fates, versions)
    counts = Counter(fate for plan in plans for fate in plan.fates.values())
    main = stack.repo.tree(stack.repo.main)
    applied, rejected = _carry_out(stack, plans, approver)
    left = sum(len(changes_in(*record.trees(stack.repo))) for record in stack.open)
    return Decided(
        taken=counts["take"],
        dropped=counts["drop"],
        left=left,
        applied=applied,
        rejected=rejected,
        learned=contents_of(main, stack.repo.tree(stack.repo.main)) if applied else None,
    )


def reject(stack: Stack, record: Record) -> None:
    """Drop all of a proposal, and any copies that later ones have made of its claims."""
    plans = _plans(stack, stack.open[stack.open.index(record) :])
    rejected = {change.fingerprint for change in plans[0].changes} - {None}
    for plan in plans[1:]:
        plan.fates.update((c.key, "drop") for c in plan.changes if c.fingerprint in rejected)
    _rebase_on_main(stack, record)
    # The decision is recorded last, so that after a crash it can be made again, and in full.
    stack.open.remove(record)
    _carry_out(stack, plans[1:])
    stack.close(record, "rejected")


def _admitted(stack: Stack, edits: Mapping[str, str]) -> dict[str, str]:
    for text in edits.values():
        require_no_secret(text)
    admitted = text_filter(stack.repo)
    return {name: admitted(text) for name, text in edits.items()}


def _plans(stack: Stack, records: list[Record]) -> list[_Plan]:
    plans = []
    for record in records:
        before, after = record.trees(stack.repo)
        plan = _Plan(record, before, after, changes_in(before, after))
        plan.fates = {change.key: "leave" for change in plan.changes}
        plans.append(plan)
    return plans


def _with_paths_for_titles(fates: Mapping[str, Fate], plans: list[_Plan]) -> dict[str, Fate]:
    ids = {claim_id(plan.record, change) for plan in plans for change in plan.changes}
    if ids.issuperset(fates) or not plans:
        return dict(fates)
    pages = Resolver(plans[-1].after)
    return {(name not in ids and pages.find(name)) or name: fate for name, fate in fates.items()}


def _assign(
    plans: list[_Plan],
    fates: Mapping[str, Fate],
    edits: Mapping[str, str],
    shown: Collection[str] | None,
) -> None:
    claims = {claim_id(p.record, c): (p, c) for p in plans for c in p.changes}
    pages = {change.path for plan in plans for change in plan.changes}
    if unknown := [name for name in (*fates, *edits) if name not in claims and name not in pages]:
        raise MinneError(
            f"`{unknown[0]}` is no open claim or page; it may have changed since it was shown",
            hint="run `minne review` to see what is open now",
        )
    refused = set()
    for name, (plan, change) in claims.items():
        was_shown = shown is None or plan.record.id in shown
        for_page = fates.get(change.path, "leave") if was_shown else "leave"
        plan.fates[change.key] = fates.get(name, for_page)
        if plan.fates[change.key] == "drop" or name in edits:
            refused.add(change.fingerprint)
    for name, (plan, change) in claims.items():
        is_copy = change.fingerprint is not None and change.fingerprint in refused
        if is_copy and name not in fates:
            plan.fates[change.key] = "drop"
        if name in edits:
            plan.fates[change.key] = "take"
            plan.reworded[change.key] = _checked_rewording(change, edits[name])


def _require_as_shown(
    stack: Stack, plans: list[_Plan], names: Collection[str], versions: Mapping[str, str] | None
) -> None:
    """Refuse if a proposal has changed since it was shown.

    Without `versions`, it is compared with what any command showed last.
    """
    seen = Seen(stack.repo)
    for plan in plans:
        if versions is None:
            if any(change.path in names for change in plan.changes):
                seen.require_unchanged(plan.record)
        elif (
            plan.record.id in versions
            and (plan.keys("take") or plan.keys("drop"))
            and versions[plan.record.id] != digest(plan.before, plan.after)
        ):
            raise changed_since_shown(plan.record)


def _checked_rewording(change: Change, text: str) -> str:
    if change.kind not in ("text", "link") or not text.strip():
        raise MinneError(
            "only a line of a page can be reworded, and not to nothing",
            hint="drop the claim, or use `minne proposals edit`",
        )
    return in_other_words(change.text, text.strip("\n"))


def _carry_out(
    stack: Stack, plans: list[_Plan], approver: str | None = None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Apply and reject as planned. Return the ids of what was applied and rejected."""
    dropped_pages = _dropped_pages(plans, stack.repo.tree(stack.repo.main))
    plans = [
        plan
        for plan in plans
        if plan.keys("take") or plan.keys("drop") or plan.creates(dropped_pages)
    ]
    stack.retire(dropped_pages)
    split = [(plan, _split(stack, plan, dropped_pages)) for plan in plans]
    landing = PendingMerges(stack)
    for _, parts in split:
        if "take" in parts and (refusal := landing.add(parts["take"], approver)):
            raise MinneError(refusal.reason, hint=refusal.hint)
    landing.advance()
    for plan, parts in split:
        if "leave" in parts:
            stack.replace(parts["leave"], is_checked=parts["leave"].flags is not None)
        if "drop" in parts:
            _rebase_on_main(stack, parts["drop"])
            stack.close(parts["drop"], "rejected")
        Seen(stack.repo).forget(plan.record)
    stack.restack()
    rejected = tuple(parts["drop"].id for _, parts in split if "drop" in parts)
    return tuple(record.id for record in landing.applied), rejected


def _split(stack: Stack, plan: _Plan, dropped_pages: Files) -> dict[Fate, Record]:
    """Make a proposal for each fate. What stays open keeps the id, or else what is taken."""
    fates: list[Fate] = [fate for fate in ("leave", "take", "drop") if plan.keys(fate)]
    if (
        len(fates) == 1
        and not plan.reworded
        and (fates == ["drop"] or not plan.creates(dropped_pages))
    ):
        return {fates[0]: plan.record}
    turned_down = {*plan.keys("drop"), *plan.reworded}
    parts: dict[Fate, Record] = {}
    for fate in fates:
        keys = set(plan.keys(fate))
        kept = {c.key: plan.reworded.get(c.key, c.edit.new) for c in plan.changes if c.key in keys}
        part = replace(plan.record, id=new_id(stack.ledger) if parts else plan.record.id)
        part.part_of = plan.record.id if parts else part.part_of
        part.published = "" if parts else part.published
        part.edited = [*part.edited, *line_hashes("\n".join(plan.reworded.values()))]
        part.reworded = [
            " ".join(line_hashes(f"{change.text}\n{kept[change.key]}"))
            for change in plan.changes
            if change.key in keys and change.key in plan.reworded
        ]
        part.status, part.approved_digest = "pending", None
        if part.flags:
            part.flags = {key: codes for key, codes in part.flags.items() if key in keys}
        tree = select(
            part,
            plan.before,
            plan.after,
            plan.changes,
            kept,
            dropped_pages=dropped_pages,
            turned_down=turned_down,
        )
        stack.rewrite(part, part.base, tree, force=True)
        parts[fate] = part
    return parts


def _dropped_pages(plans: list[_Plan], main: Files) -> Files:
    """Return the new pages of which every claim is dropped."""
    created, wanted = {}, set()
    for plan in plans:
        for change in plan.changes:
            if plan.fates[change.key] != "drop":
                wanted.add(change.path)
            elif change.path not in main and change.path in plan.after:
                created[change.path] = plan.after[change.path]
    return {path: data for path, data in created.items() if path not in wanted}


def _rebase_on_main(stack: Stack, record: Record) -> None:
    # Kept on top of main alone, so that it holds nothing of the proposals beneath it.
    main = stack.repo.main
    replayed = stack.replay(record, stack.repo.tree(main))
    if not replayed.conflicts:
        stack.rewrite(record, main, replayed.tree)


def reopen(stack: Stack, names: Sequence[str]) -> list[Record]:
    """Undo decisions, so that their claims wait for review again.

    Each proposal returns to its old place under a new id, since main may name the old one.
    """
    found = {record.id: record for record in map(stack.find, names)}
    records = sorted(found.values(), key=lambda record: record.order)
    for record in records:
        _require_decided(stack, record)
    revert_all(stack, [record for record in reversed(records) if record.status == "applied"])
    taken = {
        identity_of(change.text)
        for record in records
        if record.status == "reverted"
        for change in changes_in(*record.trees(stack.repo))
    }
    reopened = [new for record in records if (new := _reopen_one(stack, record, taken))]
    stack.restack()
    return reopened


def _without_taken(record: Record, before: Tree, after: Tree, taken: Container[str]) -> Tree:
    """Leave out each claim that was dropped on one page, and taken where it had moved to."""
    changes = changes_in(before, after)
    moved = {c.key for c in changes if c.fingerprint and identity_of(c.text) in taken}
    if not moved or record.writer != "builtin":
        return after
    kept = {change.key: change.edit.new for change in changes if change.key not in moved}
    return select(record, before, after, changes, kept, dropped_pages={}, turned_down=())


def _require_decided(stack: Stack, record: Record) -> None:
    if record.is_open or record.redone:
        state = "is still open" if record.is_open else "has been proposed again already"
        raise MinneError(f"proposal {record.id} {state}", hint="`minne review` shows what is open")
    record.require_exists(stack.repo)


def _reopen_one(stack: Stack, old: Record, taken: Container[str]) -> Record | None:
    before, after = old.trees(stack.repo)
    tree = _without_taken(old, before, after, taken) if old.status == "rejected" else after
    old.redone = True  # So that no writer is told that the owner turned it down.
    old.store(stack.ledger)
    if tree.id == before.id != after.id:
        return None
    new = replace(old, id=new_id(stack.ledger), status="pending", device=stack.repo.device)
    new.decided = new.approved_by = new.approved_digest = new.last_tip = None
    new.redone, new.published, new.part_of = False, "", ""
    # The parts of one proposal share its place. What was dropped or left builds on what was taken.
    new.order -= 1 if old.status == "rejected" else 2
    while any(other.order == new.order for other in stack.open):
        new.order -= 1
    stack.rewrite(new, old.base, tree, force=True)
    stack.open = sorted([*stack.open, new], key=lambda record: record.order)
    stack.replace(new)
    return new
