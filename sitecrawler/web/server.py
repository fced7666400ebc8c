"""Taking a port, and running the application on it."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from waitress.server import create_server

from sitecrawler.exceptions import CrawlError
from sitecrawler.web.app import create_app
from sitecrawler.web.live import LiveSearch
from sitecrawler.web.page import Owner

logger = logging.getLogger(__name__)

_FIRST_REFRESH = 5.0  # seconds that the port stays closed for it, at most


def run(live: LiveSearch, owner: Owner, host: str, port: int) -> None:
    """Serve until a signal ends the process."""
    with _explained(host, port):
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    live.start(_FIRST_REFRESH)
    with _explained(host, port):
        server = create_server(
            create_app(live, owner),
            sockets=[listener],
            ident="sitecrawler",
            max_request_body_size=4096,
            channel_timeout=30,
        )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns at each request that waits for a thread
    logger.info("serving http://%s:%d/", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
    server.run()


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except (OSError, UnicodeError) as error:
        raise CrawlError(f"can't listen on port {port} of {host}: {getattr(error, 'strerror', error)}") from None
