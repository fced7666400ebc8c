import pytest

from sitecrawler.extract.media import Media, actual_media, declared_media

PDF, HTML, OLE = b"%PDF-1.7\n", b"<!doctype html><p>It begins with %PDF-1.7", b"\xd0\xcf\x11\xe0"
ZIP = b"PK\x03\x04" + bytes(26)
BYTES = "application/octet-stream"


@pytest.mark.parametrize(
    ("content_type", "path", "disposition", "body", "media"),
    [
        ("application/x-download", "get", None, b"\xef\xbb\xbf\n" + PDF, Media.PDF),
        ("text/html", "get", 'inline; filename="a;b.PDF"', b"<br />\n<b>Notice</b>: x\n" + PDF, Media.PDF),
        ("text/html", "view/a.pdf", None, HTML, Media.HTML),
        ("text/plain", "a.txt", None, b"It begins with " + PDF, Media.TEXT),
        ("application/x-tar", "a.tar", None, bytes(512) + PDF, Media.OTHER),
        ("image/png", "thumbnail/a.pdf", None, b"\x89PNG", Media.OTHER),
        ("image/png", "a.pdf", None, PDF, Media.PDF),
        ("application/zip", "get", None, ZIP + b"[Content_Types].xml", Media.OFFICE),
        ("application/zip", "a.zip", None, ZIP + b"forms/a.docx", Media.OTHER),
        ("application/vnd.ms-excel", "get", None, OLE, Media.OFFICE),
        (BYTES, "a.XLS", None, OLE, Media.OFFICE),
        ("application/vnd.ms-excel", "a.xls", None, HTML, Media.OTHER),
        ("application/msword", "a.doc", None, OLE, Media.OTHER),
        ("application/vnd.ms-excel.sheet.macroEnabled.12", "a.xlsm", None, ZIP + b"other", Media.OFFICE),
        (BYTES, "get", None, ZIP + b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet", Media.OFFICE),
        (BYTES, "a.odt", None, ZIP + b"mimetypeapplication/vnd.oasis.opendocument.text", Media.OTHER),
        ("application/vnd.ms-excel", "a.csv", None, b"a,b", Media.CSV),
        ("text/plain", "a.tsv", None, b"a\tb", Media.CSV),
        ("text/csv; charset=Shift_JIS", "get", None, b"a,b", Media.CSV),
        ("text/html", "a.csv", None, HTML, Media.HTML),
        (BYTES, "get", "attachment; filename=a.xlsx; size=9", OLE, Media.OFFICE),
        (BYTES, "a.html", None, HTML, Media.OTHER),
        (BYTES, "list.xml", None, b"<urlset>", Media.DATA),
        (None, "", None, HTML, Media.HTML),
        ("text/plain", "README.md?raw=1", None, b"# Tea", Media.MARKDOWN),
        ("text/html", "README.md", None, HTML, Media.HTML),
        ("application/json", "api/README.md", None, b"{}", Media.OTHER),
    ],
)
def test_what_a_body_is(content_type, path, disposition, body, media):
    assert actual_media(content_type, f"http://a.test/{path}", body, disposition) is media


@pytest.mark.parametrize("content_type", ["video/mp4", "image/svg+xml", "text/css", "text/event-stream"])
def test_some_types_need_no_look_at_the_body(content_type):
    assert declared_media(content_type, "http://a.test/get") is Media.OTHER
