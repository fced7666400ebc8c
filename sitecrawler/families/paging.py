"""The numbered pages of one list."""

import re

_PAGE_NUMBER = re.compile(
    r"/(?:page|p)[/_-]?\d+(?:\.\w+)?(?=/?(?:\?|$))|(?:/index)?[_-]\d{1,3}\.html?$"
    r"|[?&](?:paged?|pg|p|start|offset|from|pagefrom|page_?(?:no|num))=[^&]*",
    re.IGNORECASE,
)


def first_page(url: str) -> str:
    """Return a key that is the same for each page of one list."""
    return _PAGE_NUMBER.sub("", url).replace("?", "&").removesuffix("/index.html").rstrip("/")


def is_later_page(url: str) -> bool:
    return bool(_PAGE_NUMBER.search(url))
