from typing import Any

from itemadapter import ItemAdapter, is_item

from sitecrawler.items import VisitItem


def is_copy(other: Any, item: VisitItem | None) -> bool:
    """Whether other code has made this of our item, as a dict or an item of its own class."""
    if item is None or not is_item(other):
        return False
    copy = ItemAdapter(other)
    if "fetch_url" in copy and "fetched_at" in copy:
        return bool(copy["fetch_url"] == item.fetch_url and copy["fetched_at"] == item.fetched_at)
    return copy.get("url") == item.url and ("text" in copy or "main_text" in copy)
