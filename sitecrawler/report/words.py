"""What the report calls things. Each table is in the order in which the report shows it."""

from typing import NamedTuple

from sitecrawler.audit.findings import Check


class Word(NamedTuple):
    label: str
    tone: str
    meaning: str = ""


#: Each page is in exactly one of these, so the tiles add up.
HEALTH = {
    "error": Word("With errors", "error"),
    "warning": Word("With warnings", "warning"),
    "notice": Word("With notices", "notice"),
    "healthy": Word("Healthy", "good"),
    "dead": Word("Gone or failing", "dead"),
    "rest": Word("Redirects or not fetched", "muted"),
}
HEALTH_WITHOUT_FINDINGS = {"ok": "healthy", "noindex": "healthy", "gone": "dead", "failed": "dead"}

STATES = {
    "ok": Word("OK", "good"),
    "noindex": Word("Noindex", "notice", "It answers, but asks not to be indexed."),
    "redirect": Word("Redirect", "muted"),
    "gone": Word("Gone", "dead"),
    "failed": Word("Failing", "dead"),
    "blocked": Word("Blocked", "muted"),
    "queued": Word("Queued", "muted", "It has not been fetched yet."),
    "other": Word("Other address", "muted", "A finding names it, but it is not one of the crawled pages."),
}

#: What a finding's target is to its page.
TARGETS = {
    **dict.fromkeys((Check.BROKEN_LINK, Check.MALFORMED_LINK, Check.BROKEN_FRAGMENT), "Links to"),
    **dict.fromkeys((Check.REFUSED_LINK, Check.LINK_TO_REDIRECT), "Links to"),
    **dict.fromkeys((Check.BROKEN_ASSET, Check.MIXED_CONTENT, Check.BLOCKED_RESOURCE, Check.CUT_RESOURCE), "Loads"),
    **dict.fromkeys((Check.SITEMAP_ENTRY, Check.SITEMAP_ORPHAN, Check.BROKEN_SITEMAP), "Listed in"),
    **dict.fromkeys((Check.REDIRECT_CHAIN, Check.REDIRECT_LOOP, Check.SOFT_404, Check.NEWLY_NOINDEX), "Redirects to"),
    Check.CANONICAL: "Conflicts with",
    Check.MISSING_ALT: "Image",
    Check.DUPLICATE: "Copy of",
    Check.NEAR_DUPLICATE: "Nearly the same as",
    Check.DUPLICATE_TITLE: "Same title as",
    Check.DUPLICATE_DESCRIPTION: "Same description as",
    Check.HREFLANG: "Other version",
}

#: A removal goes by its reason.
CHANGES = {
    "gone": Word("Deleted", "error", "The address no longer gives a page."),
    "noindex": Word("Now noindex", "warning", "The page is still there, but now asks not to be indexed."),
    "robots_txt": Word("Now blocked", "warning", "The page may still be there, but robots.txt now disallows it."),
    "refused": Word("Now refused", "warning", "The server now refuses to give the page to the crawler."),
    "removed": Word("Removed", "warning", "It is no longer stored. The reason was not recorded."),
    "moved": Word("Moved", "muted", "The address now redirects."),
    "changed": Word("Changed", "notice"),
    "added": Word("Added", "good", "The page was not stored before."),
    "excluded": Word("Excluded", "muted", "The crawl's own rules now leave it out."),
    "forgotten": Word("Forgotten", "muted", "It was erased with sitecrawler forget."),
}
