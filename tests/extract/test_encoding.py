import asyncio
from itertools import permutations

import pytest

from sitecrawler.extract.encoding import decode, without_cut_character
from sitecrawler.extract.html import read_html
from sitecrawler.extract.reader import Reader
from sitecrawler.urls import resolve

TEXT = "営業時間のご案内です。年末年始は休みます。"
CODECS = {"UTF-8": "utf-8", "Shift_JIS": "cp932", "EUC-JP": "euc_jp", "ISO-2022-JP": "iso2022_jp"}
MIX_UPS = [(right, wrong) for right, wrong in permutations([*CODECS, "ISO-8859-1"], 2) if right in CODECS]
CIRCLED_ONE_AND_TAKA = {
    "Shift_JIS": b"\x87\x40\xfb\xfc",
    "EUC-JP": b"\xad\xa1\xfc\xe2",
    "ISO-2022-JP": b"\x1b$B-!|b\x1b(B",
}


def text_of(body, charset=None):
    return read_html(body, f"text/html; charset={charset}" if charset else "text/html", "http://a.test/").page.text


@pytest.mark.parametrize(("right", "wrong"), MIX_UPS)
def test_the_header_outranks_the_meta_tag(right, wrong):
    assert text_of(f'<meta charset="{wrong}"><p>{TEXT}'.encode(CODECS[right]), right) == TEXT


@pytest.mark.parametrize("label", CODECS)
@pytest.mark.parametrize("header", [None, "none", "binary"])
def test_without_a_known_header_the_meta_tag_or_the_bytes_tell(label, header):
    for start in "", f"<meta charset={label}>":
        assert text_of(f"{start}<p>{TEXT}".encode(CODECS[label]), header) == TEXT


@pytest.mark.parametrize("label", CODECS)
def test_an_undeclared_page_may_be_cut_anywhere(label):
    body = f"<p>{TEXT}<p>{TEXT}<p>ソ表日本".encode(CODECS[label])
    for cut in range(1, 12):
        assert TEXT in text_of(without_cut_character(body[:-cut])), cut


@pytest.mark.parametrize("label", CODECS)
def test_a_declared_page_survives_a_bad_byte(label):
    assert TEXT in text_of(b"<p>\xff <p>" + TEXT.encode(CODECS[label]), label)


def test_undeclared_hebrew_is_no_damaged_japanese():
    text = "הספרייה העירונית פתוחה בכל ימות השבוע, ואפשר לשאול בה ספרים ללא תשלום. " * 5
    assert decode(text.encode("cp1255")) == text


def test_a_body_that_ends_inside_a_meta_tag():
    assert text_of(b"<p>tea<meta") == "tea"


@pytest.mark.parametrize("label", CIRCLED_ONE_AND_TAKA)
def test_nec_and_ibm_characters_in_a_page(label):
    body = CIRCLED_ONE_AND_TAKA[label]
    assert text_of(body, label) == decode(body, f"text/plain; charset={label}") == "①髙"


@pytest.mark.parametrize("label", CIRCLED_ONE_AND_TAKA)
@pytest.mark.parametrize(
    "form",
    [b"<urlset><url><loc>%s</loc></url></urlset>", b"<rss><channel><item><link>%s</link></item></channel></rss>"],
)
@pytest.mark.parametrize("padding", [0, 100_000])
def test_nec_and_ibm_characters_in_sitemaps_and_feeds(label, form, padding):
    async def read(body):
        reader = Reader()
        listing = await reader.sitemap(body, "http://a.test/list")
        await reader.close()
        return [entry.target for entry in listing.entries]

    start = f'\n<?xml version="1.0" encoding="{label}"?>'.encode()
    body = start + form % (b"http://a.test/" + CIRCLED_ONE_AND_TAKA[label])
    body = body.replace(b"><", b">" + b" " * padding + b"<", 2).replace(b"?>" + b" " * padding, b"?>")
    assert asyncio.run(read(body)) == ["http://a.test/%E2%91%A0%E9%AB%99"]


@pytest.mark.parametrize(
    ("encoding", "query", "sent"),
    [
        ("euc_jp", "①髙～ｱ", "%AD%A1%FC%E2%A1%C1%8E%B1"),
        ("euc_jp", "¥‾−〜", "\\~%A1%DD%26%2312316%3B"),
        ("cp932", "①髙～ｱ", "%87@%FB%FC%81`%B1"),
        ("cp932", "¥‾−〜", "\\~%81|%26%2312316%3B"),
        ("iso2022_jp", "①ｱa", "%1B$B-!%%22%1B(Ba"),
        ("iso2022_jp", "¥1&Ａ", "%1B(J\\1&%1B$B%23A%1B(B"),
        ("cp1252", "é日 x", "%E9%26%2326085%3B%20x"),
    ],
)
def test_a_query_is_sent_as_browsers_send_it(encoding, query, sent):
    assert resolve(f"/日?q={query}#日", "http://a.test/", encoding) == f"http://a.test/%E6%97%A5?q={sent}#%E6%97%A5"
