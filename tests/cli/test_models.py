"""The uses that a site refuses, the folder of Markdown, and the MCP server."""

import asyncio
import json
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from sitecrawler.exceptions import DatabaseError
from sitecrawler.models.tools import Tools
from sitecrawler.policy.robots import Robots
from sitecrawler.policy.uses import uses_of
from tests.server import Reply, page, plain, prose, tagged


@pytest.mark.parametrize(
    ("rules", "uses"),
    [
        ("User-agent: *\nContent-Signal: search=yes,ai-train=no", ["ai-train"]),
        ("Content-Signal: ai-input=no\nUser-agent: *\nAllow: /", ["ai-input"]),
        ("User-agent: other\nContent-Signal: search=no", []),
        ("User-agent: *\nContent-Usage: search=n, train-ai=n\nContent-Usage: /docs/ train-ai=y", ["search"]),
        ("User-agent: *\nContent-Usage: /docs search=y\nContent-Usage: /docs search=n, x=n", ["search"]),
        ("User-agent: *\nContent-Usage: /other search=n\n\nUser-agent: other\nDisallow: /", []),
    ],
)
def test_what_robots_txt_refuses(rules, uses):
    robots, url = Robots(rules.encode(), "teabot"), "http://a.test/docs/a"
    assert (uses_of(robots.refusals(url)), robots.allows(url)) == (uses, True)


def tea(name, head=""):
    return page(title=name, text=f"sencha {prose(name)}", head=head)


def exported(crawl, *options):
    lines = crawl.run("sitecrawler", "export", crawl.db, "documents", *options).stdout.splitlines()
    return {
        row["url"].rpartition("/")[2]: row["deleted"] for row in map(json.loads, lines) if row["url"].count("/") > 2
    }


def test_a_refusal_takes_effect_though_the_page_answers_304(serve, crawl):
    tdm = Reply(tea("tdm"), headers={"TDM-Reservation": "1"})
    site = serve({"/": page("/a", "/tdm"), "/a": tagged(tea("a")), "/tdm": tdm})
    crawl(site)
    crawl.age(2 * 86400)
    assert exported(crawl, "--cursor", "seen") == {"a": False, "tdm": False}
    assert (exported(crawl, "--use", "ai-train"), crawl.json("search", "sencha")["total"]) == ({"a": False}, 2)
    site.pages["/robots.txt"] = plain("User-agent: *\nContent-Usage: /a search=n")
    crawl(site, refresh="all")
    assert exported(crawl, "--cursor", "seen") == exported(crawl, "--since", "1") == {"a": True}
    assert "leaving out 1 page" in crawl.run("sitecrawler", "search", crawl.db, "sencha").stderr
    assert "search, by robots.txt line 2" in crawl.ask("why", "/a")
    crawl(site, directives="ignore")
    assert (exported(crawl, "--cursor", "seen"), crawl.pages("refuses")["/a"]) == ({"a": False}, "search")


def test_a_folder_follows_the_site(sim):
    paths = [
        "/a",
        "/A",
        "/a?x=1",
        "/a.md/b",
        "/%E3%81%8A%E8%8C%B6",
        "/x/%2e%2e%2f%2e%2e%2fout",
        "/mine",
        "/" + "y" * 900,
    ]
    site, folder = sim.site({"/": page(*paths), **{path: tea(path) for path in paths}}), sim.folder / "md"
    (folder / site.host).mkdir(parents=True)
    (folder / site.host / "mine.md").write_text("notes")
    sim(site)
    sim.ask("export", "markdown", "-o", folder)
    files = {file: file.stat().st_ino for file in folder.rglob("*.md") if "sencha" in file.read_text()}
    assert len({str(file).casefold() for file in files}) == len(paths)
    assert f'url: "{site.url}/%E3%81%8A%E8%8C%B6"' in (folder / site.host / "お茶.md").read_text()
    site.pages["/mine"] = None
    sim(site, refresh="all")
    assert "0 written" in sim.ask("export", "markdown", "-o", folder)
    assert sum(file.exists() and file.stat().st_ino == inode for file, inode in files.items()) == len(paths) - 1
    assert (folder / site.host / "mine.md").read_text() == "notes"
    assert "(site0.test/お茶.md)" in (folder / "llms.txt").read_text()


def test_a_damaged_file_hides_no_other_from_an_assistant(sim):
    sim(site := sim.site({"/": tea("home")}))
    damaged = shutil.copy(sim.db, sim.folder / "damaged.db")
    with closing(sqlite3.connect(damaged)) as db:
        sql = "SELECT (rootpage - 1) * page_size FROM sqlite_master, pragma_page_size WHERE name = 'contents'"
        (start,) = db.execute(sql).fetchone()
    with damaged.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 100)
    tools = Tools([damaged, sim.db], False)
    assert tools.read(site.url, None, 0, 100)["title"] == "home"
    assert [one["title"] for one in tools.changes("0", 10, 0)["changes"]] == ["home"]
    with pytest.raises(DatabaseError, match="restore a backup"):
        Tools([damaged], False).read(site.url, None, 0, 100)


def test_an_assistant_searches_reads_and_follows_the_crawl(sim):
    text = f"<h1>Tea</h1><p>{prose(1, 300)}<h2 id=b>Brewing</h2><p>Steep sencha."
    text += "<pre># no heading</pre><h2>Price</h2><p>5 yen"
    site = sim.site({"/": page("/tea", "/art"), "/tea": page(title="Tea", text=text)})
    site.pages["/art"] = tea("art", '<meta name="robots" content="noai">')
    sim(site)
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "sitecrawler", "mcp", str(sim.db)], env={"XDG_CACHE_HOME": str(sim.folder)}
    )

    async def talk():
        async with Client(command) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            (hit,) = (await call("search", query="sencha"))["results"]
            assert (hit["url"], bool(hit["fetched_at"])) == (site.url + "/tea#b", True)
            section = (await call("read", url=hit["url"]))["markdown"]
            assert section.split() == "## Brewing Steep sencha. ``` # no heading ```".split()  # noqa: SIM905
            start = await call("read", url=site.url + "/tea", max_characters=500)
            assert (len(start["markdown"]), start["more"]) == (500, "ask again with offset=500")
            assert "refuses" in await call("read", url=site.url + "/art")
            assert "bad limit" in await call("search", query="tea", limit=999)
            site.pages["/tea"] = site.pages["/tea"].replace("5 yen", "7 dollars")
            sim(site, refresh="all")
            assert len((await call("search", query="dollars"))["results"]) == 1
            assert "+7 dollars" in (await call("changes", since="1"))["changes"][0]["diff"]
            assert "/art" not in json.dumps(await call("changes"))
            sim.db.unlink()
            assert "does not exist" in await call("search", query="tea")

    asyncio.run(talk())
