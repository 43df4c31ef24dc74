from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git.formats.citations import Citation
from minne_git.formats.erasers.known_text import KnownTextEraser
from minne_git.formats.erasers.phrases import Phrase, TextEraser, phrase_of
from minne_git.formats.erasers.snapshots import SnapshotEraser
from minne_git.formats.pages import Overlay, read_page
from minne_git.formats.snapshots import Snapshot, parse_source, render_header, render_snapshot
from tests.helpers import page

SOURCE = "sources/2026-08-17/1400-mail.md"
PIECES = [
    "Tuva Ekre",
    "tuva-ekre",
    "TUVA\nEKRE",
    "Tuva",
    " ",
    "\n",
    "`",
    "```",
    '"',
    "\\",
    "é",
    "金",
    "%20",
    "## Snapshot 2",
    "[[",
    "]]",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("phrase", "text", "masked"),
    [
        ("Tuva Ekre", "TUVA  EKRE's, tuva_ekre, Tuva%20Ekre", "▮▮▮'s, ▮▮▮, ▮▮▮"),
        ("Tuva Ekre", "Tuva\n> Ekre", "▮▮▮\n> ▮▮▮"),
        ("Tuva Ekre", "Tuva\n\nEkre", "Tuva\n\nEkre"),
        ("Ann", "Ann announced it to Joann", "▮▮▮ announced it to Joann"),
        ("hunter2x", "KEY=xxhunter2xyy", "KEY=xx▮▮▮yy"),
        ("hunter", "a sh unter", "a sh unter"),
        ("4821", "| 4 | 8 | 2 | 1 | 4821", "| 4 | 8 | 2 | 1 | ▮▮▮"),
        ("555 123 4567", "(555) 123-4567", "(▮▮▮) ▮▮▮"),
        ("André", "Andre\u0301 and ANDRE", "▮▮▮ and ▮▮▮"),
        ("金沢", "来週は金沢で陶芸", "来週は▮▮▮で陶芸"),
        ("하나", "하난 하나", "하난 ▮▮▮"),
        ("राम कुमार", "राम कुमार, राम कुमारी", "▮▮▮, ▮▮▮ी"),
        ("सुनीता", "सुनीता कल आएगी", "▮▮▮ कल आएगी"),
        ("राम", "राम और आराम", "▮▮▮ और आराम"),
        ("محمد", "بمحمد والمحمدية", "ب▮▮▮ والمحمدية"),
        ("שרה כהן", "ולשרה כהן", "ול▮▮▮"),
        ("4826", "48.26 or 48 26", "48.26 or ▮▮▮"),
        ("Straße 12", "STRASSE 12", "▮▮▮"),
    ],
)
def test_a_phrase_is_found_as_a_reader_would_find_it(phrase, text, masked):
    assert TextEraser(phrase_of(phrase)).message(text) == masked


@pytest.mark.parametrize("is_known", [True, False])
def test_a_file_keeps_its_encoding_and_line_ends(is_known):
    phrase = phrase_of("Bjørn")
    eraser = KnownTextEraser(phrase, "Bjørn") if is_known else TextEraser(phrase)
    for encoding in ("utf-8-sig", "utf-16", "utf-32"):
        data = "Hej Bjørn\r\nå\n".encode(encoding)
        assert eraser.file("a.md", data) == "Hej ▮▮▮\r\nå\n".encode(encoding)
    assert eraser.file("a.md", "å Bjørn".encode("latin-1")) == b"\xe5 " + "▮▮▮".encode()


def test_a_source_with_zeros_in_it_is_masked_and_a_binary_file_is_not():
    eraser, data = TextEraser(phrase_of("quorvex")), b"quorvex\0\0"
    assert eraser.file(SOURCE, data) == "▮▮▮\0\0".encode()
    assert eraser.file("scan.md", data) == data
    assert eraser.holds(data)


def source_of(texts):
    time = datetime.fromisoformat("2026-08-17T14:00+02:00")
    found = [Snapshot(Citation(SOURCE, n), time, "Mail", t, t) for n, t in enumerate(texts, 1)]
    return (render_header(found[0], "") + "".join(map(render_snapshot, found))).encode()


storable = texts.filter(lambda text: not {"\0", "\r"} & set(text))


@settings(max_examples=150)
@given(st.lists(storable, min_size=1, max_size=3))
def test_masking_a_source_keeps_every_snapshot_and_leaves_nothing_to_find(captured):
    eraser, data = TextEraser(Phrase.of("Tuva Ekre")), source_of(captured)
    erased = eraser.file(SOURCE, data)
    assert (
        parse_source(SOURCE, erased).snapshots.keys() == parse_source(SOURCE, data).snapshots.keys()
    )
    assert not eraser.holds(erased)
    assert eraser.file(SOURCE, erased) == erased


@settings(max_examples=100)
@given(storable)
def test_masking_a_page_leaves_it_readable(body):
    eraser = TextEraser(Phrase.of("Tuva Ekre"))
    erased = eraser.file("wiki/a.md", page("Tuva Ekre", body).encode())
    assert read_page(erased).title.startswith("forgotten-")
    assert not eraser.holds(erased)


@settings(max_examples=100)
@given(st.lists(storable, min_size=2, max_size=4), st.integers(1, 2))
def test_erasing_one_snapshot_leaves_the_others_as_they_were(captured, number):
    eraser = SnapshotEraser({f"{SOURCE}#{number}": ""})
    erased = eraser.file(SOURCE, source_of(captured))
    left = parse_source(SOURCE, erased)
    assert {n: s.text for n, s in left.snapshots.items()} == {
        n: text for n, text in enumerate(captured, 1) if n != number
    }
    assert left.highest == len(captured)
    assert eraser.file(SOURCE, erased) == erased


def test_a_file_does_not_take_the_place_of_one_whose_name_was_erased_before():
    eraser = TextEraser(phrase_of("quorvex"))
    earlier = eraser.path("wiki/quorvex.md")
    files = {earlier: b"The first page.\n", "wiki/quorvex.md": b"The second page.\n"}

    left = Overlay(files, eraser.changes(files, eraser.erased_in(files)))

    assert sorted(left.values()) == sorted(files.values())
    assert not any("quorvex" in path for path in left)
