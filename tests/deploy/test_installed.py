import re
import subprocess
import sys

import pytest

from sitecrawler import __version__
from sitecrawler.params import ARGUMENTS
from tests.harness import ROOT, free_port, query
from tests.server import Reply, page

OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_crawls_outside_the_checkout_with_no_environment(serve, crawl, clone, bare_python, source):
    pip, package = [bare_python, "-m", "pip"], f"git+{clone.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", *OFFLINE, "-w", crawl.folder, clone], check=True, cwd=crawl.folder)
        (package,) = crawl.folder.glob("*.whl")
    subprocess.run([*pip, "install", *OFFLINE, package], check=True, cwd=crawl.folder)
    script = bare_python.with_name("sitecrawler")

    def run(*command, status=0):
        return crawl.finish(crawl.spawn(command, env={}), status)

    site = serve({"/%E6%97%A5": page("/a", title="日本語"), "/a": page()})
    log = run(script, "crawl", site.url + "/日", "--db", crawl.db, "--delay", "0", "-o", "out.jsonl").stderr
    assert str(bare_python.parent.parent) in log
    assert crawl.pages() == {"/%E6%97%A5": "日本語", "/a": "Title"}
    assert "日本語" in (crawl.folder / "out.jsonl").read_text()
    assert run(bare_python, "-m", "sitecrawler", "--version").stdout == f"sitecrawler {__version__}\n"
    assert run(script, "crawl", site.url, "--delay", "soon", status=2).stderr.count("\n") == 1
    shown = run(script, "crawl", "--help").stdout
    assert all(f"--{name.replace('_', '-')} " in shown for name in ARGUMENTS if name != "seed")


@pytest.mark.slow
def test_the_documented_crontab_line_is_silent_when_healthy_and_says_one_thing_when_not(serve, crawl):
    (line,) = re.findall(r"^17 3 \* \* \* (.*sitecrawler crawl.*)", (ROOT / "docs/deploy.md").read_text(), re.M)
    (crawl.folder / ".local").mkdir()
    (crawl.folder / ".local/sitecrawler").symlink_to(sys.prefix)

    def cron(url, status):
        command = line.replace("https://example.com/", url) + " --delay 0"
        environment = {"HOME": str(crawl.folder), "PATH": "/usr/bin:/bin"}
        return crawl.finish(crawl.spawn(["/bin/sh", "-c", command], env=environment), status)

    site = serve({"/": page("/members", "/gone"), "/members": Reply(status=403)})
    healthy = cron(site.url, 0)
    assert healthy.stdout + healthy.stderr == ""
    assert query(crawl.folder / "crawls/example.db", "SELECT outcome FROM runs") == ["finished"]
    (message,) = cron(f"http://127.0.0.1:{free_port()}", 1).stderr.splitlines()
    assert "connection refused" in message


def test_old_history_is_pruned(serve, crawl):
    site = serve({"/": page()})
    for _ in range(2):
        crawl(site)
        crawl.age(50 * 86400)
    runs = "SELECT DISTINCT run FROM fetches UNION SELECT run FROM changes"
    crawl(site)
    assert crawl.sql(runs) == [1, 2, 3]  # its clock may be ahead
    crawl(site)
    assert crawl.sql(runs) == [2, 3, 4]
    crawl(site, keep_history="30d")
    assert crawl.sql("SELECT DISTINCT run FROM fetches") == [3, 4, 5]
    assert set(crawl.pages()) == {"/"}
