"""The owner's file of words that find each other."""

import re
from pathlib import Path

from sitecrawler.exceptions import BadArgument
from sitecrawler.params.seeds import read_text
from sitecrawler.search.query import Synonyms
from sitecrawler.search.words import cleaned


def read_synonyms(path: Path) -> Synonyms:
    """Each line is a group of words, separated by commas. `#` begins a comment, unless it ends a word, as in C#."""
    try:
        lines = cleaned(read_text(path)).casefold().splitlines()
    except ValueError as error:
        raise BadArgument(f"can't read the synonyms in {path}: {error}") from None
    synonyms: dict[str, list[str]] = {}
    for line in lines:
        cells = re.split("[,、\t]", re.split(r"(?<![a-z])#|#(?=\w| \w)", line)[0])
        group = [word for cell in cells if re.search(r"[^\W_]", word := " ".join(cell.strip(' "').split()))]
        for word in group:
            synonyms.setdefault(word, []).extend(other for other in group if other != word)
    return synonyms
