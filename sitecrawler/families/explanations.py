"""The families of URLs that are left alone, and the evidence against each."""

from collections import Counter
from typing import Any

from sitecrawler.codes import Reason
from sitecrawler.families.family import Family
from sitecrawler.families.learning import load_families
from sitecrawler.families.loops import most_repeats
from sitecrawler.families.templates import template_of
from sitecrawler.store.database import Database
from sitecrawler.urls import split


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
        counts[host, reason, *_family_and_evidence(url, left[site])] += 1
    names = ("host", "reason", "family", "evidence", "skipped")
    return [dict(zip(names, (*key, count), strict=True)) for key, count in counts.most_common()]


def family_and_evidence(db: Database, site: int, url: str) -> tuple[str, str]:
    return _family_and_evidence(url, _left(db, site))


def _left(db: Database, site: int) -> list[Family]:
    return [family for family in load_families(db, site) if family.is_left]


def _family_and_evidence(url: str, left: list[Family]) -> tuple[str, str]:
    if most_repeats(url) > 2:
        return f"/{split(url)[2].split('/')[1]}/… (repeating path)", "its path repeats itself"
    for family in sorted(left, key=lambda one: one.is_wide != ("&" in url)):  # so a crowd of filters is named once
        if family.covers(url):
            return family.name, family.describe_evidence()
    return template_of(url).name, "it only repeats known pages"
