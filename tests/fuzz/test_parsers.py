from datetime import datetime, timedelta, timezone
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minne_git.capture.backends.html import Html
from minne_git.formats.citations import Citation
from minne_git.repo.ledger import Ledger
from minne_git.settings import Settings
from minne_git.text import dates, strings
from minne_git.text.encoding import decode, encode
from tests.fuzz import samples
from tests.fuzz.fuzzing import attempt, inputs
from tests.fuzz.targets import SOURCE, TARGETS, repository, saved

words = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff"))


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.posix
def test_damaged_input_is_read_or_refused(name):
    for data in (*TARGETS[name][1], *islice(inputs(name, seed=0), 60)):
        try:
            attempt(name, data)
        except BaseException as error:
            error.add_note(f"for the input {data[:2000]!r}")
            raise


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("trailers", "Minne-Read: a" + "\t" * 100_000 + "b"),
        ("html", "<p>Kiln" + "r><!--" * 30_000),
        ("slack", '[{"members": 1, "profile": 1}]'),
        ("settings", "exclude_apps:\n  a: [b]\nlint:\n"),
        ("ledger", "[1]"),
        ("ledger", samples.LEDGER_RECORD.replace("aaaa", "zzzz")),
    ],
    ids=lambda value: value[:12],
)
@pytest.mark.posix
def test_what_a_longer_run_once_found(name, data):
    attempt(name, data.encode())


def test_text_after_a_comment_that_never_ends_is_kept():
    assert Html("<p>One<!-- " + "<b>two &amp; </b>" * 300).text.endswith("two & two &")


@given(
    words,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_text_reads_the_same_however_it_was_saved(content, encoding, line_end):
    data = f"{content}\n".replace("\n", line_end).encode(encoding)

    assert decode(data) == f"{content}\n"
    assert encode(decode(data), like=data) == data


@given(st.integers(86_400, 4_000_000_000), st.integers(-14 * 60, 14 * 60))
def test_a_time_reads_back_as_it_was_stamped(seconds, minutes):
    time = datetime.fromtimestamp(seconds, timezone(timedelta(minutes=minutes)))

    assert dates.parse_time(dates.stamp(time)).isoformat() == time.isoformat()


@given(
    st.lists(
        words.map(strings.printable).map(strings.one_line).filter(bool), min_size=1, max_size=3
    )
)
def test_a_setting_reads_back_and_leaves_the_others(names):
    found = Settings(saved("minne.yaml", samples.POLICY.encode()).parent)
    before = found.policy()

    found.set("exclude_apps", names)

    assert found.policy() == before | {"exclude_apps": names}


@given(*[st.sets(st.integers(1, 10**8), max_size=5)] * 2)
def test_the_ledger_leaves_unread_what_was_captured_and_not_read(captured, read):
    repository().set_ref("refs/minne/ledger", None)
    ledger = Ledger(repository())
    ledger.mark_captured(Citation(SOURCE, number) for number in captured)
    ledger.mark_read(Citation(SOURCE, number) for number in read)
    ledger.save("Record")

    reopened = Ledger(repository())
    assert [citation.number for citation in reopened.unread()] == sorted(captured - read)
    assert reopened.highest(SOURCE) == max(captured, default=0)
