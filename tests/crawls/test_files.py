from warcio.archiveiterator import ArchiveIterator

from tests.server import Reply, page, redirect

PDF = b"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>
/Annots[<</Type/Annot/Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(/from-pdf)>>>>]>> endobj
4 0 obj <</Length 38>> stream
BT /F 12 Tf 10 50 Td (Green tea) Tj ET
endstream endobj
5 0 obj <</Title<FEFF304A8336>>> endobj
trailer <</Root 1 0 R/Info 5 0 R>>
%%EOF"""


def test_a_pdf_gives_title_text_and_links_and_a_damaged_one_is_recorded(serve, crawl):
    padded = PDF.replace(b"\n", b"\n%" + b"x" * 3_000_000 + b"\n", 1)
    files = {"/bad.pdf": Reply(PDF[:60], type="application/pdf"), "/a.pdf": Reply(padded, type="application/pdf")}
    crawl(serve({"/": page(*files), "/from-pdf": page(), **files}))
    assert crawl.pages("title, text")["/a.pdf"] == ("お茶", "Green tea")
    assert "/from-pdf" in crawl.pages()
    assert crawl.urls("state, reason")["/bad.pdf"] == ("failed", "unreadable")


def test_warc_files_mark_cut_pages_and_leave_out_what_may_not_be_kept(serve, crawl):
    pages = {
        "/big": "x" * 9000,
        "/%E6%97%A5": redirect("/", **{"Set-Cookie": "id=1"}),
        "/noindex": page(head='<meta name="robots" content="noindex">'),
        "/noarchive": Reply(page(), headers={"X-Robots-Tag": "noarchive"}),
    }
    site = serve({"/": page(*pages), **pages})
    crawl(site, warc="archive", max_bytes="4KB", sitemaps="off")
    (path,) = (crawl.folder / "archive").glob("*.warc.gz")
    found = {}
    with path.open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            if record.rec_type == "response":
                assert "Set-Cookie" not in record.http_headers
                facts = record.http_headers.get_statuscode(), record.rec_headers["WARC-Truncated"]
                found[record.rec_headers["WARC-Target-URI"].removeprefix(site.url)] = (
                    *facts,
                    record.raw_stream.read()[:9],
                )
    assert found == {
        "/": ("200", None, b"<!doctype"),
        "/big": ("200", "length", b"x" * 9),
        "/%E6%97%A5": ("301", None, b""),
    }
