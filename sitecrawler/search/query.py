"""What a person has typed. Only double quotes are syntax."""

import re
from operator import add
from typing import NamedTuple

from sitecrawler.exceptions import BadArgument
from sitecrawler.search.spellings import nouns_of, other_okurigana, other_spellings
from sitecrawler.search.words import HIRAGANA, KATAKANA, RUN, UNSPACED, cleaned

MAX_QUERY = 1000
_MOST_RESPELT = 8  # words in one query
_SHORT_WORD = 6  # letters. A longer one shares some pairs with its other spellings anyway
_TERM = re.compile(r'"([^"]*)"|(\S+)')
_LETTER = re.compile(r"[^\W_]")
_SPACED_WORD = re.compile(rf"[^\W_{UNSPACED}]+(?:\+\+|#)?")
_WITH_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}].?|.[{HIRAGANA}{KATAKANA}]")  # such a pair is seldom a word
_THREE_KATAKANA = re.compile(f"(?=((?!ー)[{KATAKANA}]{{3}}))")
# Questions are full of these, and pages that answer them need not be.
_STOP_WORDS = frozenset(
    """a about an and any are as at be been by can could did do does for from had has have how i if in into is it its
    me my of on or s should so some that the their there these they this those to was we were what when where which
    who whom whose why will with would you your""".split()  # noqa: SIM905
)


class Term(NamedTuple):
    text: str
    is_quoted: bool


class Query:
    def __init__(self, typed: str) -> None:
        if len(typed) > MAX_QUERY:
            raise BadArgument(f"the query is longer than {MAX_QUERY} characters")
        text = re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", cleaned(re.sub("[“”„]", '"', typed)))
        terms = (Term((quoted or word.replace('"', " ")).strip(), bool(quoted)) for quoted, word in _TERM.findall(text))
        self.terms = list(dict.fromkeys(term for term in terms if _LETTER.search(term.text)))
        if not self.terms:
            raise BadArgument(f"the query {typed!r} holds no word to search for")
        self.phrases = [term.text for term in self.terms if term.is_quoted]
        self._loose = [term.text for term in self.terms if not term.is_quoted]
        words = list(dict.fromkeys(noun for term in self._loose for noun in nouns_of(term)))
        #: Each word that a page must hold, with its other spellings.
        self.words = {word: other_spellings(word) if n < _MOST_RESPELT else [] for n, word in enumerate(words)}

    def parts(self) -> list[str]:
        """What a related page may share with it: words, and the pairs of letters of a script without spaces."""
        spaced = [word for term in self._loose for word in _SPACED_WORD.findall(term.casefold())]
        runs = [run for word in self.words for run in RUN.findall(word)]
        pairs = [pair for run in runs for pair in list(map(add, run, run[1:])) or [run]]
        telling = [part for part in spaced + pairs if part not in _STOP_WORDS]
        short = [run for run in runs[:_MOST_RESPELT] if len(run) <= _SHORT_WORD]
        guesses = [guess for run in short for guess in other_okurigana(run)]
        guesses += [spelling for word, others in self.words.items() for spelling in others if RUN.fullmatch(word)]
        return list(dict.fromkeys([*(telling or spaced), *guesses]))

    def shown(self) -> list[str]:
        """What is worth marking in a page that holds it."""
        spellings = [spelling for word, others in self.words.items() for spelling in (word, *others)]
        telling = [word for word in (*self._loose, *spellings) if word.casefold() not in _STOP_WORDS]
        return list(dict.fromkeys([*self.phrases, *(telling or spellings)]))

    def shown_in_related(self) -> list[str]:
        parts = [part for part in self.parts() if not _WITH_KANA.fullmatch(part)]
        threes = [three for term in self._loose for three in _THREE_KATAKANA.findall(term)]
        return list(dict.fromkeys([*self.shown(), *parts, *threes]))
