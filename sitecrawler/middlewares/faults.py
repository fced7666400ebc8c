"""Naming what went wrong with a download, whichever handler made it."""

from scrapy.exceptions import CannotResolveHostError, DownloadFailedError, DownloadTimeoutError

from sitecrawler.middlewares.commons import Refused
from sitecrawler.policy.codes import Reason


class Fault(DownloadFailedError):
    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def describe(error: BaseException) -> tuple[Reason, str]:
    if isinstance(error, Refused):
        return error.reason, error.detail or error.reason.meaning
    # A server's own bytes may be quoted in the message.
    detail = "".join(c if c.isprintable() else "?" for c in " ".join(str(error).split())[:300])
    if isinstance(error, Fault):
        reason = error.reason
    elif isinstance(error, CannotResolveHostError):
        reason = Reason.DNS_ERROR
    else:
        reason = Reason.TIMEOUT if isinstance(error, DownloadTimeoutError) else Reason.NETWORK_ERROR
    return reason, detail or type(error).__name__
