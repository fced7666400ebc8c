"""What an audit can find."""

from enum import StrEnum
from typing import NamedTuple

NO_ANCHOR = "the page has no such anchor"
UNDER_ANOTHER_CANONICAL = "the same text under another canonical"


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
    BROKEN_FRAGMENT = (
        "broken_fragment",
        "error",
        "Links to missing anchors",
        "Correct the part after #, or add that id.",
    )
    BROKEN_SEED = "broken_seed", "error", "Broken seeds", "Restore the page, or correct the seed."
    BROKEN_SITEMAP = "broken_sitemap", "error", "Broken sitemaps", "Restore it, or correct its line in robots.txt."
    MIXED_CONTENT = "mixed_content", "error", "Mixed content", "Load it over https."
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
    SLOW_PAGE = "slow_page", "warning", "Slow pages", "Cache the page, or speed up what builds it."
    BLOCKED_RESOURCE = "blocked_resource", "warning", "Resources that robots.txt blocks", "Allow what the page needs."
    CUT_RESOURCE = "cut_resource", "warning", "Resources cut at the size cap", "Split the file."
    NOT_RENDERED = "not_rendered", "warning", "Pages not rendered in full", "Look for a runaway script."
    SOFT_404 = "soft_404", "warning", "Soft 404s", "Answer with status 404 or 410, or restore the page."
    MISSING_TITLE = "missing_title", "warning", "Missing titles", "Give the page a title element that names it."
    DUPLICATE_TITLE = "duplicate_title", "warning", "Duplicate titles", "Give each page a title of its own."
    HREFLANG = "hreflang", "warning", "Faulty hreflang", "Have each version name the others, with valid codes."
    STRUCTURED_DATA = "bad_structured_data", "warning", "Bad structured data", "Correct the JSON at that place."
    NEAR_DUPLICATE = "near_duplicate", "notice", "Near-duplicate pages", "Merge them, or give both one canonical."
    REFUSED_LINK = "refused_link", "notice", "Links that refuse crawlers", "Try the link in a browser."
    LINK_TO_REDIRECT = "link_to_redirect", "notice", "Links to moved pages", "Link straight to the new address."
    MISSING_DESCRIPTION = "missing_description", "notice", "Missing descriptions", "Add a meta description."
    DUPLICATE_DESCRIPTION = "duplicate_description", "notice", "Duplicate descriptions", "Write one for each page."
    MISSING_H1 = "missing_h1", "notice", "Missing main headings", "Make the page's main heading an h1."
    MISSING_ALT = "missing_alt", "notice", "Images without alt text", "Add alt text, or an empty alt to a decoration."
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
    subject: str | None = None  # what it shares with others of the same cause, if that is not its target
    in_furniture: bool | None = None  # it lies outside the page's own content; None if that is not known
    text_digest: bytes | None = None  # of its page, if the fault lies within it. Copies come from one source
