"""What a fetch means for its row. The next fetch time is a function of the outcome."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from sitecrawler.items import Chain, Visit
from sitecrawler.policy.codes import GONE_STATUSES, SITEMAP_KINDS, Kind, Priority, Reason, State
from sitecrawler.policy.urls import Address, host_of, origin_of
from sitecrawler.store.admission import Admission
from sitecrawler.store.answers import Answers
from sitecrawler.store.contents import Contents
from sitecrawler.store.context import Context
from sitecrawler.store.discovery import Discovery
from sitecrawler.store.listings import GUESSED_SITEMAP, Listings
from sitecrawler.store.redirects import Redirects
from sitecrawler.store.rows import Row
from sitecrawler.store.schedule import Schedule

TRIES = 3


@dataclass(frozen=True)
class Result:
    row: Row
    is_final: bool = False  # its first final answer in this run
    seeds: tuple[str, ...] = ()  # those that this settles
    seed_failure: str | None = None


@dataclass
class Results:
    context: Context
    admission: Admission
    answers: Answers
    contents: Contents
    discovery: Discovery
    listings: Listings
    redirects: Redirects
    schedule: Schedule

    def __post_init__(self) -> None:
        self._tries: Counter[int] = Counter()
        self._refused: dict[int, set[int]] = defaultdict(set)  # stored pages, by site

    def record(self, visit: Visit, addresses: Mapping[str, Address]) -> Result:
        context = self.context
        row = context.rows.get(visit.job.id)
        chain = self.redirects.chains.pop(row.id, None) or Chain()
        was_settled = row.fetched_run == context.run and row.state == State.OK
        if visit.requested:
            self._log(visit)
        if visit.error == Reason.ROBOTS_UNAVAILABLE and row.kind in (Kind.PAGE, *SITEMAP_KINDS):
            return Result(row, False, chain.seeds, visit.detail)
        seeds, failure = chain.seeds, None
        if self._is_asked_again(row, visit):
            if chain != Chain():
                self.redirects.chains[row.id] = chain
            context.rows.save(row)
            return Result(row)
        self._tries.pop(row.id, None)
        if visit.error in (Reason.ROBOTS_TXT, Reason.PRIVATE_ADDRESS):
            self.admission.block(row, visit.error)
            failure = visit.error.meaning
        elif visit.redirect and visit.redirect.target:
            address = addresses[visit.redirect.target]
            next_chain = self.redirects.step(row, chain, visit.redirect, address)
            if next_chain and address.url == row.url:
                self.redirects.respell(row, next_chain, address)
                context.rows.save(row)
                return Result(row)
            seeds, failure = self._redirected(row, visit, address, chain, next_chain)
        elif visit.status and (200 <= visit.status < 300 or (visit.status == 304 and visit.job.is_conditional)):
            self.answers.take(row, visit, addresses)
        else:
            self._failed(row, visit, Reason.BAD_REDIRECT if visit.redirect else visit.error or Reason.HTTP_ERROR)
            failure = Reason.BAD_REDIRECT.meaning if visit.redirect else visit.cause
        if visit.requested:
            self._note_answer(row, visit)
        context.rows.save(row)
        self._open_listings(row, bool(chain.seeds))
        return Result(row, visit.requested and not was_settled, seeds, failure)

    def _log(self, visit: Visit) -> None:
        context = self.context
        context.tally["fetched"] += 1
        context.db.execute(
            "INSERT INTO fetch_log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (context.run, visit.job.id, visit.at, visit.status, visit.error and visit.cause, visit.size, visit.seconds),
        )

    def _is_asked_again(self, row: Row, visit: Visit) -> bool:
        if visit.may_pass and self._tries[row.id] + 1 < TRIES:
            self._tries[row.id] += 1
            self.schedule.retry(row)
            return True
        is_dead_end = visit.status in GONE_STATUSES or visit.error == Reason.ROBOTS_TXT
        if is_dead_end and row.other_spelling and self.admission.allows(row.other_spelling) is not False:
            self.discovery.try_other_spelling(row)
            return True
        if is_dead_end and row.fetch_url != visit.job.fetch_url:  # a better spelling came meanwhile
            self.schedule.now(row, Priority.FIRST)
            return True
        return False

    def _note_answer(self, row: Row, visit: Visit) -> None:
        row.fetched_at, row.fetched_run, row.status = visit.at, self.context.run, visit.status
        if visit.status != 304:
            row.content_type, row.bytes, row.truncated = visit.content_type, visit.size, visit.truncated
        if not visit.redirect:
            row.redirect_to = None
        if row.reason and row.url != origin_of(row.url) + GUESSED_SITEMAP:
            self.context.tally[f"reason/{row.reason}"] += 1

    def _redirected(
        self, row: Row, visit: Visit, address: Address, chain: Chain, next_chain: Chain | None
    ) -> tuple[tuple[str, ...], str | None]:
        """Returns the seeds that end here, and why they failed if they did."""
        moved = row.redirect_to not in (None, address.url)
        row.redirect_to = address.url
        if next_chain is None:
            self._failed(row, visit, Reason.REDIRECT_LOOP)
            return chain.seeds, Reason.REDIRECT_LOOP.meaning
        goes_on, target = self.redirects.follow(row, next_chain, address)
        row.state, row.reason, row.failures, row.hops = State.REDIRECT, None, 0, 0
        self.contents.remove(row, "moved")
        self.answers.schedule_revisit(row, moved)
        if not chain.seeds or target is None:
            return (), None
        if address.host != host_of(row.url) and target.site not in self.context.sites:
            return chain.seeds, f"it redirects to another site; to crawl that, use seed={address.fetch_url}"
        if goes_on:
            return (), None
        worked = target.state in (State.OK, State.REDIRECT)
        return (chain.seeds, None if worked else f"it redirects to {address.fetch_url}, which is {target.state}")

    def _failed(self, row: Row, visit: Visit, reason: Reason) -> None:
        state = State.GONE if visit.status in GONE_STATUSES else State.FAILED
        row.failures = row.failures + 1 if row.state == state else 1
        row.state, row.reason, row.hops, row.hint, row.vouched = state, reason, 0, None, False
        revisit = self.schedule.revisit
        if state == State.GONE or visit.redirect:
            row.reason = None if state == State.GONE else reason
            self.contents.remove(row)
            self.discovery.set_edges(row, {})
            self.discovery.take_attachments(row, (), ())
            self.listings.close_listing(row)
            self.schedule.later(row, revisit.while_absent(row.failures))
        else:
            self.schedule.later(row, revisit.after_failures(row.failures))
        if visit.status in (401, 403) and row.digest is not None:
            self._refused[row.site].add(row.id)

    def _open_listings(self, row: Row, is_seed: bool) -> None:
        site = self.context.sites.get(row.site)
        is_reseeded = site is not None and site.host != site.seed_host
        if row.kind == Kind.PAGE and (is_seed or is_reseeded) and row.state in (State.OK, State.BLOCKED):
            self.listings.open_origin(row)
            if is_seed:
                self.listings.want_feeds_of(row)

    def count_refusals(self, site: int) -> None:
        """Call at the end of a run in which the rest of this site worked."""
        for id in self._refused.pop(site, ()):
            row = self.context.rows.get(id)
            if row.status in (401, 403):
                row.refusals += 1
                if row.refusals >= 2:
                    self.contents.remove(row)
                self.context.rows.save(row)
