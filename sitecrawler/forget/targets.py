"""Targets as people type them."""

import re

from sitecrawler.exceptions import BadArgument
from sitecrawler.params.seeds import parse_seed
from sitecrawler.policy.forgotten import Target
from sitecrawler.store.database import Database
from sitecrawler.store.runs import stored_normalizer
from sitecrawler.urls import Normalizer, split, without_passwords

_EXPECTED = "expected a host (example.com), a URL, or a prefix (example.com/~taro/*)"


def parse_target(db: Database, text: str) -> Target:
    text = text.strip()
    stem, is_prefix = text.removesuffix("*"), text.endswith("*")
    is_bare = not re.match(r"https?://", stem, re.IGNORECASE)
    # A name without a dot, as on an intranet, may as well be a slip of the hand.
    is_known = is_bare and db.value("SELECT 1 FROM sites WHERE host = ?", re.split(r"[/?]", stem)[0].lower())
    try:
        url = parse_seed("https://" + stem if is_known else stem).url
    except ValueError:
        raise BadArgument(f"bad target {without_passwords(text)!r}: {_EXPECTED}") from None
    if "*" in split(url)[1]:
        raise BadArgument(f"bad target {without_passwords(text)!r}: a * may stand only at the end")
    if is_prefix:  # a part of a query must keep its order
        _, host, path, _ = split(Normalizer(keep_slash=True).address(url).url)
        return Target(host, (path or "/") + split(url)[3], is_prefix=True)
    _, host, path, query = split(stored_normalizer(db).address(url).url)
    is_host = is_bare and not re.search(r"[/?]", stem.rstrip("/"))
    return Target(host) if is_host else Target(host, (path or "/") + query)
