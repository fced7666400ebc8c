"""Answers that break the rules of HTTP/1.1 as real servers do. Chromium reads BODY from each."""

BODY = b"<title>t</title><p>hello"
OK = b"HTTP/1.1 200 OK\r\n"
TYPE = b"Content-Type: text/html\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(BODY)
CHUNKED = b"Transfer-Encoding: chunked\r\n"
CHUNKS = b"%x\r\n%s\r\n0\r\n\r\n" % (len(BODY), BODY)


def answer(headers=b"", start=OK, framing=LENGTH, body=BODY):
    return start + TYPE + headers + framing + b"Connection: close\r\n\r\n" + body


FORMS = {
    "two-lengths": answer(LENGTH),
    "length-list": answer(framing=b"Content-Length: %d, %d\r\n" % (len(BODY), len(BODY))),
    "length-and-chunked": answer(CHUNKED, body=CHUNKS),
    "length-in-words": answer(framing=b"Content-Length: unknown\r\n"),
    "length-negative": answer(framing=b"Content-Length: -1\r\n"),
    "length-empty": answer(framing=b"Content-Length: \r\n"),
    "length-padded": answer(framing=b"Content-Length:   00%d  \r\n" % len(BODY)),
    "bytes-after-the-end": answer(body=BODY + b"<!-- cached -->"),
    "bytes-after-the-chunks": answer(framing=CHUNKED, body=CHUNKS + b"<!-- cached -->"),
    "chunked-twice": answer(CHUNKED, framing=CHUNKED, body=CHUNKS),
    "chunk-size-padded": answer(framing=CHUNKED, body=CHUNKS.replace(b"\r\n", b"  \r\n", 1)),
    "chunk-extension": answer(framing=CHUNKED, body=CHUNKS.replace(b"\r\n", b";a=b\r\n", 1)),
    "chunks-with-bare-lf": answer(framing=CHUNKED, body=CHUNKS.replace(b"\r\n", b"\n")),
    "trailer": answer(framing=CHUNKED, body=CHUNKS[:-2] + b"X-Late: 1\r\n\r\n"),
    "transfer-identity": answer(b"Transfer-Encoding: identity\r\n"),
    "transfer-unknown": answer(b"Transfer-Encoding: 8bit\r\n"),
    "space-in-name": answer(b"Cache Control: no-cache\r\n"),
    "space-before-colon": answer(b"X-Name : value\r\n"),
    "brackets-in-name": answer(b"X-(Name): value\r\n"),
    "non-ascii-name": answer("X-名前: value\r\n".encode()),
    "empty-name": answer(b": value\r\n"),
    "no-colon": answer(b"just words\r\n"),
    "second-status-line": answer(OK),
    "folded": answer(b"X-Name: one\r\n two\r\n"),
    "control-in-value": answer(b"X-Name: a\x01b\x7f\r\n"),
    "cr-in-value": answer(b"X-Name: a\rb\r\n"),
    "shift-jis-value": answer("X-Name: 名前\r\n".encode("cp932")),
    "two-types": answer(TYPE),
    "two-locations": answer(b"Location: /a\r\n" * 2),
    "folded-type": answer().replace(b": text/html", b":\r\n text/html"),
    "chunk-size-with-zeros": answer(framing=CHUNKED, body=b"0" * 20 + CHUNKS),
    "transfer-unknown-and-chunked": answer(framing=b"Transfer-Encoding: 8bit, chunked\r\n", body=CHUNKS),
    "version-0.9": answer(start=b"HTTP/0.9 200 OK\r\n"),
    "long-header": answer(b"X-Name: " + b"x" * 60_000 + b"\r\n"),
    "many-headers": answer(b"X-Name: value\r\n" * 300),
    "bare-lf": answer().replace(b"\r\n", b"\n"),
    "no-reason": answer(start=b"HTTP/1.1 200\r\n"),
    "non-ascii-reason": answer(start="HTTP/1.1 200 成功\r\n".encode("cp932")),
    "two-spaces-in-status": answer(start=b"HTTP/1.1  200  OK\r\n"),
    "no-space-after-status": answer(start=b"HTTP/1.1 200OK\r\n"),
    "lower-case-version": answer(start=OK.lower()),
    "version-1.2": answer(start=b"HTTP/1.2 200 OK\r\n"),
    "version-2.0": answer(start=b"HTTP/2.0 200 OK\r\n"),
    "blank-line-first": answer(start=b"\r\n" + OK),
    "unasked-100": answer(start=b"HTTP/1.1 100 Continue\r\n\r\n" + OK),
    "early-hints": answer(start=b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + OK),
    "ends-by-closing": answer(start=b"HTTP/1.0 200 OK\r\n", framing=b""),
}

#: Those that we refuse. docs/http.md names them.
REFUSED = {
    "blank-line-first",
    "chunk-size-with-zeros",
    "cr-in-value",
    "many-headers",
    "no-colon",
    "second-status-line",
    "transfer-unknown",
    "transfer-unknown-and-chunked",
    "two-spaces-in-status",
    "version-0.9",
    "version-1.2",
}
