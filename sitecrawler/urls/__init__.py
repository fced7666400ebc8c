"""A URL's two forms: the spelling that we request, and its identity."""

import re
import string
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

import ada_url

from sitecrawler.urls.query_encoding import encode_query

MAX_URL_LENGTH = 8192
WEB_SCHEMES = ("http://", "https://")

_DROPPED_PARAMS = re.compile(
    r"(?:utm_[^=]*|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|srsltid|fbclid|msclkid|yclid|twclid|ttclid"
    r"|igshid|mc_cid|mc_eid|mkt_tok|_ga|_gl|_hsenc|_hsmi"
    r"|phpsessid|jsessionid|aspsessionid[a-z]*|cfid|cftoken|oscsid|zenid)(?:=|$)"
    # A short one of these is often the number of a story, a shop or a talk.
    r"|sid=[0-9a-f]{32}$|sessionid=(?=[a-z]*\d)[0-9a-z]{26,}$",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid)=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})?")
_NON_ASCII_ESCAPES = re.compile(r"(?:%[89A-Fa-f][0-9A-Fa-f])+")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")  # RFC 3986 section 2.3
_TABS_AND_BREAKS = re.compile(r"[\t\r\n]")
_PARTS = re.compile(r"(https?://)(?:[^/]*@)?([^/?#]*)([^?#]*)(\?[^#]*)?")
_PASSWORD = re.compile(r"(^|[\s/])[^\s/:]*:(?!//)\S{0,2000}@")


class Address(NamedTuple):
    url: str
    fetch_url: str
    host: str


def resolve(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """Return the URL that a browser makes of `href` (WHATWG URL), or None if it makes none."""
    if "?" in href and not href.isascii() and not encoding.startswith(("utf", "replacement")):
        href = _with_encoded_query(href, encoding)
    try:
        return ada_url.join_url(base, href) if base else ada_url.URL(href).href
    except ValueError:
        return None


def _with_encoded_query(href: str, encoding: str) -> str:
    href = _TABS_AND_BREAKS.sub("", href).rstrip(" ")  # as the URL parser does first
    address, hash_mark, fragment = href.partition("#")
    start, mark, query = address.partition("?")
    return start + mark + encode_query(query, encoding) + hash_mark + fragment


@lru_cache(maxsize=256)  # each stage of a fetch asks again
def split(url: str) -> tuple[str, str, str, str]:
    """Split a resolved http(s) URL into its scheme with "://", host, path, and query with "?"."""
    match = _PARTS.match(url)
    if not match:
        raise ValueError(f"not an http or https URL: {url}")
    return match[1], match[2], match[3], match[4] or ""


def host_of(url: str) -> str:
    return split(url)[1]


def origin_of(url: str) -> str:
    return "".join(split(url)[:2])


def name_of(host: str) -> str:
    """Return a host without its port or IPv6 brackets."""
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]


def _tidy_escape(match: re.Match[str]) -> str:
    if not match[1]:
        return "%25"
    character = chr(int(match[1], 16))
    return character if character in _UNRESERVED else match[0].upper()


def _tidy(text: str) -> str:
    return _ESCAPE.sub(_tidy_escape, text) if "%" in text else text


@dataclass(frozen=True)
class Normalizer:
    """Gives a URL its identity, which is the same for all the spellings of one page."""

    keep_slash: bool = False
    drop_params: frozenset[str] = frozenset()

    def address(self, resolved: str) -> Address:
        scheme, host, path, query = split(resolved)
        fetch_url = scheme + host + (path or "/") + query
        path = _tidy(path)
        if ";" in path:
            # Taking a session id out can leave a dot segment.
            path = ada_url.URL("http://x" + _PATH_SESSION.sub("", path)).pathname
        if not self.keep_slash or path == "/":
            path = path.rstrip("/")
        if query:
            pairs = [pair for pair in _tidy(query[1:]).split("&") if pair and not self._drops(pair)]
            pairs.sort(key=lambda pair: pair.partition("=")[0])
            query = "?" + "&".join(pairs) if pairs else ""
        return Address(scheme + host + path + query, fetch_url, host)

    def has_noise(self, fetch_url: str) -> bool:
        """Whether this spelling carries something that identity drops."""
        _, _, path, query = split(fetch_url)
        return bool(_PATH_SESSION.search(path)) or any(map(self._drops, _tidy(query[1:]).split("&")))

    def _drops(self, pair: str) -> bool:
        return bool(_DROPPED_PARAMS.match(pair)) or unquote(pair.partition("=")[0]) in self.drop_params


def ends_in_slash(fetch_url: str) -> bool:
    return split(fetch_url)[2].endswith("/")


def decoded_forms(url: str) -> set[str]:
    """Return the URL, and what its escapes spell in the encodings of Japanese sites."""
    if "%" not in url:
        return {url}
    return {url, *(unquote(url, encoding) for encoding in ("utf-8", "cp932", "euc_jp"))}


def readable(url: str) -> str:
    """Spell a URL for a person to read: UTF-8 escapes become letters, if they print safely."""

    def decode(run: re.Match[str]) -> str:
        text = unquote(run[0])
        return text if text.isprintable() and "\ufffd" not in text else run[0]

    return _NON_ASCII_ESCAPES.sub(decode, url)


def without_passwords(text: str) -> str:
    return _PASSWORD.sub(r"\1***@", text)


def spread_of(url: str) -> float:
    """Return a number from 0 to 1 that looks random, but is the same for this URL in every run."""
    _, _, path, query = split(url)
    return crc32(f"{path}{query}".encode()) * 2654435761 % 2**32 / 2**32  # the product scatters URLs that are alike
