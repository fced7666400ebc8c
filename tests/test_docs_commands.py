"""The manual's examples are run. A proxy on loopback answers for every host, with the manual's tea shop."""

import doctest
import re
import shlex
import shutil
import subprocess
from itertools import dropwhile, groupby
from pathlib import Path

import click
import pytest

from sitecrawler.cli import group
from sitecrawler.cli.options import given_arguments
from sitecrawler.exceptions import BadArgument
from sitecrawler.params import ARGUMENTS, parse_argument
from sitecrawler.urls import _DROPPED_PARAMS, Normalizer
from tests import forkserver, manual_site
from tests.harness import ROOT, path_of

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
# The other pages show the output of sites that are not served here.
SHOW_THE_SHOP = {"README.md", "commands.md", "content.md", "crawling.md", "feeding.md", "search.md", "watching.md"}
ONLY_PARSED = {"fleet", "serve", "--render"}  # they need PostgreSQL, a port or Chromium
PROGRAMS = ("sitecrawler", "scrapy", "sqlite3")
BEFORE_THE_PROGRAM = re.compile(r"\w+=.*|[\d*,/-]+|run:")  # a variable, cron's times, or a step in CI
VARYING = re.compile(r"[\d-]+ [\d:]+ UTC \(.*\)|[\d.]+ (?:s|requests a second)\b|run \d+|[0-9a-f]{32}")


def blocks(text, languages):
    return re.findall(rf"^ *```({languages})\n(.*?)^ *```", text, re.MULTILINE | re.DOTALL)


def examples(text):
    """Each command's words, with the output that is shown under it."""
    for language, block in blocks(text, "sh|console|crontab|ini|yaml"):
        block = re.sub(r"\\\n|^Exec\w+=", " ", block, flags=re.MULTILINE)
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:] if language == "console" else block.splitlines():
            line, _, shown = step.partition("\n")
            if any(program in line for program in PROGRAMS):
                yield from ((words, shown) for words in commands_in(line))


def commands_in(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    for _, words in groupby(lexer, lambda word: not word.strip(lexer.punctuation_chars)):
        program, *arguments = list(dropwhile(BEFORE_THE_PROGRAM.fullmatch, words)) or [""]
        if Path(program).name in PROGRAMS:
            yield [Path(program).name, *(re.sub(r"^(\$HOME|%h|~)/", "", word) for word in arguments)]


def parse(words):
    command, arguments = group, words[1:]
    while isinstance(command, click.Group):
        _, command, arguments = command.resolve_command(click.Context(command), arguments)
    values = command.make_context(command.name, arguments).params
    for name, text in given_arguments((), {name: values[name] for name in values if name in ARGUMENTS}).items():
        parse_argument(name, text)


def over_http(text):
    """The proxy speaks no TLS, which a seed without a scheme would ask for too."""
    return re.sub(r"https://|(?<=sitecrawler crawl )(?=[\w.]+\.\w+\s)", "http://", text)


def is_shown_rightly(shown, printed):
    """Three dots stand for what the manual leaves out."""
    pieces = re.split(r"\n?\.\.\.\n?", VARYING.sub("#", shown))
    return re.search(".*".join(map(re.escape, pieces)), VARYING.sub("#", printed), re.DOTALL)


class Reader:
    """Someone who types one page's commands, in order, and has the files that they name."""

    def __init__(self, crawl, proxy):
        self.crawl, self.proxy, self.shop, self.made_up = crawl, proxy, dict(manual_site.PAGES), set()
        proxy.fallback = lambda hit: self.shop.get(path_of(hit.path) if "://" in hit.path else hit.path)

    def save_files(self, text):
        seeds = re.findall(r"http://[^\s,]+", "".join(block for _, block in blocks(text, "csv")))
        files = {"public/index.html": self.shop["/teas/"], "secrets.txt": "X-Key: 1", "sites.csv": "\n".join(seeds)}
        files |= {name[1]: code for _, code in blocks(text, "python") if (name := re.match(r"# (\w+\.py)\n", code))}
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(content)

    def have_crawled(self, name):
        if name.endswith((".db", "/")) and "://" not in name and not Path(name).exists():
            self.crawl("http://example.com", db=name if name.endswith(".db") else f"{name}example.com.db")
            self.made_up |= {name} - {"example.com.db"}

    def run(self, words):
        words = [re.sub(r"//(localhost|127\.0\.0\.1):\d+", f"//{self.proxy.host}", word) for word in words]
        if words[0] == "scrapy":
            words += ["-a", "delay=0"]
        elif words[1] == "crawl" or (words[1] == "audit" and "://" in words[2]):
            words += ["--delay", "0"]
        else:
            self.have_crawled(words[2] if words[0] == "sitecrawler" else words[-2])
        if "--refresh" in words:  # the manual does this to see the owner's edit
            self.shop |= manual_site.EDITS
        if words[0] == "sqlite3":
            return subprocess.run(words, capture_output=True, text=True)
        return forkserver.run(["python", "-m", *words], self.crawl.folder, self.crawl.environment)

    def follow(self, text, compares_output):
        self.save_files(text := over_http(text))
        for words, shown in examples(text):
            if words[0] == "sqlite3" and not (compares_output and shutil.which("sqlite3")):
                continue
            try:
                if words[0] == "sitecrawler":
                    parse(words)
            except (BadArgument, click.UsageError) as error:
                assert str(error) in shown, f"{shlex.join(words)}: {error}"  # unless the mistake is the example
                continue
            if not ONLY_PARSED & set(words):
                done = self.run(words)
                printed = done.stderr + done.stdout
                assert done.returncode in (0, 3) and "Traceback" not in printed, f"{shlex.join(words)}: {printed}"
                if compares_output and not self.made_up & set(words):
                    assert is_shown_rightly(shown, printed), f"{shlex.join(words)} prints:\n{printed}"


@pytest.fixture
def reader(crawl, proxy, monkeypatch):
    monkeypatch.chdir(crawl.folder)
    monkeypatch.setenv("SITECRAWLER_FLEET_DATABASE", "postgresql:///never-opened")
    monkeypatch.setenv("SITECRAWLER_FLEET_STORE", "never-opened")
    return Reader(crawl, proxy)


@pytest.mark.parametrize("name", [name for name, path in PAGES.items() if any(examples(path.read_text()))])
def test_a_page_works_as_written(reader, name):
    reader.follow(PAGES[name].read_text(), compares_output=name in SHOW_THE_SHOP)


@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("sh", "sitecrawler crawl example.com --max-tme 2h"),
        ("sh", "scrapy crawl site -a seed=https://example.com -a max_tme=2h"),
        ("sh", "sitecrawler fleet add example.com \\\n  --delay soon"),
        ("ini", "ExecStart=%h/bin/sitecrawler serve %h/crawls --prt 80"),
        ("crontab", "0 3 * * * out=$($HOME/bin/sitecrawler helth a.db) || echo"),
        ("console", "$ sitecrawler search example.com.db water\nBrewing matcha"),
    ],
)
def test_a_wrong_example_is_caught(reader, language, example):
    with pytest.raises(AssertionError, match=r"max.tme|soon|prt|helth|Brewing sencha"):
        reader.follow(f"```{language}\n{example}\n```", compares_output=True)


def test_the_python_example(reader):
    reader.have_crawled("example.com.db")
    ((_, session),) = blocks(over_http(PAGES["library.md"].read_text()), "pycon")
    example = doctest.DocTestParser().get_doctest(session, {}, "library.md", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", sorted(PAGES.keys() - {"performance.md", "development.md"}))  # those run other tools
def test_options_in_the_prose_exist(name):
    everything = [*group.commands.values(), *group.commands["fleet"].commands.values()]
    for span in re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", PAGES[name].read_text())):
        first = span.removeprefix("sitecrawler ").removeprefix("fleet ").split()[0]
        if commands := [one for one in everything if first == one.name or first.startswith("--")]:
            known = {spelling for one in commands for option in one.params for spelling in option.opts}
            assert set(re.findall(r"(?<!\S)--[a-z-]+", span)) <= {*known, "--help"}, span


@pytest.mark.parametrize("name", PAGES)
def test_links_and_their_anchors(name):
    for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", PAGES[name].read_text()):
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", target.read_text()))
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], file


def test_the_list_of_dropped_parameters():
    section = PAGES["crawling.md"].read_text().partition("### Dropped parameters")[2].partition("\n#")[0]
    listed = re.findall(r"`(\w+)\*?`", "".join(re.findall(r"(?m)^\|.*", section)))
    assert sorted(listed) == sorted(re.findall(r"[a-z_]{3,}", _DROPPED_PARAMS.pattern))
    query = "&".join(f"{name.upper()}={'0f' * 16}" for name in listed)
    assert Normalizer().address(f"http://a.test/p?{query}&sid=7").url == "http://a.test/p?sid=7"
