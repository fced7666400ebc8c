"""`audit` in CI: of a URL, with a baseline, against an earlier crawl, and in each format."""

import csv
import io
import json
import signal
import sys
from xml.etree import ElementTree

import pytest

from sitecrawler.audit import Audit, baseline, result_of
from sitecrawler.audit.causes import Cause, causes_of
from sitecrawler.audit.findings import Check, Finding
from sitecrawler.cli import audit_formats
from tests.crawls.test_source import HOME, build
from tests.harness import path_of, wait_until
from tests.server import Reply, page, plain, prose, redirect

NOINDEX = '<meta name="robots" content="noindex">'


@pytest.fixture
def audit(crawl):
    (scratch := crawl.folder / "scratch").mkdir()
    crawl.environment["TMPDIR"] = str(scratch)
    yield lambda *words, status=0: crawl.run("sitecrawler", "audit", *words, status=status)
    assert not list(scratch.iterdir())


def found(done, *checks):
    rows = [one for one in json.loads(done.stdout)["findings"] if one["check"] in checks]
    return sorted((one["check"], path_of(one["url"]), one["target"] and path_of(one["target"])) for one in rows)


def test_a_url_has_its_assets_checked_and_no_other_host_is_asked(serve, crawl, audit):
    crawl.forks = False  # so that the crawl's own process starts as it does for a user
    other = serve()
    home = page(other.url + "/link", text=f'<img src="/lost.png"><img src="{other.url}/cdn.png">')
    site = serve({"/": home, "/robots.txt": plain(f"Sitemap: {other.url}/map.xml")})
    done = audit(site.url, "--delay=0", "--json", "--fail-on=error", status=3)
    errors = [one["target"] for one in json.loads(done.stdout)["findings"] if one["severity"] == "error"]
    assert errors == [site.url + "/lost.png"]
    assert not other.log
    audit(site.url, "--delay=0", "--check=external,assets")
    assert set(other.paths) == {"/link", "/cdn.png", "/map.xml"}


def test_a_baseline_accepts_old_findings_under_any_host(crawl, audit, proxy):
    public = build(crawl.folder / "public", {"index.html": page("/%E5%8F%A4%E3%81%84")})
    audit(HOME, "--source=public", "--write-baseline=known.txt", "--fail-on=error")
    assert "\nbroken_link / /古い\n" in (crawl.folder / "known.txt").read_text("utf-8")
    gate = ["http://other.example:81", "--source=public", "--baseline=known.txt", "--fail-on=notice", "--db=kept.db"]
    assert "The baseline accepts" in audit(*gate).stdout
    build(public, {"index.html": page("/%E5%8F%A4%E3%81%84", "/new")})
    for _ in range(2):
        assert found(audit(*gate, "--json", status=3), "broken_link") == [("broken_link", "/", "/new")]
    assert not proxy.log


@pytest.mark.parametrize("files", [{}, {"index.html": page(), "robots.txt": "User-agent: *\nDisallow: /"}])
def test_an_audit_that_checked_nothing_never_passes(crawl, audit, proxy, files):
    (public := crawl.folder / "public").mkdir()
    done = audit(HOME, "--source", build(public, files), "--db", crawl.db, "--format=junit", status=1)
    assert "No page could be checked" in ElementTree.fromstring(done.stdout).find(".//failure").get("message")
    assert ("--robots ignore" in done.stderr) == bool(files)
    for gate in ("--fail-on=error", "--fail-on-new", "--write-baseline=known.txt"):
        assert "No page could be checked" in audit(crawl.db, gate, status=3).stderr
    assert not (crawl.folder / "known.txt").exists()


def test_a_blank_site_never_passes(crawl, audit, proxy):
    public = build(crawl.folder / "public", {"index.html": ""})
    assert "The site is blank" in audit(HOME, "--source", public, "--fail-on=error", status=3).stderr


def test_pages_from_an_earlier_run_do_not_pass_a_site_that_is_down(serve, crawl, audit):
    site = serve({"/": page()})
    audit(site.url, "--delay=0", "--db", crawl.db, "--fail-on=error")
    site.pages["/"] = Reply(status=400)
    assert json.loads(audit(site.url, "--delay=0", "--db", crawl.db, "--json", status=1).stdout)["checked"] == 0


def test_a_cancelled_audit_leaves_nothing_behind(serve, crawl, audit):
    site = serve({"/": page("/a")})
    process = crawl.spawn([sys.executable, "-m", "sitecrawler", "audit", site.url, "--delay=50"])
    wait_until(lambda: site.log)
    process.send_signal(signal.SIGTERM)
    crawl.finish(process, 130)


def test_mistakes_show_before_any_request(serve, crawl, audit):
    site = serve()
    (crawl.folder / "bad.txt").write_text("# fine\n<<<<<<< HEAD\n")
    assert "line 2" in audit(site.url, "--baseline=bad.txt", status=2).stderr
    assert "No such file" in audit(site.url, "--baseline=none.txt", status=2).stderr
    assert "does not exist" in audit(site.url, "--against=none.db", status=1).stderr
    assert "--source is for a crawl" in audit("docs.example", "--source=.", status=2).stderr
    assert not site.log


def test_old_addresses_are_asked_for_under_the_audited_name(serve, crawl, audit, proxy):
    paths = ["/kept", "/lost?id=1", "/moved", "/to-nothing", "/hidden", "/unlinked", "/away", "/slash", "/to-hidden"]
    old = serve({"/": page(*paths), **{path: page(text=prose(path)) for path in paths}})
    crawl.environment["no_proxy"] = "127.0.0.1"
    crawl(old)
    crawl.db.rename(crawl.folder / "old.db")
    old.log.clear()
    new = serve(
        {
            "/": page("/kept", "/hidden", "/slash/", "/new"),
            **{path: page(text=prose(path)) for path in ("/kept", "/unlinked", "/slash/", "/new")},
            "/hidden": page(head=NOINDEX),
            "/moved": redirect("/new"),
            "/to-hidden": redirect("/hidden"),
            "/to-nothing": redirect("/nothing"),
            "/away": redirect("https://other.example/"),
        }
    )
    expected = [
        *(("lost_page", path, None) for path in ("/lost?id=1", "/slash", "/to-nothing")),
        *(("newly_noindex", "/hidden", None), ("newly_noindex", "/to-hidden", "/hidden")),
    ]
    gate = ["--against=old.db", "--json", "--fail-on=error"]
    for target in ([HOME, "--source", new.url, "--db", crawl.db], [crawl.db]):
        done = audit(*target, *gate, status=3)
        assert (found(done, "lost_page", "newly_noindex"), done.stderr) == (expected, "")
    assert "/unlinked" not in crawl.urls()
    assert not old.log
    assert not proxy.log


@pytest.mark.parametrize("directives", ["obey", "ignore"])
def test_a_page_that_turns_noindex(serve, crawl, audit, directives):
    hidden = page(head=NOINDEX)
    site = serve({"/": page("/turns", "/always", "/flaky"), "/turns": page(), "/always": hidden, "/flaky": hidden})
    crawl(site, directives=directives)
    site.pages["/flaky"] = Reply(status=400)
    crawl(site, directives=directives, refresh="all")
    site.pages |= {"/turns": hidden, "/flaky": hidden}
    crawl(site, directives=directives, refresh="all")
    assert found(audit(crawl.db, "--json"), "newly_noindex") == [("newly_noindex", "/turns", None)]


def finding(check, url, target=None, detail="HTTP 404", anchor=None):
    return Finding(check, url, detail, 1, target, anchor)


def test_a_baseline_depends_on_neither_host_nor_order():
    def findings(home, copies):
        original, *others = (f"{home}/{name}" for name in copies)
        odd = finding(Check.MALFORMED_LINK, home, "http://[ a\nb")
        return [odd, *(finding(Check.DUPLICATE, url, original) for url in others)]

    ours, theirs = baseline.Baseline(["docs.example"]), baseline.Baseline(["b.test:81"])
    text = ours.text(findings(HOME, "abc"))
    assert text.splitlines()[1:] == [*(f"duplicate /{name}" for name in "abc"), "malformed_link / http://[%20a%0Ab"]
    assert theirs.text(reversed(findings("http://b.test:81", "cba"))) == text
    accepted = [ours.accepts(baseline.parse(text), one) for one in findings(HOME, "cabd")]
    assert accepted == [True, True, True, False]


def test_a_fault_in_the_template_is_accepted_on_a_new_page_too(monkeypatch):
    old = [finding(Check.BROKEN_LINK, f"{HOME}/{number}", HOME + "/dead") for number in range(3)]
    cause = Cause(Check.BROKEN_LINK, HOME + "/dead", "HTTP 404", old, in_template=True)
    monkeypatch.setattr(baseline, "causes_of", lambda _: [cause])
    names = baseline.Baseline(["docs.example"])
    assert (entries := baseline.parse(names.text(old))) == {"broken_link * /dead"}
    new = [finding(Check.BROKEN_LINK, HOME + "/new", HOME + target) for target in ("/dead", "/other")]
    assert [names.accepts(entries, one) for one in new] == [True, False]


def test_a_baseline_outlasts_a_rebuild():
    def findings(build, pages):
        yield finding(Check.BROKEN_ASSET, f"{HOME}/main.{build}.css", HOME + "/font.woff")
        yield finding(Check.BROKEN_ASSET, HOME, f"{HOME}/a.js?v={build}")
        yield finding(Check.BROKEN_ASSET, HOME, f"{HOME}/image.php?id={build}")
        for url in (f"{HOME}/{number}" for number in range(pages)):
            yield Finding(Check.BROKEN_FRAGMENT, url, "", 1, url + "#skip", subject="#skip", in_furniture=True)

    names = baseline.Baseline(["docs.example"])
    entries = baseline.parse(names.text(findings("3f2a", 3)))
    assert "broken_fragment * #skip" in entries
    left = [one.target for one in findings("9c1b", 4) if not names.accepts(entries, one)]
    assert left == [HOME + "/image.php?id=9c1b"]


def test_text_says_once_why_a_folder_is_missing(capsys):
    dead = [finding(Check.BROKEN_LINK, HOME, f"{HOME}/old/{name}", "HTTP 404") for name in "abc"]
    causes = causes_of(one._replace(subject=f"{HOME}/old/") for one in dead)
    audit_formats.print_text(audit_formats.Shown(Audit(1, 0, {}), causes, [], None), False)
    text = capsys.readouterr().out
    assert "HTTP 404 for all 3 linked files of this folder" in text
    assert text.count("HTTP 404") == 1


def test_text_names_the_link_before_where_it_leads(capsys):
    moved = finding(Check.LINK_TO_REDIRECT, HOME, HOME + "/old", f"it redirects to {HOME}/new")
    audit_formats.print_text(audit_formats.Shown(Audit(1, 0, {}), causes_of([moved]), [], None), False)
    assert f"Why  {HOME}/old: it redirects to {HOME}/new\n" in capsys.readouterr().out


def test_crawled_text_stays_text_in_every_format(capsys):
    words = '=1+1\n::error::x %0A </failure>]]>&"\x1b[2J\x00\uffff'
    findings = [
        finding(Check.MALFORMED_LINK, HOME, words, words, words),
        finding(Check.NEAR_DUPLICATE, HOME + "/a", HOME),
    ]
    whole = Audit(1, 0, {one.check: [one] for one in findings})
    shown = audit_formats.Shown(whole, causes_of(findings), [], None)

    audit_formats.print_csv(result_of(whole, 1))
    row, _ = csv.DictReader(io.StringIO(capsys.readouterr().out.removeprefix("\ufeff")))
    assert [row[name][:5] for name in ("target", "anchor", "detail")] == ["'=1+1"] * 3

    audit_formats.print_junit(shown, ("error",))
    suite = ElementTree.fromstring(capsys.readouterr().out).find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert '</failure>]]>&"' in suite.find(".//failure").text

    audit_formats.print_github(shown, False)
    error, notice = capsys.readouterr().out.splitlines()
    assert error.startswith("::error title=Malformed links%2C 1 finding::")
    assert "::error::x %250A" in error
    assert notice.startswith("::notice ")

    audit_formats.print_text(shown, False)
    text = capsys.readouterr().out
    assert "\x1b" not in text
    assert not any(line.strip().startswith("::") for line in text.splitlines())


def test_text_puts_the_largest_cause_first_with_its_advice(capsys):
    findings = [finding(Check.BROKEN_LINK, HOME, f"{HOME}/once{number}") for number in range(12)]
    findings += [finding(Check.BROKEN_LINK, f"{HOME}/{number}", HOME + "/footer") for number in range(30)]
    audit_formats.print_text(audit_formats.Shown(Audit(1, 0, {}), causes_of(findings), [], None), False)
    first, *_, last = capsys.readouterr().out.split("\n\n")
    assert all(words in first for words in ("30 findings", "/footer", "and 27 more", Check.BROKEN_LINK.advice))
    assert "3 more causes" in last
