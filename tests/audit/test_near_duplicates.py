import random

import pytest

from sitecrawler.audit.near_duplicates import suspects

ALPHABETS = {
    "Latin": "abcdefghijklmnopqrstuvwxyz",
    "Cyrillic": "абвгдежзиклмнопрстуфхцчшыэюя",
    "kana": [chr(code) for code in range(0x3042, 0x3094)],
    "digits": "0123456789",
}


@pytest.mark.parametrize("script", ALPHABETS)
def test_the_quick_pass_keeps_texts_with_scattered_edits_and_clears_the_rest(script):
    source = random.Random(0)

    def words(count):
        return ["".join(source.choices(ALPHABETS[script], k=5)) for _ in range(count)]

    originals = [words(600) for _ in range(200)]
    # One word in 30 leaves just over 80% of the three-word sequences in common.
    edited = [[word if at % 30 else words(1)[0] for at, word in enumerate(text)] for text in originals[:100]]
    kept = set(suspects(enumerate(" ".join(text).encode() for text in originals + edited)))
    assert sum(number in kept and number + 200 in kept for number in range(100)) >= 98
    assert kept.isdisjoint(range(100, 200))
