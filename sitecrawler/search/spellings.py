"""Other ways to write a Japanese word. They are guessed freely, since one that no page holds costs only a look-up."""

import re
from collections.abc import Iterator
from itertools import combinations, islice

from sitecrawler.search.words import HIRAGANA, JOINABLE, KANJI, KATAKANA, in_one_piece

_LONGEST_WORD, _MOST_GUESSES = 24, 40
_TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_TO_HIRAGANA = {katakana: hiragana for hiragana, katakana in _TO_KATAKANA.items()}
_KANA_WORD = re.compile(f"^[{HIRAGANA}ー]{{2}}$|^[{KATAKANA}]{{2}}$|[{HIRAGANA}ー]{{3,}}|[{KATAKANA}]{{3,}}")
_IN_A_OR_I = "アカガサザタダナハバパマヤラワァャィキギシジチニビピミリ"
# Where writers differ on a long vowel, as in サーバ(ー) and インタ(ー)フェース.
# Nearer the start it tells ビル from ビール.
_LONG_VOWEL = re.compile(
    f"(?<=[{KATAKANA}]{{2}}[{_IN_A_OR_I}])ー?|(?<=[{KATAKANA}]{{3}})(?<![ーッン])ー?(?!ー)(?=[{KATAKANA}])"
)
_ALIKE = (
    "ヴァ バ",
    "ヴィ ビ",
    "ヴェ ベ",
    "ヴォ ボ",
    "ウィ ウイ",
    "ウェ ウエ",
    "ウォ ウオ",
    "ヶ ケ",
    "ヶ か",
    "ヵ か",
    *map(" ".join, combinations(("ヶ月", "ケ月", "ヵ月", "カ月", "か月"), 2)),
)
_BETWEEN_NOUNS = re.compile(f"(?<=[{KANJI}]{{2}})(?=[{KANJI}]{{2}})")
_NOUN = f"[{KANJI}]{{2,}}|[{KATAKANA}]{{2,}}|[A-Za-z]{{1,4}}-[A-Za-z]{{2,8}}|[A-Za-z]{{2}}[A-Za-z0-9]*"
_COMPOUND = re.compile(f"(?:(?>{_NOUN})[の・]?){{2,}}(?<![の・])")
_OKURIGANA = "しりっきちけいみえれびめ"
_BETWEEN_KANJI = re.compile(f"(?<=[{KANJI}])[{_OKURIGANA}]?(?=[{KANJI}])")


def nouns_of(word: str) -> list[str]:
    """ロケール設定 and ロケールの設定 are two nouns each. Anything but such a compound stays whole."""
    return re.findall(_NOUN, word) if _COMPOUND.fullmatch(word) else [word]


def other_spellings(word: str) -> list[str]:
    """Of the same word, likeliest first."""
    if word.isascii() or len(word) > _LONGEST_WORD:
        return in_one_piece(word) if JOINABLE.fullmatch(word.casefold()) else []
    edits = [(found.start(), found.end(), "" if found[0] else "ー") for found in _LONG_VOWEL.finditer(word)]
    edits += [(found.start(), found.end(), "の") for found in _BETWEEN_NOUNS.finditer(word)]
    edits += [(found.start(), found.end(), _in_other_kana(found[0])) for found in _KANA_WORD.finditer(word)]
    for one, other in map(str.split, _ALIKE):
        for old, new in ((one, other), (other, one)):
            edits += [(found.start(), found.end(), new) for found in re.finditer(old, word)]
    return list(dict.fromkeys(islice(_edited(word, sorted(edits)), _MOST_GUESSES)))


def _in_other_kana(kana: str) -> str:
    return kana.translate(_TO_KATAKANA | _TO_HIRAGANA)


def _edited(word: str, edits: list[tuple[int, int, str]]) -> Iterator[str]:
    for start, end, new in edits:
        yield word[:start] + new + word[end:]
    for (start, end, new), (next_start, next_end, next_new) in combinations(edits, 2):
        if end <= next_start:
            yield word[:start] + new + word[end:next_start] + next_new + word[next_end:]


def other_okurigana(word: str) -> list[str]:
    """引越 and 引っ越, or 申込 and 申し込. These may be other words, so they only count as related."""
    guesses = []
    for found in _BETWEEN_KANJI.finditer(word):
        before, after = word[found.start() - 1], word[found.end()]
        guesses += [before + after] if found[0] else [before + kana + after for kana in _OKURIGANA]
    return guesses
