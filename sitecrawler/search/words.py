"""Text as the search index sees it. A script without spaces is indexed as overlapping pairs of letters."""

import re
from functools import lru_cache
from operator import add
from unicodedata import normalize

from sitecrawler.search.kanji import TO_USUAL_KANJI

HIRAGANA, KATAKANA, KANJI = "ぁ-ゖゝゞ", "ァ-ヺー-ヾ", "々-〇㐀-䶿一-鿿豈-﫿\U00020000-\U000323af"
_THAI_AND_LAO = "\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd"
_OTHERS = "가-힣\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3"  # Hangul, whose particles cling, Tibetan, Myanmar and Khmer
UNSPACED = HIRAGANA + KATAKANA + KANJI + _THAI_AND_LAO + _OTHERS
TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
#: In the index, these tokens stand before each section, and after its heading.
SECTION, BODY = "\U0010fffc", "\U0010fffd"

RUN = re.compile(f"([{UNSPACED}]+)")
_WRAPPED = re.compile(rf"[ \n](?<=[{UNSPACED}][ \n])[ \n]{{0,40}}+(?=[{UNSPACED}])")  # a line break inside a word
_HYPHENATED = re.compile(r"\b([^\W\d_]{2,30}+)[-‐]\n([^\W\d_]{2,30})")
RAISED = re.compile("[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+")  # which would join the digits before them
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_DIGITS_EDGE = re.compile(r"(?<=[a-z])(?=[0-9])|(?<=[0-9])(?=[a-z])")
#: Wi-Fi, or a phone number. Each is also written in one piece.
JOINABLE = re.compile(
    r"\b(?:[a-z]{1,4}[-‐][a-z]{2,8}|[a-z]{2,4}[-‐][a-z])\b(?![-‐])"
    r"|(?<![\d-])(?:\d-)?\(?\d{2,5}(?:[-‐−ー(]|\) ?)\d{1,4}[-‐−ー)]\d{3,4}(?![\d-])",
    re.ASCII,
)
_LANGUAGE = re.compile(r"\+\+(?<=[a-z]\+\+)|#(?<=\b[a-z]#)")
# Soft hyphens, zero-width and direction marks, and variation selectors.
INVISIBLE = re.compile(
    "[\xad\u034f\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
    f"{SECTION}{BODY}]"
)
# PDFs often hold a radical in place of a kanji. NFKC mends the Kangxi block.
# These are the other radicals that are words by themselves, by Unicode's EquivalentUnifiedIdeograph.txt.
_RADICALS = dict(
    zip(
        "⺌⺍⺎⺏⺐⺒⺓⺗⺜⺝⺠⺧⺩⺫⺬⺶⺼⻁⻄⻅⻆⻉⻋⻏⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻱⻲",
        "小小兀尣尢巳幺心日月民牛王目示羊肉虎西见角贝车邑長长门雨青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙龜亀",
        strict=True,
    )
)
_RADICAL = re.compile(f"[{''.join(_RADICALS)}]")
# Nothing combines with a space, an ideograph or a letter of ASCII that follows it, so that is where a piece ends.
_PIECE = re.compile(r".{1,1000}+[^\x00-\x7f一-鿿]{0,1000}+", re.DOTALL)


def cleaned(text: str) -> str:
    """One form for each letter. It keeps the case and the lines, so it can be shown."""
    if text.isascii():
        return text
    text = INVISIBLE.sub("", text.replace("\xad\n", "-\n").replace("™", " "))
    # In pieces, since sorting a run of combining marks takes quadratic time.
    text = "".join([normalize("NFKC", piece) for piece in _PIECE.findall(text)])
    return _RADICAL.sub(lambda radical: _RADICALS[radical[0]], text)


def words_of(text: str) -> str:
    """Spell a text as the index does, with a space around each run of a script that has none."""
    if not text.isascii():
        text = cleaned(RAISED.sub(r" \g<0>", text)).translate(TO_USUAL_KANJI)
    text = _DIGITS_EDGE.sub(" ", _THOUSANDS.sub("", text.casefold()))
    if "-\n" in text or "‐\n" in text:  # the hyphen may or may not belong to the word
        text += " " + " ".join(start + end for start, end in _HYPHENATED.findall(text))
    if not text.isascii():
        text = " ".join(RUN.split(_WRAPPED.sub("", text)))
    return _LANGUAGE.sub(lambda mark: "sharp " if mark[0] == "#" else "plusplus ", text)


def tokens(words: str) -> str:
    """Turn each run without spaces into its pairs and then its last letter, so that every letter starts a token."""
    if words.isascii():
        return words
    pieces = RUN.split(words)
    pieces[1::2] = (" ".join([*map(add, run, run[1:]), run[-1]]) for run in pieces[1::2])
    return "".join(pieces)


def in_one_piece(text: str) -> list[str]:
    return [re.sub(r"[\Wー]", "", found) for found in JOINABLE.findall(cleaned(text).casefold())]


@lru_cache(maxsize=1024)
def phrase(term: str) -> str:
    """For FTS5: this text, exactly. It must hold a letter or a digit."""
    words = re.findall(r"[^\x00-/:-@\[-`{-\x7f、。「」『』・]+", tokens(words_of(term)))
    if not RUN.fullmatch(words[-1]):
        return f'"{" ".join(words)}"'
    # In the page the run may go on, so its last letter need not stand alone.
    is_lone = len(words) == 1 or len(words[-2]) != 2 or not RUN.fullmatch(words[-2])
    return f'"{" ".join(words)}"*' if is_lone else f'"{" ".join(words[:-1])}"'
