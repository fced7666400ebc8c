import json
import subprocess
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from sitecrawler import __version__
from tests.harness import clean_environment, free_port, query, wait_until
from tests.server import Reply, in_turn, page


class Scrapyd:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        folder.mkdir()
        (folder / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {self.port}\npoll_interval = 0.2\n")

    def call(self, name, **form):
        data = urlencode(form).encode() if form else None
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self.port}/{name}.json", data) as answer:
            found = json.load(answer)
        assert found["status"] == "ok", found
        return found

    def is_up(self):
        with suppress(OSError):
            return self.call("daemonstatus")

    def schedule(self, seed, **arguments):
        return self.call("schedule", project="sitecrawler", spider="site", seed=seed, delay=0, **arguments)["jobid"]

    def log_of_finished(self, job):
        wait_until(lambda: job in [done["id"] for done in self.call("listjobs")["finished"]])
        return (self.folder / f"logs/sitecrawler/site/{job}.log").read_text()

    def database(self, site):
        return self.folder / "data" / f"{site.host.replace(':', '_')}.db"


@pytest.fixture
def scrapyd(crawl, clone, bare_python):
    server = Scrapyd(crawl.folder / "scrapyd")
    environment = clean_environment(PYTHONPATH="", SITECRAWLER_DATA_DIR=server.folder / "data", HOME=crawl.folder)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    crawl.spawn([bare_python, "-m", "scrapyd"], cwd=server.folder, env=environment, **quiet)
    wait_until(server.is_up)
    (crawl.folder / ".scrapy.cfg").write_text(f"[deploy:test]\nurl = http://127.0.0.1:{server.port}/\n")
    deploy = [bare_python, "-m", "scrapyd_client.deploy", "test"]
    assert json.loads(crawl.finish(crawl.spawn(deploy, cwd=clone, env=environment)).stdout)["spiders"] == 1
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""
    return server


def test_rendering_works_from_the_egg(serve, chromium, scrapyd):
    site = serve({"/": "<script>document.title = 'Rendered'</script>"})
    scrapyd.log_of_finished(scrapyd.schedule(site.url, render="auto"))
    assert query(scrapyd.database(site), "SELECT title FROM pages") == ["Rendered"]


def test_deploy_schedule_cancel_and_resume(serve, scrapyd):
    large = page(title="日本語", text="<i>large enough for the parser's child process</i>" * 5000)
    site = serve({"/%E6%97%A5%E6%9C%AC": large})
    log = scrapyd.log_of_finished(scrapyd.schedule(site.url + "/日本"))
    assert query(scrapyd.database(site), "SELECT title FROM pages") == ["日本語"]
    for fact in (f"sitecrawler {__version__}", ".egg/sitecrawler", str(scrapyd.database(site))):
        assert fact in log

    site = serve({"/": page("/a", "/stall"), "/a": page(), "/stall": in_turn(Reply(wait=600), page())})
    job = scrapyd.schedule(site.url, setting="DOWNLOAD_TIMEOUT=600")
    wait_until(lambda: site.hits("/stall"))
    assert "another crawl is using" in scrapyd.log_of_finished(scrapyd.schedule(site.url))
    scrapyd.call("cancel", project="sitecrawler", job=job)
    scrapyd.log_of_finished(job)
    scrapyd.log_of_finished(scrapyd.schedule(site.url))
    assert query(scrapyd.database(site), "SELECT outcome FROM runs") == ["interrupted", "finished"]
    assert site.paths == ["/", "/a", "/stall", "/", "/stall"]


def test_a_mistyped_argument_is_in_the_jobs_log(serve, scrapyd):
    site = serve({"/": page()})
    assert "unknown argument 'max_dpeth'" in scrapyd.log_of_finished(scrapyd.schedule(site.url, max_dpeth=1))
    assert not site.log
