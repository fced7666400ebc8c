import pytest

from sitecrawler.extract.feeds import feed_entries

URL = "http://a.test/p"
EARLY, LATE = "2001-09-09T01:46:40Z", "2033-05-18T03:33:20Z"  # 1e9 and 2e9
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:atom="http://www.w3.org/2005/Atom"'


def rss(dates):
    return f'<rss version="2.0" {DC}><channel><item><link>{URL}</link>{dates}</item></channel></rss>'


def rdf(dates):
    names = f'xmlns="http://purl.org/rss/1.0/" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" {DC}'
    return f"<rdf:RDF {names}><item><link>{URL}</link>{dates}</item></rdf:RDF>"


def atom(dates):
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="{URL}"/>{dates}</entry></feed>'


@pytest.mark.parametrize(
    ("feed", "published", "modified"),
    [
        (rss("<pubDate>Sun, 09 Sep 2001 10:46:40 +0900</pubDate>"), 1e9, 1e9),
        (rss(f"<atom:updated>{LATE}</atom:updated>"), None, 2e9),
        (rss(f"<dc:date><![CDATA[{EARLY}]]></dc:date><atom:updated>{LATE}</atom:updated>"), 1e9, 2e9),
        (rdf(f"<dc:date>{EARLY}</dc:date>"), 1e9, 1e9),
        (atom(f"<published>{EARLY}</published><updated>{LATE}</updated>"), 1e9, 2e9),
        (atom(f"<updated>{LATE}</updated>"), None, 2e9),
        (f'{{"items": [{{"url": "{URL}", "date_published": "{EARLY}", "date_modified": "{LATE}"}}]}}', 1e9, 2e9),
        (f'{{"items": [{{"url": "{URL}", "date_modified": "{LATE}"}}]}}', None, 2e9),
    ],
)
def test_publication_is_told_from_an_update(feed, published, modified):
    (entry,) = feed_entries(feed.encode(), None, URL, is_json=feed.startswith("{"))
    assert (entry.published, entry.modified) == (published, modified)


def test_the_encoding_may_stand_in_the_header_alone():
    body = rss("").replace("/p<", "/茶<").encode("euc_jp")
    assert feed_entries(body, "text/xml; charset=EUC-JP", URL, is_json=False)[0].target == "http://a.test/%E8%8C%B6"
