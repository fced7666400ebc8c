import asyncio
import gzip

import pytest

from sitecrawler.extract.reader import Reader
from sitecrawler.extract.sitemaps import MAX_SITEMAP_BYTES, unpacked

A = "http://a.test/"
DATE, MOMENT = "2001-09-09T01:46:40Z", 1e9


def entries(body):
    async def read():
        reader = Reader()
        listing = await reader.sitemap(body if isinstance(body, bytes) else body.encode(), A + "list")
        await reader.close()
        return [(entry.target.removeprefix(A), entry.modified) for entry in listing.entries]

    return asyncio.run(read())


@pytest.mark.parametrize(
    "body",
    [
        f"\n<?xml version='1.0'?><urlset><url><loc>{A}p?a=1&amp;b=2</loc><lastmod>{DATE}</lastmod></url></urlset>",
        f"<b>Warning</b><urlset><url><lastmod>{DATE}</lastmod><loc>\n {A}p?a=1&b=2 </loc></url><url><loc>{A}cu",
        f"<s:urlset><s:url><s:loc><![CDATA[{A}p?a=1&b=2]]></s:loc><s:lastmod>{DATE}</s:lastmod>"
        f"<image:loc>{A}i.png</image:loc></s:url><!-- <s:url><s:loc>{A}no</s:loc></s:url> --></s:urlset>",
        f'<rss version="2.0"><channel><item><link>{A}p?a=1&amp;b=2</link>'
        "<pubDate>Sun, 09 Sep 2001 01:46:40 GMT</pubDate></item></channel></rss>",
        f'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="p?a=1&amp;b=2"/><updated>{DATE}</updated>'
        "</entry></feed>",
        f'{{"items": [{{"url": "{A}p?a=1&b=2", "date_published": "{DATE}"}}, 7]}}',
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_every_format_gives_its_entry(body, pack):
    assert entries(pack(body.encode())) == [("p?a=1&b=2", MOMENT)]


def test_entries_survive_the_edges_of_pieces():
    paths = [f"日本{n}" for n in range(9000)]
    found = entries("<urlset>" + "".join(f"<url><loc>{A}{path}</loc></url>" for path in paths))
    assert [path for path, _ in found] == [f"%E6%97%A5%E6%9C%AC{n}" for n in range(9000)]


def test_entities_are_not_expanded():
    doctype = '<!DOCTYPE x [<!ENTITY e "expanded">]>'
    assert entries(f"{doctype}<urlset><url><loc>{A}&e;</loc></url></urlset>") == []
    assert "expanded" not in str(entries(f"{doctype}<rss><channel><item><link>{A}&e;</link></item></channel></rss>"))


def test_a_gzip_bomb_stops_at_the_limit():
    assert sum(map(len, unpacked(gzip.compress(bytes(1 << 20)) * 200))) == MAX_SITEMAP_BYTES
