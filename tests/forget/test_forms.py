"""A phrase in the forms that Minne, an address or a program may have given it."""

import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minne_git import Memory
from minne_git.formats.erasers.known_text import KnownTextEraser
from minne_git.formats.erasers.phrases import Phrase, TextEraser, phrase_of
from tests.helpers import (
    commit,
    everything_stored,
    git,
    minne,
    note,
    page,
    propose_body,
    read,
    write,
)

NAME = "René Zølbrandt"
RULE = (
    "Never lend the zanthor wheel to the evening class unless somebody has signed for it, "
    "and has paid the deposit"
)
pytestmark = pytest.mark.usefixtures("fake_clock")


def erasers(text):
    phrase = phrase_of(text)
    return TextEraser(phrase), KnownTextEraser(phrase, text)


def stored(memory, home):
    return everything_stored(memory, home).lower()


@pytest.mark.parametrize(
    ("written", "masked"),
    [
        ("?q=Ren%C3%A9%20Z%C3%B8lbrandt&x=1", "?q=▮▮▮&x=1"),
        ("?q=ren%c3%a9+z%c3%b8lbrandt", "?q=▮▮▮"),
        ("?next=%2Fp%2FRen%25C3%25A9%2520Z%25C3%25B8lbrandt%2F1", "?next=%2Fp%2F▮▮▮%2F1"),
        ("Ren%E9_Z%F8lbrandt", "▮▮▮"),
        (r'{"who": "Ren\u00e9 Z\u00f8lbrandt"}', '{"who": "▮▮▮"}'),
        (r"b'Ren\xc3\xa9\nZ\xc3\xb8lbrandt'", "b'▮▮▮'"),
        ("<b>Ren&eacute;&nbsp;Z&#248;lbrandt</b>", "<b>▮▮▮</b>"),
        (r'"Ren\303\251 Z&`#248`;lbrandt"', '"▮▮▮"'),
        ("Ren&amp;eacute; Z&#xF8;lbrandt", "▮▮▮"),
        ("=?utf-8?Q?Ren=C3=A9_Z=C3=B8lbrandt?=", "=?utf-8?Q?▮▮▮?="),
        (f"https://{'renézølbrandt'.encode('idna').decode()}.example", "https://▮▮▮.example"),
        ("René [[the-potters|Zølbrandt]] came", "▮▮▮ [[the-potters|▮▮▮]] came"),
        ("[René](a.md) <i>Zølbrandt</i>", "[▮▮▮](a.md) <i>▮▮▮</i>"),
        ("100%25 of René, &amp; Zed", "100%25 of René, &amp; Zed"),
    ],
)
def test_an_encoded_phrase_is_masked_whole(written, masked):
    for eraser in erasers(NAME):
        assert eraser.holds(written.encode()) == (masked != written)
        assert eraser.message(written) == masked


SPELLINGS = [
    "Rene Zol",
    "René",
    "Ren%C3%A9",
    r"Ren\u00e9",
    "Zølbrandt",
    "Z&oslash;lbrandt",
    "Zøl",
    "brandt",
]
BETWEEN = [" ", "\n", "\n\n", "%20", "%2520", "[[x|", "]]", "<b>", r"\n", "&amp;", "x", "%"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(SPELLINGS + BETWEEN), max_size=8).map("".join), st.booleans())
def test_the_quick_search_erases_what_another_machine_does(text, is_long):
    known = KnownTextEraser(phrase := Phrase.of(NAME), NAME)
    text = "- Æ line.\n" * 1000 * is_long + text

    erased = known.file("a.md", text.encode())

    assert erased == TextEraser(phrase, known.other_forms).file("a.md", text.encode())


def test_encoded_forms_go_from_files_and_history_and_stay_out(memory, home):
    address = "https://people.example/Ren%C3%A9%20Z%C3%B8lbrandt"
    note(memory, r'The log says {"who": "Ren\u00e9 Z\u00f8lbrandt"}.', url=address)
    linking = page("Kiln", "See [her](Ren%C3%A9%20Z%C3%B8lbrandt.md).\n")
    commit(memory, {"wiki/kiln.md": linking, f"wiki/{NAME}.md": page("Potter")})
    memory.search("log", keyword=True)

    done = minne(memory, "forget", "--text", NAME, "--yes")
    note(memory, "Mail from Ren&eacute; Z&oslash;lbrandt.", url=address)

    assert (done.exit_code, "no trace is left" in done.stdout) == (0, True)
    assert b"lbrandt" not in stored(memory, home)
    (renamed,) = memory.root.glob("wiki/forgotten-*.md")
    assert f"[her]({renamed.name})" in read(memory, "wiki/kiln.md")


def test_a_title_and_a_name_that_were_cut_from_it_go_on_every_machine(memory, home, tmp_path):
    memory.remember(f"{RULE}.", why="It broke.", how="Ask first.", apply=True)
    memory.apply(propose_body(memory, RULE, "- The wheel is old. {cite}"))
    git(tmp_path, "init", "--bare", "--initial-branch=main", remote := tmp_path / "remote.git")
    memory.push(str(remote))
    other = Memory.clone(str(remote), tmp_path / "other")

    receipt = memory.forget(text=RULE)
    memory.push()
    other.pull()

    assert receipt.left == ()
    assert b"zanthor" not in stored(memory, home) + stored(other, home)
    assert git(other, "rev-parse", "main") == git(memory, "rev-parse", "main")
    assert memory.lint() == []


def test_the_same_start_stays_where_nothing_was_cut_and_is_named(memory):
    kept = note(memory, "Never lend the zanthor wheel to anybody.")
    note(memory, RULE)

    receipt = memory.forget(text=RULE)

    assert (receipt.left, receipt.similar) == ((), (kept.partition("#")[0],))
    assert memory.snapshot(kept).text == "Never lend the zanthor wheel to anybody."


@pytest.mark.parametrize("kind", ["note", "turn"])
def test_a_phrase_that_was_split_between_two_snapshots_goes(memory, home, tmp_path, kind):
    words = " ".join(f"w{number}" for number in range(1200))
    file = tmp_path / ("long.md" if kind == "note" else "WhatsApp Chat with Liv.txt")
    speakers = "" if kind == "note" else "17/08/2026, 10:00 - Ola: Hi\n17/08/2026, 10:01 - Liv: "
    file.write_text(f"{speakers}{words}\n")
    memory.import_paths(file)
    (source,) = memory.root.glob("sources/*/*.md")
    last = int(source.read_text().rpartition("```\n\n## Snapshot")[0].split()[-1][1:])
    phrase = " ".join(f"w{number}" for number in range(last - 1, last + 3))

    receipt = memory.forget(text=phrase)

    assert (len(receipt.snapshots), receipt.left) == (2, ())
    assert f" w{last} ".encode() not in stored(memory, home)
    assert f"w{last - 2} ▮▮▮ \n" in source.read_text()
    assert f"▮▮▮ w{last + 3} " in source.read_text()


def test_a_phrase_whose_number_was_masked_goes(memory, home):
    phrase = "The zanthor card 4111 1111 1111 1111 is for the blimtar"
    note(memory, f"Note this. {phrase}, she said.")

    assert memory.forget(text=phrase).left == ()
    assert b"zanthor" not in stored(memory, home)
    assert b"blimtar" not in stored(memory, home)


def test_a_part_beside_a_mask_is_named_and_not_erased(memory):
    cited = note(memory, "Password: hunter2x9 opens the zanthor cupboard")

    done = minne(memory, "forget", "--text", "hunter2x9 opens the zanthor cupboard", "--yes")

    assert (done.exit_code, "no trace" in done.stdout) == (1, False)
    assert f"{cited.partition('#')[0]}: what may be a part of it" in done.stdout
    assert minne(memory, "forget", "--text", "opens the zanthor cupboard", "--yes").exit_code == 0


def test_the_receipt_names_what_the_scan_could_not_read(memory):
    with zipfile.ZipFile(memory.root / "letter.docx", "w", zipfile.ZIP_DEFLATED) as letter:
        letter.writestr("word/document.xml", "Dear quorvex, " * 20)
    write(memory.root, {"plugin/.git/objects/ab/cd": b"x\x01\0\x9c", ".DS_Store": b"\0\0\0\1Bud1"})

    done = minne(memory, "forget", "--text", "quorvex", "--yes")

    assert (done.exit_code, "no trace" in done.stdout) == (0, False)
    assert "check these: letter.docx and plugin/.git/objects/ab/cd." in done.stdout


def test_a_paragraphs_sentences_go_from_the_pages_that_quote_them(memory, home):
    sentences = ["The zanthor wheel is sold in May.", "I will ask the blimtar museum today."]
    cited = note(memory, paragraph := " ".join(sentences))
    quotes = "".join(f"- “{sentence}” `{cited}`\n" for sentence in sentences)
    commit(memory, {"wiki/wheel.md": page("Wheel", quotes)})

    done = minne(memory, "forget", "--text", "-", "--yes", input=f"\x1b[31m{paragraph}\x1b[0m\n")

    assert (done.exit_code, "no trace is left" in done.stdout) == (0, True)
    assert not [word for word in (b"zanthor", b"blimtar") if word in stored(memory, home)]


def test_the_receipt_names_a_models_paraphrase(memory):
    cited = note(memory, "The wheel was sold to Quorvex.")
    claim = f"- The wheel has a new owner. (“The wheel was sold to Quorvex.”) `{cited}`\n"
    commit(memory, {"wiki/wheel.md": page("Wheel", claim)})

    done = minne(memory, "forget", "--text", "Quorvex", "--yes")

    assert "no trace" not in done.stdout
    assert "a paraphrase, are in 1 other file: wiki/wheel.md" in done.stdout


def test_the_preview_shows_the_longer_words_that_lose_a_part(memory):
    note(memory, "Martin ordered a martini.")

    done = minne(memory, "forget", "--text", "Martin", "--dry-run")

    assert "longer words too, which become ▮▮▮i." in done.stdout
