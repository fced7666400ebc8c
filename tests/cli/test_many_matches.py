"""The shortcuts for a large index, tried on a small one."""

import pytest

from sitecrawler.search import Searcher, index, indexing, ranking
from sitecrawler.search.query import Query
from sitecrawler.search.ranking import Narrowing, Ranker
from tests.server import Reply, page, prose


@pytest.fixture(autouse=True)
def few_are_many(monkeypatch, tmp_path):
    monkeypatch.setattr(ranking, "_MOST_LISTED", 12)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def searcher_of(serve, crawl, *sites):
    for number, pages in enumerate(sites):
        by_path = {f"/{place}": one for place, one in enumerate(pages)}
        crawl(serve({"/": page(*by_path), **by_path}), db=f"all/{number}.db")
    searcher = Searcher([crawl.folder / "all"])
    assert searcher.refresh() == []
    return searcher


def mentions(count):
    return [page(text=f"tea {prose(number)}") for number in range(count)]


def test_copies_do_not_use_up_the_limit(serve, crawl):
    copies = [page(title="Oolong tea", text=prose("same"))] * 10
    searcher = searcher_of(serve, crawl, copies + [page(text=f"oolong {prose(n)}") for n in range(3)])
    assert len(searcher.search("oolong", limit=2).results) == 2


def test_copies_do_not_use_up_the_related_pages(serve, crawl, monkeypatch):
    monkeypatch.setattr(ranking, "_MOST_LISTED", 100)
    copies = [page(title="Tea", text=prose("same"))] * 21
    searcher = searcher_of(serve, crawl, copies + mentions(3))
    assert len(searcher.search("tea absent", limit=2).related) == 2


def test_an_offset_goes_on_where_the_last_results_ended(serve, crawl):
    items = "".join(f'<li><a href="/none{n}">{prose(n, 6)}</a></li>' for n in range(20))
    listing = page(title=f"Tea {prose(1, 9)}").replace("<p></p>", f"<main><ul>{items}</ul></main>")
    searcher = searcher_of(serve, crawl, [listing, page(text=f"{prose(1)}<h2>Tea</h2><p>{prose(2)}"), *mentions(13)])
    one_by_one = [searcher.search("tea", 1, offset).results[0].url for offset in range(4)]
    assert one_by_one == [hit.url for hit in searcher.search("tea", 4).results]


def test_a_file_that_is_left_out_hides_no_other(serve, crawl):
    searcher = searcher_of(serve, crawl, mentions(14), [page(text="tea leaves")])
    (crawl.folder / "all/0.db").write_text("damaged")
    searcher.refresh()
    found = searcher.search("tea", limit=2)
    assert (found.total, len(found.results)) == (1, 1)


def test_a_word_that_is_typed_again_is_scored_once(serve, crawl):
    with index.reading(searcher_of(serve, crawl, mentions(1)).index_path) as words:
        once, often = (Ranker(words, Narrowing(), []).rank(Query(typed), 1) for typed in ("tea", "tea tea, TEA! téa"))
    assert [one.id for one in often.matches] == [one.id for one in once.matches] != []


def test_of_very_many_matches_the_best_is_first_and_all_are_counted(serve, crawl, monkeypatch):
    monkeypatch.setattr(ranking, "_MOST_SCORED", 12)
    monkeypatch.setattr(ranking, "_SAMPLE", 4)
    named = [page(title=f"Tea {prose(n, 5)}", text=prose(n + 100)) for n in range(5)]
    best = page(title=f"Tea {prose(9, 5)}", text=f"tea, more tea and tea {prose(99)}")
    found = searcher_of(serve, crawl, [*mentions(20), *named, best]).search("tea", 1)
    assert (found.total, found.results[0].url.rpartition("/")[2]) == (26, "25")


def test_a_few_pages_are_erased_in_place_with_their_earlier_words(serve, crawl, monkeypatch):
    monkeypatch.setattr(indexing, "_BULK", 1)
    pages = {f"/{n}": page(text=f"緑茶 {prose(n)}") for n in range(9)}
    site = serve({"/": page(*pages), **pages})
    crawl(site)
    searcher = Searcher([crawl.db])

    def held_after(answer):
        site.pages["/3"] = answer
        crawl(site, refresh="all")
        searcher.refresh()
        with index.reading(searcher.index_path) as words:
            segments = index.rows(words, "SELECT min(id) FROM words_data WHERE id > 10")
        file = b"".join(one.read_bytes() for one in crawl.folder.glob("site.db.search*"))
        return [word for word in ("zqfirst", "zqsecond", "鸚鵡") if word.encode()[-4:] in file], segments

    first, built = held_after(page(text=f"zqfirst 鸚鵡の茶 {prose(3)}"))
    assert first == ["zqfirst", "鸚鵡"]
    assert held_after(page(text=f"zqsecond {prose(3)}")) == (["zqsecond"], built)
    assert held_after(Reply(status=410)) == ([], built)
    kept = searcher.search("緑茶")
    searcher.refresh(rebuild=True)
    assert kept == searcher.search("緑茶") and kept.total == 8
