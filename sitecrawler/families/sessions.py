"""Query parameters that only carry a session id, whatever they are called."""

from hashlib import blake2b

from sitecrawler.families.shapes import param_names

#: Copies of known pages that show a parameter to be a session id.
SESSION_EVIDENCE = 10
_AGAINST = -4  # a page that differs weighs more, since merging real pages loses them
_MOST_PARAMS = 8
_SHORTEST_TOKEN = 8


def session_candidates(url: str) -> list[str]:
    return list(dict.fromkeys(param_names(url)))[:_MOST_PARAMS]


def session_points(url: str, name: str, parent_url: str, is_copy_of_sibling: bool) -> int:
    """Score the evidence that a parameter is a session id, from one URL fetched under two of its values."""
    if not is_copy_of_sibling:
        return _AGAINST
    hands_out_a_new_value = param_value(parent_url, name) not in (None, param_value(url, name))
    return int(hands_out_a_new_value)


def is_a_serial(url: str, name: str) -> bool:
    """Whether the value is short, as in ?photo=12, so that another picture under it is another page."""
    return len(param_value(url, name) or "") < _SHORTEST_TOKEN


def sibling_key(url: str, name: str) -> int:
    """Return a key that is the same for every value of this one parameter."""
    digest = blake2b(f"{without_param(url, name)} {name}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def without_param(url: str, name: str) -> str:
    start, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] != name]
    return f"{start}?{'&'.join(kept)}" if kept else start


def param_value(url: str, name: str) -> str | None:
    for pair in url.partition("?")[2].split("&"):
        if pair.partition("=")[0] == name:
            return pair.partition("=")[2]
    return None
