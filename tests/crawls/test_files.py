import gzip
import io

import docx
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


def word_file(text):
    document, file = docx.Document(), io.BytesIO()
    document.add_paragraph(text)
    document.save(file)
    return file.getvalue()


def test_files_are_read_under_any_type_and_get_their_own_cap(serve, crawl):
    pdf, word = PDF.replace(b"\n", b"\n%" + b"x" * 20_000 + b"\n", 1), word_file("Green tea")
    named = {"Content-Disposition": "attachment; filename*=UTF-8''%E8%8C%B6.md"}
    files = {
        "/get?1": Reply(pdf, type="application/octet-stream"),
        "/get?2": Reply(b"\r\n" + pdf, type="application/force-download"),
        "/get?3": Reply(pdf, type="text/html"),
        "/get?4": Reply(gzip.compress(pdf), type="text/plain", headers={"Content-Encoding": "gzip"}),
        "/get?5": Reply([pdf[:2], pdf[2:]], type=None),
        "/get?6": Reply(word, type="application/msword"),
        "/get?7": Reply(word, type="text/html"),
        "/get?8": Reply("*Green* tea", type="application/octet-stream", headers=named),
        "/a.csv": Reply("Green,tea" + "\n" * 20_000, type="text/csv"),
        "/a.txt": Reply("Green  tea", type="text/plain"),
    }
    crawl(serve({"/": page(*files), **files}), max_bytes="8KB")
    stored = crawl.pages("text, main_text")
    assert {path: stored.get(path) for path in files} == dict.fromkeys(files, ("Green tea", "Green tea"))


def test_other_files_are_not_downloaded_and_why_says_so(serve, crawl):
    sent = []

    def archive():
        yield b"PK\x03\x04" + bytes(26) + b"film.mp4"
        for _ in range(1000):
            sent.append(1)
            yield bytes(100_000)

    files = {
        "/get": Reply(archive(), type="application/octet-stream"),
        "/a.doc": Reply(b"\xd0\xcf\x11\xe0", type="application/msword"),
        "/a.png": Reply(b"\x89PNG", type="image/png"),
    }
    others = {"/hidden.pdf": Reply(PDF, type="application/pdf", headers={"X-Robots-Tag": "noindex"})}
    crawl(serve({"/": page(*files, *others, "/gone.zip"), **files, **others}))
    assert len(sent) < 500
    for path in files:
        assert crawl.urls("state, bytes")[path] == ("ok", 0)
        assert crawl.json("why", path)["type_not_read"]
    assert not any(crawl.json("why", path)["type_not_read"] for path in ("/", "/hidden.pdf", "/gone.zip", "/unknown"))
    assert "application/msword: this file's type is not read" in crawl.ask("why", "/a.doc")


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
