"""Whether a page mainly points to or repeats other pages. When in doubt it doesn't."""

from sitecrawler.extract.content.analysis import Analysis

_MIN_TEASERS = 3
_MIN_LINKS = 5
_INTRO_SIZE = 600


def is_listing(page: Analysis) -> bool:
    clues, selection, root = page.clues, page.selection, page.layout.root
    if clues.says_listing:
        return True
    if clues.is_thread:
        return False
    headings = [box for box in page.layout.headings if selection.size(box) and box is not page.title]
    teasers = [box for box in headings if page.is_teaser_heading(box)]
    size = selection.size(root)
    if teasers:
        own = sum(run.size - run.link_size for run in selection.chosen(0, teasers[0].start))
        if clues.has_listing_address and own < _INTRO_SIZE:
            return True
        level = [box for box in headings if box.tag == teasers[0].tag]
        if not clues.is_article and len(teasers) >= _MIN_TEASERS and len(teasers) * 3 >= len(level) * 2 and own < min(_INTRO_SIZE, size / 4):
            return True
    links = sum(len(run.hrefs) for run in selection.chosen())
    if clues.has_listing_address and links and not selection.prose(root):
        return True
    return not clues.is_article and links >= _MIN_LINKS and selection.links(root) * 3 > size * 2 and selection.prose(root) < _INTRO_SIZE and not page.holds_documents(root)
