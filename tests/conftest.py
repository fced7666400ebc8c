import os
import shutil
import ssl

import pytest
import trustme
from hypothesis import HealthCheck, settings

from tests.harness import Crawls
from tests.server import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
def proxy(serve, crawl):
    """A site whose pages are keyed by whole URLs, which lets tests use host names."""
    site = serve()
    crawl.environment["http_proxy"] = crawl.environment["https_proxy"] = site.url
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
