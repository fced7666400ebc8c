import subprocess
import time
from pathlib import Path

import pytest

from sitecrawler.fleet.schedule import SliceResult, wait_after
from tests.fleet.cluster import PASSWORD
from tests.harness import descendants, free_port, is_alive, query, wait_until
from tests.server import SLACK, Reply, page


def site_of(serve, size):
    return serve({"/": page(*(f"/{n}" for n in range(size - 1))), "/robots.txt": None, "/sitemap.xml": None}, page())


def test_fleet_slices_share_a_worker_and_their_files_can_be_read(serve, crawl, fleet):
    big, small = site_of(serve, 25), site_of(serve, 2)
    (crawl.folder / "seeds.csv").write_text(f"name,url\nSmall,{small.url}\n")
    fleet(
        "add",
        big.url,
        big.url + "/sitemap.xml",
        "--seeds",
        "seeds.csv",
        "--delay",
        "0.2",
        "--every",
        "6h",
        "--refresh",
        "all",
    )
    fleet.worker("--jobs", "1", "--slice", "2")
    fleet.wait_for(big, outcome="finished")
    assert small.log[-1].at < big.log[-1].at
    assert len(big.paths) == 25
    assert min(big.gaps) > 0.2 * SLACK
    found = fleet.status()[big.host]
    assert (found["pages"], found["worker"], found["every_seconds"]) == (25, None, 6 * 3600)
    assert "in 6 h" in fleet("status")
    crawl.db = Path(found["snapshot"])
    crawl.environment["XDG_CACHE_HOME"] = str(crawl.folder)
    assert crawl.json("status")["last_run"]["id"] > 2
    assert crawl.json("search", "title")["total"] == 25
    assert len(list(crawl.db.parent.iterdir())) == 2
    errors = [one["check"] for one in crawl.json("audit")["findings"] if one["severity"] == "error"]
    assert errors == ["broken_seed"]  # its sitemap


def test_fleet_add_updates_and_remove_keeps_the_file(serve, fleet):
    site = site_of(serve, 3)
    fleet("add", site.url, "--delay", "1", "--exclude", "/1$")
    fleet.worker()
    wait_until(lambda: site.log)
    fleet("add", site.url, "--delay", "0")
    fleet.wait_for(site, pages=3)
    fleet("remove", site.host)
    assert fleet.status() == {}
    assert site.host in fleet("remove", site.host, status=2)
    fleet("add", site.url, "--delay", "0")
    assert query(fleet.wait_for(site, pages=3)["snapshot"], "SELECT count(*) FROM runs") == [3]


def test_fleet_waits_out_a_retry_after_and_backs_off_from_a_failing_site(serve, fleet):
    busy = serve({"/": Reply(status=429, headers={"Retry-After": "3600"})})
    broken = serve({"/": Reply(status=404)})
    fleet("add", busy.url, broken.url, "--delay", "0", "--every", "1")
    fleet.worker("--slice", "20")
    fleet.wait_for(busy, outcome="deferred")
    assert "HTTP 404" in fleet.wait_for(broken, outcome="failed")["cause"]
    fleet("add", busy.url, "--delay", "0.1")
    sql = "SELECT lock, extract(epoch FROM scheduled_at - now()) AS wait FROM procrastinate_jobs WHERE status = 'todo'"
    waits = {job["lock"]: job["wait"] for job in fleet.postgres.rows(sql)}
    assert 3500 < waits[busy.host] <= 3600
    assert 10 < waits[broken.host] <= 60


@pytest.mark.parametrize(
    ("outcome", "failures", "wait"),
    [("finished", 3, 500), ("budget", 0, 0), ("failed", 0, 60), ("failed", 3, 480), ("failed", 99, 86400)],
)
def test_fleet_waits(outcome, failures, wait):
    assert wait_after(SliceResult(outcome), every=500, failures=failures) == wait


def test_fleet_worker_publishes_when_stopped_and_shows_no_password(serve, crawl, fleet):
    site = site_of(serve, 200)
    fleet("add", site.url, "--delay", "0.2")
    others = {"PGPASSWORD": "s3cret-for-libpq", "AWS_SECRET_ACCESS_KEY": "s3cret-for-s3"}
    crawl.environment |= others
    secrets = {PASSWORD, *others.values()}

    def shown_by(pid):
        arguments_and_environment = subprocess.check_output(["ps", "eww", str(pid)], text=True)
        return {secret for secret in secrets if secret in arguments_and_environment}

    worker = fleet.worker()
    wait_until(lambda: len(site.paths) > 3)
    (child,) = descendants(worker.pid)
    assert shown_by(worker.pid) == secrets  # we gave them to it, so ps does show an environment
    assert shown_by(child) == set()
    assert fleet.status()[site.host]["worker"].endswith(f":{worker.pid}")
    worker.terminate()
    assert worker.wait(60) == 0
    found = fleet.status()[site.host]
    assert (found["outcome"], found["pages"]) == ("interrupted", len(site.paths))
    assert "s3cret" not in str([fleet.postgres.rows("SELECT * FROM procrastinate_jobs"), fleet.sites()])
    assert not crawl.holders("s3cret")  # the worker's log and the published file
    assert "process lists" in fleet("status", "--database", fleet.postgres.url, status=2)
    assert "password" in fleet("add", f"http://me:pw@{site.host}", status=2)
    for url in (fleet.postgres.url, *(f"postgresql://u:s3c{mark}ret@127.0.0.1/x" for mark in "@/")):
        assert "ret" not in fleet("status", "--database", url, status=2)
    crawl.environment["SITECRAWLER_FLEET_DATABASE"] = fleet.postgres.url.replace(PASSWORD, "s3cret-but-wrong")
    refusal = fleet("worker", status=1)
    assert "authentication failed" in refusal
    assert "s3cret" not in refusal


def test_fleet_children_stop_without_postgresql_and_die_with_their_worker(serve, fleet):
    site = site_of(serve, 1000)
    fleet("add", site.url, "--delay", "0.2")
    worker = fleet.worker("--failover", "9")
    wait_until(lambda: site.paths)
    (child,) = descendants(worker.pid)
    fleet.postgres.stop()
    lost_at = time.time()
    wait_until(lambda: not is_alive(child))
    assert site.log[-1].at < lost_at + 9
    asked = len(site.log)
    fleet.postgres.start()
    wait_until(lambda: len(site.log) > asked, 120)
    (child,) = descendants(worker.pid)
    worker.kill()
    wait_until(lambda: not is_alive(child))
    assert not list(fleet.scratch.iterdir())
    assert "Traceback" not in fleet.log


def test_fleet_names_an_unreachable_database_or_store_and_outlives_a_lost_store(serve, crawl, fleet):
    nowhere = f"postgresql://127.0.0.1:{free_port()}/x"
    for arguments, words in [
        (["status", "--database", nowhere], "can't use PostgreSQL: connection failed"),
        (["worker", "--store", "unmounted"], "can't use the store unmounted: it is not mounted"),
    ]:
        (line,) = fleet(*arguments, status=1).splitlines()
        assert words in line
    waiting, last = fleet("worker", "--database", nowhere, "--failover", "0.2", status=1).splitlines()
    assert "trying again" in waiting
    assert "can't use PostgreSQL: connection failed" in last
    fleet.worker()
    wait_until(lambda: "is ready" in fleet.log)
    fleet.store.rename(crawl.folder / "away")
    site = site_of(serve, 2)
    fleet("add", site.url)
    assert "can't use the store" in fleet.wait_for(site, outcome="failed")["cause"]
    assert not site.log
    (crawl.folder / "away").rename(fleet.store)
    fleet("add", site.url, "--delay", "0")
    fleet.wait_for(site, outcome="finished", pages=2)


def test_fleet_takes_headers_only_from_a_file(serve, crawl, fleet):
    site = site_of(serve, 1)
    refusal = fleet("add", site.url, "--header", "X-Key: s3cret", status=2)
    assert "@FILE" in refusal
    assert "s3cret" not in refusal
    assert fleet.sites() == {}
    (crawl.folder / "headers.txt").write_text("X-Key: s3cret")
    fleet("add", site.url, "--delay", "0", "--header", "@headers.txt")
    fleet.worker()
    assert "s3cret" not in str(fleet.wait_for(site, outcome="finished"))
    assert {hit.headers["X-Key"] for hit in site.log} == {"s3cret"}


def test_fleet_reads_a_sites_own_arguments_and_forgets(serve, crawl, fleet):
    site = serve({"/": page("/tag/x", "/secret", "/kept"), "/secret": page(text="secretword")}, page())
    (crawl.folder / "seeds.csv").write_text(f"url,arguments\n{site.url},exclude=/tag/ delay=0\n")
    fleet("add", "--seeds", "seeds.csv", "--delay", "60")
    fleet.worker()
    before = Path(fleet.wait_for(site, pages=3)["snapshot"])
    assert "fleet forget" in crawl.run("sitecrawler", "forget", before, site.host, status=2).stderr
    assert "erased 1 page" in fleet("forget", site.url + "/secret")
    after = fleet.status()[site.host]
    assert (after["pages"], list(before.parent.iterdir())) == (2, [Path(after["snapshot"])])
    assert b"secretword" not in Path(after["snapshot"]).read_bytes()
    assert "/secret" in fleet("forget", "--list", site.host)
    fleet("add", site.url, "--delay", "1", "--refresh", "all")
    wait_until(lambda: fleet.status()[site.host]["worker"])
    assert "is crawling" in fleet("forget", site.host, status=75)
    fleet.wait_for(site, pages=3)
    assert len(site.hits("/secret")) == 1
