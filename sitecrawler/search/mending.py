"""Mends a slip and completes the last word, from the site's own words. A word that the site has is left alone.

The index holds only stems, so each guess is confirmed in the text of the pages that it finds.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from string import ascii_lowercase

from apsw import FTS5_TOKENIZE_QUERY

from sitecrawler.search.index import rows
from sitecrawler.search.query import Query
from sitecrawler.search.ranking import Match, Ranker
from sitecrawler.search.words import KATAKANA, cleaned, phrase

_WORD = re.compile(f"[A-Za-z]{{3,24}}|[{KATAKANA}]{{3,16}}")
_MOST_MENDED, _MOST_GUESSES, _PAGES_READ = 3, 6, 4
_SHORTEST_SLIP = 4  # letters
_ENDINGS = "e n g s d y t l r on ng ed es ion ing tion ation ment ent nt ce le ty ity ve ze"  # which a stem has lost
_SOUND_ALIKE = (
    "カガ キギ クグ ケゲ コゴ サザ シジツチ スズ セゼ ソゾンノ タダ ツッ テデ トド ハバパ ヒビピ フブプ ヘベペ ホボポ"
    " アァ イィー ウゥー エェ オォ ヤャ ユュ ヨョ"
)

Texts = Callable[[list[Match]], list[tuple[str, str]]]  # the title and the text of each


def mended(query: Query, ranker: Ranker, texts_of: Texts) -> str | None:
    """Return the query with the site's words in place of those that it lacks, or None if there is nothing to mend."""
    text, last = query.text, query.terms[-1].text
    lacking = [word for word, others in query.words.items() if not any(map(ranker.has, (word, *others)))]
    for word in lacking[:_MOST_MENDED]:
        is_last = last.endswith(word) and not text[-1].isspace()
        is_compound = is_last and word.isascii() and not word.isalpha()  # as pg_dum, though "dum" is a word somewhere
        better = (is_compound and _completed(word.lower(), ranker, texts_of)[1]) or word
        for piece in _WORD.findall(word)[:_MOST_MENDED] if better == word else ():
            may_be_unfinished = is_last and word.endswith(piece)
            if ranker.has(piece):
                continue
            guess = may_be_unfinished and piece == last and _completed_in_context(query, ranker, texts_of)
            if guess := guess or _best_guess(piece.lower(), may_be_unfinished, ranker, texts_of):
                better = better.replace(piece, guess)
        if better == word and word.isascii() and word.isalpha():
            return None  # its subject is not on the site, so its other words are no slips either
        unquoted = rf'(?<![A-Za-z]){re.escape(word)}(?![A-Za-z])(?=(?:[^"]*"[^"]*")*[^"]*$)'
        text = better.join(re.split(unquoted, text))
    return " ".join(text.split()) if text != query.text else None


def _best_guess(word: str, may_be_unfinished: bool, ranker: Ranker, texts_of: Texts) -> str | None:
    guesses = [_completed(word, ranker, texts_of)] if may_be_unfinished and word.isascii() else []
    known = _known(list(dict.fromkeys(_slips(word))), ranker) if len(word) >= _SHORTEST_SLIP else []
    for stem in known[:_MOST_GUESSES]:
        pattern = "|".join(sorted(map(re.escape, stem), key=len, reverse=True))
        pattern = rf"(?<![a-z])(?:{pattern})(?![a-z])" if word.isascii() else pattern
        guesses.append(_commonest(phrase(stem[0]), pattern, ranker, texts_of))
    return max(guesses, default=(0, None), key=lambda guess: guess[0])[1]


def _completed_in_context(query: Query, ranker: Ranker, texts_of: Texts) -> str | None:
    """Complete the last word as the site does after the word before it, as "list compre" to "list comprehension"."""
    pair = " ".join(term.text for term in query.terms[-2:]).lower()
    found = _completed(pair, ranker, texts_of)[1] if re.fullmatch("[a-z]+ [a-z]+", pair) else None
    return found and found.split()[-1]


def _completed(word: str, ranker: Ranker, texts_of: Texts) -> tuple[float, str | None]:
    longer = (phrase(word + ending) for ending in _ENDINGS.split())
    expression = "(" + " OR ".join([phrase(word).removesuffix("*") + "*", *longer]) + ")"
    merit, found = _commonest(expression, rf"(?<![a-z]){re.escape(word)}[a-z]+", ranker, texts_of)
    return 2 * merit, found  # an unfinished word is likelier than a slip


def _commonest(expression: str, pattern: str, ranker: Ranker, texts_of: Texts) -> tuple[float, str | None]:
    """Find how the best pages spell it, and how much they make of it."""
    counts: Counter[str] = Counter()
    for title, text in texts_of(ranker.best(expression, _PAGES_READ)):
        counts.update(re.findall(pattern, cleaned(title).lower()) * 10)
        counts.update(re.findall(pattern, cleaned(text).lower())[:10])
    return next(((count, word) for word, count in counts.most_common(1)), (0, None))


def _slips(word: str) -> Iterator[str]:
    """Yield what it may have been: with a letter less, more or other, or with two that changed places."""
    for place in range(len(word) + 1):
        head, letter, tail = word[:place], word[place : place + 1], word[place + 1 :]
        yield head + tail
        yield head + tail[:1] + letter + tail[1:]
        alike = "".join(group for group in _SOUND_ALIKE.split() if letter and letter in group)
        yield from (head + other + tail for other in (ascii_lowercase if word.isascii() else alike))
        yield from (head + other + letter + tail for other in (ascii_lowercase if word.isascii() else "ーッンィュ"))


def _known(guesses: list[str], ranker: Ranker) -> list[list[str]]:
    """Group by their stems the guesses that the index has, the commonest first."""
    by_stem: dict[str, list[str]] = {guess: [guess] for guess in guesses if not guess.isascii()}
    if not by_stem:
        stemmer = ranker.index.fts5_tokenizer("porter", ["ascii"])
        stems = stemmer(
            " ".join(guesses).encode(), FTS5_TOKENIZE_QUERY, None, include_offsets=False, include_colocated=False
        )
        for stem, guess in zip(stems, guesses, strict=True):
            by_stem.setdefault(str(stem), []).append(guess)
        marks = ", ".join("?" * len(by_stem))
        found = rows(ranker.index, f"SELECT term FROM terms WHERE term IN ({marks})", *by_stem)
        by_stem = {stem: by_stem[stem] for (stem,) in found}
    counted = ((ranker.about_how_many(phrase(group[0])), group) for group in by_stem.values())
    return [group for count, group in sorted(counted, reverse=True) if count]
