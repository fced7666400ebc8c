"""Real daily crawls, on a shifted clock, of a blog with dated posts and listings, and no sitemap, feed or ETag."""

import random
import time
from collections import defaultdict
from datetime import UTC, datetime

from sitecrawler.units import DAY
from tests.benchmarks.measure import crawl_on_day, scratch
from tests.harness import path_of, query
from tests.server import Site, prose

POSTS, CATEGORIES, TAGS, PER_PAGE = 1000, 8, 60, 20  # one post a day so far, and from now on
RUNS, MEASURED = 120, 90
EARLY_EDIT, EARLY_DAYS = 0.3, 7  # this share of posts is edited once in its first week
LATE_EDIT, DELETION = 1 / 3650, 1 / 36500  # any post's chance on any day


class Blog:
    def __init__(self, seed, first_day):
        self.source, self.first_day = random.Random(seed), first_day
        self.posts = {}
        for day in range(-POSTS, 0):
            self.publish(day)

    def publish(self, day):
        source = self.source
        self.posts[day] = {
            "date": datetime.fromtimestamp(self.first_day + day * DAY - 3600, UTC),
            "lists": [f"/category/c{source.randrange(CATEGORIES)}"]
            + [f"/tag/t{tag}" for tag in source.sample(range(TAGS), 2)],
            "edit_day": day + source.randint(1, EARLY_DAYS) if source.random() < EARLY_EDIT else None,
            "edits": 0,
        }

    def live(self, day):
        self.publish(day)
        for number, post in list(self.posts.items()):
            post["edits"] += post["edit_day"] == day or self.source.random() < LATE_EDIT
            if self.source.random() < DELETION:
                del self.posts[number]

    def pages(self):
        """By path: the title, and the HTML of the main content."""
        pages, lists = {}, defaultdict(list)
        for number, post in sorted(self.posts.items(), reverse=True):
            date, title = post["date"], prose(f"title {number}", 4)
            path, names = f"/{date:%Y/%m/%d}/{title.split()[0]}", [*post["lists"], f"/{date:%Y/%m}"]
            dated = f'<time class="published" datetime="{date.isoformat()}">{date:%Y-%m-%d}</time>'
            filed = " ".join(f'<a rel="tag" href="{name}">{name}</a>' for name in names)
            text = f"<p>{prose(number, 150)}</p><p>Revision {post['edits']} of this post.</p>"
            pages[path] = title, f"<article><h1>{title}</h1>{dated}{text}<footer>{filed}</footer></article>"
            teaser = f'<article><h2><a href="{path}">{title}</a></h2>{dated}<p>{prose(number, 20)}</p></article>'
            for name in ("", *names):
                lists[name].append(teaser)
        for name, teasers in lists.items():
            for start in range(0, len(teasers), PER_PAGE):
                number = start // PER_PAGE + 1
                older = f'<nav><a href="{name}/page/{number + 1}">Older</a></nav>' * (start + PER_PAGE < len(teasers))
                path = f"{name}/page/{number}" if start else name or "/"
                pages[path] = f"Posts of {path}", "".join(teasers[start : start + PER_PAGE]) + older
        return pages


def html(title, main, recent):
    side = f"<aside><h2>Recent posts</h2><ul>{recent}</ul></aside>"
    return f'<!doctype html><title>{title}</title><nav><a href="/">Home</a></nav><main>{main}</main>{side}'


def simulate(seed):
    """The share of the site's pages that are fresh after a run, and the share that a run requests."""
    first_day, site, served = time.time(), Site(), {}
    blog, fresh, requests, total = Blog(seed, first_day), 0, 0, 0
    with scratch() as folder:
        db = folder / "blog.db"
        for day in range(RUNS):
            blog.live(day)
            pages = blog.pages()
            recent = "".join(f'<li><a href="{path}">{pages[path][0]}</a>' for path in list(pages)[:5])
            site.pages = {path: html(*page, recent) for path, page in pages.items()}
            site.log.clear()
            crawl_on_day(first_day + day * DAY, site.url, db)
            served |= {path: pages.get(path) for path in site.paths}
            if day >= RUNS - MEASURED:
                stored = set(map(path_of, query(db, "SELECT url FROM pages")))
                fresh += sum(served.get(path) == page for path, page in pages.items() if path in stored)
                requests += len(site.log)
                total += len(stored | pages.keys())  # a deleted page that is still stored is stale
    site.close()
    return fresh / total, requests / total


def main():
    fresh, cost = simulate(seed=0)
    yield "Fresh pages on a blog, in %", 100 * fresh
    yield "Its requests, in % of a full daily crawl's", 100 * cost
