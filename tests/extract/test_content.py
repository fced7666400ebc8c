"""What counts as a page's content, and what as its furniture."""

import pytest

from sitecrawler.extract.html import read_html

STORY = "The otters came back to the river this spring, and the wardens have counted nine of them below the weir."
SEQUEL = "Nobody had seen one there for thirty years, so the footpath will stay closed until the cubs have grown."
NOTICE = "本日は臨時休業します。"
PROFILE = "東京で小さな喫茶店を営んでいます。珈琲と猫と散歩が好きで、日々のことを少しずつ書いています。"
ARTICLE = '<meta property="og:type" content="article">'
LONG = f"<p>{STORY}</p><p>{SEQUEL}</p>" * 3


def read(body, head="", title="Otters - River News", path="/page"):
    source = f"<!doctype html><title>{title}</title>{head}<body>{body}"
    return read_html(source.encode(), "text/html; charset=utf-8", f"http://a.test{path}")


def main_text(body, **options):
    return read(body, **options).page.main_text


def links(count):
    return "<ul>" + "".join(f'<li><a href="/p{n}">Earlier post {n}</a> ({n})</li>' for n in range(count)) + "</ul>"


def calendar():
    weeks = ("".join(f"<td>{day}" for day in range(first, first + 7)) for first in range(1, 29, 7))
    return "<table><tr><th>Mon<th>Tue" + "".join(f"<tr>{week}" for week in weeks) + "</table>"


LAYOUTS = {
    "semantic": "<header><a href=/>Site</a></header><main>{post}</main><aside>{side}</aside><footer>Tokyo</footer>",
    "named": "<div id=header>Site</div><div id=content>{post}</div><div id=sidebar>{side}</div><div id=footer>Tokyo",
    "wrapper": '<div class="sidebar-layout"><div class="sidebar">{side}</div><div>{post}</div></div>',
    "side first": "<div id=a>{side}</div><div id=b>{post}</div><div id=c>Generated in 0.12 s</div>",
    "side last": "<div id=a><div>{post}</div><div>{side}</div></div><div id=c>Tokyo, Japan</div>",
    "table": "<table><tr><td colspan=2><a href=/>Site</a><tr><td>{side}<td>{post}<tr><td colspan=2>Tokyo</table>",
    "table, side last": "<table><tr><td>{post}<td>{side}</table><center>あなたは 00123 人目の訪問者です</center>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("lines", [[NOTICE], [STORY, SEQUEL], ["Closed today"]])
@pytest.mark.parametrize("extra", ["", f"<p>{PROFILE}</p>", calendar()], ids=["links", "profile", "calendar"])
def test_a_post_keeps_its_lines_and_a_growing_side_column_changes_nothing(layout, lines, extra):
    post, texts = "<h2>お知らせ</h2>" + "".join(f"<p>{line}</p>" for line in lines), set()
    for count in (3, 4, 60):
        document = read(LAYOUTS[layout].format(post=post, side=extra + links(count)), title="お知らせ | 喫茶店")
        found = document.page.main_text.split("\n")
        assert [line for line in found if line not in (PROFILE, "Tokyo", "Tokyo, Japan")] == ["お知らせ", *lines]
        assert (PROFILE in found, document.main_links) == (PROFILE in extra, ())
        texts.add(document.page.main_text)
    assert len(texts) == 1


@pytest.mark.parametrize(
    "furniture",
    [
        "<nav><a href=/a>Home</a></nav>",
        '<div role="navigation"><a href=/a>Home</a></div>',
        '<ol class="p-breadcrumb"><li>Home<li>News</ol>',
        "<p><a href=/>Home</a> &gt; <a href=/n>News</a> &gt; Otters</p>",
        '<div class="shareButtons">Tweet this</div>',
        '<div id="cookie-notice"><p>We use cookies.</p><button>Accept</button></div>',
        '<form class="comment-form"><p>Your address will not be shown.</p></form>',
        "<div><h3>関連記事</h3><p><a href=/b>Beavers</a></p></div>",
        "<h3>Related posts</h3><ul><li><a href=/b>Beavers</a></ul>",
        "<p><a href=/b>« Previous</a> | <a href=/c>Next »</a></p>",
        "<p><a href=/b>前の記事</a></p>",
        '<p><a href="#top">ページの先頭へ戻る</a></p>',
        "<p>Languages: <a href=/fr rel=alternate hreflang=fr>fr</a></p>",
        "<p>Page generated in 0.031 seconds.</p>",
        "<p>Last modified: 2024-05-01 10:00</p>",
        "<p>最終更新日：2024年5月1日</p>",
        "<p>otters.txt · 最終更新: 2024/05/01 10:00</p>",
        "<p>今日: 12 昨日: 40 合計: 10,321</p>",
        "<p>Copyright © 2024 River News</p>",
        "<select><option>May 2024<option>April 2024</select>",
        "<button>Copy</button>",
        "<p>3 hours ago</p>",
        "<p>Views: 12</p>",
        "<p>123 PV</p>",
    ],
)
def test_furniture_within_the_content_is_left_out(furniture):
    page = read(f"<main><h1>Otters</h1><p>{STORY}</p>{furniture}</main>").page
    assert page.main_text == f"Otters\n{STORY}"
    assert len(page.text) > len(page.main_text)


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("<table><tr><th>Name<th>Author<tr><td>Tarka<td class=author>Henry</table>", "Name Author\nTarka Henry"),
        ("<table><tr><td>合計<td>1,200<tr><td>Visitors: 40<td>May</table>", "合計 1,200\nVisitors: 40 May"),
        ("<ul><li><a href=/a>Maps</a><li><a href=/b>Tides</a><li><a href=/c>Birds</a></ul>", "Maps\nTides\nBirds"),
        ("<div><a href=/form.pdf>申請書</a></div>", "申請書"),
        ('<div class="menu"><p>Tea<p>Scones</div>', "Tea\nScones"),
        ('<div class="card-footer">¥1,000</div>', "¥1,000"),
        ("<details><summary>When?</summary>At dusk</details>", "When?\nAt dusk"),
        ("<div hidden=until-found>At dusk</div>", "At dusk"),
        ("<div role=tabpanel hidden>At dusk</div>", "At dusk"),
        ("<button aria-controls=q>Hours</button><div id=q hidden>At dusk</div>", "Hours\nAt dusk"),
        ('<div style="display:none">At dusk</div>', "At dusk"),
        ('<aside class="footnote">Counted in May</aside>', "Counted in May"),
        ("<figure><figcaption>A cub</figcaption></figure>", "A cub"),
        ('<div class="caption">A cub</div>', "A cub"),
        ("<section id=navigation><h2>Navigation</h2><p>By boat.</p></section>", "Navigation\nBy boat."),
        ("<div id=cookie><h2>Cookies</h2><p>We set none.</p></div>", "Cookies\nWe set none."),
        ("<pre>Last modified: 2024\n\n  if x:\n\tgo()</pre>", "Last modified: 2024\n\n  if x:\n\tgo()"),
    ],
)
@pytest.mark.parametrize("wrapper", ["<main>{}</main>", "<div>{}</div>", "{}"])
def test_content_that_is_no_prose_stays(markup, kept, wrapper):
    assert main_text(wrapper.format(f"<h1>Otters</h1><p>{STORY}</p>{markup}")) == f"Otters\n{STORY}\n{kept}"


def test_a_flat_page_loses_the_menu_above_its_title():
    assert main_text(f"<a href=/a>Home</a> <a href=/b>News</a><hr><h1>Otters</h1>{STORY}<br>{SEQUEL}") == (
        f"Otters\n{STORY}\n{SEQUEL}"
    )


def test_a_motto_does_not_outweigh_content_that_has_no_sentence():
    body = f"<div><p>Small, quick and kind.</p><nav>{links(3)}</nav></div><h1>Otters</h1><div>Fig 1</div>"
    assert main_text(body) == "Small, quick and kind.\nOtters\nFig 1"


def test_a_page_that_calls_itself_an_article_keeps_its_other_sections():
    body = f"<main><h1>Otters</h1><div class=a><h2>Life</h2>{LONG}</div><div class=b><h2>Hours</h2>9 to 5</div></main>"
    assert main_text(body, head=ARTICLE).endswith("Hours\n9 to 5")


def test_the_sites_name_in_a_sidebar_is_no_title():
    assert main_text(f"<aside><h1>River News</h1>{links(5)}</aside><div><p>{STORY}</p></div>") == STORY


def test_an_article_loses_teasers_but_not_its_comments_or_a_table_beside_it():
    teaser = f"<div><h3><a href=/b>Beavers</a></h3><p>{NOTICE}</p></div>"
    table = "<div><table><tr><th>Cubs<td>4</table></div>"
    text = main_text(f"<h1>Otters</h1><div>{LONG}</div>{table}{teaser}<div id=comments>Lovely.</div>", head=ARTICLE)
    assert text.split("\n") == ["Otters", *[STORY, SEQUEL] * 3, "Cubs 4", "Lovely."]


@pytest.mark.parametrize(
    ("name", "head", "path"),
    [("comment", "", "/item"), ("comment", ARTICLE, "/threads/7"), ("post bg{}", ARTICLE, "/7"), ("", "", "/7")],
)
def test_a_thread_keeps_every_post(name, head, path):
    replies = ["Thanks.", "+1", "Saw one too."]
    posts = (f'<div class="{name.format(n % 2)}">{post}</div>' for n, post in enumerate([LONG, *replies]))
    text = main_text(f"<h1>Otters</h1><div>{''.join(posts)}</div>", head=head, path=path)
    assert text.split("\n")[-4:] == [SEQUEL, *replies]


@pytest.mark.parametrize("wrapper", ["{}", "<div>{}</div>", "<nav>{}</nav>", '<div class="menu">{}</div>'])
@pytest.mark.parametrize("heading", ["", "<h1>Otters</h1>"])
def test_a_page_of_links_keeps_them(wrapper, heading):
    document = read(heading + wrapper.format(links(3)))
    assert document.page.main_text == document.page.text
    assert document.main_links == tuple(f"http://a.test/p{n}" for n in range(3))


def test_links_without_text_count_within_the_content_only():
    document = read(f"<nav><a href=/out></a></nav><main><p>{STORY}</p><a href=/in></a></main>")
    assert document.main_links == ("http://a.test/in",)
    assert read("<a href=/in><img src=a.png></a>").main_links == ("http://a.test/in",)


@pytest.mark.parametrize("body", [f"<nav><a href=/>Home</a>{LONG * 2}", f"<main></main><div>{LONG}</div>"])
def test_wrong_landmarks_lose_nothing(body):
    assert SEQUEL in main_text(body + "<footer>Tokyo</footer>")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<a href=/a>Home</a><a href=/b>News</a>", "Home News"),
        ("<span><a href=/a>Home</a></span><span><a href=/b>News</a></span>", "Home News"),
        ("<b>設</b>定を<a href=/a>見</a>る", "設定を見る"),
        ("<b>設</b><a href=/a>定</a>", "設定"),
        ("<h1><img alt=会社案内></h1><h2><img alt=Icon>News</h2>", "会社案内\nNews"),
        ("<pre>a<br>  b<div>c\n</div><div>d</div></pre>e", "a\n  b\nc\nd\ne"),
        ("<pre><a href=/a>x</a><a href=/b>[</a>0]</pre>", "x[0]"),
        ("<p>a<p hidden>b<p>c<noscript>Turn scripts on.</noscript>", "a\nc"),
        (f"<div id=app></div><noscript>{LONG}</noscript>", "\n".join([STORY, SEQUEL] * 3)),
        ("<script>x</script>", ""),
    ],
)
def test_both_texts_are_what_a_visitor_reads(body, text):
    page = read(body).page
    assert (page.text, page.main_text) == (text, text)


def test_an_index_under_a_slogan_keeps_its_links():
    items = "".join(f'<li><a href="/w{n}">word {n}</a>' for n in range(50))
    body = (
        f'<div class="top"><div>Small. Fast. Reliable.<br>Choose any three.</div></div><h2>Index</h2><ul>{items}</ul>'
    )
    assert "word 49" in main_text(body, title="Index")


def test_a_page_with_more_counters_than_are_looked_for_reads_the_same_in_every_process():
    counters = [f"{number} views" for number in range(100, 160)]
    body = f"<p>{STORY}" + "".join(f"<p>{counter}" for counter in counters)
    assert main_text(body).split("\n") == [STORY, *counters[50:]]
