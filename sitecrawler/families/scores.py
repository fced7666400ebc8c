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
    """A score for each pattern. One that reaches its topic's limit closes the pattern."""

    def __init__(self) -> None:
        self.of: dict[Topic, dict[str, int]] = defaultdict(dict)
        self.closed: dict[Topic, set[str]] = defaultdict(set)  # the patterns with enough evidence

    def after(self, topic: Topic, pattern: str, points: int) -> int:
        """Return a pattern's score with these points added. A closed pattern keeps its score."""
        score = self.of[topic].get(pattern, 0)
        return score if pattern in self.closed[topic] else max(score + points, _LOWEST)

    def set(self, topic: Topic, pattern: str, score: int) -> bool:
        """Set a score, and return whether it differs from the last."""
        if score == self.of[topic].get(pattern, 0):
            return False
        self.of[topic][pattern] = score
        if score >= _CLOSES_AT[topic]:
            self.closed[topic].add(pattern)
        else:
            self.closed[topic].discard(pattern)
        return True
