"""libcurl's errors, as our reasons."""

import os
import re

import pycurl
from scrapy.exceptions import CannotResolveHostError, DownloadTimeoutError

from sitecrawler.codes import Reason
from sitecrawler.download.faults import PROXY_REFUSAL, Fault, OwnTrouble, lack_of_files

_E_HTTP2_STREAM, _E_PROXY, _E_TOO_LARGE = 92, 97, 100  # pycurl has no names for these
_HTTP2 = (pycurl.E_HTTP2, _E_HTTP2_STREAM)
# A folder of certificates is read during the handshake.
_READS_CERTIFICATES = (pycurl.E_SSL_CACERT_BADFILE, pycurl.E_PEER_FAILED_VERIFICATION)
_MALFORMED = (
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_FTP_WEIRD_SERVER_REPLY,
    pycurl.E_BAD_CONTENT_ENCODING,
    _E_TOO_LARGE,
)
_NO_ISSUER = (
    "bad certificate: the server left out an intermediate certificate, "
    "or its authority is a private one that SSL_CERT_FILE must name"
)


class ConnectionSpoilt(Fault):
    """A reused or HTTP/2 connection failed, where a new HTTP/1.1 connection may well work."""

    def __init__(self, detail: str = "the server hung up") -> None:
        super().__init__(Reason.NETWORK_ERROR, detail)


class BadLength(Fault):
    """libcurl refuses a Content-Length that is no number. Browsers read until the server closes."""

    def __init__(self) -> None:
        super().__init__(Reason.BAD_RESPONSE, "invalid or conflicting Content-Length")


def translated(error: pycurl.error, curl: pycurl.Curl, peer: str, has_head: bool) -> Exception:
    """Return the exception for a libcurl error. `peer` is the site's or the proxy's name and port."""
    code, message = error.args
    tunnel = curl.getinfo(pycurl.HTTP_CONNECTCODE)
    if tunnel == 407:
        return OwnTrouble(PROXY_REFUSAL.format(peer))
    if code == _E_PROXY and re.search("rejected by the SOCKS5|authentication", message):
        return OwnTrouble(f"the proxy {peer} wants a user name and password, or other ones ({message})")
    if tunnel >= 300:
        return Fault(Reason.NETWORK_ERROR, f"the proxy answered HTTP {tunnel}")
    if code in _READS_CERTIFICATES and (trouble := lack_of_files(error)):
        return trouble
    if code == pycurl.E_SSL_CACERT_BADFILE:
        return OwnTrouble(f"can't read the trusted certificates; check SSL_CERT_FILE ({message})")
    if code == pycurl.E_PEER_FAILED_VERIFICATION:
        lacks_issuer = "unable to get local issuer" in message
        return Fault(Reason.TLS_ERROR, _NO_ISSUER if lacks_issuer else f"bad certificate: {message.split(': ', 1)[-1]}")
    if code == pycurl.E_SSL_CONNECT_ERROR:
        return Fault(Reason.TLS_ERROR, message)
    if code == pycurl.E_COULDNT_CONNECT:
        number = curl.getinfo(pycurl.OS_ERRNO)
        return Fault(
            Reason.NETWORK_ERROR, f"can't connect to {peer}: {os.strerror(number).lower() if number else message}"
        )
    if code in (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_COULDNT_RESOLVE_PROXY):
        return CannotResolveHostError(message)
    if code == pycurl.E_OPERATION_TIMEDOUT:
        return DownloadTimeoutError(message)
    if code in _HTTP2:
        return ConnectionSpoilt(message)
    if code == pycurl.E_URL_MALFORMAT:
        return Fault(Reason.NETWORK_ERROR, message)
    if "Invalid Content-Length" in message:
        return BadLength()
    if not has_head and curl.getinfo(pycurl.NUM_CONNECTS) == 0:
        return ConnectionSpoilt()  # as when the last answer's surplus bytes come first
    if code in _MALFORMED or "Too large response headers" in message:
        return Fault(Reason.BAD_RESPONSE, "the answer is not HTTP" if "HTTP/0.9" in message else message)
    if has_head:
        return Fault(Reason.NETWORK_ERROR, "the body broke off")
    return Fault(Reason.NETWORK_ERROR, "the server hung up" if code == pycurl.E_GOT_NOTHING else message)
