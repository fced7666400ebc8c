"""Feeds each compiled pattern of the package long runs of its own pieces, to find those that backtrack."""

import importlib
import pkgutil
import re
import time
from itertools import combinations, product
from pathlib import Path

import sitecrawler

_COMMON = ["a", "A", "1", " ", "\n", "-", ".", "/", ",", ";", ":", "=", "<", '"', "%", "&", "?", "日"]
_NOT_CRAWLED = ("__main__", "launch", "seeds", "sitecrawler.units._QUANTITY")  # these read arguments
_SHORT, _LONG = 3000, 24_000  # both past the longest bounded repeat


def compiled_patterns():
    """Each with its name, and "findall" unless its module only ever matches it at the start."""
    found = {}
    for info in pkgutil.walk_packages(sitecrawler.__path__, "sitecrawler."):
        if info.name.endswith(_NOT_CRAWLED) or ".fleet" in info.name or ".rendering." in info.name:
            continue
        module = importlib.import_module(info.name)
        source = Path(module.__file__).read_text()
        for name, value in vars(module).items():
            is_searched = re.search(rf"{name}\b\S*\.(?:search|sub|find|split)", source)
            for one in value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]:
                if isinstance(one, re.Pattern) and f"{info.name}.{name}" not in _NOT_CRAWLED:
                    found.setdefault(one, (f"{info.name}.{name}", "findall" if is_searched else "fullmatch"))
    return found


def pumps(pattern):
    """Each is a start, and a piece to repeat after it."""
    source = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode("latin-1")
    words = list(dict.fromkeys(re.findall(r"(?<!\\)[<!&?/]*[\w%-]{2,}[=:]?", source)))[:8]
    signs = [sign for sign in _COMMON if sign in source or sign in "a1 "]
    pieces = [*_COMMON, *words, *map("".join, combinations(signs, 2)), *(word + " " for word in words)]
    return product(["", *words, *signs], dict.fromkeys(pieces))


def seconds(pattern, method, start, piece, length):
    text = start + piece * (length // len(piece)) + "\0"
    subject = text if isinstance(pattern.pattern, str) else text.encode()
    began = time.process_time()
    getattr(pattern, method)(subject)
    return time.process_time() - began


def worst_pump(pattern, method):
    """One on which eight times the length takes over thirty times as long, if there is any."""
    for pump in pumps(pattern):
        short = seconds(pattern, method, *pump, _SHORT)
        if short > 0.0005 and all(seconds(pattern, method, *pump, _LONG) > 30 * short for _ in range(2)):
            return pump
    return None


def slow_patterns():
    found = compiled_patterns()
    slow = {name: pump for pattern, (name, method) in found.items() if (pump := worst_pump(pattern, method))}
    print(f"Of {len(found)} patterns, {len(slow)} take more than linear time", *slow.items(), sep="\n")
    return slow
