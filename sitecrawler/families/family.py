"""A family of URLs, and its life: it is sampled, left once its answers add nothing, and sampled again later."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from sitecrawler.families.templates import Template, template_of, wide_template_of
from sitecrawler.families.views import known_view
from sitecrawler.units import DAY

_FIRST_REST = 0.8 * DAY  # until the next daily run, in case a noindex was a slip
_LONGEST_REST = 7 * DAY
_LEAST_VARIETY = 8  # so that ?action=* is not judged by a few of its actions
_EXAMPLES = 32
_MOST_TURNS = 5  # each has the queue sorted again. After an odd number a family is not doubtful
_FADING, _UNPROMISING, _PROMISING, _SOUND = 0.1, 0.15, 0.4, 0.9


class Patience(IntEnum):
    """How many answers in a row may add nothing, by what the members look like."""

    KNOWN_VIEW = 4
    FEED = 8
    VIEW = 16
    PAGE = 30
    CHAIN = 50  # each is found on the one before, so a gap hides the rest. Also once there was content


class Yield(StrEnum):
    """What a URL gave when it was first asked for."""

    CONTENT = "content"
    LISTING = "listing"  # with new entries
    LEAD = "lead"  # content was first found through it
    NOINDEX = "noindex"
    COPY = "copy"
    REDIRECT = "redirect"
    ERROR = "error"
    OLD_NEWS = "nothing new"

    @property
    def adds(self) -> bool:
        return self in (Yield.CONTENT, Yield.LISTING, Yield.LEAD)


@dataclass(eq=False)
class Family:
    """URLs of one template, and what they have given. It is stored as JSON, by the names of its fields."""

    name: str
    template: Template | None  # None for a known view
    has_content: bool = False
    leads: int = 0
    evidence: dict[str, int] = field(default_factory=dict)  # the answers since the last that added something
    examples: list[str] = field(default_factory=list)  # the latest of their URLs
    patience: int = 0  # the most that any of those calls for
    repeat_their_sources: bool = False  # each of those was the very page that had named it
    left_at: float | None = None  # when it was left, or last sampled again
    rest: float = _FIRST_REST  # from then until it is sampled again
    share: float = 0.0  # of its latest answers that gave or led to content, as a fading average
    is_doubtful: bool = True  # its members wait until likely content has been fetched
    turns: int = 0  # how often that has changed

    @property
    def is_wide(self) -> bool:
        return self.template is not None and self.template.is_wide

    def covers(self, url: str) -> bool:
        if self.template is None:
            return known_view(url) == self.name
        own = self._template_of(url)
        return own is not None and self.template.covers(own)

    def _template_of(self, url: str) -> Template | None:
        return wide_template_of(url) if self.is_wide else template_of(url)

    @property
    def glob(self) -> str:
        """Return a pattern for SQLite that matches at least the URLs that this covers."""
        return self.template.glob if self.template else "*[?]*"

    @property
    def is_left(self) -> bool:
        return self.left_at is not None

    @property
    def gives_little(self) -> bool:
        return self.is_left or not (self.has_content or self.leads)

    @property
    def is_sound(self) -> bool:
        """Whether one more good answer would change nothing."""
        return self.has_content and not self.evidence and self.share > _SOUND

    def note_addition(self, answer: Yield) -> None:
        """Count an answer that has added something. It opens the family again."""
        if answer is not Yield.LISTING and self.gives_little:
            self.share = max(self.share, _PROMISING)
        self._note_share(answer is not Yield.LISTING)
        self.has_content |= answer is Yield.CONTENT
        self.leads += answer is Yield.LEAD
        self.evidence, self.examples, self.patience, self.left_at = {}, [], 0, None

    def note_nothing(self, url: str, answer: Yield, patience: int, repeats_its_source: bool, now: float) -> None:
        """Count an answer that has added nothing, and leave the family if that is enough."""
        self._note_share(False)
        self.repeat_their_sources = repeats_its_source and (self.repeat_their_sources or not self.evidence)
        self.evidence[answer] = self.evidence.get(answer, 0) + 1
        self.examples = [*self.examples[1 - _EXAMPLES :], url]
        self.patience = max(self.patience, Patience.CHAIN if self.has_content else patience)
        if not self.is_left and self._is_sampled_enough():
            self.left_at = now

    def _note_share(self, is_good: bool) -> None:
        self.share += (is_good - self.share) * _FADING
        has_turned = self.share >= _PROMISING if self.is_doubtful else self.share <= _UNPROMISING
        if has_turned and self.turns < _MOST_TURNS:
            self.is_doubtful, self.turns = not self.is_doubtful, self.turns + 1

    def _is_sampled_enough(self) -> bool:
        count = sum(self.evidence.values()) - self.evidence.get(Yield.ERROR, 0) / 2  # an error may pass
        if count < self.patience:
            return False
        if self.template is None or self.is_wide:
            return True
        return self.template.variety(list(map(template_of, self.examples))) >= _LEAST_VARIETY

    def is_due_for_samples(self, now: float) -> bool:
        return self.left_at is not None and abs(now - self.left_at) >= self.rest

    def note_samples(self, now: float) -> None:
        self.left_at, self.rest = now, min(self.rest * 4, _LONGEST_REST)

    def describe_evidence(self) -> str:
        counts = sorted(self.evidence.items(), key=lambda item: -item[1])
        parts = ", ".join(f"{count} {answer}" for answer, count in counts)
        return f"{sum(self.evidence.values())} answers in a row gave nothing ({parts})"
