"""Whether a URL may be fetched. The first rule that refuses it decides, and says so."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from sitecrawler.codes import CHECK_KINDS, SITEMAP_KINDS, Kind, Reason, Removal, State
from sitecrawler.policy.scope import is_in_folders
from sitecrawler.urls import MAX_URL_LENGTH, decoded_forms, host_of


class Rules(NamedTuple):
    """The arguments that admit a URL."""

    max_depth: int | None = None
    include: re.Pattern[str] | None = None
    exclude: re.Pattern[str] | None = None
    sitemaps: bool = True
    check: frozenset[str] = frozenset()
    folders: tuple[str, ...] = ()  # under scope=path
    removes_out_of_scope: bool = False

    @property
    def narrow_the_site(self) -> bool:
        return bool(self.include or self.exclude or self.folders)

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Rules":
        """Make the rules from a run's arguments, as they are stored."""
        return cls(
            max_depth=arguments.get("max_depth"),
            include=re.compile(arguments["include"]) if arguments.get("include") else None,
            exclude=re.compile(arguments["exclude"]) if arguments.get("exclude") else None,
            sitemaps=arguments.get("sitemaps") != "off",
            check=frozenset(arguments.get("check", ())),
            folders=tuple(arguments.get("folders", ())),
            removes_out_of_scope=arguments.get("out_of_scope") == "remove",
        )


class Candidate(NamedTuple):
    """What is known of a URL."""

    url: str
    fetch_url: str
    kind: str = Kind.PAGE
    depth: int = 1
    is_seed: bool = False  # or what a seed redirects to
    followed: bool = True  # something other than a nofollow link names it
    objection: Reason | None = None  # of its family
    robots_allow: bool = True
    forgotten_as: str | None = None  # the target that covers it


class Decision(NamedTuple):
    state: State
    reason: Reason | None = None
    rule: str | None = None  # for a person


def admit(candidate: Candidate, rules: Rules) -> Decision:
    kind, depth, is_seed = candidate.kind, candidate.depth, candidate.is_seed
    if candidate.forgotten_as:
        return Decision(State.SKIPPED, Reason.FORGOTTEN, f"{candidate.forgotten_as} was forgotten; --undo lets it in")
    if kind in CHECK_KINDS and ("assets" if kind == Kind.ASSET else "external") not in rules.check:
        return Decision(State.SKIPPED, Reason.OFF_SITE, f"{host_of(candidate.url)} is not among the seeds")
    if kind in SITEMAP_KINDS and not rules.sitemaps and not is_seed:
        return Decision(State.SKIPPED, Reason.SITEMAPS_OFF)
    if len(candidate.fetch_url) > MAX_URL_LENGTH:
        return Decision(State.SKIPPED, Reason.URL_TOO_LONG)
    if rules.exclude and not is_seed and _matches(rules.exclude, candidate):
        return Decision(State.SKIPPED, Reason.EXCLUDED, f"it matches exclude={rules.exclude.pattern}")
    # These two narrow the pages. They must not hide the sitemap that lists them.
    if rules.folders and kind == Kind.PAGE and not is_seed and not is_in_folders(candidate.url, rules.folders):
        return Decision(State.SKIPPED, Reason.EXCLUDED, f"scope=path, and it is outside {' '.join(rules.folders)}")
    if rules.include and kind == Kind.PAGE and not is_seed and not _matches(rules.include, candidate):
        return Decision(State.SKIPPED, Reason.EXCLUDED, f"it does not match include={rules.include.pattern}")
    if rules.max_depth is not None and depth > rules.max_depth and kind not in CHECK_KINDS:
        return Decision(State.SKIPPED, Reason.MAX_DEPTH, f"max_depth={rules.max_depth}, and its depth is {depth}")
    if not candidate.followed and kind not in CHECK_KINDS:  # asking for its status does not follow it
        return Decision(State.SKIPPED, Reason.NOFOLLOW)
    if candidate.objection and candidate.robots_allow:
        return Decision(State.SKIPPED, candidate.objection)
    if not candidate.robots_allow:
        return Decision(State.BLOCKED, Reason.ROBOTS_TXT)
    return Decision(State.QUEUED)


def removal_of(
    candidate: Candidate, decision: Decision, rules: Rules, earlier_folders: tuple[str, ...] = ()
) -> Removal | None:
    """Say why a URL's stored copy must go, if it must. robots.txt has its say whichever rule has decided."""
    if not candidate.robots_allow:
        return Removal.ROBOTS_TXT
    if candidate.depth == 0:  # an earlier seed, which `include` did not bind then either
        decision = admit(candidate, rules._replace(include=None, folders=rules.folders + earlier_folders))
    elif earlier_folders:
        decision = admit(candidate, rules._replace(folders=rules.folders + earlier_folders))
    return Removal.EXCLUDED if rules.removes_out_of_scope and decision.reason == Reason.EXCLUDED else None


def _matches(pattern: re.Pattern[str], candidate: Candidate) -> bool:
    return any(map(pattern.search, decoded_forms(candidate.url) | decoded_forms(candidate.fetch_url)))
