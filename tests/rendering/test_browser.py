import os
import signal
import subprocess

import pytest

from tests.harness import descendants, is_alive, wait_until
from tests.server import Reply, page

STALLS = page("/next", head='<script src="/stall.js"></script>')


def start_stalled(serve, crawl):
    site = serve({"/": STALLS, "/stall.js": Reply(wait=600), "/next": "<script>document.title = 'Fine'</script>"})
    process = crawl.start(site, "-s", "SITECRAWLER_RENDER_TIMEOUT=600", render="always", concurrency=2)
    wait_until(lambda: site.hits("/stall.js"))
    return site, process, descendants(process.pid)


def command_of(pid):
    return subprocess.run(["ps", "-wwo", "args=", "-p", str(pid)], capture_output=True, text=True).stdout


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_browser_outlives_the_crawl(serve, crawl, chromium, send, stop):
    _, process, family = start_stalled(serve, crawl)
    assert len(family) > 3
    send(process.pid, stop)
    crawl.finish(process, -stop if stop == signal.SIGKILL else 130)
    wait_until(lambda: not any(map(is_alive, family)))
    assert crawl.urls() == {"/": "queued"}


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
def test_after_a_crash_the_raw_html_is_used_and_the_crawl_goes_on(serve, crawl, chromium, victim):
    site, process, family = start_stalled(serve, crawl)
    for pid in [pid for pid in family if victim in command_of(pid)]:
        os.kill(pid, signal.SIGKILL)
    site.closed.set()  # which ends the stall
    crawl.finish(process)
    assert crawl.urls("reason") == {"/": "render_failed", "/next": None}
    assert crawl.pages() == {"/": "Title", "/next": "Fine"}


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGSTOP], ids=["dies", "freezes"])
def test_the_rendered_copy_stays_when_the_browser_fails(serve, crawl, chromium, blow):
    script = Reply("document.write('Rendered words')", type="text/javascript")
    site = serve({"/": '<body><script src="/app.js"></script>', "/app.js": script})
    crawl(site, render="always")
    site.pages["/app.js"] = Reply(wait=600)
    process = crawl.start(site, "-s", "SITECRAWLER_RENDER_TIMEOUT=8", render="always")
    wait_until(lambda: len(site.hits("/app.js")) == 2)
    victims = [pid for pid in descendants(process.pid) if "--remote-debugging-pipe" in command_of(pid)]
    for pid in victims:
        os.kill(pid, blow)
    site.closed.set()
    crawl.finish(process)
    assert crawl.urls("reason")["/"] in ("render_failed", "render_timeout")
    assert (crawl.pages("text"), crawl.changes()) == ({"/": "Rendered words"}, {})
    wait_until(lambda: not any(map(is_alive, victims)))


def test_a_missing_browser_or_extra_gets_one_line_and_the_default_needs_neither(serve, crawl):
    site = serve({"/": page()})
    (line,) = crawl(site, "-s", "SITECRAWLER_BROWSER=/no/chromium", render="auto", status=2).splitlines()
    assert "apt install chromium" in line
    (crawl.folder / "sitecustomize.py").write_text("import sys; sys.modules['playwright'] = None")
    crawl.environment["PYTHONPATH"] += f":{crawl.folder}"
    (line,) = crawl(site, render="auto", status=2).splitlines()
    assert "pip install '.[render]'" in line
    assert not site.log
    crawl(site)
