"""Keeps a resting host's requests in the scheduler.

Asleep in the downloader they would use up CONCURRENT_REQUESTS and hold up every other host.
"""

from collections import Counter

from scrapy import Request
from scrapy.pqueues import DownloaderAwarePriorityQueue

from sitecrawler import clock
from sitecrawler.download.paces import HostPaces
from sitecrawler.download.state import RequestState, web_host
from sitecrawler.urls import name_of


class FairQueue(DownloaderAwarePriorityQueue):
    def push(self, request: Request) -> None:
        host = web_host(request)
        if host and host != name_of(host) and name_of(host) not in self.crawler.settings["DOWNLOAD_SLOTS"]:
            request.meta.setdefault("download_slot", host)  # another port is another site
        super().push(request)

    def pop(self) -> Request | None:
        held = {slot: self.pqueues.pop(slot) for slot in self._full_slots() if slot in self.pqueues}
        try:
            return super().pop()
        finally:
            self.pqueues.update(held)

    def _full_slots(self) -> set[str]:
        paces, downloader = HostPaces.of(self.crawler), self.crawler.engine.downloader
        taken: Counter[str] = Counter()
        full = set()
        for request in downloader.active:
            if host := web_host(request):
                slot, pace = downloader.get_slot_key(request), paces.get(host)
                taken[slot] += 1
                is_asleep = RequestState.of(request).started_at is None and pace.ready_at() > clock.now()
                if is_asleep or taken[slot] >= pace.concurrency:
                    full.add(slot)
        return full
