"""Whether a page mainly points to or repeats other pages. When in doubt it doesn't."""

from sitecrawler.extract.content.analysis import Analysis
from sitecrawler.extract.content.layout import Box

_MIN_TEASERS = 3  # where nothing else says so
_MIN_LINKS = 5  # a notice may be a few links
_MOST = 2 / 3
_TITLE_SIZE = 100  # an article has more than this before any heading that links away
_INTRO_SHARE = 0.25
_INTRO_SIZE = 600  # a listing may say this much of its own


def is_listing(page: Analysis) -> bool:
    if page.clues.says_listing:
        return not _is_own_text(page)
    if page.clues.is_thread or page.clues.is_product:
        return False
    return _is_teasers(page) or _is_links(page)


def _is_own_text(page: Analysis) -> bool:
    """Much to say and little to point to. A body's class, such as "category", may only tell where the page lies."""
    selection = page.selection
    if selection.prose(page.layout.root) <= _INTRO_SIZE or any(map(page.is_teaser_heading, page.layout.headings)):
        return False
    return sum(len(run.hrefs) for run in selection.chosen()) < _MIN_LINKS


def _is_teasers(page: Analysis) -> bool:
    """Excerpts or whole posts, each under a heading that links to its own page."""
    selection = page.selection
    headings = [box for box in page.layout.headings if selection.size(box) and box is not page.title]
    teasers = [box for box in headings if page.is_teaser_heading(box)]
    if not teasers:
        return False
    intro = selection.plain(Box.around(page.layout.root, 0, teasers[0].start))
    if intro > _INTRO_SIZE:
        return False
    is_article = page.clues.is_article and page.title is not None
    if page.clues.has_listing_address and not (is_article and intro > _TITLE_SIZE):
        return True
    # Whole posts bring headings of their own, at lower levels.
    peers = [box for box in headings if box.tag == teasers[0].tag]
    is_series = len(teasers) >= _MIN_TEASERS and len(teasers) >= len(peers) * _MOST
    return is_series and not is_article and intro < selection.size(page.layout.root) * _INTRO_SHARE


def _is_links(page: Analysis) -> bool:
    selection, root = page.selection, page.layout.root
    links = sum(len(run.hrefs) for run in selection.chosen())
    if page.clues.has_listing_address and links and not selection.prose(root):
        return True
    if page.clues.is_article or links < _MIN_LINKS or selection.prose(root) > _INTRO_SIZE:
        return False
    # A page of forms to download is what a visitor searches for.
    return selection.links(root) > selection.size(root) * _MOST and not page.holds_documents(root)
