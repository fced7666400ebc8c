"""A real web server on loopback, whose log is what the tests judge by. It also works as an HTTP proxy."""

import random
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

SIDE_FILES = ("/robots.txt", "/sitemap.xml")


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = b""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict | list = field(default_factory=dict)
    wait: float = 0

    @property
    def header_pairs(self):
        return list(self.headers.items()) if isinstance(self.headers, dict) else list(self.headers)

    def status_for(self, hit):
        return 304 if ("ETag", hit.headers["If-None-Match"]) in self.header_pairs else self.status


def as_reply(answer):
    return Reply(status=404) if answer is None else answer if isinstance(answer, Reply) else Reply(answer)


@dataclass
class Raw:
    """Bytes written as they are, and then the connection closes."""

    pieces: Iterable[bytes] = ()


@dataclass
class Hit:
    path: str  # the whole URL, if asked as a proxy
    at: float
    headers: Message
    method: str
    status: int | None = None


def page(*links, text="", title="Title", head=""):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body><p>{text}</p>{anchors}</body></html>"


def prose(seed, words=30):
    source = random.Random(seed)
    return " ".join("".join(source.choices("abcdefghijklmnop", k=6)) for _ in range(words))


def plain(text, **more):
    return Reply(text, type="text/plain", **more)


def sitemap(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return Reply(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>', type="text/xml")


def tagged(body):
    """A page that answers 304 to a client that has it."""
    return Reply(body, headers={"ETag": '"1"'})


def redirect(target, status=301, **headers):
    return Reply(status=status, headers={"Location": target, **headers})


def in_turn(*replies):
    """Each reply once, and the last from then on."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 else left[0]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self):
        site = self.server.site
        hit = Hit(self.path, time.time(), self.headers, self.command)
        reply = site.answer(hit)
        if isinstance(reply, Raw):
            self._stream(reply.pieces)
            return
        reply = as_reply(reply)
        site.closed.wait(reply.wait)
        hit.status = reply.status_for(hit)
        body = b"" if hit.status != reply.status else reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(hit.status)
        for name, value in [("Content-Type", reply.type), *reply.header_pairs]:
            if value is not None:
                self.send_header(name, value)
        if isinstance(body, bytes):
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)
        else:
            self.end_headers()
            self._stream(body)

    do_POST = do_HEAD = do_CONNECT = do_GET

    def _stream(self, pieces):
        self.close_connection = True
        for piece in pieces:
            if self.server.site.closed.is_set():
                break
            self.wfile.write(piece)

    def handle(self):
        with suppress(OSError):  # the crawler hangs up when it has enough
            super().handle()

    def log_message(self, *args):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


SLACK = 0.75  # of a gap: on a busy machine the server reads its clock well after a request arrives


class Routes:
    """`pages` maps a path to HTML, a Reply, a Raw, or a function of the Hit. `fallback` answers the rest."""

    def __init__(self, pages=None, fallback=None):
        self.pages, self.fallback = dict(pages or {}), fallback
        self.log = []

    def answer(self, hit):
        self.log.append(hit)
        reply = self.pages.get(hit.path, self.fallback)
        return reply(hit) if callable(reply) else reply

    @property
    def paths(self):
        """The pages asked for, in order."""
        return [hit.path for hit in self.log if not hit.path.endswith(SIDE_FILES)]

    def hits(self, path):
        return [hit for hit in self.log if hit.path == path]

    @property
    def gaps(self):
        return [later - earlier for earlier, later in pairwise(sorted(hit.at for hit in self.log))]


class Site(Routes):
    def __init__(self, pages=None, fallback=None, address="127.0.0.1", tls=None):
        super().__init__(pages, fallback)
        self.closed = threading.Event()
        self._server = _Server((address, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.host = f"{address}:{self._server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()
