"""When stored pages must be read again, because this run reads them differently."""

from enum import IntEnum
from typing import NamedTuple

from sitecrawler.params import Params


class Reading(NamedTuple):
    """All that decides what is taken from a page. It is stored as JSON, so it holds lists and no secret."""

    cap: list[int]
    agent: str
    assets: bool = False
    render: str = "off"
    directives: str = "obey"
    extract: list[str] | None = None
    headers: list[str] | None = None  # only their names
    components: str | None = None  # a digest of the user's own spider and pipelines
    content: str | None = None
    furniture: str | None = None
    ignore: list[str] | None = None

    def for_site(self, site: Params) -> "Reading":
        extract = [f"{name}={css}" for name, css in site.extract] or None
        ignore = [pattern.pattern for pattern in site.ignore] or None
        return self._replace(
            render=site.render, extract=extract, content=site.content, furniture=site.furniture, ignore=ignore
        )

    def finds_other_content(self, before: "Reading") -> bool:
        """Whether a page's compared text may differ from the stored one without an edit."""
        return (self.content, self.furniture, self.ignore) != (before.content, before.furniture, before.ignore)

    @property
    def may_differ_unseen(self) -> bool:
        """Whether it depends on what is not stored: a header's value, or the user's code."""
        return bool(self.headers or self.components)


class Reread(IntEnum):
    """Each includes the one before."""

    NEVER = 0
    WHEN_DUE = 1  # unconditionally, since a 304 would keep the old reading
    CUT_PAGES_NOW = 2
    ALL_NOW = 3


def reread(before: Reading, now: Reading) -> Reread:
    if before == now:
        return Reread.NEVER
    new_selectors = set(now.extract or ()) - set(before.extract or ())
    if now.directives != before.directives or now.finds_other_content(before):
        return Reread.ALL_NOW
    if new_selectors or (now.assets and not before.assets) or now.render not in ("off", before.render):
        return Reread.ALL_NOW
    if any(new > old for new, old in zip(now.cap, before.cap, strict=True)):
        return Reread.CUT_PAGES_NOW
    return Reread.WHEN_DUE
