"""Each parser that we wrote, as a function of bytes. Only MinneError may come out of one."""

import json
import tempfile
import zipfile
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from pathlib import Path

from minne_git.capture import parts
from minne_git.capture.backends import (
    calendar,
    chatgpt,
    claude_code,
    claude_export,
    codex,
    docx,
    evernote,
    html,
    jsonl,
    keep,
    mail,
    meetings,
    notes,
    notion,
    signal,
    slack,
    telegram,
    whatsapp,
)
from minne_git.capture.changes import new_paragraphs
from minne_git.capture.file_dates import FileDates, has_come
from minne_git.capture.item import Item, Problem
from minne_git.capture.note_dates import dated_sections
from minne_git.capture.privacy import Masking
from minne_git.errors import MinneError
from minne_git.evidence import judge, passages
from minne_git.formats import (
    citations,
    edits,
    entries,
    index,
    log,
    markers,
    merge,
    okf,
    page_merge,
    profile,
    secrets,
    slugs,
    snapshots,
    version,
    views,
)
from minne_git.formats.entries import (
    has_expired,
    is_generated,
    kind_of,
    name_in,
    parts_of,
    update_catalog,
)
from minne_git.formats.erasers.phrases import TextEraser, phrase_of
from minne_git.formats.erasers.readings import readings
from minne_git.formats.erasers.snapshots import SnapshotEraser, digest_of
from minne_git.formats.pages import Overlay
from minne_git.lint import layouts, repairs
from minne_git.markdown import anchors, document, frontmatter, links, quoting
from minne_git.migrate import claude, memzoi, minimem, typeme
from minne_git.migrate.additions import joined_profile
from minne_git.migrate.original import Note, ToolFolder, names_in
from minne_git.migrate.placement import Placement
from minne_git.pages.views import with_own_views
from minne_git.proposals import changes, messages
from minne_git.proposals.drafts import open_draft
from minne_git.proposals.policy import parse_policies
from minne_git.proposals.record import Record
from minne_git.repo.ledger import REF, Ledger
from minne_git.repo.repository import Repository
from minne_git.repo.tombstones import Tombstone
from minne_git.search import periods, query, sections
from minne_git.settings import OPTIONS, Settings
from minne_git.text import dates, encoding, sentences
from minne_git.writers import schemas
from minne_git.writers.builtin.rules import parse_rules
from minne_git.writers.model_claims import file_answer
from tests.capture import exports
from tests.fuzz import samples
from tests.helpers import CITATION, git, write

TARGETS = {}
NOW, TODAY = datetime.fromisoformat("2026-08-17T14:31:07+02:00"), date(2026, 8, 17)
KILN, SOURCE = "wiki/kiln.md", CITATION.partition("#")[0]
WIKI = {
    path: content.encode()
    for path, content in {
        KILN: samples.PAGE,
        "index.md": samples.INDEX,
        "log.md": samples.LOG,
    }.items()
}


def target(*good):
    def register(function):
        TARGETS[function.__name__.strip("_")] = function, [sample.encode() for sample in good]
        return function

    return register


@cache
def scratch():
    return tempfile.TemporaryDirectory(prefix="minne-fuzz-")


def saved(name, data):
    (path := Path(scratch().name, name)).write_bytes(data)
    return path


@target(samples.PAGE)
def encodings(data):
    decoded = encoding.decode(data)
    assert encoding.encode_edited(decoded, data) == data
    assert encoding.decode(encoding.encode(decoded, like=data)) == decoded
    assert "".join(sentences.cut(decoded, 40)) == decoded


@target(samples.PAGE, samples.ENTRY)
def any_frontmatter(data):
    page = encoding.decode(data)
    changed = frontmatter.update(page, {"added": "Room #4"})
    assert frontmatter.read(changed)["added"] == "Room #4"


@target(samples.PAGE)
def frontmatter_(data):
    page = encoding.decode(data)
    assert "".join(frontmatter.split(page)) == page
    fields = frontmatter.values(page)
    changed = frontmatter.update(page, {"added": "Room #4"}, remove=("type",))
    fields.pop("type", None)
    assert frontmatter.values(changed) == fields | {"added": "Room #4"}


@target(samples.PAGE)
def links_(data):
    page = encoding.decode(data)
    list(links.find_links(page)), links.possible_destinations(page), links.unlinked(page)
    assert links.rewrite_links(page, lambda link: None) == page
    assert all(0 <= found.start <= found.end <= len(page) for found in links.place_links(page))
    found = anchors.Anchors(page)
    found.has(page[-20:]), found.has_on_the_web(page[-20:])
    assert all(cited in page for cited in citations.cited_in(page))
    citations.without_citations(page)


@target(samples.PAGE, samples.INDEX, samples.LOG)
def outlines(data):
    page = encoding.decode(data).removesuffix("\n") + "\n"
    assert document.render(document.parse_lines(page)) == page
    assert document.render(document.parse_document(page)) == page
    assert document.unwrapped(page).split() == page.split()
    edits.rebuild(samples.PAGE, page, lambda edit: edit.old)
    edits.edits_between(page, samples.PAGE)
    edits.word_diff(samples.PAGE, page)
    log.entries(log.append_entry(page, NOW, "sync", page[:80]))
    merge.empty_page(page), merge.has_content(page)


@target(samples.PAGE)
def views_(data):
    page = views.with_views_on(encoding.decode(data)).encode()
    full = with_own_views(KILN, page)
    assert with_own_views(KILN, full) == full
    written = set(map(views.line_key, frontmatter.body(page.decode()).split("\n")))
    assert written <= set(map(views.line_key, frontmatter.body(full.decode()).split("\n")))


@target(samples.PAGE, samples.INDEX, samples.LOG)
def merging(data):
    path, base = list(WIKI.items())[len(data) % 3]
    other = base + b"\nMine.\n"
    merge.merge_file(path, base, data, other), merge.merge_file(path, data, base, other)
    merge.merge_file(path, None, other, data)
    index.update_index(Overlay(WIKI, {path: data}), WIKI, [KILN], "2026-08-17")
    page = encoding.decode(data)
    page_merge.join_pages(page, samples.PAGE), page_merge.join_pages(samples.PAGE, page)
    page_merge.retitled(page, "Oven"), page_merge.dropped_keys(page, samples.PAGE)


@target(samples.SOURCE, samples.PROSE)
def sources(data):
    torn = snapshots.parse_source(SOURCE, data)
    list(sections.read_source(SOURCE, data))
    item = Item(text=encoding.decode(data), app="Mail", window=data[:40].decode(errors="replace"))
    item = Masking().clean(item)
    citation = citations.Citation(SOURCE, torn.highest % 10**8 + 1)
    stored = snapshots.Snapshot(citation, NOW, item.app, item.window, item.text)
    rendered = snapshots.render_snapshot(stored).encode()
    assert snapshots.parse_source(SOURCE, rendered).snapshots[citation.number].text == item.text
    # Whatever a crash left of a file, the next capture can be read back from it.
    if not encoding.declared_encoding(data)[0] and torn.highest < 10**8:
        whole = snapshots.parse_source(SOURCE, data + torn.repair.encode() + rendered)
        assert whole.snapshots[citation.number].text == item.text


@target(samples.PROSE, samples.PAGE)
def prose(data):
    words = encoding.decode(data)
    assert all(0 <= start < end <= len(words) for _, start, end in secrets.find_secrets(words))
    assert "".join("".join(sentences.sentences_in(words)).split()) == "".join(words.split())
    assert all(words[found.start : found.end] for found in dates.find_dates(words))
    quoting.unescaped(quoting.as_plain_text(words)), quoting.without_private(words)
    list(quoting.cut_privately(words, 200)), list(parts.pack(parts.paragraphs(words)))
    assert slugs.is_portable(slugs.page_slug(words))
    assert citations.is_source(snapshots.source_path(NOW, slugs.app_slug(words)))
    snapshot = snapshots.Snapshot(citations.Citation(SOURCE, 1), NOW, "Mail", "", words)
    judge.judge(words[:300], [snapshot]), sections.passages_of(sections.lines_of(words))
    spans = passages.find_words(words[20:90], words)
    assert all(0 <= start < end <= len(words) for start, end in spans)
    [passages.lines_around(words, span) for span in spans], passages.premise(words[:200], words)


@target(samples.PAGE, samples.SOURCE, "Tuva%20Ekre, \\u00e9, &eacute; =C3=A9 xn--tuva-9ra.example")
def other_forms(data):
    written = encoding.decode(data)
    list(map(quoting.without_markup, written.split("\n")))
    for reading in readings(written):
        start, end = reading.as_written((len(reading.text) // 3, len(reading.text)))
        assert 0 <= start <= end <= len(written)


@target(samples.ANSWER)
def model_answer(data):
    reply = encoding.decode(data)
    answer = schemas.parse_answer(reply, "claims") or schemas.salvaged(reply)
    snapshot = snapshots.Snapshot(citations.Citation(SOURCE, 1), NOW, "Mail", "", samples.PROSE)
    draft = open_draft(repository(), WIKI, [])
    draft.fetch = {snapshot.citation: snapshot}.get
    draft.batch = [draft.snapshot(snapshot.citation)]
    file_answer(draft, answer)


@target(samples.ENTRY, samples.RECORD)
def entries_(data):
    entries.is_private(data), is_generated(data)
    written = encoding.decode(data)
    parts_of(written), has_expired(written[-30:], NOW), name_in(written)
    okf.exported_entry(written), markers.with_block(written, markers.marked("Ours"))
    block = frontmatter.split(written)[0]
    frontmatter.read(block), frontmatter.update(block, {"title": "Tabs"})
    if entry := entries.read_entry(path := "entries/feedback-tabs.md", data):
        entries.read_entry(path, entry.render().encode()), kind_of(entry)
        okf.exported_entry(okf.render_record(entry, None))
    update_catalog(Overlay({path: data}))


@target(samples.PAGE, samples.SOURCE, samples.INDEX)
def erasing(data):
    by_text = TextEraser(phrase_of("Fired at 0700"))
    by_snapshot = SnapshotEraser({CITATION: digest_of("Fired at 0700.")})
    files = WIKI | {(*WIKI, SOURCE)[len(data) % 4]: data}
    by_snapshot.changes(files, by_snapshot.erased_in(files))
    left = Overlay(files, by_text.changes(files, by_text.erased_in(files)))
    # A binary file is left as it is, and `holds` has the receipt name it.
    kept = [content for content in left.values() if b"\nFired at 0700" in content]
    assert all(b"\0" in content and by_text.holds(content) for content in kept)


@target(*(written for written in samples.DATES if dates.first_time(written)))
def dates_(data):
    written = encoding.decode(data)
    dates.without_date(written), dates.find_time(written)
    time = dates.parse_time(written)
    assert dates.parse_time(dates.stamp(time)) == time.replace(microsecond=0)


@target(*samples.QUERIES, *samples.DATES)
def queries(data):
    query.parse_query(encoding.decode(data), TODAY)


@target(*samples.DATES)
def periods_(data):
    periods.parse_period(encoding.decode(data), TODAY)


@target(samples.PAGE, samples.INDEX, samples.LOG, samples.SOURCE)
def lint_wiki(data):
    for path in WIKI:
        files = WIKI | {path: data}
        layouts.lint("wiki", layouts.LintTarget(files, lambda _: data))
        repairs.safe_repairs(files)
    sections.read_note(KILN, data)


@target(samples.PAGE, samples.ENTRY, samples.RECORD)
def lint_others(data):
    paths = ("entries/feedback-tabs.md", ".memzoi/records/a.md", ".memzoi/proposals/pending/a.md")
    subject = layouts.LintTarget({(*paths, "entries/MEMORY.md")[len(data) % 4]: data})
    for layout in ("vault", "entries", "okf", "secrets"):
        layouts.lint(layout, subject)
    repairs.repair("vault", subject), repairs.repair("entries", subject)


@target(samples.POLICY)
def settings(data):
    layouts.lint("wiki", layouts.LintTarget(WIKI | {"minne.yaml": data}))
    version.refuse_newer(file := saved("minne.yaml", data))
    found = Settings(file.parent)
    with suppress(MinneError):
        parse_policies(found.policy())
    found.require_known_format()
    before = found.policy()
    found.set("exclude_apps", ["No", "a: b"])
    assert found.policy() == before | {"exclude_apps": ["No", "a: b"]}
    [found.get(key) for key in OPTIONS if OPTIONS[key].home == "policy"]
    parse_rules(before)


@cache
def repository():
    git(scratch().name, "init", "repository")
    return Repository(Path(scratch().name, "repository"))


@target(samples.MESSAGE)
def trailers(data):
    message = data.decode(errors="replace")
    messages.trailers(message, messages.PROPOSAL)
    reads = messages.reads_in(message)
    empty = repository().tree(None)
    written = messages.proposal_message(Record("a", "builtin", reads=reads), empty, empty)
    parse = citations.Citation.parse
    assert set(map(parse, messages.reads_in(written))) == set(map(parse, reads))


@target(samples.LEDGER_RECORD, "1\n2\n10\n", "2026-08/17/1400-mail")
def ledger(data):
    """It can arrive from a remote, or from a later release."""
    repo, name = repository(), "20260817-abcde"
    is_json = data.lstrip()[:1] in (b"{", b"[")
    stored = data if is_json else samples.LEDGER_RECORD.encode()
    files = {f"open/{name}": stored, "captured/2026-08/17/1400-mail": data, "items/ab": data}
    if (key := data.decode(errors="ignore")).isprintable() and all(
        p.strip(". ") for p in key.split("/")
    ):
        files[f"captured/x{key[:80]}x"] = files[f"read/y{key[:80]}y"] = b"1\n"
    repo.set_ref(REF, repo.write_commit(repo.tree(None).with_changes(files), [], "Fuzz"))
    found = Ledger(repo)
    found.documents("open")
    found.highest(SOURCE), list(found.unread()), list(found.read()), found.knows("ab")
    if record := Record.load(found, name):
        (
            record.view(repo),
            record.is_open,
            record.order < 1,
            list(map(citations.Citation.parse, record.reads)),
        )
        record.store(found)
        assert repr(Record.load(found, name)) == repr(record)


@target(*samples.TOMBSTONES)
def tombstones(data):
    """One that a pull has let in is read by every later capture."""
    repo = repository()
    tree = repo.tree(None).with_changes({"forgotten/01786969867-0a1b2c3d": data})
    found = Ledger.at(repo, repo.write_commit(tree, [], "Fuzz"))
    forgotten = found.forgotten()
    forgotten.is_a_copy(samples.PROSE), forgotten.masked(SOURCE, samples.SOURCE)
    forgotten.source(SOURCE, samples.SOURCE.encode()), forgotten.changes({}, dict(WIKI))
    for tombstone in Tombstone.every(found):
        eraser = tombstone.eraser()
        eraser.changes(WIKI, eraser.erased_in(WIKI)), eraser.holds(samples.SOURCE.encode())
        dates.parse_time(tombstone.time), tombstone.store(found)


@target(samples.PROFILE)
def profiles(data):
    owner = profile.read_owner({profile.PROFILE: data})
    owner.is_called(written := encoding.decode(data))
    joined_profile(samples.PROFILE, written)
    joined_profile(written, samples.PROFILE)


@target(samples.PAGE, samples.ENTRY, samples.RECORD, samples.OTHERS_NOTE, samples.OTHERS_LOG)
def moving_in(data):
    """Each tool reads it as an index, a note, a profile or a log."""
    name = ("MEMORY.md", "stories/a.md", "profile.md", "daily/2026-08-17.md", "2026-08-17.md")[
        len(data) % 5
    ]
    for tool in (claude, memzoi, minimem, typeme):
        with tempfile.TemporaryDirectory(dir=scratch().name) as made:
            write(folder := Path(made).resolve(), {name: data, "kiln.md": samples.PAGE})
            tool.recognises(folder, names_in(folder))
            original = ToolFolder(tool.NAME, folder, lambda words: words)
            items(found := list(tool.read(original)))
            moved = [note for note in found if isinstance(note, Note)]
            draft = open_draft(repository(), WIKI, [])
            Placement(draft).move(original, moved, {note.file for note in moved})
            original.unmapped()


@target(samples.PAGE)
def review(data):
    before = repository().tree(None).with_changes(WIKI)
    after = before.with_changes({KILN: data})
    changes.changes_in(before, after), changes.digest(after, before)
    messages.proposal_message(Record("a", "builtin"), before, after)


def items(read):
    """As the pipeline would take them."""
    found = list(read or ())
    for item in found:
        if isinstance(item, Item):
            json.dumps(Masking().clean(item).text, ensure_ascii=False).encode()
    if problems := [item for item in found if isinstance(item, Problem)]:
        raise MinneError(str(problems[0]))


def zipped(name, members):
    with zipfile.ZipFile(path := saved(name, b""), "w") as archive:
        for member, data in members.items():
            archive.writestr(member, data)
    return path


@target(samples.MAIL, samples.MBOX)
def mail_(data):
    items(mail.minne_read_file(saved("a.mbox" if data.startswith(b"From ") else "a.eml", data), {}))


@target(f"{len(samples.MAIL)}\n{samples.MAIL}")
def apple_mail(data):
    items(mail.minne_read_file(saved("a.emlx", data), {}))


def dated(backend, name, data):
    path = saved(name, data)
    items(backend.minne_read_file(path, FileDates(path)))


@target(exports.ANDROID, exports.IOS)
def whatsapp_(data):
    dated(whatsapp, "WhatsApp Chat.txt", data)


@target(exports.TELEGRAM, exports.TELEGRAM_PAGE)
def telegram_(data):
    for name in ("result.json", "messages.html"):
        items(telegram.minne_read_file(saved(name, data)))


@target(exports.SIGNAL_BACKUP, exports.SIGNAL_MARKDOWN, exports.SIGTOP)
def signal_(data):
    for name in ("main.jsonl", "data.json", "chat.md", "chat.txt"):
        items(signal.minne_read_file(saved(name, data)))


@target(
    exports.VTT,
    exports.SRT,
    exports.ZOOM_CAPTIONS,
    exports.ZOOM_CHAT,
    exports.TEAMS,
    exports.DIALOGUE,
)
def meetings_(data):
    dated(meetings, "a.txt", data)


@target(exports.CHATGPT, exports.CLAUDE)
def assistants(data):
    path = saved("conversations.json", data)
    items(chatgpt.minne_read_file(path) or claude_export.minne_read_file(path))


@target(exports.CALENDAR)
def calendar_(data):
    dated(calendar, "a.ics", data)


@target(exports.EVERNOTE)
def evernote_(data):
    items(evernote.minne_read_file(saved("a.enex", data)))


@target(exports.KEEP, exports.KEEP_PAGE)
def keep_(data):
    name = "keep.json" if data.startswith(b"{") else "page.html"
    items(keep.minne_read_file(saved(name, data)))


@target(exports.NOTION)
def notion_(data):
    items(notion.minne_read_file(zipped("a.zip", {exports.NOTION_NAME: data})))


@target(samples.CLAUDE, samples.CODEX, samples.JSONL)
def json_lines(data):
    path = saved("a.jsonl", data)
    transcript = claude_code.minne_read_file(path, {}) or codex.minne_read_file(path, {})
    items(transcript or jsonl.minne_read_file(path))


@target(samples.PAGE, samples.ENTRY)
def notes_(data):
    items(notes.minne_read_file(saved("a.md", data)))


@target(samples.PAGE, "Date: 2 May 2023\n\n# May 9\n\n- a\n  - b\n\n## 4/27/2023 10:15\n\n| c |\n")
def note_days(data):
    text = encoding.decode(data)
    days = dated_sections(text, None, FileDates(saved("2023-05 log.md", data)))
    assert "\n".join(day.text for day in days).split() == text.split()
    assert all(has_come(day.when.time) for day in days)
    assert new_paragraphs(text, lambda piece, key: False) == []


@target(samples.HTML)
def html_(data):
    items(html.minne_read_file(saved("a.html", data)))


@target(samples.SLACK)
def slack_(data):
    names = ("users.json", "channels.json", "dms.json", "crew/2024-03-01.json")
    items(slack.minne_read_file(zipped("a.zip", dict.fromkeys(names, data))))


@target(samples.WORD)
def word(data):
    names = ("word/document.xml", "word/styles.xml", "docProps/core.xml")
    items(docx.minne_read_file(zipped("a.docx", dict.fromkeys(names, data))))
