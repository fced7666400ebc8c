from sitecrawler.extract.files.markdown import read_markdown
from sitecrawler.extract.values import Section

SOURCE = """# お茶の *淹れ方*

Use [soft water](water.md#soft) &amp; `80 °C`,
not ~~boiling~~. ![A pot](pot.png)

- one<br>two <a href="/ad" rel="nofollow">ad</a>
  > quoted

Prices
------

| Tea | Yen |
|---|---|
| 煎茶 | 1,000 |

```html
<meta charset="Shift_JIS">
    <p>indented
```

<details><summary>More</summary><a href="/more">Folded</a></details>
"""


def read(source, encoding="utf-8"):
    return read_markdown(source.encode(encoding), "text/markdown", "http://a.test/docs/tea.md")


def test_text_sections_and_links():
    document = read(SOURCE)
    assert document.page.main_text == document.page.text
    assert document.page.text.split("\n") == [
        "お茶の 淹れ方",
        "Use soft water & 80 °C, not boiling. A pot",
        "one",
        "two ad",
        "quoted",
        "Prices",
        "Tea Yen",
        "煎茶 1,000",
        '<meta charset="Shift_JIS">',
        "    <p>indented",
        "More",
        "Folded",
    ]
    assert document.page.title == "お茶の 淹れ方"
    assert document.sections == (Section(0, "お茶の 淹れ方", level=1), Section(5, "Prices", level=2))
    assert [(link.target.removeprefix("http://a.test"), link.anchor, link.nofollow) for link in document.links] == [
        ("/docs/water.md", "soft water", False),
        ("/ad", "ad", True),
        ("/more", "Folded", False),
    ]


def test_front_matter_gives_the_title():
    page = read('---\r\nlayout: post\r\ntitle: "お知らせ"\r\n---\r\n# 今月の予定です', "cp932").page
    assert (page.title, page.text) == ("お知らせ", "今月の予定です")


def test_toml_front_matter():
    page = read('+++\ntitle = "Sencha"\n+++\nLet it cool.').page
    assert (page.title, page.text) == ("Sencha", "Let it cool.")


def test_its_markdown_keeps_its_form_and_has_absolute_links():
    source = (
        "---\ntitle: Tea\n---\n# *Tea*\n\n[Water][w] ![pot](../pot.png) `[a](b)` <a href='javascript:x'>no</a>\n\n"
        "<script>alert(1)</script>\n\n```py\nx = 1\n```\n\n[w]: water.md#soft"
    )
    assert read(source).page.markdown == (
        "# *Tea*\n\n[Water](http://a.test/docs/water.md#soft) ![pot](http://a.test/pot.png) `[a](b)` no\n\n"
        "```py\nx = 1\n```"
    )


def test_cells_of_an_html_table_keep_their_columns():
    source = "<table><tr><th colspan=2>Tea<th>Yen<tr><td rowspan=2>Uji<td>A<td>5<tr><td>B<td>6<tr><td>End</table>"
    assert read(source).page.markdown.split("\n") == [
        "| Tea |  | Yen |",
        "| --- | --- | --- |",
        "| Uji | A | 5 |",
        "|  | B | 6 |",
        "| End |  |  |",
    ]


def test_its_markdown_shows_no_session_id():
    source = "[Map](/map;jsessionid=0123456789ABCDEF0123456789ABCDEF)"
    assert read(source).page.markdown == "[Map](http://a.test/map)"
