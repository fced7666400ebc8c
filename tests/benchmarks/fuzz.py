"""Runs atheris on each parser that we wrote, for FUZZ_SECONDS each. A crash leaves its input in a file."""

import os
import subprocess
import sys
from contextlib import suppress

from tests.benchmarks.measure import scratch
from tests.harness import clean_environment

URL = "http://a.test/dir/page?x=1"
SAMPLES = {
    "html": '<base href=/b/><meta http-equiv=refresh content="0;url=r"><title>t</title><a href="?q=日" rel=nofollow>a'
    "</a><meta charset=shift_jis><link rel=canonical href=c><p hidden>x<script>s</script><img src=i alt=a>",
    "robots": "User-agent: *\nDisallow: /a*b$\nAllow: /%E6\nCrawl-delay: 1e3\nNoindex: /dir\nSitemap: /s",
    "sitemap": "<urlset><url><loc><![CDATA[http://a/b]]>&amp;&#x41;</loc><lastmod>2020-01-02</lastmod></url><!-- -->",
    "headers": "bot: noindex, unavailable_after: Sun, 09 Sep 2001 01:46:40 GMT",
    "urls": "http://u:p@A.test:80/a/%2e%2E/b;jsessionid=1/?b=1&utm_x=%zz&a#f",
    "seeds": 'name,url\n"a, b",https://a.test/x\n# c\nd,b.test',
    "inflate": "\x1f\x8b\x08",
    "query": '設定 c++ "two words" ｶﾅ',
}


def targets():
    import sqlite3
    import tempfile
    from pathlib import Path

    from sitecrawler import units, urls
    from sitecrawler.exceptions import BadArgument
    from sitecrawler.extract import html, sitemaps, weight
    from sitecrawler.families import heavy, loops, novelty, templates
    from sitecrawler.middlewares.sizecap import Meter
    from sitecrawler.params.seeds import read_seeds
    from sitecrawler.policy import directives, pace, robots
    from sitecrawler.search import marker, words
    from sitecrawler.search.query import Query

    seeds_file = Path(tempfile.mkdtemp(dir=".")) / "seeds"
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE t USING fts5(x)")

    def fuzz_html(data, text):
        document = html.read_html(data, "text/html", URL, html.ReadOptions(assets=True))
        novelty.Novelty().is_new("a.test", URL, document.page.text)
        weight.weigh(data)
        for link in document.links:
            if link.usable:
                urls.Normalizer().address(link.target)

    def fuzz_robots(data, text):
        rules = robots.Robots(data, "bot")
        rules.deciding_line(URL), rules.noindex_line(URL)
        assert 0 <= rules.crawl_delay <= robots.MAX_CRAWL_DELAY

    def fuzz_sitemap(data, text):
        sitemaps.format_of(data)
        for entry in (*sitemaps.xml_entries(data, URL, False), *sitemaps.text_entries(data)):
            urls.Normalizer().address(entry.target)

    def fuzz_headers(data, text):
        directives.from_headers([data.decode("latin-1")], "bot")
        assert (pace.retry_after(text, text[::-1], 1e9) or 0) >= 0
        units.parse_date(text), html.refresh_target(text)

    def fuzz_urls(data, text):
        url = urls.resolve(text, URL, "cp932")
        if url and url.startswith(urls.WEB_SCHEMES):
            identity = urls.Normalizer().address(url).url
            assert urls.Normalizer().address(urls.resolve(identity)).url == identity
            templates.wide_template_of(identity), loops.repeats_itself(identity, 1), heavy.looks_heavy(identity)
            urls.readable(identity), urls.decoded_forms(identity)

    def fuzz_seeds(data, text):
        seeds_file.write_bytes(data)
        with suppress(ValueError):
            read_seeds(seeds_file)

    def fuzz_inflate(data, text):
        for encoding in ("gzip", "deflate", "br", "zstd", "gzip, deflate"):
            meter = Meter(1000, encoding)
            meter.feed(data[:5]), meter.feed(data[5:])
            assert len(meter.body(data)) <= 1000

    def fuzz_query(data, text):
        with suppress(BadArgument):
            query = Query(text)
            for part in (*query.shown(), *(text for one in query.parts() for text in one.spellings)):
                index.execute("SELECT * FROM t WHERE t MATCH ?", (words.phrase(part),))
            marker(text).passage(text)

    return {name.removeprefix("fuzz_"): value for name, value in locals().items() if name.startswith("fuzz_")}


def main():
    failed, seconds = 0, os.environ.get("FUZZ_SECONDS", "180")
    for name, sample in SAMPLES.items():
        with scratch() as folder:
            (folder / "corpus").mkdir()
            (folder / "corpus/sample").write_bytes(sample.encode("latin-1" if name == "inflate" else "utf-8"))
            limits = [f"-max_total_time={seconds}", "-timeout=5", "-seed=1", f"-artifact_prefix={folder.parent}/"]
            command = [sys.executable, "-m", __name__, name, "corpus", *limits]
            done = subprocess.run(command, cwd=folder, env=clean_environment(), capture_output=True)
        lines = (done.stdout + done.stderr).decode(errors="replace").splitlines()
        shown = [line for line in lines if not line.startswith(("#", "INFO"))][:30] if done.returncode else lines[-1:]
        print(f"{name}:", "\n".join(shown))
        failed += done.returncode != 0
    yield "Targets that fail", failed


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["sitecrawler", "protego"]):
        target = targets()[sys.argv.pop(1)]
    atheris.Setup(sys.argv, lambda data: target(data, data.decode(errors="replace")))
    atheris.Fuzz()
