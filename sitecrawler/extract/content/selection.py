"""Which runs of a page still count as its content, and how much of it each box holds."""

from collections.abc import Iterable
from itertools import accumulate, compress

from sitecrawler.extract.content.layout import Box, Layout, Run

_SENTENCE_SIZE = 100  # labels, dates and menu items are shorter
_SENTENCE_ENDS = ("。", ".", "!", "?", "！", "？", "．")
_LABEL_WEIGHT = 0.3  # text that is no sentence may be a price or a table's cell, but more often is furniture


class Selection:
    """Begins as the whole page. The measures are of what was kept at the last `recount`."""

    def __init__(self, layout: Layout) -> None:
        self.runs = runs = layout.runs
        self.kept = [True] * len(runs)
        plain = [run.size - run.link_size if run.link_size * 2 < run.size else 0 for run in runs]
        prose = [
            size if size and (size >= _SENTENCE_SIZE or run.text.endswith(_SENTENCE_ENDS)) else 0
            for size, run in zip(plain, runs, strict=True)
        ]
        self._measures = [run.size for run in runs], [run.link_size for run in runs], plain, prose
        self._of_kept = [values.copy() for values in self._measures]  # with 0 for each run that is dropped
        self._counted: list[bool] | None = None
        self.recount()

    def recount(self) -> None:
        """Running totals make each measure a subtraction, however much the box holds."""
        if self.kept != self._counted:
            self._counted = self.kept.copy()
            self._size_to, self._links_to, self._plain_to, self._prose_to = (
                list(accumulate(values, initial=0)) for values in self._of_kept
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
        """How much content the box seems to hold."""
        prose = self._prose_to[box.end] - self._prose_to[box.start]
        return prose + (self._plain_to[box.end] - self._plain_to[box.start] - prose) * _LABEL_WEIGHT

    def is_links(self, box: Box) -> bool:
        return self.links(box) * 2 > self.size(box)

    def keep_only(self, box: Box) -> None:
        self.drop_runs(0, box.start)
        self.drop_runs(box.end, len(self.runs))

    def restore(self, box: Box) -> None:
        self.kept[box.start : box.end] = [True] * (box.end - box.start)
        for of_kept, values in zip(self._of_kept, self._measures, strict=True):
            of_kept[box.start : box.end] = values[box.start : box.end]

    def drop(self, box: Box) -> None:
        self.drop_runs(box.start, box.end)

    def drop_runs(self, start: int, end: int) -> None:
        self.kept[start:end] = [False] * (end - start)
        nothing = [0] * (end - start)
        for values in self._of_kept:
            values[start:end] = nothing

    def numbered(self) -> Iterable[tuple[int, Run]]:
        return compress(enumerate(self.runs), self.kept.copy())

    def chosen(self, start: int = 0, end: int | None = None) -> Iterable[Run]:
        return compress(self.runs[start:end], self.kept[start:end])
