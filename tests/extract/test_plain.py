"""Crawled text stays text in Markdown."""

from html import unescape

import pytest
import turbohtml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sitecrawler.extract.files import builder
from sitecrawler.extract.files.builder import Builder, Run
from sitecrawler.extract.plain import plain_markdown

MARKDOWN = MarkdownIt("js-default", {"html": True})
URL = "http://a.test/"
PIECES = [*"\\`*_{}[]()<>#+-=.!|~:&;\"' \t\n\na1茶", "&amp;", "<b>", "1. ", "1)", "---", "](x)", "    ", "```", ":-"]
texts = st.lists(st.sampled_from(PIECES)).map("".join)


def rendered(markdown):
    return turbohtml.parse(MARKDOWN.render(markdown)).select_one("body")


@given(texts)
def test_plain_text_renders_as_itself(text):
    html = MARKDOWN.render(plain_markdown(text)).replace("<p>", "").replace("</p>", "").replace("<br>", "")
    assert "<" not in html
    assert unescape(html).splitlines() == [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def test_lines_and_paragraphs_are_kept_and_ordinary_text_is_not_escaped():
    assert plain_markdown("a_b & c < 1.5\n2.5 kg!\n\n\n  d") == "a_b & c < 1.5  \n2.5 kg!\n\nd"


@pytest.mark.parametrize(
    ("add", "tags"),
    [
        (Builder.add_text, set()),
        (lambda into, runs: into.add_heading(runs, 2), {"h2"}),
        (lambda into, runs: into.add_item(runs), {"ul", "li"}),
        (lambda into, runs: into.add_table([{0: runs, 1: "x"}]), {"table", "thead", "tr", "th"}),
    ],
)
@given(texts, texts, texts)
def test_text_around_a_link_stays_text(add, tags, before, anchor, after):
    into = Builder(URL)
    add(into, [Run(before), Run(anchor + "x", "?(|\\&amp;"), Run(after)])
    page = into.document(None).page
    body = rendered(page.markdown)
    assert body.text.split() == page.text.split()
    assert {element.tag for element in body.select("*")} - {"p", "br"} == {"a", *tags}
    assert [link.attr("href") for link in body.select("a")] == [URL + "?(%7C%5C&amp;"]


def test_code_cannot_end_its_fence():
    into = Builder(URL)
    into.add_code("a\n````\n\n  b")
    assert rendered(into.document(None).page.markdown).select_one("code").text == "a\n````\n\n  b\n"


def test_a_table_of_gaps_is_written_as_lines(monkeypatch):
    monkeypatch.setattr(builder, "MAX_TEXT", 1000)
    into = Builder(URL)
    into.add_table({column: "x"} for column in range(100))
    document = into.document(None)
    assert (document.page.markdown, document.problem) == ("\n\n".join("x" * 100), None)
