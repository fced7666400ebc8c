"""Redirect chains: when one has looped, and when its next hop is fetched at once."""

from typing import Any, NamedTuple

from sitecrawler.codes import MAX_REDIRECTS, Reason, State


class Chain(NamedTuple):
    """A redirect chain so far. It lives in memory only."""

    seeds: tuple[str, ...] = ()  # those whose fate depends on it
    asked: frozenset[tuple[str, str | None]] = frozenset()  # each spelling, with the cookie sent
    cookie: str | None = None
    jar: Any = None

    def after_hop(self, source: str, target: str, hops: int, cookie: str | None, jar: Any) -> "Chain | None":
        """None if it loops or has grown too long. The same URL with a new cookie is no loop."""
        asked = self.asked | {(source, self.cookie)}
        if hops >= MAX_REDIRECTS or (target, cookie) in asked:
            return None
        return Chain(self.seeds, asked, cookie, jar)


class Target(NamedTuple):
    """Where a redirect leads. The rules have admitted it."""

    state: str
    reason: str | None = None
    was_fetched: bool = False  # in this run
    awaits_retry: bool = False


def follows_at_once(chain: Chain, target: Target, is_sitemap: bool) -> bool:
    """Otherwise the target keeps its own schedule."""
    if target.was_fetched:
        # Back at a gate that turned us away, now with its cookie.
        return bool(chain.cookie) and (target.state == State.REDIRECT or target.reason == Reason.REDIRECT_LOOP)
    if chain.seeds:
        return True
    return not target.awaits_retry and (is_sitemap or target.state == State.QUEUED)
