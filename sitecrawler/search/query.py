"""What a person has typed. Only double quotes are syntax."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import add
from typing import NamedTuple

from sitecrawler.exceptions import BadArgument
from sitecrawler.search.spellings import nouns_of, other_okurigana, other_spellings
from sitecrawler.search.words import HIRAGANA, KANJI, KATAKANA, RAISED, RUN, UNSPACED, cleaned

MAX_QUERY = 1000
_MOST_RESPELT = 8  # words in one query
_MOST_PARTS = 60
_SHORT_WORD = 6  # letters. A longer one shares some pairs with its other spellings anyway
_TERM = re.compile(r'"([^"]*)"|(\S+)')
_LETTER = re.compile(r"[^\W_]")
_SPACED_WORD = re.compile(rf"[^\W_{UNSPACED}]+(?:\+\+|#)?")
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]")
_HIRAGANA = re.compile(f"[{HIRAGANA}]")
_WITH_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}].?|.[{HIRAGANA}{KATAKANA}]")  # such a pair is seldom a word
_THREE_KATAKANA = re.compile(f"(?=((?!ー)[{KATAKANA}]{{3}}))")
# Questions are full of these, and pages that answer them need not be.
_STOP_WORDS = frozenset(
    """a about am an and any are as at be been by can could did do does for from get had has have how i if in into is it
    its me my of on or s should so some that the their there these they this those to was we were what when where which
    who whom whose why will with would you your""".split()  # noqa: SIM905
)
_ASKS = re.compile(
    f"[^{HIRAGANA}][をはがにでとへ].|[でま]すか|の方法$|たい$|には$|とは$|ない$|[?？]$|.{{3}}[をはが][^{HIRAGANA}]"
)
_GRAMMAR = re.compile(
    "方法|場合|教えて|知りたい|[何誰]|どう(?:すれば|やって|したら)?|いくら|いつ|どこ|どの|なぜ|について|[をはがにでの]?(?:あり|でき|し|され)?ま[すせ]ん?か?"
    "|いい|ですか?|するには|する|したい|ください"
)
_SUBJECT = re.compile(f"[{KATAKANA}]{{2,}}|(?:(?![{HIRAGANA}{KATAKANA}])[{UNSPACED}])+|[^\\s{UNSPACED}、。？！?!「」]+")
_HIRAGANA_WORD = re.compile(f"(?:^| )([{HIRAGANA}ー]{{3,}}?)[をはがにでの]?(?= |$|[^{HIRAGANA}])")
_GRAMMAR_WEIGHT, _PIECE_WEIGHT, _PAIR_WEIGHT, _ONE_KANJI_WEIGHT = 0.15, 0.5, 0.25, 0.4

Synonyms = Mapping[str, Sequence[str]]


class Term(NamedTuple):
    text: str
    is_quoted: bool


class Part(NamedTuple):
    """Something that a page may share with the query."""

    spellings: tuple[str, ...]  # as typed first
    weight: float = 1.0
    is_subject: bool = True  # a word that the query is about
    finds: bool = True  # a page that has it is related. Grammar only ranks


class Query:
    def __init__(self, typed: str, synonyms: Synonyms | None = None) -> None:
        if len(typed) > MAX_QUERY:
            raise BadArgument(f"the query is longer than {MAX_QUERY} characters")
        self.synonyms = synonyms or {}
        plain = cleaned(RAISED.sub(r" \g<0>", re.sub("[“”„]", '"', typed)))
        self.text = re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", plain)
        found = _TERM.findall(self.text)
        terms = (Term((quoted or word.replace('"', " ")).strip(), bool(quoted)) for quoted, word in found)
        self.terms = list(dict.fromkeys(term for term in terms if _LETTER.search(term.text)))
        if not self.terms:
            raise BadArgument(f"the query {typed!r} holds no word to search for")
        self.phrases = [term.text for term in self.terms if term.is_quoted]
        self._loose = _joined([term.text for term in self.terms if not term.is_quoted], self.synonyms)
        telling = [term for term in self._loose if term.casefold().strip("?.,!") not in _STOP_WORDS]
        self._is_english = 0 < len(telling) < len(self._loose) > 2
        subjects = [word for term in telling for word in (_subjects(term) if _asks(term) else self._nouns(term))]
        #: Whether it has grammar, so that a page need not hold all of it.
        self.is_question = bool(subjects) and (self._is_english or any(map(_asks, telling)))
        words = dict.fromkeys(
            subjects if self.is_question else (noun for one in self._loose for noun in self._nouns(one))
        )
        #: Each word that it is about, with its other spellings.
        self.words = {word: self._others(word) if n < _MOST_RESPELT else [] for n, word in enumerate(words)}

    def _nouns(self, term: str) -> list[str]:
        term = term.rstrip("?!,")
        return [term] if term.casefold() in self.synonyms else nouns_of(term)

    def _others(self, word: str) -> list[str]:
        return [*other_spellings(word), *self.synonyms.get(word.casefold(), ())]

    @property
    def language(self) -> str | None:
        """The language that its letters or its grammar show."""
        if re.search("[가-힣]", self.text):
            return "ko"
        return "ja" if _KANA.search(self.text) else "en" if self._is_english and self.text.isascii() else None

    def parts(self) -> list[Part]:
        """List what a page may share with it: its words, their pieces, and its grammar."""
        parts = [Part((text,)) for text in self.phrases]
        for word, others in self.words.items():
            is_weak = (self.is_question and self._may_be_a_verb(word)) or word.casefold() in _STOP_WORDS
            parts.append(Part((word, *others), _ONE_KANJI_WEIGHT, False, False) if is_weak else Part((word, *others)))
        if not any(part.finds for part in parts):
            parts = [Part(part.spellings) for part in parts]
        parts += [Part((piece,), weight, is_subject=False) for piece, weight in self._pieces()]
        if self.is_question:
            pairs = (pair for term in self._loose for run in RUN.findall(term) for pair in map(add, run, run[1:]))
            parts += [Part((pair,), _GRAMMAR_WEIGHT, False, False) for pair in pairs if _HIRAGANA.search(pair)]
        spaced = [term for term in self._loose if not RUN.search(term)]
        neighbours = (f"{one} {other}" for one, other in pairwise(spaced))
        parts += [Part((pair,), _PAIR_WEIGHT, False, False) for pair in neighbours if not _is_grammar(pair)]
        distinct: dict[str, Part] = {}
        for part in parts:
            distinct.setdefault(" ".join(re.findall(r"[\w+#]+", part.spellings[0].casefold())), part)
        return list(distinct.values())[: _MOST_PARTS + len(self.phrases)]

    def _may_be_a_verb(self, word: str) -> bool:
        """Whether it is one letter without a noun's particle, as the stem of 変える is."""
        return len(word) == 1 and not re.search(f"(?<![{KANJI}]){re.escape(word)}(?<=[{KANJI}])[をはの]", self.text)

    def _pieces(self) -> Iterator[tuple[str, float]]:
        for number, word in enumerate(self.words):
            pieces = [piece for piece in _SPACED_WORD.findall(word.casefold()) if piece not in _STOP_WORDS]
            for run in RUN.findall(word):
                pairs = list(map(add, run, run[1:]))
                yield from ((pair, min(_PIECE_WEIGHT, 1 / len(pairs))) for pair in pairs)
                guesses = other_okurigana(run) if number < _MOST_RESPELT and len(run) <= _SHORT_WORD else []
                pieces += guesses if not self.is_question else []
            yield from ((piece, _PIECE_WEIGHT) for piece in pieces)

    def shown(self) -> list[str]:
        """What is worth marking in a page that holds it."""
        spellings = [spelling for word, others in self.words.items() for spelling in (word, *others)]
        typed = () if self.is_question else self._loose
        telling = [word.strip("?!,") for word in (*typed, *spellings) if word.casefold() not in _STOP_WORDS]
        return list(dict.fromkeys([*self.phrases, *(telling or spellings)]))

    def shown_in_related(self) -> list[str]:
        parts = [piece for piece, _ in self._pieces() if not _WITH_KANA.fullmatch(piece)]
        threes = [three for term in self._loose for three in _THREE_KATAKANA.findall(term)]
        return list(dict.fromkeys([*self.shown(), *parts, *threes]))


def _joined(terms: list[str], synonyms: Synonyms) -> list[str]:
    """Make one term of two that the owner's synonyms name together, such as "flu shot"."""
    joined: list[str] = []
    for term in terms:
        if joined and f"{joined[-1]} {term}".casefold() in synonyms:
            term = f"{joined.pop()} {term}"
        joined.append(term)
    return joined


def _asks(term: str) -> bool:
    return bool(_HIRAGANA.search(term) and _ASKS.search(term))


def _is_grammar(words: str) -> bool:
    return all(word in _STOP_WORDS for word in words.casefold().split())


def _subjects(question: str) -> list[str]:
    """Take the words out of a Japanese question. Its grammar is in hiragana, as only a few of its words are."""
    rest = _GRAMMAR.sub(" ", question)
    words = [*_SUBJECT.findall(rest), *_HIRAGANA_WORD.findall(rest)[:1]] or rest.split()[:1]
    return [word for word in words if _LETTER.search(word)]
