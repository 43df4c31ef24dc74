import pytest

from minne_git.formats.slugs import app_slug, free_slug, page_slug
from minne_git.text.dates import UnclearDate, parse_time


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Søren Åberg", "søren-aberg"),
        ("東京", "東京"),
        ("ガイド", "ガイド"),
        ("हिन्दी", "हिन्दी"),
        ("C++", "c-plus-plus"),
        ("?!", "page"),
        ("ab " * 40, "ab-" * 19 + "ab"),
    ],
)
def test_page_slugs(title, slug):
    assert page_slug(title) == slug


def test_a_slug_avoids_device_names_root_pages_and_other_pages():
    slugs = [free_slug(title, {"kiln"}) for title in ("AUX", "Schema", "Kiln")]
    assert slugs == ["aux-page", "schema-page", "kiln-2"]


def test_an_app_without_letters_falls_back():
    assert [app_slug("!!", "com.x.Y"), app_slug("")] == ["com-x-y", "app"]


@pytest.mark.parametrize(
    "written",
    ["2024-03-15", "2024/3/15", "15.03.2024", "03/15/2024", "15 March 2024", "Mar 15th, 2024"],
)
def test_a_date_is_read_however_it_is_spelled(written):
    assert f"{parse_time(written):%Y-%m-%d}" == "2024-03-15"


def test_a_mail_date_keeps_its_offset():
    assert parse_time("Fri, 1 Mar 2024 00:20:05 +0100").isoformat() == "2024-03-01T00:20:05+01:00"


@pytest.mark.parametrize(
    ("written", "reason"),
    [("01/02/2024", "day first"), ("2024-02-30", "not exist"), ("soon", "not one")],
)
def test_an_unclear_date_is_never_guessed(written, reason):
    with pytest.raises(UnclearDate, match=reason):
        parse_time(written)
