import ssl

import trustme

from tests.server import Reply, page, plain, redirect


def test_subdomains_and_other_hosts_are_recorded_not_fetched(proxy, crawl):
    proxy.pages["http://www.shop.test/"] = page("http://blog.shop.test/", "http://evilshop.test/")
    log = crawl("http://www.shop.test")
    assert proxy.paths == ["http://www.shop.test/"]
    roles = dict(crawl.sql("SELECT host, role FROM hosts"))
    assert roles == {"www.shop.test": "seed", "blog.shop.test": "subdomain", "evilshop.test": "external"}
    assert "blog.shop.test" in log
    assert log.count("no way to reach you") == 1


def test_a_reseeded_subdomain_has_its_own_robots_txt(proxy, crawl):
    proxy.pages["http://shop.test/"] = page("http://blog.shop.test/open", "http://blog.shop.test/shut")
    proxy.pages["http://blog.shop.test/robots.txt"] = plain("User-agent: *\nDisallow: /shut")
    crawl("http://shop.test", subdomains="reseed")
    assert proxy.paths == ["http://shop.test/", "http://blog.shop.test/open"]


def test_a_seed_adopts_its_www_twin_but_no_other_host(proxy, crawl):
    proxy.pages["http://a.test/"] = redirect("http://www.a.test/")
    proxy.pages["http://www.a.test/"] = page("/x")
    proxy.pages["http://b.test/"] = redirect("http://c.test/")
    crawl("http://a.test")
    assert "http://www.a.test/x" in proxy.paths
    assert "seed=http://c.test/" in crawl("http://b.test", status=1)
    assert "http://c.test/" not in proxy.paths


def test_a_public_site_cannot_lead_us_to_a_private_address(proxy, inner, crawl):
    proxy.pages["http://a.test/robots.txt"] = plain("".join(f"Sitemap: {url}/map.xml\n" for url in inner.urls))
    proxy.pages["http://a.test/"] = page(*(url + "/admin" for url in inner.urls))
    crawl("http://a.test", check="external")
    assert not inner.log
    assert crawl.sql("SELECT reason FROM checks") == ["private_address"] * 3


def test_a_private_site_may_link_to_a_private_address(serve, inner, crawl):
    crawl(serve({"/": page(*(url + "/admin" for url in inner.urls[:2]))}), check="external")
    assert inner.paths == ["/admin"] * 2


def test_the_proxy_is_not_asked_for_a_private_address(proxy, serve, crawl):
    inner = serve()
    proxy.pages["http://a.test/robots.txt"] = plain(f"Sitemap: {inner.url}/map.xml")
    proxy.pages["http://a.test/"] = page(inner.url + "/admin")
    crawl("http://a.test", check="external")
    assert not [hit for hit in proxy.log if inner.host in hit.path]
    assert crawl.sql("SELECT reason FROM checks") == ["private_address"]


def test_depth_and_patterns_skip_urls_with_their_reason(serve, crawl):
    site = serve({"/": page("/d/1", "/other", "/d/秘密"), "/d/1": page("/d/2")}, page())
    crawl(site, max_depth=1, include="/d/", exclude="秘密", sitemaps="off")
    assert site.paths == ["/", "/d/1"]
    reasons = crawl.urls("reason", "state = 'skipped'")
    assert reasons == {"/other": "excluded", "/d/%E7%A7%98%E5%AF%86": "excluded", "/d/2": "max_depth"}


def test_redirects_meet_robots_txt_and_end(serve, crawl):
    site = serve(
        {
            "/robots.txt": plain("User-agent: *\nDisallow: /shut"),
            "/": page("/in", "/ping", "/hop0", "/nowhere"),
            "/in": redirect("/shut"),
            "/ping": redirect("/pong"),
            "/pong": redirect("/ping"),
            "/nowhere": Reply(status=302),
            **{f"/hop{n}": redirect(f"/hop{n + 1}") for n in range(30)},
        }
    )
    crawl(site)
    reasons = crawl.urls("reason", "reason IS NOT NULL")
    assert reasons == {
        "/shut": "robots_txt",
        "/pong": "redirect_loop",
        "/hop10": "redirect_loop",
        "/nowhere": "bad_redirect",
    }
    assert len(site.paths) == len(set(site.paths))


def test_cookies_last_for_one_redirect_chain(serve, crawl):
    def gate(hit):
        return page("/next") if hit.headers["Cookie"] else redirect("/", 302, **{"Set-Cookie": "seen=1"})

    site = serve({"/": gate, "/next": page()})
    crawl(site)
    assert [hit.headers["Cookie"] for hit in site.hits("/") + site.hits("/next")] == [None, "seen=1", None]


def test_a_password_reaches_its_host_and_nothing_else(serve, crawl):
    other = serve(fallback=page())
    site = serve({"/": page(other.url)})
    log = crawl(f"http://me:s3cret@{site.host}/", "-L", "DEBUG", "-o", "out.jsonl", check="external", warc="warc")
    assert {hit.headers["Authorization"] for hit in site.log} == {"Basic bWU6czNjcmV0"}
    assert {hit.headers["Authorization"] for hit in other.log} == {None}
    assert not crawl.holders("s3cret", log)
    assert len(crawl.holders(site.host, log)) == 4  # the search does see into the log, database, export and WARC file


def test_https_is_crawled_and_an_unknown_certificate_is_refused(serve, crawl, tls):
    crawl(serve({"/": page("/a"), "/a": page()}, tls=tls))
    assert set(crawl.pages()) == {"/", "/a"}
    stranger = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(stranger)
    site = serve(tls=stranger)
    assert "bad certificate" in crawl(site, status=1)
    assert not site.log
