"""Reading response headers."""

import re

from scrapy.http import Headers

_COMPRESSION_MARK = re.compile(r'-(?:gzip|br|zstd|deflate)"$')
_CHALLENGE_MARKS = (b"Cf-Mitigated", b"X-Amzn-Waf-Action", b"X-Vercel-Mitigated")


def header_values(headers: Headers, name: bytes) -> list[bytes]:
    """Return each value of a header. Headers.getlist is too slow for twenty calls a page."""
    return dict.get(headers, name.title()) or []


def header(headers: Headers, name: bytes) -> str | None:
    values = header_values(headers, name)
    return values[-1].decode("latin-1") or None if values else None


def address_header(headers: Headers, name: bytes) -> str | None:
    values = address_headers(headers, name)
    return values[-1] or None if values else None


def address_headers(headers: Headers, name: bytes) -> list[str]:
    return [_as_address(value) for value in header_values(headers, name)]


def _as_address(value: bytes) -> str:
    """Decode an address as browsers do: as UTF-8, or else with its bytes percent-encoded."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return "".join(chr(byte) if byte < 0x80 else f"%{byte:02X}" for byte in value)


def stated_length(headers: Headers) -> int | None:
    text = (header(headers, b"Content-Length") or "").strip()
    return int(text) if text.isascii() and text.isdigit() and len(text) < 18 else None


def is_challenge(headers: Headers) -> bool:
    """Whether Cloudflare, AWS WAF or Vercel marks the response as its test for bots."""
    return any(header(headers, name) in ("challenge", "captcha") for name in _CHALLENGE_MARKS)


def validator(headers: Headers, name: bytes) -> str | None:
    """Return an ETag or Last-Modified, if it can be sent back byte for byte."""
    value = header(headers, name)
    return value if value and value.isascii() and value.isprintable() and len(value) <= 512 else None


def tags_to_match(etag: str) -> str:
    """Return the If-None-Match value. Apache marks a compressed page's ETag, but matches only the unmarked one."""
    plain = _COMPRESSION_MARK.sub('"', etag)
    return etag if plain == etag else f"{etag}, {plain}"
