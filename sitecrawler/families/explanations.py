"""The families of URLs that are left alone, and the evidence against each."""

from collections import Counter
from typing import Any

from sitecrawler.codes import Reason
from sitecrawler.families.fruitless import Family, describe_evidence
from sitecrawler.families.shapes import REPETITION_LIMIT, describe_trap, most_repeats
from sitecrawler.families.yields import load_families
from sitecrawler.store.database import Database


def skipped_families(db: Database) -> list[dict[str, Any]]:
    """List the families whose members are skipped, the largest first."""
    left: dict[int, list[Family]] = {}
    counts: Counter[tuple[str, str, str, str]] = Counter()
    for site, host, url, reason in db.execute(
        "SELECT site, host, url, reason FROM resources JOIN sites s ON s.id = site WHERE reason IN (?, ?)",
        (Reason.TRAP, Reason.FRUITLESS),
    ):
        if site not in left:
            left[site] = _left(db, site)
        counts[host, reason, *_family_and_evidence(url, reason, left[site])] += 1
    names = ("host", "reason", "family", "evidence", "skipped")
    return [dict(zip(names, (*key, count), strict=True)) for key, count in counts.most_common()]


def family_and_evidence(db: Database, site: int, url: str, reason: str) -> tuple[str, str]:
    return _family_and_evidence(url, reason, _left(db, site))


def _left(db: Database, site: int) -> list[Family]:
    return [family for family in load_families(db, site) if family.left_at is not None]


def _family_and_evidence(url: str, reason: str, left: list[Family]) -> tuple[str, str]:
    for family in left if reason == Reason.FRUITLESS else ():
        if family.covers(url):
            return family.name, describe_evidence(family.evidence)
    if most_repeats(url) > 1:
        return describe_trap(url), "its path repeats itself"
    return describe_trap(url), f"up to {REPETITION_LIMIT} pages in a row said nothing new"
