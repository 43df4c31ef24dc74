import random

import pytest

from minne_git.formats.secrets import MASK, find_secrets, mask
from tests.formats.secret_table import ORDINARY, SECRETS, rows_of_figures

GENERATED = "q7Xv93LmPz0aTb5RkW28nYc4"
KEY_BODY = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\nBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("context", "secret"),
    [
        ("pay {} now", "GB82 WEST 1234 5698 7654 32"),
        ("pay {} BY FRIDAY", "SE45 5000 0000 0583 9825 7466"),
        ("pay {}.", "no9386011117947"),
        ("card {}", "4111111111111111"),
        ("card {} 2027", "4111 1111 1111 1111"),
        ("in 2026 {}", "3782-822463-10005"),
        ("born {}", "811218-9876"),
        ("born {}", "198112189876"),
        ("ssn {}", "123-45-6789"),
        ("CVV: {}", "737"),
        ("key {} here", "sk-ant-api03-" + GENERATED),
        ("{}", "ghp_" + GENERATED + "abcdefABCDEF"),
        ("{}", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("{}", "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxIn0.c2lnbmF0dXJl"),
        ("KILN_API_TOKEN={} next", GENERATED),
        ("KILN_API_TOKEN={}", "abcdefghijkl"),
        ('{{"client_secret": "{}"}}', GENERATED),
        ("Password: {}", "hunter2!"),
        ("the wifi password is {}", "Fjord2026"),
        ("Authorization: Bearer {}", GENERATED),
        ("postgres://ada:{}@db.example/x", "s3cr@t"),
        ("https://{}@git.example/x", GENERATED),
        ("https://x.example/?page=2&access_token={}&b=1", GENERATED),
        ("a\n{}\nb", f"{BEGIN}\n{KEY_BODY}\n{END}"),
        ("{}\n\nSee you.", f"{BEGIN}\n{KEY_BODY}"),
    ],
)
def test_a_secret_is_masked_and_its_surroundings_are_kept(context, secret):
    masked = context.format(MASK)
    assert mask(context.format(secret)) == (masked, 1)
    assert mask(masked) == (masked, 0)


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 550e8400-e29b-41d4-a716-446655440000",
        "4111111111111112 fails its checksum",
        "41111111111111110000000 is one long run",
        "GB82 WEST 1234 5698 7654 33",
        "811318-9876 has no such month",
        "666-45-6789 and 123-45 6789",
        "pi is 3.4111111111111111",
        "the token: a small coin. The password is wrong.",
        "max_tokens=4096, api_key=os.environ['KEY'], token=$TOKEN",
        "https://example.org:8080/a?code=42&q=ada@example.org",
        "the bearer of-this-letter; a task-list-for-the-whole-team-today",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == (text, 0)


def test_each_secret_of_the_table_is_masked_and_nothing_beside_it():
    masked = [mask(place.replace("@@", secret)) for place, secret in SECRETS]

    assert masked == [(place.replace("@@", MASK), 1) for place, _ in SECRETS]


def test_the_ordinary_strings_of_the_table_are_kept():
    assert [text for text in ORDINARY if find_secrets(text)] == []


def test_under_one_in_200_random_rows_of_figures_is_masked():
    rows = list(rows_of_figures(1000))

    assert len([row for row in rows if find_secrets(row)]) < len(rows) / 200


def test_masked_text_holds_no_secret_however_its_parts_were_joined():
    draw = random.Random(0)
    parts = [place.replace("@@", secret) for place, secret in SECRETS] + ORDINARY
    for _ in range(500):
        text = draw.choice([" ", "\n", "", ", ", "|"]).join(draw.sample(parts, 3))

        assert find_secrets(mask(text)[0]) == [], text


@pytest.mark.parametrize(
    "piece", ["token=", "pw:“", "|pw|\n", "mysql -u ", "machine a login ", "cookie: a", "eyJ", "a_"]
)
def test_a_long_run_of_beginnings_does_not_hide_the_secret_after_it(piece):
    text = piece * (20_000 // len(piece)) + "\n\npassword: "

    assert mask(text + GENERATED)[0].endswith(f"password: {MASK}")
