import gzip

from warcio.archiveiterator import ArchiveIterator

from tests.harness import path_of
from tests.server import Raw, page, tagged
from tests.sloppy import answer


def records(folder):
    (path,) = folder.glob("*.warc.gz")
    with path.open("rb") as file:
        return {
            path_of(record.rec_headers["WARC-Target-URI"]): record
            for record in ArchiveIterator(file, check_digests="raise")
            if record.rec_type != "warcinfo"
        }


def test_a_304_is_a_revisit_and_noarchive_stays_out_behind_it(serve, crawl):
    hidden = tagged(page(head='<meta name="robots" content="noarchive">'))
    site = serve({"/": tagged(page("/hidden")), "/hidden": hidden})
    crawl(site, warc="first", sitemaps="off")
    crawl(site, warc="second", sitemaps="off", refresh="all")
    assert [hit.status for hit in site.hits("/") + site.hits("/hidden")] == [200, 304, 200, 304]
    first, second = records(crawl.folder / "first"), records(crawl.folder / "second")
    assert [{path: one.rec_type for path, one in run.items()} for run in (first, second)] == [
        {"/": "response"},
        {"/": "revisit"},
    ]
    assert second["/"].rec_headers["WARC-Profile"].endswith("/revisit/server-not-modified")


def test_header_bytes_stay_as_sent(serve, crawl):
    lines = "x-NAME: 名前\r\n".encode("cp932") + b"ETag: 1\r\n" + "x-NAME: é\r\n".encode()
    crawl(serve({"/": Raw([answer(lines)])}), warc="warc", sitemaps="off")
    (path,) = crawl.folder.glob("warc/*")
    assert lines in gzip.decompress(path.read_bytes())
    assert list(records(path.parent)) == ["/"]
