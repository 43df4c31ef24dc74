import mailbox
from email.message import EmailMessage

import pytest

from minne_git.capture.backends.mail import without_quotes
from tests.capture.support import mbox, snapshots, texts
from tests.helpers import write

HEADERS = "From: Bjørn Sæther <b@example.org>\nTo: Ada <a@example.org>\nCc: c@example.org\n"


def message(body, subject="Re: Leie på Bodø", **content):
    mail = EmailMessage()
    mail["From"], mail["To"] = "Bjørn Sæther <b@example.org>", "Ada <a@example.org>"
    mail["Cc"], mail["Subject"] = "c@example.org", subject
    mail["Date"], mail["Message-ID"] = "Fri, 01 Mar 2024 00:20:00 +0100", "<1@example.org>"
    mail.set_content(body, **content)
    return mail


def test_one_mail_is_the_same_snapshot_from_eml_mbox_and_maildir(memory, tmp_path):
    mail = message("Rent is 950.\nFrom May, that is.\n\nOn 1 Feb 2024, Ada wrote:\n> Is it 900?\n")
    mail.add_attachment("Attached words.", filename="a.txt")
    write(tmp_path, {"a.eml": mail.as_bytes().replace(b"\n", b"\r\n")})
    for box in (mailbox.mbox(tmp_path / "Inbox"), mailbox.Maildir(tmp_path / "Mail")):
        box.add(mail)
        box.close()

    done = [memory.import_paths(tmp_path / name) for name in ("Inbox", "a.eml", "Mail")]

    assert [(d.captured, d.skipped, d.problems) for d in done] == [
        (1, 0, []),
        (0, 1, []),
        (0, 1, []),
    ]
    (found,) = snapshots(memory)
    assert found.text == f"{HEADERS}Subject: Re: Leie på Bodø\n\nRent is 950.\nFrom May, that is."
    assert (found.time.isoformat(), found.url) == (
        "2024-03-01T00:20:00+01:00",
        (tmp_path / "Inbox").as_uri(),
    )


def test_a_maildirs_mailboxes_are_read_but_not_its_bin_or_indexes(memory, tmp_path):
    box = mailbox.Maildir(tmp_path / "Mail")
    for name in ("Sent", "Trash"):
        box.add_folder(name).add(message(f"In {name}."))
    write(tmp_path, {"Mail/dovecot-uidlist": "3 V1", "Mail/tmp/1": message("Half").as_bytes()})

    done = memory.import_paths(tmp_path / "Mail")

    assert (done.skipped, [text.split("\n")[-1] for text in texts(memory)]) == (0, ["In Sent."])


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("Yes.\n\nOn Fri, 1 Mar 2024, Ada Lovelace\n<a@example.org> wrote:\n\n> No?\n> >x", "Yes."),
        ("Ada wrote:\n> One?\nFirst.\n\n> Two?\n\nSecond.", "First.\n\nSecond."),
        ("Ja.\n\nAm 01.03.2024 um 10:00 schrieb Ada:\n> Nein?", "Ja."),
        ("Yes.\n\n-----Original Message-----\nFrom: Ada\nNo?", "Yes."),
        ("Yes.\n\n________________\nFrom: Ada\nSent: Friday\nTo: B\n\nNo?", "Yes."),
        ("From: the kiln\nTo: the shelf\n\nAs Ada wrote:\nbe careful.", None),
    ],
)
def test_quoted_replies_are_dropped_and_own_words_kept(body, kept):
    assert without_quotes(body) == (kept or body)


def test_html_mail_and_forwards_read_as_they_look(memory, tmp_path):
    html = (
        "<![x y]>"
        '<style>p{}</style><div style="display:none">Preview</div><p>Blåbær &amp; <b>cream</b></p>'
        '<div class="gmail_quote"><div>Ada wrote:</div><blockquote>Earlier</blockquote></div>Bye'
    )
    forward = "See below.\n\nFrom: Tuva\nSent: Friday\n\nThe kiln cracked."
    files = {
        "in/a.eml": message(html, subtype="html", charset="iso-8859-1", cte="base64").as_bytes(),
        "in/b.eml": message(forward, subject="Fwd: private window").as_bytes(),
    }
    write(tmp_path, files)

    memory.import_paths(tmp_path / "in")

    assert [t.partition("\n\n")[2] for t in texts(memory)] == ["Blåbær & cream\n\nBye", forward]


def test_two_mails_that_differ_in_one_number_are_both_kept(memory, tmp_path):
    terms = " ".join(f"clause{n}" for n in range(200))
    write(tmp_path, {f"in/{n}.eml": message(f"{terms} Pay {n}.").as_bytes() for n in (400, 450)})

    assert memory.import_paths(tmp_path / "in").captured == 2


def test_an_mbox_is_read_on_from_where_it_was_left_unless_it_was_rewritten(memory, tmp_path):
    outcomes = []
    for numbers in (range(20), range(23), range(5, 25)):
        write(tmp_path, {"a.mbox": mbox(numbers)})
        done = memory.import_paths(tmp_path / "a.mbox")
        outcomes.append((done.captured, done.skipped))

    assert outcomes == [(20, 0), (3, 1), (2, 18)]


def test_progress_moves_within_one_mbox(memory, tmp_path):
    write(tmp_path, {"a.mbox": mbox(range(10))})
    shares = []

    memory.import_paths(tmp_path / "a.mbox", progress=lambda done, of: shares.append(done / of))

    assert shares == sorted(shares)
    assert {round(share, 1) for share in shares} == {n / 10 for n in range(11)}


def test_a_bad_message_costs_only_itself(memory, tmp_path):
    start = "From x Fri Mar  1 09:00:00 2024\n"
    bad = [
        "no headers at all\n",
        "Subject: s\nContent-Type: multipart/encrypted; boundary=b\n\n--b\n\nx\n--b--\n",
        "Subject: =?nonsense?Q?Caf=E9?=\nDate: never\nContent-Type: text/plain; charset=x\n\nOk\n",
    ]
    write(tmp_path, {"in/a.mbox": "\n".join(start + b for b in bad) + mbox([1]), "in/b.mbox": "Hi"})

    problems = memory.import_paths(tmp_path / "in").problems

    assert [snapshot.window for snapshot in snapshots(memory)] == ["Firing 1", "Café"]
    assert [problem.partition("in/")[2].partition(";")[0] for problem in problems] == [
        "a.mbox message 1: it is not a mail (it has no headers)",
        "a.mbox message 2: it is encrypted",
        "b.mbox: it is not an mbox (it does not start with `From `)",
    ]
