"""Why a request gave no response, whichever component is the cause."""

import errno
import logging
import os

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError, IgnoreRequest

from sitecrawler.codes import Reason
from sitecrawler.exceptions import CrawlError
from sitecrawler.signals import crawl_failed

logger = logging.getLogger(__name__)

STOPPING = "the crawl is stopping"
PROXY_REFUSAL = "the proxy {} answered HTTP 407: it wants a user name and password, or other ones"
_NO_FILES = {
    errno.EMFILE: "too many open files: raise the limit (ulimit -n, or LimitNOFILE under systemd)",
    errno.ENFILE: "too many open files in the whole system",
}
_DOWNLOAD_ERRORS = {
    exceptions.CannotResolveHostError: Reason.DNS_ERROR,
    exceptions.DownloadTimeoutError: Reason.TIMEOUT,
    exceptions.DownloadCancelledError: Reason.NETWORK_ERROR,
    exceptions.DownloadConnectionRefusedError: Reason.NETWORK_ERROR,
    exceptions.DownloadFailedError: Reason.NETWORK_ERROR,
    exceptions.ResponseDataLossError: Reason.NETWORK_ERROR,
}


class Refused(IgnoreRequest):
    """The manners forbid this request."""

    def __init__(self, reason: Reason, detail: str | None = None, cause: Reason | None = None) -> None:
        super().__init__(f"{reason}: {detail or reason.meaning}")
        self.reason, self.detail, self.cause = reason, detail, cause


class Postponed(IgnoreRequest):
    """Its turn is too far off, or the crawl is stopping."""


class OwnTrouble(Postponed):
    """The cause is on our side, so it says nothing about the page, and the next request would fare no better."""


class Fault(DownloadFailedError):
    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def lack_of_files(error: Exception) -> OwnTrouble | None:
    """Return the trouble if file descriptors have run out. Resolvers and TLS libraries report it as something else."""
    number = getattr(error, "errno", None)
    if number not in _NO_FILES:
        try:
            for end in os.pipe():
                os.close(end)
        except OSError as lack:
            number = lack.errno
    return OwnTrouble(_NO_FILES[number]) if number in _NO_FILES else None


def end_run(crawler: Crawler, trouble: OwnTrouble) -> Exception:
    """Fail the run, and return what to raise. Without a run that is a Fault, so the request does not vanish unseen."""
    if crawler.signals.send_catch_log(crawl_failed, error=CrawlError(str(trouble))):
        return trouble
    return Fault(Reason.NETWORK_ERROR, str(trouble))


def describe(error: BaseException) -> tuple[Reason, str]:
    if isinstance(error, Refused):
        return error.reason, error.detail or error.reason.meaning
    # A server's own bytes may be quoted in the message.
    detail = "".join(c if c.isprintable() else "?" for c in " ".join(str(error).split())[:300])
    if isinstance(error, Fault):
        return error.reason, detail
    for kind, reason in _DOWNLOAD_ERRORS.items():
        if isinstance(error, kind):
            return reason, detail or type(error).__name__
    # What other code says is left to the log, since it could quote a credential.
    if isinstance(error, IgnoreRequest):
        return Reason.IGNORED, Reason.IGNORED.meaning
    return Reason.COMPONENT_ERROR, f"{type(error).__name__}; the log has the traceback"


def log_if_unexpected(error: BaseException, request: Request) -> None:
    """Log a failure that other code has caused. Scrapy leaves that to whoever handles a failed download."""
    reason, _ = describe(error)
    if reason == Reason.COMPONENT_ERROR:
        logger.error("Error processing %s", request, exc_info=error)
    elif reason == Reason.IGNORED:
        logger.debug("Ignored %s: %s", request, error)
