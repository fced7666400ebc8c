"""Who links to each page."""

from collections import defaultdict
from typing import NamedTuple

from sitecrawler.report.packing import Strings, fair_share
from sitecrawler.store.database import Database

MOST_PER_PAGE, MAX_LINKS = 50, 300_000
_LONGEST_TEXT = 200  # characters


class Links(NamedTuple):
    total: int  # pages that link to this one
    listed: list[tuple[str, str | None]]  # the first of them, each with its link's text

    def packed(self, strings: Strings) -> list[int]:
        return [self.total, *(strings[text] for link in self.listed for text in link)]


class Inbound:
    def __init__(self, db: Database) -> None:
        urls = dict(db.execute("SELECT id, url FROM resources WHERE kind = 'page' AND state != 'skipped'"))
        counts = db.execute("SELECT target, count(*) FROM edges WHERE source != target GROUP BY target")
        totals = {target: total for target, total in counts if target in urls}
        sizes = [min(total, MOST_PER_PAGE) for total in totals.values()]
        share = max(fair_share(sizes, MAX_LINKS), 1)
        self.most = share if share < max(sizes, default=0) else MOST_PER_PAGE
        listed: dict[int, list[tuple[str, str | None]]] = defaultdict(list)
        # A link in a page's own content tells more than one in a menu. Two scans are quicker than a sort.
        for place in ("in_main", "in_main IS NOT 1"):
            sql = f"SELECT source, target, anchor FROM edges WHERE source != target AND {place}"
            for source, target, text in db.execute(sql):
                if target in totals and len(listed[target]) < self.most and source in urls:
                    listed[target].append((urls[source], text and text[:_LONGEST_TEXT]))
        self._links = {urls[target]: Links(total, listed[target]) for target, total in totals.items()}

    def to(self, url: str) -> Links:
        return self._links.get(url) or Links(0, [])
