"""What a family of URLs has given, and whether its other members are worth asking for."""

import re
from dataclasses import dataclass, field
from enum import StrEnum

from sitecrawler.families.known import known_view
from sitecrawler.families.templates import Template, template_of
from sitecrawler.units import DAY
from sitecrawler.urls import split

#: A family that has been left is sampled again at least this often.
RESAMPLE_AFTER = 7 * DAY
#: How many of its new members one page may have tried all the same.
TRIALS_FOR_A_PAGE = 2
_FIRST_RESAMPLE_AFTER = 0.8 * DAY  # by the next daily run, in case a noindex was a slip

# Answers in a row that give nothing. Thirty miss a family with one real page in ten 4% of the time.
_SAMPLES_OF_PAGES = 30
_SAMPLES_OF_VIEWS = 16  # by a query: it is seldom a page of its own in one place and an empty view in another
_SAMPLES_OF_FEEDS = 8  # a feed holds no page itself
_SAMPLES_OF_KNOWN_VIEWS = 4
_LEAST_VARIETY = 8  # so that ?action=* is not judged by a few of its actions
_EXAMPLES = 32
_MOST_TURNS = 5  # each has the queue sorted again. After an odd number a family is not doubtful
_FADING, _UNPROMISING, _PROMISING, _SOUND = 0.1, 0.15, 0.4, 0.9
_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2,4})?", re.IGNORECASE)


class Yield(StrEnum):
    """What a URL gave when it was first asked for."""

    CONTENT = "content"
    LISTING = "listing"
    LEAD = "lead"  # content was first found through it
    NOINDEX = "noindex"
    COPY = "copy"
    REDIRECT = "redirect"
    ERROR = "error"
    OLD_NEWS = "nothing new"  # a feed of known pages

    @property
    def gives_nothing(self) -> bool:
        return self not in (Yield.CONTENT, Yield.LISTING, Yield.LEAD)


@dataclass(eq=False)
class Family:
    """URLs of one template, and what they have given. It is stored as JSON, by the names of its fields."""

    name: str
    template: Template | None  # None for a known view
    has_content: bool = False
    leads: int = 0
    evidence: dict[str, int] = field(default_factory=dict)  # the answers since the last that gave something
    examples: list[str] = field(default_factory=list)  # the latest of their URLs
    left_at: float | None = None  # when it was left, or last sampled again
    share: float = 0.0  # of its latest answers that gave or led to content, as a fading average
    is_doubtful: bool = True  # its members wait until likely content has been fetched
    turns: int = 0  # how often that has changed
    rest: float = _FIRST_RESAMPLE_AFTER  # from `left_at` until it is sampled again

    def covers(self, url: str) -> bool:
        return self.template.covers(template_of(url)) if self.template else known_view(url) == self.name

    @property
    def glob(self) -> str:
        """Return a pattern for SQLite that matches at least the URLs that this covers."""
        return self.template.glob if self.template else "*[?]*"

    @property
    def gives_little(self) -> bool:
        return self.left_at is not None or not (self.has_content or self.leads)

    @property
    def is_sound(self) -> bool:
        """Whether one more good answer would change nothing."""
        return self.has_content and not self.evidence and self.share > _SOUND

    def note(self, url: str, answer: Yield) -> None:
        is_good = answer in (Yield.CONTENT, Yield.LEAD)
        self.share += (is_good - self.share) * _FADING
        if is_good and self.gives_little:
            self.share = max(self.share, _PROMISING)
        has_turned = self.share >= _PROMISING if self.is_doubtful else self.share <= _UNPROMISING
        if has_turned and self.turns < _MOST_TURNS:
            self.is_doubtful, self.turns = not self.is_doubtful, self.turns + 1
        if answer.gives_nothing:
            self.evidence[answer] = self.evidence.get(answer, 0) + 1
            self.examples = [*self.examples[1 - _EXAMPLES :], url]
        else:
            self.has_content |= answer is Yield.CONTENT
            self.leads += answer is Yield.LEAD
            self.evidence, self.examples, self.left_at = {}, [], None

    def is_due_for_samples(self, now: float) -> bool:
        return self.left_at is not None and abs(now - self.left_at) >= self.rest

    def note_samples(self, now: float) -> None:
        self.left_at, self.rest = now, min(self.rest * 4, RESAMPLE_AFTER)

    @property
    def is_sampled_enough(self) -> bool:
        # An error counts half: it may pass, and an audit wants to know of it.
        count = sum(self.evidence.values()) - self.evidence.get(Yield.ERROR, 0) / 2
        if count < self.samples_needed * (1 + self.leads):
            return False
        return self.template is None or self.template.variety(list(map(template_of, self.examples))) >= _LEAST_VARIETY

    @property
    def samples_needed(self) -> int:
        if self.template is None:
            return _SAMPLES_OF_KNOWN_VIEWS
        if self.evidence.keys() == {Yield.OLD_NEWS}:
            return _SAMPLES_OF_FEEDS
        is_view = "?" in self.template.form and self._has_a_fixed_parameter
        return _SAMPLES_OF_VIEWS if is_view else _SAMPLES_OF_PAGES

    @property
    def _has_a_fixed_parameter(self) -> bool:
        return any("*" not in pair for pair in self.name.partition("?")[2].split("&"))


def is_untranslated(copy: str, original: str) -> bool:
    """Whether only a language in the path tells them apart. The next page in that language may well be translated."""
    ours, theirs = (set(re.split(r"[/.]", split(url)[2])) for url in (copy, original))
    return ours != theirs and split(copy)[3] == split(original)[3] and all(map(_LANGUAGE.fullmatch, ours ^ theirs))


def describe_evidence(evidence: dict[str, int]) -> str:
    parts = ", ".join(f"{count} {answer}" for answer, count in sorted(evidence.items(), key=lambda item: -item[1]))
    return f"{sum(evidence.values())} answers in a row gave nothing ({parts})"
