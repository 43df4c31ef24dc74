import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minne_git.markdown.document import parse_document
from minne_git.text.dates import find_dates
from minne_git.text.encoding import decode_labelled
from minne_git.text.folding import fold
from minne_git.text.sentences import cut, sentence_spans, sentences_in
from minne_git.text.words import completions, stem, stem_starts, words_in


@pytest.mark.parametrize(
    "sentences",
    [
        ["The kiln is hot.", "Is it safe?", "Yes!"],
        ["Ask Dr. Berg or J. Lie, e.g. Monday.", "She said “no.”", "Then we left."],
        ["See [Fix it. Now](https://example.org/a.B) and `a. B` first.", "Then merge."],
        ["It opens on 5. September (not Sept. 4. Sorry) in room No. 2.", "Bring keys."],
        ["Rent is 900 [1].", "Deposit is 400. [2]", "Wait... Maybe not."],
        ['The sign says "Closed. Back soon" until May.', 'He said "Go."', "We went."],
        ["窯は熱い。", "明日は休み。"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert sentences_in(" ".join(sentences)) == sentences


@given(st.text("aB .!?\n[]()`。"))
def test_sentences_and_pieces_lose_no_character(text):
    spans = list(sentence_spans(text))

    assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(text.split())
    assert "".join(cut(text, 7)) == text


def test_a_long_wrapped_text_is_cut_between_sentences():
    text = "We agreed that we will not\nreplace the roof. The board then\nwent home early. " * 40

    assert {piece.strip()[-1] for piece in cut(text, 500)} == {"."}


@pytest.mark.parametrize(
    "lines",
    [
        ["Ada: I can take the kiln on Monday or so", "Bo: fine by me if you", "Ada: done"],
        ["tuva: are you firing the kiln tonight", "oddvar: yes if it has cooled"],
        ["The spare key is in locker 12.", "The lid weighs about 90 kg."],
        ["Hi Liv,", "We fire the kiln on Monday."],
        ["decided to buy 3 bags of clay", "call the plumber on 4 May"],
        ["Ingrid will send the budget by Friday", "Bob will book the room for 4 May"],
        ["buy clay", "call the electrician about the kiln", "pay rent"],
        ["Present: Ada Berg, Bo Lind, Cy Dahl", "The board approved the budget."],
    ],
)
def test_lines_that_were_ended_on_purpose_stay_apart(lines):
    assert [block.prose for block in parse_document("\n".join(lines)).walk()] == lines


def test_one_fold_serves_every_script():
    assert fold("BJØRN Łucja Straße Åsa ガイド") == "bjorn lucja strasse asa ガイド"
    assert words_in("Bjørn's C++ 金沢市") == ["bjorn", "s", "cplusplus", "金沢", "沢市", "市"]


def test_every_start_of_every_word_in_the_manual_leads_to_its_stem():
    manual = "".join(
        file.read_text("utf-8") for file in Path(__file__).parents[2].glob("docs/*.md")
    )
    words = set(re.findall(r"\b[a-z]{5,}\b", manual))
    starts = {(word[:size], word) for word in words for size in range(3, len(word))}

    missed = [
        (start, word)
        for start, word in starts
        if not stem(word).startswith(tuple(map(stem, stem_starts(start))))
        and stem(word) not in map(stem, completions(start))
    ]

    assert len(starts) > 3000
    assert missed == []


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("on 5 Sept 2026 at 14:30", [(2026, 9, 5)]),
        ("05.09.2026, 9/25/2026", [(2026, 9, 5), (2026, 9, 25)]),
        ("from September 3rd to 4 May", [(None, 5, 4), (None, 9, 3)]),
        ("May 2026 or 2027-02", [(2026, 5, None), (2027, 2, None)]),
        ("in March, since 2019", [(None, 3, None), (2019, None, None)]),
        ("maybe CPS-2024, #2019 or a marching band", []),
    ],
)
def test_whole_and_partial_dates_are_found(text, parts):
    assert [(found.year, found.month, found.day) for found in find_dates(text)] == parts


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("Tuva moved to Tromsø – “finally”.", "cp1252", None),
        ("Hélène", "cp1252", "iso-8859-1"),
        ("Hélène", "utf-8", "iso-8859-1"),
        ("Привет, встреча завтра в десять.", "cp1251", "no-such-charset"),
        ("Zdecydowaliśmy, że dach będzie naprawiony w środę.", "iso8859-2", None),
        ("来週は金沢", "iso-2022-jp", "iso-2022-jp"),
    ],
)
def test_a_missing_or_wrong_charset_is_guessed(text, encoding, label):
    assert decode_labelled(text.encode(encoding), label) == text


@pytest.mark.parametrize(
    "text",
    [
        "We decided to fix the crash as part of the work on issue\n#412 before the release.",
        "The council discussed a proposal (Deferred Evaluation\nOf Annotations) and took it.",
        "We decided that these people get keys:\nAnna, Bob and Carl.",
        "We agreed that we will not\nreplace the roof by 4 May",
    ],
)
def test_a_sentence_goes_on_over_an_unusual_line_break(text):
    assert [block.prose for block in parse_document(text).walk()] == [text.replace("\n", " ")]
