"""A page's Markdown, judged by what a Markdown parser makes of it."""

import pytest
import turbohtml
from markdown_it import MarkdownIt

from tests.extract.test_content import STORY, read


def markdown(body):
    return read(body).page.markdown


def rendered(body):
    return turbohtml.parse(MarkdownIt("js-default").render(markdown(body)))


def rows(body):
    return [[cell.text for cell in row.select("td, th")] for row in rendered(body).select("tr")]


def test_it_holds_the_main_content_with_absolute_links():
    body = (
        "<nav><a href=/>Home</a></nav><h1>Otters</h1><p>See <a href=../maps#weir>the map</a>.<ol><li>Walk<li>Wait</ol>"
        "<div class=highlight-python><pre>if x:\n    go()</pre></div><img src=cub.png alt='A cub'>"
    )
    assert markdown(body) == (
        "# Otters\n\nSee [the map](http://a.test/maps#weir).\n\n1. Walk\n2. Wait\n\n"
        "```python\nif x:\n    go()\n```\n\n![A cub](http://a.test/cub.png)"
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("<td>Sencha<td><td>500", [["Sencha", "", "500"]]),
        ("<td colspan=2>Sencha<td>500", [["Sencha", "", "500"]]),
        ("<td rowspan=2>Sencha<td>a<td>1<tr><td>b<td>2", [["Sencha", "a", "1"], ["", "b", "2"]]),
        ("<td>Sencha", [["Sencha", "", ""]]),
        ("<td>a|b<td><p>c<p>d<td>e<br>f", [["a|b", "c d", "e f"]]),
    ],
)
def test_each_cell_stays_in_its_column(cells, expected):
    assert rows(f"<table><tr><th>Tea<th>Note<th>Yen<tr>{cells}</table>") == [["Tea", "Note", "Yen"], *expected]


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<math><msup><mn>10</mn><mn>8</mn></msup></math>", "10⁸"),
        ("<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
        ("<math><msqrt><mi>a</mi><mo>+</mo><mi>b</mi></msqrt></math>", "√(a+b)"),
        ("<math><semantics><mi>x</mi><annotation>x</annotation></semantics></math>", "x"),
        ("<del>$30</del><ins>$20</ins>", "$30 $20"),
    ],
)
def test_digits_that_only_position_keeps_apart(markup, words):
    assert read(f"<p>It is {markup} now.").page.main_text == f"It is {words} now."


def test_a_table_that_lays_out_the_page_is_no_table():
    assert markdown(f"<table><tr><td><h1>Otters</h1><p>{STORY}<td><p>Open daily.</table>") == (
        f"# Otters\n\n{STORY}\n\nOpen daily."
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("10<sup>8</sup> H<sub>2</sub>O 2<sup>n</sup> 1<sup>st</sup>", "10⁸ H₂O 2^n 1st"),
        ("<label>Linux</label><label>macOS</label>", "Linux macOS"),
        ("<ruby>煎茶<rt>せんちゃ</rt></ruby>です", "煎茶です"),
        ("<b><h2>Tea</h2>pot</b>", "Tea pot"),
        ("<span><div>Tea</div></span>pot", "Tea pot"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a = b\nc()</pre></table>", "a = b c()"),
        ("<p>*a* [b](c) &lt;script&gt; # d", "*a* [b](c) <script> # d"),
    ],
)
def test_both_forms_have_the_words_that_a_visitor_reads(body, words):
    assert " ".join(read(body).page.main_text.split()) == " ".join(rendered(body).text.split()) == words


def test_neither_a_link_nor_an_image_shows_the_crawlers_session_id():
    session = ";jsessionid=0123456789ABCDEF0123456789ABCDEF"
    body = f"<p>See <a href='/map{session}'>the map</a> <img alt=Cub src='/cub.png{session}'>"
    assert markdown(body) == "See [the map](http://a.test/map) ![Cub](http://a.test/cub.png)"
