"""The parts of a text that change by themselves: ages, counts of views, and what the user says to ignore."""

import re
from collections.abc import Iterable
from functools import lru_cache

_BLANK = "\ufffc"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|w(?:ee)?k|mo(?:nth)?|y(?:ea)?r|[smhdwy])s?\.?"
_SOME = r"(?:\d{1,4}(?:\.\d)?|an?|one|a few|a couple of|few|several)"
_AGE = re.compile(
    rf"\b(?:(?:about|almost|around|nearly|over|less than|more than) )?{_SOME} ?{_UNIT}"
    rf"(?:,? (?:and )?\d\d? ?{_UNIT}){{0,2}} ago\b"
    r"|\b(?:just now|(?:seconds|moments|a moment) ago)\b|\b(?:today|yesterday)(?=,? (?:at )?\d\d?:\d\d)",
    re.IGNORECASE,
)
# "開始10分前に集合" and "3日前までに予約" are deadlines.
_JAPANESE_AGE = re.compile(
    r"(?<![の\d])(?:約|ほぼ|およそ)?"
    r"(?:(?:\d{1,4}|数) ?(?:秒|分|時間|日|週間?|[ヶかカケヵ]月|年)){1,2}"
    r"(?:以上|以内|未満|弱|強|ほど|近く)? ?前"
    r"(?!まで|迄|から|より|[のをではも後]|以[降前]|に(?:は|予約|連絡|集合|お|ご|\w{1,8}ます))"
    r"|たった今|(?:今日|昨日)(?= ?\d\d?:\d\d)"
)
# A price or a version is no count.
_NUMBER = r"(?<![\d,.$€£¥￥])(?:\d{1,4}(?:\.\d\d?)? ?[kKmM万千]|\d{1,12}(?:[,.]\d{3}){0,4}(?![,.]?\d))"
_COUNT = re.compile(
    rf"(?:(?<=viewed )|(?<=read )|(?<=downloaded )){_NUMBER} times?\b"
    rf"|{_NUMBER} ?(?:(?:page ?)?views?|downloads?|hits?|reads|visits|pv)\b"
    r"(?! (?:per|a|an|each|of) |/)"
    rf"|\b(?:(?:page ?)?views|downloads|hits|pv)(?: count)? ?[:：] ?{_NUMBER}"
    rf"|(?:閲覧|アクセス|ダウンロード|DL|再生|表示|参照|視聴)(?:回?数|数合計)[ :：]{{0,3}}"
    rf"{_NUMBER}(?![\d,.]*[回件]?まで)"
    rf"|{_NUMBER} ?(?:回 ?(?:閲覧|視聴|再生|表示|ダウンロード)(?!でき|可能|まで)|ビュー|アクセス(?!まで))",
    re.IGNORECASE,
)
# What follows these words states terms, and only an editor changes it.
_TERMS = re.compile(
    r"(?:\b(?:up to|max|first|only|includes?|covers?|allows?|limit(?:ed to| of| is|:)?|closes?|ends?|due|until)"
    r"|開始|開演|出発|開場|終了|閉館|閉店|(?:締め?切り?|期限|期日|受付|予約|申込|キャンセル|料金?)[はが：:])[ ]?$",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|unless|must) [\w ]{1,60} $", re.IGNORECASE)  # "if bought over 30 days ago"
_LONGEST_TERMS = 60
_DIGIT = re.compile(r"\d")
# Most lines have none of these, and looking for them one by one is far quicker than the patterns.
_SIGNS_OF_AN_AGE = ("ago", "just now", "today", "yesterday", "前", "今", "昨")
_SIGNS_OF_A_COUNT = (
    *("view", "download", "hit", "read", "visits", "pv", "dl"),
    *("閲覧", "アクセス", "ダウンロード", "再生", "表示", "参照", "視聴", "ビュー"),
)
_NEAR = 20  # letters from such a sign to its count


def without_ticks(text: str, ignored: Iterable[re.Pattern[str]] = ()) -> str:
    """Blank what is no change. A line that holds nothing else goes."""
    for pattern in ignored:
        text = "\n".join(filter(None, (" ".join(line.split()) for line in pattern.sub("", text).split("\n"))))
    return _without_ages_and_counts(text)


@lru_cache(maxsize=1)  # a page's text is wanted for two digests in turn
def _without_ages_and_counts(text: str) -> str:
    lower = text.lower()
    places = [found.start() for sign in _SIGNS_OF_AN_AGE for found in re.finditer(sign, lower)]
    for sign in _SIGNS_OF_A_COUNT:
        starts = (found.start() for found in re.finditer(sign, lower))
        places += (at for at in starts if _DIGIT.search(lower, max(at - _NEAR, 0), at + _NEAR))
    if not places:
        return text
    lines, numbers, number, done = text.split("\n"), set(), 0, 0
    for at in sorted(places):
        number, done = number + lower.count("\n", done, at), at
        numbers.add(number)
    for number in numbers:
        lines[number] = _blanked(lines[number])
    return "\n".join([line for line in lines if line != _BLANK])


def _blanked(line: str) -> str:
    lower = line.lower()
    if "ago" in lower or "day" in lower or "just now" in lower:
        line = _AGE.sub(_blank_unless_terms, line)
    if not line.isascii():
        line = _JAPANESE_AGE.sub(_blank_unless_terms, line)
    return _COUNT.sub(_blank_unless_terms, line) if _DIGIT.search(line) else line


def _blank_unless_terms(found: re.Match[str]) -> str:
    before = found.string[max(found.start() - _LONGEST_TERMS, 0) : found.start()]
    is_a_bound = found[0].lower().startswith(("more than", "less than", "over")) and _CONDITION.search(before)
    return found[0] if is_a_bound or _TERMS.search(before) else _BLANK
