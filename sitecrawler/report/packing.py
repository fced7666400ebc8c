"""Keeps the report's file small."""


class Strings(dict[str | None, int]):
    """Numbers each string, so that one which many rows share is written once."""

    def __missing__(self, text: str | None) -> int:
        self[text] = number = len(self)
        return number


def fair_share(sizes: list[int], room: int) -> int:
    """Return the greatest length at which to cut lists of these sizes so that all fit. Short ones stay whole."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return share
        room -= size
    return max(sizes, default=0)
