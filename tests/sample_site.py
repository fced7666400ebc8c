"""What `make crawl` does without a seed: serve a small site on loopback, crawl it, and show the result."""

import subprocess
import sys
from pathlib import Path

from tests.harness import clean_environment, query
from tests.server import Reply, Site, page, plain, redirect

DATABASE = Path("sample-site.db")
PAGES = {
    "/robots.txt": plain("User-agent: *\nDisallow: /private/\n"),
    "/": page(
        *("/about?utm_source=home", "/ja/", "/old", "/draft", "/huge", "/private/plans", "/missing"),
        title="A sample tea shop",
        text="We sell green tea.",
    ),
    "/about?utm_source=home": page("/", title="About us", text="The shop opened in 1901."),
    "/ja/": Reply(page("/", title="お茶の店", text="緑茶を販売しています。").encode("cp932"), type="text/html"),
    "/old": redirect("/teas"),
    "/teas": page("/", title="Our teas", text="Sencha, matcha and hojicha."),
    "/draft": page(title="Draft", head='<meta name="robots" content="noindex">'),
    "/huge": page("/past-the-cut", title="A page over 2 MB", text=f"Start.<script>{'0;' * 1_200_000}</script>"),
}


def main():
    for file in Path().glob(f"{DATABASE}*"):  # the site is on a new port each time
        file.unlink()
    site = Site(PAGES)
    command = ["scrapy", "crawl", "site", "-a", f"seed={site.url}", "-a", f"db={DATABASE}", "-a", "delay=0.3"]
    print("$", *command, *sys.argv[1:], flush=True)
    status = subprocess.run([sys.executable, "-m", *command, *sys.argv[1:]], env=clean_environment()).returncode
    site.close()
    if status == 0:
        print(f"\n{'URL':<16}{'state':<10}{'status':<8}note")
        for url, state, code, note in query(
            DATABASE,
            "SELECT url, state, status, coalesce(reason, 'to ' || redirect_to, CASE WHEN noindex THEN 'noindex'"
            " WHEN truncated THEN 'cut at 2 MB' WHEN state = 'gone' THEN 'broken link' END, title)"
            " FROM urls LEFT JOIN pages USING (url) WHERE kind = 'page' ORDER BY url",
        ):
            print(f"{url.removeprefix(site.url) or '/':<16}{state:<10}{code or '':<8}{note.replace(site.url, '')}")
        print(f"\nNext: .venv/bin/sitecrawler audit {DATABASE}, or make crawl SEED=https://your.site")
    return status


if __name__ == "__main__":
    sys.exit(main())
