"""What an audit can find."""

from enum import StrEnum
from typing import NamedTuple


class Check(StrEnum):
    severity: str
    heading: str
    advice: str

    def __new__(cls, code: str, severity: str = "", heading: str = "", advice: str = "") -> "Check":
        member = str.__new__(cls, code)
        member._value_, member.severity, member.heading, member.advice = code, severity, heading, advice
        return member

    BROKEN_LINK = "broken_link", "error", "Broken links", "Correct or remove the link."
    MALFORMED_LINK = "malformed_link", "error", "Malformed links", "Correct the address."
    BROKEN_ASSET = "broken_asset", "error", "Broken images, scripts, styles and feeds", "Restore or remove it."
    REDIRECT_LOOP = "redirect_loop", "error", "Redirect loops", "Make the chain end at a page."
    CUT_PAGE = "cut_page", "error", "Pages cut at the size cap", "Move inline script and style to files, or split it."
    SITEMAP_ENTRY = "sitemap_entry", "error", "Bad sitemap entries", "List only pages that can be indexed."
    UNREADABLE = "unreadable", "warning", "Unreadable files", "Check that it is whole and of the type it claims."
    LATE_SIGNAL = "late_signal", "warning", "Metadata late or not before the cut", "Put it at the top of the head."
    NEAR_CAP = "near_cap", "warning", "Pages close to the size cap", "Slim the page before it is cut."
    REDIRECT_CHAIN = "redirect_chain", "warning", "Redirect chains", "Redirect straight to the last address."
    CANONICAL = "canonical_conflict", "warning", "Canonical conflicts", "Name one indexable page as canonical."
    DUPLICATE = "duplicate", "warning", "Duplicate pages", "Redirect the copy, or give both one canonical."
    SITEMAP_ORPHAN = "sitemap_orphan", "warning", "Sitemap orphans", "Link to the page, or drop it from the sitemap."
    SLOW_PAGE = "slow_page", "warning", "Slow pages", "Crawlers visit a slow site less."
    BLOCKED_RESOURCE = "blocked_resource", "warning", "Resources that robots.txt blocks", "Allow what the page needs."
    CUT_RESOURCE = "cut_resource", "warning", "Resources cut at the size cap", "Split the file."
    NOT_RENDERED = "not_rendered", "warning", "Pages not rendered in full", "Look for a runaway script."
    NEAR_DUPLICATE = "near_duplicate", "notice", "Near-duplicate pages", "Merge them, or give both one canonical."
    REFUSED_LINK = "refused_link", "notice", "Links that refuse crawlers", "Try the link in a browser."
    GOOGLEBOT = "closed_to_googlebot", "notice", "Closed to Googlebot", "Check that this is meant."
    NEEDS_SCRIPTS = "needs_scripts", "notice", "Content that needs scripts", "Not every crawler runs scripts."
    LOST_PAGE = "lost_page", "error", "Lost pages", "Redirect the old address to the page that replaces it."
    NEWLY_NOINDEX = "newly_noindex", "warning", "Pages that turned noindex", "Remove the noindex, unless it is meant."


class Finding(NamedTuple):
    check: Check
    url: str  # the page to mend
    detail: str
    since_run: int  # the last run in which something that it rests on became true
    target: str | None = None  # the other URL involved
    anchor: str | None = None
