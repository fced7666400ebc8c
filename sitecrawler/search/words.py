"""Text as the search index sees it. Japanese has no spaces, so it is indexed as overlapping pairs of letters."""

import re
from operator import add
from unicodedata import normalize

_CJK = "々-〇ぁ-ゖゝゞァ-ヺー-ヾ㐀-䶿一-鿿가-힣豈-﫿\U00020000-\U000323af"
_RUN = re.compile(f"([{_CJK}]+)")
_WRAPPED = re.compile(f" (?<=[{_CJK}] )(?=[{_CJK}])")  # a line break in the HTML source, inside a word
_LANGUAGE = re.compile(r"\+\+(?<=[a-z]\+\+)|#(?<=\b[a-z]#)")
_TERM = re.compile(r'"([^"]*)"|(\S+)')
_LETTER = re.compile(r"[^\W_]")
# Nothing combines with a space, an ideograph or a letter of ASCII that follows it, so that is where a piece ends.
_PIECE = re.compile(r".{1,1000}+[^\x00-\x7f一-鿿]{0,1000}+", re.DOTALL)
_BEFORE, _SNIPPET = 30, 140


def _normalized(text: str) -> str:
    """In pieces, since sorting a run of combining marks takes quadratic time."""
    if text.isascii():
        return text
    return "".join([normalize("NFKC", piece) for piece in _PIECE.findall(text)])


def tokens(text: str) -> str:
    """Each run of CJK letters becomes its pairs and then its last letter, so that every letter starts a token."""
    text = _normalized(text.replace("™", " ")).casefold()
    if not text.isascii():
        pieces = _RUN.split(_WRAPPED.sub("", text))
        pieces[1::2] = (" ".join([*map(add, run, run[1:]), run[-1]]) for run in pieces[1::2])
        text = " ".join(pieces)
    return _LANGUAGE.sub(lambda mark: "sharp " if mark[0] == "#" else "plusplus ", text)


def terms_of(query: str) -> list[str]:
    """Its words and "quoted phrases". Nothing else in a query is syntax."""
    query = re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", normalize("NFKC", query))
    terms = (phrase or word.replace('"', " ") for phrase, word in _TERM.findall(query))
    return list(dict.fromkeys(term.strip() for term in terms if _LETTER.search(term)))


def match_expression(terms: list[str]) -> str:
    """For FTS5: every term, each as a phrase."""
    return " AND ".join(map(_phrase, terms))


def _phrase(term: str) -> str:
    words = re.findall(r"[^\x00-/:-@\[-`{-\x7f、。「」]+", tokens(term))
    if not _RUN.fullmatch(words[-1]):
        return f'"{" ".join(words)}"'
    # In the page the run may go on, so its last letter need not stand alone.
    is_lone = len(words) == 1 or len(words[-2]) != 2 or not _RUN.fullmatch(words[-2])
    return f'"{" ".join(words)}"*' if is_lone else f'"{" ".join(words[:-1])}"'


def finder(terms: list[str]) -> re.Pattern[str]:
    """Finds the terms in NFKC text, and other endings of English words."""

    def pattern(term: str) -> str:
        if not term.isascii():
            return " ?".join(map(re.escape, term))
        stem = re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s|y)$", "", term)
        return r"(?<![a-z0-9])" + re.escape(stem) + "[a-z]*"

    return re.compile("|".join(map(pattern, sorted(terms, key=len, reverse=True))), re.IGNORECASE)


def snippet(text: str, found: re.Pattern[str]) -> str:
    """The stretch that shows the most different terms, in a sentence rather than in a menu."""
    lines = _normalized(text).split("\n")
    best = max(lines, key=lambda line: (len({hit.lower() for hit in found.findall(line)}), min(len(line), 60)))
    first = found.search(best)
    start = max(0, first.start() - _BEFORE) if first else 0
    if start and first and " " in best[start : first.start()]:
        start = best.index(" ", start) + 1
    return "…" * bool(start) + best[start : start + _SNIPPET] + "…" * (len(best) > start + _SNIPPET)
