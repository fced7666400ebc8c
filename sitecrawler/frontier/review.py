"""Judging known rows again, when the arguments, robots.txt or what is known of their families has changed."""

import json
from dataclasses import dataclass

from sitecrawler.codes import Kind, Priority, State
from sitecrawler.families import Affected, Families
from sitecrawler.frontier.admission import Admission
from sitecrawler.frontier.queue import Queue
from sitecrawler.frontier.robots import RobotsFiles
from sitecrawler.health.seedings import Seedings
from sitecrawler.pages import Pages
from sitecrawler.pages.changes import digest_of
from sitecrawler.pages.reading import Reading, Reread, reread
from sitecrawler.params import Params
from sitecrawler.policy.robots import Robots, RobotsFile
from sitecrawler.store.database import Database
from sitecrawler.store.rows import Rows
from sitecrawler.store.runs import RunLog
from sitecrawler.store.sites import Site, Sites
from sitecrawler.urls import host_of, origin_of

_MOVABLE = (Priority.NEW, Priority.DOUBTFUL, Priority.REVISIT)


@dataclass
class Review:
    """Sweeps over the rows that a changed rule may affect."""

    db: Database
    run: RunLog
    rows: Rows
    sites: Sites
    params: Params
    reading: Reading
    robots: RobotsFiles
    pages: Pages
    families: Families
    seedings: Seedings
    queue: Queue
    admission: Admission

    def join(self, host: str, seed_host: str) -> None:
        """Make a host a site of this run, unless it is one."""
        if site := self.sites.join(host, seed_host):
            self.new_site(site)

    def new_site(self, site: Site) -> None:
        """Bring the rows of a site that has joined the run in line with its arguments."""
        self.seedings.record(site)
        self._by_arguments(site)
        self._by_reading(site)
        self.queue.dispatcher.wake(site.id)

    def _by_arguments(self, site: Site) -> None:
        now = self.params.sites[site.seed_host].rules
        if now["include"] or now["exclude"] or "folders" in now:  # seeds are exempt from these, but former ones are not
            seeds = sorted(self.admission.seeds[site.host])
            now = {**now, "seeds": digest_of("\n".join(seeds)).hex()}
        before = json.loads(self.db.value("SELECT rules FROM sites WHERE id = ?", site.id) or "{}")
        if "folders" in now:  # another seed is another visit. Only the same file, with a row less, is a shorter list
            listed_in = self.params.seeds and str(self.params.seeds.resolve())
            unlisted = () if listed_in and listed_in == before.get("listed_in") else before.get("folders", ())
            earlier = {*unlisted, *before.get("earlier_folders", ())} - set(now["folders"])
            now = {**now, "listed_in": listed_in, "earlier_folders": sorted(earlier)}
            self.admission.earlier_folders[site.id] = tuple(earlier)
        if before == now:
            return
        bounds_moved = any(before.get(name) != now[name] for name in ("revisit_min", "revisit_max"))
        for row in self.rows.sweep(site):
            if row.kind == Kind.EXTERNAL and (row.followed or "external" not in self.params.check):
                self.admission.change_kind(row, Kind.PAGE)
            elif bounds_moved:
                self.queue.recompute([row])
            self.admission.apply(row)
        self.db.execute("UPDATE sites SET rules = ? WHERE id = ?", (json.dumps(now), site.id))
        self.robots.mark_unapplied(site.host)

    def _by_reading(self, site: Site) -> None:
        stored = self.db.value("SELECT reading FROM sites WHERE id = ?", site.id)
        reading = self.reading.for_site(site.params)
        self.db.execute("UPDATE sites SET reading = ? WHERE id = ?", (json.dumps(reading._asdict()), site.id))
        before = Reading(**json.loads(stored)) if stored else reading
        need = reread(before, reading)
        refreshes_all = self.params.refresh == "all"
        if not need and not refreshes_all:
            return
        for row in self.rows.sweep(site, "fetched_at IS NOT NULL OR ready_at IS NOT NULL"):
            if need or reading.may_differ_unseen:
                row.drop_validators()
            row.needs_rereading |= row.is_stored and reading.finds_other_content(before)
            if need and self.params.directives == "obey":  # what a run that ignored them has stored
                self.pages.contents.restrict(row, row.noindex, row.noarchive)
            if refreshes_all or need >= (Reread.CUT_PAGES_NOW if row.truncated else Reread.ALL_NOW):
                self.queue.look_at([row])

    def unlisted_sites(self) -> None:
        """Take out the pages of the sites that have left the seeds file. They are asked for again if one returns."""
        for site in self.seedings.drop_unlisted():
            sql = "UPDATE sites SET rules = '{}' WHERE id = ? AND rules != '{}'"
            if self.params.out_of_scope == "remove" and self.db.execute(sql, (site,)).rowcount:
                for row in self.rows.select("SELECT id FROM resources WHERE site = ? AND is_stored", site):
                    self.admission.rule_out(row)

    def checks(self) -> None:
        """Judge the outside links and assets that earlier runs recorded, if `check` or `exclude` has changed."""
        rules = json.dumps([self.params.stored_arguments[name] for name in ("check", "exclude")])
        if self.params.check:
            if self.db.meta("check_rules") != rules:
                for row in self.rows.select("SELECT id FROM resources WHERE kind IN ('external', 'asset')"):
                    self.admission.apply(row)
            self.queue.dispatcher.wake_hosts_with_checks()
        self.db.set_meta("check_rules", rules)

    def by_robots(self, file: RobotsFile, rules: Robots) -> None:
        """Store a robots.txt, and judge its origin's rows by it unless they have been."""
        site = self.sites.by_host.get(host_of(file.origin))
        if not self.robots.save(file, rules) or site is None:
            return
        previous = self.robots.previous_rules(file.origin)
        for row in self.rows.sweep(site):
            if origin_of(row.url) != file.origin:
                continue
            is_waiting_seed = row.priority == Priority.FIRST and row.is_on_queue
            if not is_waiting_seed:  # the middleware refuses a seed, which gives the user a message
                self.admission.apply(row)
            self.pages.contents.refuse(row, None, rules.refusals(row.fetch_url), self.params.directives == "obey")
            if rules.noindex_line(row.fetch_url):
                if row.is_stored and self.params.directives == "obey":
                    self.pages.contents.hide(row)
            elif row.noindex and row.state == State.OK and not is_waiting_seed and previous.noindex_line(row.fetch_url):
                self.queue.now(row)

    def by_families(self, affected: Affected) -> None:
        """Judge the rows again whose families have changed their standing."""
        for row in affected.by_patterns:
            self.admission.apply(row)
            if row.is_on_queue and row.priority in _MOVABLE and self.families.costs.is_heavy(row):
                self.queue.move(row, Priority.HEAVY)
        for row in affected.by_families:
            if row.is_untried:
                self.admission.apply(row)
                if row.state == State.QUEUED and row.priority in _MOVABLE:
                    self.queue.now(row)
            elif not row.is_due_in(self.run):
                self.queue.recompute([row])

    def sample_families(self) -> None:
        """Queue the skipped rows that are due to be tried as samples."""
        for site in list(self.sites.crawled.values()):
            for row in self.families.due_samples(site):
                self.admission.sample(row)
