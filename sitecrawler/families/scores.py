"""The evidence against one site's URL patterns."""

from collections import defaultdict
from enum import StrEnum

from sitecrawler.families.sessions import SESSION_EVIDENCE
from sitecrawler.families.shapes import REPETITION_LIMIT


class Topic(StrEnum):
    REPETITIVE = "repetitive"  # a family's fetches in a row without new content
    SESSION = "session"  # a parameter's points from sessions.py
    SLOW = "slow"  # 1 while a family is measured as slow


_CLOSES_AT = {Topic.REPETITIVE: REPETITION_LIMIT, Topic.SESSION: SESSION_EVIDENCE, Topic.SLOW: 1}
_LOWEST = -100


class Scores:
    def __init__(self) -> None:
        self.of: dict[Topic, dict[str, int]] = defaultdict(dict)
        self.closed: dict[Topic, set[str]] = defaultdict(set)  # the patterns with enough evidence

    def after(self, topic: Topic, pattern: str, points: int | None) -> int:
        """None starts the count again. A closed pattern stays closed."""
        score = self.of[topic].get(pattern, 0)
        if pattern in self.closed[topic]:
            return score
        return 0 if points is None else max(score + points, _LOWEST)

    def set(self, topic: Topic, pattern: str, score: int) -> bool:
        """False if that is its score already."""
        if score == self.of[topic].get(pattern, 0):
            return False
        self.of[topic][pattern] = score
        if score >= _CLOSES_AT[topic]:
            self.closed[topic].add(pattern)
        else:
            self.closed[topic].discard(pattern)
        return True
