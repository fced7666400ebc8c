"""PostgreSQL goes away and comes back."""

import asyncio
import threading
import time

from sitecrawler.fleet.connection import connected
from sitecrawler.fleet.heartbeat import Heartbeat
from sitecrawler.fleet.registry import Registry
from sitecrawler.fleet.schedule import SliceResult
from tests.harness import descendants, query, wait_until
from tests.server import page


def held_site(serve):
    """Its last page is answered only once the event is set."""
    go_on = threading.Event()
    pages = {"/": page("/1"), "/1": page("/2"), "/2": lambda hit: go_on.wait(120) and page()}
    return serve(pages), go_on


def last_heartbeat(fleet):
    return fleet.postgres.rows("SELECT max(last_heartbeat) AS at FROM procrastinate_workers")[0]["at"]


def with_registry(fleet, work):
    async def run():
        async with connected(fleet.postgres.url) as app:
            await work(Registry(app))

    asyncio.run(run())


def test_fleet_busy_worker_outlives_a_long_outage_and_keeps_its_work(serve, fleet):
    kept, removed = sites = [serve({"/": page(*(f"/{n}" for n in range(999)))}, page()) for _ in range(2)]
    fleet("add", kept.url, removed.url, "--delay", "0.2")
    worker = fleet.worker("--jobs", "2", "--failover", "9")
    wait_until(lambda: all(len(site.paths) > 5 for site in sites))
    fleet.postgres.stop()
    time.sleep(9)
    wait_until(lambda: not descendants(worker.pid))
    asked = len(kept.paths)
    fleet.postgres.start()
    before = last_heartbeat(fleet)
    fleet("remove", removed.host)
    found = fleet.wait_for(kept, outcome="interrupted", failures=0)
    assert found["pages"] >= 5
    wait_until(lambda: len(kept.paths) > asked + 5)
    assert kept.paths.count("/") == 1
    assert last_heartbeat(fleet) > before
    assert fleet.status()[kept.host]["running"]
    assert f"{kept.host} was handed on" not in fleet.log


def test_fleet_publishes_a_slice_that_ended_during_an_outage_even_when_told_to_stop(serve, fleet):
    site, go_on = held_site(serve)
    fleet("add", site.url, "--delay", "0")
    worker = fleet.worker()
    wait_until(lambda: site.hits("/2"))
    fleet.postgres.stop()
    go_on.set()
    wait_until(lambda: not descendants(worker.pid) and "can't use PostgreSQL" in fleet.log)
    worker.terminate()
    time.sleep(3)  # for its own query to fail
    fleet.postgres.start()
    assert worker.wait(60) == 0
    found = fleet.sites()[site.host]
    assert (found["outcome"], found["pages"], found["worker"]) == ("finished", 3, None)


def test_fleet_short_outage_does_not_end_a_slice(serve, fleet):
    site, go_on = held_site(serve)
    fleet("add", site.url, "--delay", "0")
    fleet.worker("--failover", "60")
    wait_until(lambda: site.hits("/2"))
    fleet.postgres.stop()
    fleet.postgres.start()
    before = last_heartbeat(fleet)
    wait_until(lambda: last_heartbeat(fleet) > before, pause=0.2)
    go_on.set()
    assert query(fleet.wait_for(site, pages=3)["snapshot"], "SELECT outcome FROM runs") == ["finished"]


def test_fleet_worker_outlives_outages_at_its_start_and_while_idle(serve, fleet):
    fleet.postgres.stop()
    worker = fleet.worker("--failover", "15")
    wait_until(lambda: "trying again" in fleet.log)
    fleet.postgres.start()
    wait_until(lambda: last_heartbeat(fleet), pause=0.2)
    fleet.postgres.stop()
    wait_until(lambda: fleet.log.count("trying again") == 2)
    fleet.postgres.start()
    wait_until(lambda: "PostgreSQL is back" in fleet.log)
    fleet.postgres.rows("DELETE FROM procrastinate_workers")  # as another worker does that has given it up
    site = serve({"/": page()})
    fleet("add", site.url, "--delay", "0")
    fleet.wait_for(site, outcome="finished")
    fleet.postgres.stop()
    worker.terminate()
    assert worker.wait(60) == 0
    assert "Traceback" not in fleet.log


def test_fleet_status_calls_the_site_of_a_dead_worker_stalled(serve, fleet):
    site, go_on = held_site(serve)
    fleet("add", site.url, "--delay", "0")
    worker = fleet.worker("--failover", "9")
    wait_until(lambda: site.hits("/2"))
    assert " running " in fleet("status")
    worker.kill()
    go_on.set()
    wait_until(lambda: not fleet.status()[site.host]["running"])
    assert " stalled " in fleet("status")


def test_fleet_worker_frees_a_job_that_it_never_heard_of(serve, fleet):
    site = serve({"/": page()})
    fleet.worker()
    wait_until(lambda: last_heartbeat(fleet), pause=0.2)
    fleet.postgres.rows(
        "INSERT INTO procrastinate_jobs (queue_name, task_name, lock, status, worker_id)"
        f" SELECT 'sitecrawler', 'sitecrawler', '{site.host}', 'doing', id FROM procrastinate_workers"
    )
    fleet("add", site.url, "--delay", "0")
    fleet.wait_for(site, outcome="finished")


def test_fleet_silence_during_an_outage_does_not_count(fleet):
    async def work(registry):
        await registry.add("a.example", {}, 60)
        held = await registry.fetch_job(await registry.app.job_manager.register_worker())
        heartbeat = Heartbeat(registry, failover=1)

        async def is_handed_on():
            await heartbeat.beat()
            await heartbeat.hand_on_stalled_jobs()
            return not fleet.postgres.rows(f"SELECT 1 FROM procrastinate_jobs WHERE id = {held[0]}")

        await heartbeat.beat()
        await asyncio.sleep(1.2)  # neither worker gets through
        assert not await is_handed_on()
        async with asyncio.timeout(60):
            while not await is_handed_on():
                await asyncio.sleep(0.05)

    with_registry(fleet, work)


def test_fleet_queries_whose_answers_were_lost_can_be_repeated(fleet):
    async def work(registry):
        await registry.add("a.example", {}, 60)
        assert await registry.take("a.example", 1, "first", 1)
        site = await registry.take("a.example", 1, "first", 1)
        for _ in range(2):
            assert await registry.release(site, 1, SliceResult("failed"), "one.db", 0)
        assert fleet.sites()["a.example"]["failures"] == 1
        await registry.take("a.example", 2, "second", 1)
        assert await registry.release(site, 1, SliceResult("failed"), "one.db", 0)  # or the file would be deleted
        assert not await registry.release(site, 1, SliceResult("failed"), "late.db", 0)
        assert fleet.sites()["a.example"]["worker"] == "second"

    with_registry(fleet, work)
