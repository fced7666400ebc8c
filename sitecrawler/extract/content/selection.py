"""Which runs of a page still count as its content, and how much of it each box holds."""

from collections.abc import Iterable
from itertools import accumulate, compress
from operator import mul

from sitecrawler.extract.content.layout import Box, Layout, Run

_PARAGRAPH_SIZE = 100  # about a sentence: labels, dates and menu items are shorter
_SENTENCE_ENDS = ("。", ".", "!", "?", "！", "？", "．")


def is_sentence(run: Run) -> bool:
    return run.link_size * 2 < run.size and (run.size >= _PARAGRAPH_SIZE or run.text.endswith(_SENTENCE_ENDS))


class Selection:
    """Begins as the whole page. The measures are of what was kept at the last `recount`."""

    def __init__(self, layout: Layout) -> None:
        self.runs = runs = layout.runs
        self.kept = [True] * len(runs)
        self._sizes = [run.size for run in runs]
        self._links = [run.link_size for run in runs]
        self._plain = [run.size - run.link_size if run.link_size * 2 < run.size else 0 for run in runs]
        self._prose = [
            plain if plain and (plain >= _PARAGRAPH_SIZE or run.text.endswith(_SENTENCE_ENDS)) else 0
            for plain, run in zip(self._plain, runs, strict=True)
        ]
        self.recount()

    def recount(self) -> None:
        # Running totals make each measure a subtraction, however much the box holds.
        self._size_to, self._links_to, self._plain_to, self._prose_to = (
            list(accumulate(map(mul, values, self.kept), initial=0))
            for values in (self._sizes, self._links, self._plain, self._prose)
        )

    def size(self, box: Box) -> int:
        return self._size_to[box.end] - self._size_to[box.start]

    def links(self, box: Box) -> int:
        return self._links_to[box.end] - self._links_to[box.start]

    def plain(self, box: Box) -> int:
        """Text that is neither a link nor a label beside one, so a list of links may grow without changing it."""
        return self._plain_to[box.end] - self._plain_to[box.start]

    def prose(self, box: Box) -> int:
        """The plain text that is in sentences."""
        return self._prose_to[box.end] - self._prose_to[box.start]

    def weight(self, box: Box) -> float:
        return self.prose(box) * 0.7 + self.plain(box) * 0.3

    def drop(self, box: Box) -> None:
        self.set(box.start, box.end, False)

    def set(self, start: int, end: int, kept: bool) -> None:
        self.kept[start:end] = [kept] * (end - start)

    def chosen(self, start: int = 0, end: int | None = None) -> Iterable[Run]:
        return compress(self.runs[start:end], self.kept[start:end])
