import shutil
import ssl
import subprocess
from contextlib import closing

import certifi
import pytest
import trustme

from sitecrawler.handler.options import roots
from tests.harness import free_port, is_listening, wait_until
from tests.relay import Relay
from tests.server import Raw, page, prose
from tests.sloppy import FORMS


@pytest.fixture
def authority(crawl):
    made = trustme.CA()
    made.cert_pem.write_to_path(crawl.folder / "ca.pem")
    crawl.environment["SSL_CERT_FILE"] = str(crawl.folder / "ca.pem")
    return made


def presenting(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


def test_certifi_stands_in_where_the_system_has_no_roots(monkeypatch, tmp_path):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    nothing = ssl.get_default_verify_paths()._replace(cafile=None, capath=None)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: nothing)
    assert roots() == (certifi.where(), None)


def test_a_missing_intermediate_is_named(serve, crawl, authority):
    intermediate = authority.create_child_ca()
    certificate = intermediate.issue_cert("127.0.0.1")
    crawl(serve({"/": page()}, tls=presenting(certificate)))
    del certificate.cert_chain_pems[1:]
    certificate.private_key_and_cert_chain_pem = trustme.Blob(
        certificate.private_key_pem.bytes() + certificate.cert_chain_pems[0].bytes()
    )
    site = serve({"/": page()}, tls=presenting(certificate))
    assert "left out an intermediate certificate" in crawl(site, status=1)
    intermediate.cert_pem.write_to_path(crawl.folder / "ca.pem", append=True)
    crawl(site, refresh="all")
    assert site.paths == ["/"]


def test_a_certificate_for_another_name_is_refused(serve, crawl, authority):
    site = serve({"/": page()}, tls=presenting(authority.issue_cert("other.test")))
    assert "bad certificate" in crawl(site, status=1)
    assert not site.log


def test_trusted_certificates_that_cannot_be_read_are_our_own_trouble(serve, crawl, tls):
    (crawl.folder / "ca.pem").write_text("no certificate")
    assert "check SSL_CERT_FILE" in crawl(serve({"/": page()}, tls=tls), status=1)
    assert crawl.urls() == {"/": "queued"}


def test_an_older_cipher_and_an_end_without_close_notify(serve, crawl, tls):
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    tls.set_ciphers("ECDHE-ECDSA-AES128-SHA")
    short = Raw([FORMS["two-types"][:-3]])
    crawl(serve({"/": page("/closed", "/short"), "/closed": Raw([FORMS["ends-by-closing"]]), "/short": short}, tls=tls))
    assert crawl.pages("text")["/closed"] == "hello"
    assert crawl.urls("reason", "state = 'failed'") == {"/short": "network_error"}


def test_a_mistyped_file_of_certificates_is_an_error(serve, crawl, tls):
    crawl.environment["SSL_CERT_FILE"] += ".typo"
    assert "check SSL_CERT_FILE" in crawl(serve({"/": page()}, tls=tls), status=1)


@pytest.fixture
def nginx(crawl, authority, needs):
    """Starts nginx with HTTP/2 and so many pages. Its log has each request's protocol and connection."""
    program = needs(shutil.which("nginx") or shutil.which("/usr/sbin/nginx"), "no nginx: apt install nginx-light")

    def start(pages, keepalive_requests):
        folder, port, paths = crawl.folder, free_port(), [f"/{n}.html" for n in range(pages)]
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        for path in paths:
            (folder / path[1:]).write_text(page(text="x " * 50_000 if path == "/3.html" else prose(path)))
        (folder / "index.html").write_text(page(*paths))
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {} http {"
            + "log_format own '$server_protocol $connection'; access_log log own;"
            + "".join(f"{kind}_temp_path temp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
            + f"server {{ listen 127.0.0.1:{port} ssl http2; root {folder}; keepalive_requests {keepalive_requests};"
            + "ssl_certificate server.pem; ssl_certificate_key server.pem; } }"
        )
        crawl.spawn([program, "-p", folder, "-c", "nginx.conf", "-e", "errors"], stderr=subprocess.DEVNULL)
        wait_until(lambda: is_listening(port))
        return port

    return start


def test_http2_goes_on_after_each_routine_goaway(crawl, nginx):
    crawl(f"https://127.0.0.1:{nginx(500, keepalive_requests=100)}/", concurrency=32, max_bytes="20KB")
    assert len(crawl.pages()) == 501
    assert crawl.sql("SELECT error FROM fetches WHERE error IS NOT NULL") == []
    log = [line.split() for line in (crawl.folder / "log").read_text().splitlines()]
    assert len({connection for _, connection in log}) < 200
    assert sum(protocol == "HTTP/2.0" for protocol, _ in log) > 300


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_connection_that_falls_silent_is_not_used_again(crawl, nginx, concurrency):
    with closing(Relay(nginx(40, keepalive_requests=1000), first_falls_silent_after=8000)) as relay:
        crawl(f"https://127.0.0.1:{relay.port}/", "-s", "DOWNLOAD_TIMEOUT=2", concurrency=concurrency, delay=0.02)
    assert len(crawl.pages()) == 41
    assert 1 <= len(crawl.sql("SELECT 1 FROM fetches WHERE error LIKE 'timeout%'")) <= concurrency
