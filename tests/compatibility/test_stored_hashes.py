"""Hashes that format 1 stored. The values here were made by that release."""

from minne_git.capture.parts import paragraphs
from minne_git.formats.erasers.snapshots import digest_of
from minne_git.repo.ledger import Ledger
from minne_git.repo.tombstones import Tombstone
from tests.helpers import note, write

BJORN_DAHL = {
    "clue": 187,
    "digest": "042f511f156cb161a585b688e3a1c1af",
    "length": 10,
    "salt": "79c2b8818696b8779b5959ee9acaa5ee",
}


def test_a_phrase_that_was_forgotten_with_the_first_fold_stays_out_until_allowed(memory):
    ledger = Ledger(memory._repo)
    Tombstone(phrase=BJORN_DAHL).store(ledger)
    ledger.save("Forget")

    masked = memory.snapshot(note(memory, "The key is with BJØRN\nDahl.")).text
    assert "Dahl" not in masked
    assert memory.allow("Bjørn Dahl")
    assert memory.snapshot(note(memory, "Bjørn Dahl is back.")).text == "Bjørn Dahl is back."


def test_a_forgotten_snapshot_keeps_its_digest():
    assert digest_of("Bjørn Dahl has the spare key to the café.") == "4e53f8b62483a2baae5b0611"


def test_a_note_falls_into_the_pieces_that_the_ledger_knows_it_by():
    text = "# Board\n\nKeys\n----\n\nIt is\nhere.\n\n## Roof\n\n```\na\n\nb\n```\n\n- Leaks."

    assert [(piece.headings[-1], " ".join(piece.words.split())) for piece in paragraphs(text)] == [
        ("# Board", "Keys ----"),
        ("# Board", "It is here."),
        ("## Roof", "``` a b ```"),
        ("## Roof", "- Leaks."),
    ]


def test_a_note_whose_date_now_reads_differently_is_not_imported_again(memory, tmp_path):
    text = "# Board\n\nDate: 9 May 2023\n\nThe celadon cracked.\n"
    write(tmp_path, {"board.md": text, "other.md": text.replace("celadon", "shino")})
    ledger = Ledger(memory._repo)
    ledger.remember("262b824ae260cdef")
    ledger.save("Record captures")

    assert memory.import_paths(tmp_path / "board.md").captured == 0
    assert memory.import_paths(tmp_path / "other.md").captured == 1


def test_a_chat_that_was_stored_with_a_secret_unmasked_is_not_imported_again(memory, tmp_path):
    chat = (
        "02/03/2026, 10:00 - Ada: pw: Chat2026x\n"
        "13/03/2026, 10:01 - Tuva: thanks a lot\n"
        "13/03/2026, 10:02 - Ada: fine\n"
    )
    other = chat.replace("10:0", "11:0")
    write(tmp_path, {"WhatsApp Chat with Tuva.txt": chat, "WhatsApp Chat with Ada.txt": other})
    ledger = Ledger(memory._repo)
    ledger.remember("584cc887576395c2")
    ledger.save("Record captures")

    assert memory.import_paths(tmp_path / "WhatsApp Chat with Tuva.txt").captured == 0
    assert memory.import_paths(tmp_path / "WhatsApp Chat with Ada.txt").redactions == 1
