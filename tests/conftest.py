import compileall
import gc
import os
import shutil
import signal
import ssl
import sys

import pytest
import trustme
from hypothesis import HealthCheck, settings

from tests.harness import ROOT, Crawls
from tests.server import Site, page
from tests.simulation import Simulation

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SLOW_FIXTURES = {"fleet", "chromium", "scrapyd", "bare_python"}


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each process would compile the package again, and each worker the tests."""
    sys.dont_write_bytecode = False
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would our children
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(ROOT / "sitecrawler", quiet=1)


def pytest_itemcollected(item):
    if SLOW_FIXTURES.intersection(item.fixturenames):
        item.add_marker("slow")


def pytest_collection_finish():
    """The test servers run in this process, and would note a request late while all this is being collected."""
    gc.freeze()


@pytest.fixture
def serve():
    sites = []

    def start(*args, **more):
        sites.append(Site(*args, **more))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def crawl(tmp_path):
    crawls = Crawls(tmp_path)
    yield crawls
    crawls.close()


@pytest.fixture
def sim(tmp_path):
    return Simulation(tmp_path)


@pytest.fixture
def proxy(serve, crawl):
    """A site whose pages are keyed by whole URLs, which lets tests use host names."""
    site = serve()
    crawl.environment["http_proxy"] = crawl.environment["https_proxy"] = site.url
    return site


RESOLVER = """
import socket

real, asked = socket.getaddrinfo, set()

def getaddrinfo(host, *args, **more):
    is_first = host not in asked
    asked.add(host)
    if host in ("127.0.0.1", "inner.test") or (host == "fickle.test" and not is_first):
        return real("127.0.0.1", *args, **more)
    raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

socket.getaddrinfo = getaddrinfo
"""


@pytest.fixture
def inner(serve, proxy, crawl):
    """A private server that the proxy does not cover, so only the crawler's own guard keeps it away.

    `urls` are its address, a name for it, and a name that resolves to it only from the second lookup on.
    """
    site, names = serve(fallback=page()), ("127.0.0.1", "inner.test", "fickle.test")
    site.urls = [site.url.replace("127.0.0.1", name) for name in names]
    (crawl.folder / "resolver").mkdir()
    (crawl.folder / "resolver/sitecustomize.py").write_text(RESOLVER)
    crawl.environment["PYTHONPATH"] += f"{os.pathsep}{crawl.folder / 'resolver'}"
    crawl.environment["no_proxy"] = ",".join(names)
    return site


@pytest.fixture
def tls(crawl, tmp_path):
    """A server's TLS context that the crawler trusts."""
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    crawl.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    return context


@pytest.fixture(scope="session")
def needs():
    def check(found, advice):
        if not found:
            (pytest.fail if os.environ.get("SITECRAWLER_TESTS_MUST_RUN") else pytest.skip)(advice)
        return found

    return check


@pytest.fixture(scope="session")
def chromium(needs):
    return needs(shutil.which("chromium"), "no browser: install chromium (on Debian, apt install chromium)")
