"""Judging stored rows again, when the arguments or robots.txt have changed."""

import json
from dataclasses import dataclass

from sitecrawler.codes import Kind, Priority, State
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.contents import Contents
from sitecrawler.frontier.hosts import Hosts, Site
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.frontier.rows import Rows
from sitecrawler.frontier.seedings import Seedings
from sitecrawler.pages.changes import digest_of
from sitecrawler.pages.reading import Reading, Reread, reread
from sitecrawler.params import Params
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.store.database import Database
from sitecrawler.store.runs import RunLog
from sitecrawler.urls import host_of, origin_of


@dataclass
class Review:
    db: Database
    run: RunLog
    params: Params
    reading: Reading
    rows: Rows
    hosts: Hosts
    seedings: Seedings
    robots: RobotsFiles
    queue: Queue
    admission: Admission
    contents: Contents
    records_seedings: bool = True

    def new_sites(self) -> None:
        for site in self.hosts.take_joined():
            if self.records_seedings:
                self.seedings.record(site)
            self._by_arguments(site)
            self._by_reading(site)
            self.queue.wake(site.id)

    def _by_arguments(self, site: Site) -> None:
        now = self.params.sites[site.seed_host].rules
        if (
            now["include"] or now["exclude"] or "folders" in now
        ):  # seeds are exempt from these, and a former seed is not
            seeds = sorted(self.admission.seeds[site.host])
            now = {**now, "seeds": digest_of("\n".join(seeds)).hex()}
        before = json.loads(self.db.value("SELECT rules FROM sites WHERE id = ?", site.id) or "{}")
        if before == now:
            return
        bounds_moved = any(before.get(name) != now[name] for name in ("revisit_min", "revisit_max"))
        for row in self.rows.sweep(site.id, site.host):
            if row.kind == Kind.EXTERNAL and (row.followed or "external" not in self.params.check):
                self.admission.change_kind(row, Kind.PAGE)
                self.run.new_urls += 1
            elif bounds_moved:
                self.queue.recompute(row)
            self.admission.apply(row)
        self.db.execute("UPDATE sites SET rules = ? WHERE id = ?", (json.dumps(now), site.id))
        self.robots.mark_unapplied(site.host)

    def _by_reading(self, site: Site) -> None:
        stored = self.db.value("SELECT reading FROM sites WHERE id = ?", site.id)
        params = self.params.of_site(site.seed_host)
        reading = self.reading.for_site(params.render, params.extract)
        self.db.execute("UPDATE sites SET reading = ? WHERE id = ?", (json.dumps(reading._asdict()), site.id))
        need = reread(Reading(**json.loads(stored)) if stored else None, reading)
        refreshes_all = self.params.refresh == "all"
        if not need and not refreshes_all:
            return
        for row in self.rows.sweep(site.id, site.host, "fetched_at IS NOT NULL OR ready_at IS NOT NULL"):
            if need or reading.may_differ_unseen:
                row.etag = row.last_modified = None
            if need and self.params.directives == "obey":  # what a run that ignored them has stored
                self.contents.restrict(row, row.noindex, row.noarchive)
            is_wanted = refreshes_all or need >= (Reread.CUT_PAGES_NOW if row.truncated else Reread.ALL_NOW)
            if is_wanted and row.ready_at is not None and not self.queue.is_due(row):
                self.queue.now(row)

    def checks(self) -> None:
        """Outside links and assets that earlier runs recorded, when `check` or `exclude` has changed."""
        rules = json.dumps([self.params.stored_arguments[name] for name in ("check", "exclude")])
        if self.params.check:
            if self.db.meta("check_rules") != rules:
                for id in self.db.column("SELECT id FROM resources WHERE kind IN ('external', 'asset')"):
                    row = self.rows.get(id)
                    self.admission.apply(row)
                    self.rows.save(row)
            self.queue.wake_hosts_with_checks()
        self.db.set_meta("check_rules", rules)

    def by_robots(self, file: RobotsFile, rules: Robots) -> None:
        host = host_of(file.origin)
        site = self.hosts.id_of(host)
        if not self.robots.save(file, rules) or site not in self.hosts.sites:
            return
        previous = self.robots.previous_rules(file.origin)
        for row in self.rows.sweep(site, host):
            if origin_of(row.url) != file.origin:
                continue
            is_waiting_seed = row.priority == Priority.FIRST and row.ready_at is not None
            if not is_waiting_seed:  # the middleware refuses a seed, which gives the user a message
                self.admission.apply(row)
            if rules.noindex_line(row.fetch_url):
                if row.digest is not None and self.params.directives == "obey":
                    self.contents.hide(row)
            elif row.noindex and row.state == State.OK and not is_waiting_seed and previous.noindex_line(row.fetch_url):
                self.queue.now(row)
