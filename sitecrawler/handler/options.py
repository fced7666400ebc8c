"""Scrapy's settings and requests, as libcurl's options."""

import base64
import os
import re
import ssl
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import certifi
import pycurl
from scrapy import Request
from scrapy.settings import BaseSettings

from sitecrawler.codes import Reason
from sitecrawler.download.faults import Fault
from sitecrawler.policy.proxies import is_socks
from sitecrawler.units import DAY, KB
from sitecrawler.urls import split

_LINE_BREAK = re.compile(rb"[\r\n\0]")
_LIBCURLS_OWN = (b"Accept", b"User-Agent", b"Content-Type", b"Expect")  # headers that it adds unless told not to
_PORTS = {"http": 80, "https": 443}
_SOCKS_PORT = 1080


def roots() -> tuple[str, str | None]:
    """Return the file and the folder of trusted certificates."""
    system = ssl.get_default_verify_paths()  # it heeds SSL_CERT_FILE and SSL_CERT_DIR, and leaves out what is missing
    # With a folder, libcurl parses the file again for each connection. A system's folder only repeats its file.
    is_usual = system.cafile and not {system.openssl_cafile_env, system.openssl_capath_env} & os.environ.keys()
    named = os.environ.get(system.openssl_cafile_env)  # if it is mistyped, libcurl says so
    return named or system.cafile or certifi.where(), None if is_usual else system.capath


def common(settings: BaseSettings) -> dict[int, Any]:
    file, folder = roots()
    chosen = {
        pycurl.NOSIGNAL: True,
        pycurl.NOPROXY: "",  # the middlewares have read the environment
        pycurl.PATH_AS_IS: True,
        pycurl.BUFFERSIZE: 128 * KB,
        pycurl.CONNECTTIMEOUT: DAY,  # the transfer keeps the time
        pycurl.MAXAGE_CONN: 4,  # Apache hangs up after 5 s, which could cross a request
        pycurl.CAINFO: os.fsencode(file),
        pycurl.PROXY_CAINFO: os.fsencode(file),
        pycurl.CAPATH: folder and os.fsencode(folder),
        pycurl.PROXY_CAPATH: folder and os.fsencode(folder),
    }
    if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        checks = (
            pycurl.SSL_VERIFYPEER,
            pycurl.SSL_VERIFYHOST,
            pycurl.PROXY_SSL_VERIFYPEER,
            pycurl.PROXY_SSL_VERIFYHOST,
        )
        chosen |= dict.fromkeys(checks, 0)
    return chosen


def new_handle(options: dict[int, Any]) -> pycurl.Curl:
    curl = pycurl.Curl()
    for option, value in options.items():
        curl.setopt(option, value)
    return curl


def set_request(curl: pycurl.Curl, request: Request) -> None:
    """Set a handle up for a request. For a GET without a body, this replaces all that its last request set."""
    scheme, host, path, query = split(request.url)
    proxy, target = request.meta.get("proxy"), (path or "/") + query
    if proxy and scheme == "http://" and not is_socks(proxy):
        target = scheme + host + target
    for_site, for_proxy = _header_lines(request)
    try:
        curl.setopt(pycurl.URL, request.url.encode())
        curl.setopt(pycurl.REQUEST_TARGET, target.encode())  # exactly as it is spelt
        curl.setopt(pycurl.HTTPHEADER, for_site)
        curl.setopt(pycurl.PROXY, proxy or "")
        if proxy:
            curl.setopt(pycurl.PROXYPORT, endpoint(proxy)[1])
            curl.setopt(pycurl.PROXYHEADER, for_proxy or None)
            curl.setopt(pycurl.PROXYUSERPWD, _socks_login(request) if is_socks(proxy) else None)
    except (ValueError, pycurl.error):
        raise Fault(Reason.NETWORK_ERROR, "the URL or the proxy's address is malformed") from None
    if request.method == "HEAD":
        curl.setopt(pycurl.NOBODY, True)
    elif request.method != "GET" or request.body:
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        curl.setopt(pycurl.POSTFIELDS, request.body)


def _socks_login(request: Request) -> bytes | None:
    """Return the proxy's login. Scrapy has moved it from the URL into a header, which SOCKS does not have."""
    header = request.headers.get(b"Proxy-Authorization")
    return base64.b64decode(header.split()[-1]).replace(b"%", b"%25") if header else None  # libcurl unquotes it


def set_oldest_connection(curl: pycurl.Curl, seconds: float) -> None:
    curl.setopt(pycurl.MAXLIFETIME_CONN, max(int(seconds), 1))


def set_alone(curl: pycurl.Curl) -> None:
    curl.setopt(pycurl.FRESH_CONNECT, True)
    curl.setopt(pycurl.FORBID_REUSE, True)
    curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)


def set_until_closed(curl: pycurl.Curl, request: Request) -> None:
    curl.setopt(pycurl.IGNORE_CONTENT_LENGTH, True)
    curl.setopt(pycurl.HTTPHEADER, [*_header_lines(request)[0], b"Connection: close"])


def _header_lines(request: Request) -> tuple[list[bytes], list[bytes]]:
    """Return the header lines for the site, and those for the proxy alone."""
    headers: dict[bytes, list[bytes]] = request.headers
    for_site: list[bytes] = []
    for_proxy: list[bytes] = []
    for name, values in dict.items(headers):
        for value in values:
            line = name + b": " + value if value.strip() else name + b";"  # libcurl's way to write an empty one
            (for_proxy if name == b"Proxy-Authorization" else for_site).append(line)
    if _LINE_BREAK.search(b"".join(for_site + for_proxy)):  # libcurl would send it
        raise Fault(Reason.NETWORK_ERROR, "a request header holds a line break")
    return for_site + [name + b":" for name in _LIBCURLS_OWN if not dict.get(headers, name)], for_proxy


@lru_cache(maxsize=1024)
def endpoint(origin: str) -> tuple[str, int]:
    """Return the name and port of a site or a proxy."""
    parts = urlsplit(origin if "://" in origin else "http://" + origin)
    return parts.hostname or "", parts.port or _PORTS.get(parts.scheme, _SOCKS_PORT)
