"""Scores the product's own functions on public test data: python -m tests.conformance FOLDER

FOLDER holds urls/, robots/, encoding/, sitemaps/ and feeds/, laid out as docs/development.md says.
"""

import asyncio
import base64
import json
import sys
from pathlib import Path

from sitecrawler.extract.markup.tree import build_tree
from sitecrawler.extract.reader import Reader
from sitecrawler.policy.robots import Robots
from sitecrawler.urls import Normalizer, resolve


def cases(path):
    return json.loads(path.read_text("utf-8"))


def urls(folder):
    for case in cases(folder / "urls/http.json"):
        yield case["input"], resolve(case["input"], case["base"]), case["href"]


def robots(folder):
    for case in cases(folder / "robots/robots.json"):
        if "disputed" not in case:
            body = base64.b64decode(case["robotstxt"]) if case.get("base64") else case["robotstxt"].encode()
            yield case["name"], Robots(body, case["agent"]).allows(case["url"]), case["allowed"]


def real_robots(folder):
    for case in cases(folder / "robots/real.json"):
        if case["google"] == case["crawler_commons"]:
            rules = Robots((folder / "robots" / case["file"]).read_bytes(), case["agent"])
            yield case["file"] + case["path"], rules.allows("http://site.test" + case["path"]), case["google"]


def encodings(folder):
    for case in cases(folder / "encoding/samples.json"):
        yield (
            case["file"],
            case["contains"] in build_tree((folder / "encoding" / case["file"]).read_bytes(), None)[1].text,
            True,
        )


async def _targets(path, url):
    reader = Reader()
    listing = await reader.sitemap(path.read_bytes(), url)
    await reader.close()
    return [entry.target for entry in listing.entries] if listing else []


def _listings(folder, expected):
    def identities(links):
        return list(dict.fromkeys(Normalizer(keep_slash=True).address(resolve(link)).url for link in links))

    for case in cases(folder / "expected.json"):
        found = asyncio.run(_targets(folder / case["file"], case["url"]))
        yield case["file"], identities(found), identities(expected(case))


def sitemaps(folder):
    return _listings(folder / "sitemaps", lambda case: case["urls"])


def feeds(folder):
    return _listings(folder / "feeds", lambda case: case["links"] + case.get("permalink_guids", []))


# How many may differ, and why, is in docs/development.md.
SUITES = {urls: 0, robots: 2, real_robots: 0, encodings: 0, sitemaps: 2, feeds: 0}


def main(folder):
    passed = True
    for suite, allowed in SUITES.items():
        results = list(suite(folder))
        misses = [result for result in results if result[1] != result[2]]
        print(f"{suite.__name__}: {len(results) - len(misses)} of {len(results)}")
        for name, got, expected in misses:
            print(f"  {name!r}: got {got!r:.300}, expected {expected!r:.300}")
        passed &= bool(results) and len(misses) <= allowed
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
