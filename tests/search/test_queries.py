from datetime import date, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from minne_git import MinneError
from minne_git.search.periods import find_periods
from tests.helpers import minne, minne_json, note, page, read, write
from tests.search.support import paths

TEXTS = {
    "O'Dea": "Mrs O’Dea rang about the keys",
    "follow-up": "Book a follow-up with the dentist",
    "v2.4": "Glaze v2.4 crazed",
    "CPS-1893": "CPS-1893 is blocked",
    "C++": "The port to C++ is done",
    "C#": "The tool in C# is slow",
    "owner: Tuva": "owner: Tuva",
    '12" shelf': 'Buy a 12" shelf',
    "kiln AND": "The kiln is cold",
    "金沢": "来週は金沢で陶芸教室に参加する",
    "金沢 旅館": "来週は金沢で陶芸教室に参加する",
    "沢": "来週は金沢で陶芸教室に参加する",
    '"陶芸教室"': "来週は金沢で陶芸教室に参加する",
    "Bjorn": "Bjørn Sæther and Łucja came",
    "saether lucja": "Bjørn Sæther and Łucja came",
    "ПЁТР": "Пётр уехал",
    "what did she buy for the stall?": "She bought a tarp for the stall",
    "tarpau*": "Tarpaulins are in the shed",
    "tarpaul": "Tarpaulins are in the shed",
    "to be": "To be or not to be",
}
DECOYS = "Dea will follow the map up, glaze v2.5, CPS-1894, plan C, 4 of 1893"


def at(day):
    return datetime.fromisoformat(f"{day}T12:00Z")


def test_matching_text_comes_first_however_it_is_spelled(memory):
    texts = [DECOYS, *dict.fromkeys(TEXTS.values())]
    write(memory.root, {f"wiki/{i}x.md": page("Note", text) for i, text in enumerate(texts)})

    for query, text in TEXTS.items():
        assert text in memory.search(query)[0].text, query
    assert memory.search("") == memory.search("?!") == memory.search("what is xqzvb") == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text('"*()-:^+# aANDORE2024金沢é\u0301\0\n') | st.text())
def test_no_query_is_syntax(memory, query):
    if not (memory.root / "wiki/a.md").exists():
        write(memory.root, {"wiki/a.md": page("A", "a AND 2024 金沢 é E# R++")})

    assert memory.search("2024 金沢")[0].highlights
    for hit in memory.search(query) + memory.search(f"{query} 2024"):
        assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)


def test_a_hit_says_where_it_is(memory):
    body = "Intro.\n\n## Costs\n\n### 2026-03-02\n\n- [[tuva|Tuva]] paid deposits. `{}`\n"
    citation = note(memory, "Hello\n" * 9 + "The deposit is 400", app="Mail", at=at("2026-03-01"))
    write(memory.root, {"wiki/kiln.md": page("Kiln", body.format(citation))})

    wiki, source = sorted(memory.search("deposit"), key=lambda hit: hit.kind, reverse=True)

    assert (wiki.citation, wiki.heading, wiki.date) == (None, "Costs › 2026-03-02", "2026-03-02")
    assert (wiki.snippet, wiki.highlights) == ("Tuva paid deposits.", ((10, 18),))
    assert (source.citation, source.app, source.date) == (citation, "Mail", "2026-03-01T12:00:00Z")
    for hit in (wiki, source):
        lines = read(memory, hit.path).split("\n")[hit.start_line - 1 : hit.end_line]
        assert "\n".join(lines) == hit.text
        assert "deposit" in hit.text


def test_highlights_fall_on_the_text_as_written(memory):
    note(memory, "filler " * 200 + "Bjørn went to 来週は金沢で")

    (hit,) = memory.search("bjorn 金沢")

    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["Bjørn", "金沢"]


def test_a_page_is_found_by_its_title_ahead_of_mentions_and_only_once(memory):
    sections = "".join(f"## Part {n}\n\nThe kiln, part {n}.\n" for n in range(80))
    write(memory.root, {"wiki/log-book.md": page("Log book", sections), "wiki/k.md": page("Kiln")})
    citation = note(memory, "kiln kiln kiln")

    found = paths(memory, "kiln")

    assert (found[0], set(found[1:])) == ("wiki/k.md", {citation, "wiki/log-book.md"})


def test_a_quoted_phrase_must_occur_unless_a_question_would_go_unanswered(memory):
    wanted = note(memory, "the rent rise is due")
    note(memory, "a rise in the rent")

    assert paths(memory, '"rent rise"') == paths(memory, "“rent rise” due") == [wanted]
    assert paths(memory, '"due rent" rise') == []
    assert "sought apart" in memory.search('when is "due rent"?').notes[-1]


def test_filters(memory):
    old = note(memory, "kiln one", app="Mail", at=at("2025-03-31"))
    new = note(memory, "kiln <!-- type: Decision -->", app="Chat", at=at("2025-04-01"))
    write(memory.root, {"wiki/t.md": page("Tuva", "kiln", "person"), "entries/e.md": "kiln"})

    assert (
        paths(memory, "kiln", scope="wiki") == paths(memory, "kiln", type="Person") == ["wiki/t.md"]
    )
    assert paths(memory, "kiln", scope="entries") == ["entries/e.md"]
    assert paths(memory, "kiln", app="mail") == paths(memory, "kiln", until="2025-03") == [old]
    assert paths(memory, "kiln", since="1 April 2025", until=date(2025, 4, 1)) == [new]
    assert paths(memory, "kiln", type="decision") == [new]
    assert len(paths(memory, "kiln", limit=3)) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "01/02/2024"}, "day first or month first"),
        ({"until": "soon"}, "not one that Minne can read"),
        ({"scope": "pages"}, "no scope"),
        ({"limit": 0}, "cannot give 0"),
        ({"query": "a" * 10_001}, "longer than"),
    ],
)
def test_bad_arguments_are_named(memory, options, message):
    with pytest.raises(MinneError, match=message):
        memory.search(**{"query": "kiln"} | options)


def test_a_date_in_the_question_counts(memory, fake_clock):
    days = ("2026-03-10", "2026-05-10", "2026-08-16")
    march, may, yesterday = (note(memory, f"fired the kiln {day[-3:]}", at=at(day)) for day in days)

    assert paths(memory, "kiln in March")[0] == march
    assert paths(memory, "kiln on 8 May, 2026")[0] == may
    assert paths(memory, "may I fire the kiln")[0] == yesterday
    assert paths(memory, "yesterday") == [yesterday]


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("May 5th, 2023", "2023-05-05", "2023-05-05"),
        ("ſept 2023", "2023-09-01", "2023-09-30"),
        ("2023-02", "2023-02-01", "2023-02-28"),
        ("last week", "2026-08-10", "2026-08-16"),
        ("two months ago", "2026-06-01", "2026-06-30"),
        ("last Friday", "2026-08-14", "2026-08-14"),
        ("last week before 5.6.2024", "2024-06-05", "2024-06-05"),
    ],
)
def test_periods(words, first, last):
    (period,), _ = find_periods(f"rent {words}?", date(2026, 8, 17))

    assert (str(period.first), str(period.last)) == (first, last)


def test_rare_words_choose_the_shortlist_without_hiding_what_a_filter_wants(memory, monkeypatch):
    monkeypatch.setattr("minne_git.search.keywords._SECTIONS_TO_RANK", 45)
    write(
        memory.root,
        {f"wiki/{n}x.md": page(f"P{n}", "rare " * (n < 40) + "common") for n in range(90)},
    )
    write(memory.root, {"entries/e.md": "common"})

    assert ["rare" in hit.text for hit in memory.search("common rare")] == [True] * 10
    assert paths(memory, "common rare", scope="entries") == ["entries/e.md"]


def test_words_that_are_everywhere_fill_the_list_after_a_rare_one(memory, monkeypatch):
    monkeypatch.setattr("minne_git.search.keywords._SECTIONS_TO_RANK", 45)
    write(
        memory.root,
        {f"wiki/{n}x.md": page(f"P{n}", "rare " * (n < 3) + "common") for n in range(90)},
    )

    hits = memory.search("common rare")

    assert ["rare" in hit.text for hit in hits] == [True] * 3 + [False] * 7
    assert len({hit.path for hit in hits}) == 10


def test_the_command_prints_hits_and_says_what_it_lacks(memory):
    citation = note(memory, "Tuva runs the kiln \x1b[2J")

    done = minne(memory, "search", "who", "runs", "it")
    (hit,) = minne_json(memory, "search", "kiln", "--keyword")

    assert done.stdout.startswith(citation)
    assert "\x1b" not in done.stdout
    assert "Keyword search only: " in done.stderr
    assert (hit["citation"], hit["score"]) == (citation, 1)
    assert minne_json(memory, "search", "xqzvb") == []
