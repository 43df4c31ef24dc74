"""Three-way merge of one file: frontmatter by key, the log by entry, bodies by structure."""

from dataclasses import replace

from minne_git.formats import views
from minne_git.formats.citations import cited_in
from minne_git.formats.entries import CATALOG, is_entry, is_generated
from minne_git.formats.index import is_listing, without_repeats
from minne_git.formats.log import merge_logs
from minne_git.formats.merge_body import Clash, merge_bodies
from minne_git.formats.pages import INDEX, LOG, is_page, read_page
from minne_git.markdown import frontmatter
from minne_git.markdown.document import parse_lines
from minne_git.markdown.frontmatter import Value, as_list
from minne_git.text.encoding import NotText, decode, encode


def merge_file(
    path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> tuple[bytes | None, list[Clash]]:
    """Make in `ours` the change from `base` to `theirs`. None is a file that does not exist.

    Pages must be bare, since views are never merged.
    """
    if ours in (base, theirs):
        return theirs, []
    if base == theirs:
        return ours, []
    if path == CATALOG and all(is_generated(side) for side in (ours, theirs) if side):
        return ours or theirs, []  # It only restates the entries, and is generated again.
    try:
        # Two entries that were given one name are two rules, and no mix of them is either.
        if path.endswith(".md") and not (base is None and is_entry(path)):
            return _merge_markdown(path, base, ours, theirs)
        if path.endswith(".yaml") and base and ours and theirs:
            return _merge_settings(base, ours, theirs)
    except (NotText, frontmatter.FrontmatterError):
        pass
    whole = ["(the whole file)" if side is not None else None for side in (base, ours, theirs)]
    return ours, [Clash(whole[0], whole[1], whole[2])]


def empty_page(text: str) -> str:
    """Return a bare page with only its title and required fields, and nothing that it says."""
    fields = frontmatter.values(text)
    kept = ("title", "type", "summary", "status", "sources", "date", "last_updated", views.KEY)
    block = frontmatter.update(
        frontmatter.split(text)[0],
        {"summary": "", "sources": []},
        remove=tuple(key for key in fields if key not in kept),
    )
    outline = parse_lines(frontmatter.body(text))
    return block + "".join(f"\n{node.text}\n" for node in outline.children[:1] if node.level == 1)


def has_content(text: str) -> bool:
    outline = parse_lines(frontmatter.body(text))
    return any(node.kind != "heading" for node in outline.walk())


def _merge_markdown(
    path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> tuple[bytes | None, list[Clash]]:
    old, current, new = (decode(side or b"") for side in (base, ours, theirs))
    if path == LOG and ours and theirs:
        return encode(merge_logs(old, current, new), like=ours), []
    if is_page(path):
        # A page that one side lacks is merged as an empty page, so each keeps its own lines only.
        current = empty_page(old) if ours is None else current
        new = empty_page(old) if theirs is None else new
        old = empty_page(new) if base is None else old
    elif ours is None or theirs is None:
        raise NotText("only pages can be merged with nothing")
    text, clashes = _merge_text(old, current, new)
    if path == INDEX:
        # A listing only restates its page, so two versions of it are no conflict.
        real = [clash for clash in clashes if not is_listing(clash.base)]
        return encode(without_repeats(text, current), like=ours), real
    if theirs is None and not has_content(text):
        return None, clashes
    if (
        ours is None
        and not has_content(text)
        and read_page(text.encode()) == read_page(current.encode())
    ):
        return None, clashes
    if is_page(path) and any(
        page and page.summary for page in map(read_page, (base, ours, theirs))
    ):
        text = with_a_summary(text)
    return encode(text, like=ours or theirs), clashes


def _merge_settings(base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, list[Clash]]:
    """Merge a YAML file by key. One with nested keys clashes as a whole."""
    texts = (decode(side).removesuffix("\n") for side in (base, ours, theirs))
    block, clashes = _merge_keys(*(f"---\n{text}\n---\n" for text in texts))
    return encode(block.removeprefix("---\n").removesuffix("---\n"), like=ours), clashes


def _merge_text(old: str, current: str, new: str) -> tuple[str, list[Clash]]:
    blocks, bodies = zip(*map(frontmatter.split, (old, current, new)), strict=True)
    body, clashes = merge_bodies(*bodies)
    offset = blocks[1].count("\n")
    clashes = [replace(clash, line=clash.line and clash.line + offset) for clash in clashes]
    if not all(blocks):
        return (blocks[2] if blocks[0] == blocks[1] else blocks[1]) + body, clashes
    block, key_clashes = _merge_keys(*blocks)
    listed = frontmatter.list_at(block, "sources")
    was_listed = {c for side in blocks for c in frontmatter.list_at(side, "sources")}
    if unlisted := [c for c in cited_in(body) if c not in listed and c in was_listed]:
        block = frontmatter.update(block, {"sources": listed + unlisted})
    return block + body, key_clashes + clashes


def _merge_keys(base: str, ours: str, theirs: str) -> tuple[str, list[Clash]]:
    old, current, new = map(frontmatter.values, (base, ours, theirs))
    clashes = []
    for key in dict.fromkeys([*new, *old]):
        sides = old.get(key), current.get(key), new.get(key)
        if sides[2] in sides[:2]:
            continue
        value, agreed = _merge_value(key, *sides)
        if not agreed:
            field = frontmatter.parse(ours).get(key)
            was, now, wanted = (None if side is None else f"{key}: {side}" for side in sides)
            clashes.append(Clash(was, now, wanted, field.line if field else None, key))
        elif key not in new and not value and key != views.KEY:
            ours = frontmatter.update(ours, {}, remove=(key,))
        else:
            ours = frontmatter.update(ours, {key: value})
    return ours, clashes


def _merge_value(key: str, old: Value, ours: Value, new: Value) -> tuple[Value, bool]:
    """Merge one key. Return its value, and whether the two sides could be reconciled."""
    if key == views.KEY:
        return [], True  # Once a page has views, it keeps them.
    if any(isinstance(side, list) for side in (old, ours, new)):
        before, current, after = map(as_list, (old, ours, new))
        removed, known = set(before) - set(after), {*before, *current}
        kept = [item for item in current if item not in removed]
        return kept + [item for item in after if item not in known], True
    if key == "summary":
        was, now, wanted = (views.own_summary(str(side or "")) for side in (old, ours, new))
        if wanted == was:
            return (ours if now != was else new), True
        return new, now in (was, "", wanted)
    if key == "last_updated" and ours != old:
        return max(str(ours or ""), str(new or "")), True
    return new, ours == old


def with_a_summary(text: str) -> str:
    """Mend a page that has lost claims: no old quote stays in its summary, and none is a view."""
    summary = str(frontmatter.values(text).get("summary") or "")
    if not summary:
        return views.with_views_on(text)
    return frontmatter.update(text, {"summary": views.without_old_quote(summary)})
