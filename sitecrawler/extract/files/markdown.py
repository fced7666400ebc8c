"""A Markdown file's title, text and links."""

import re

import turbohtml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from sitecrawler.extract.content.tables import square
from sitecrawler.extract.encoding import decode_text
from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.html import read_html
from sitecrawler.extract.values import Document

_PARSER = MarkdownIt("js-default", {"html": True})  # CommonMark, with tables and strikethrough
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\s*\n(?=[\w-]+(?::| ?=))(.*?)\n\1[ \t\r]*(?:\n|\Z)", re.DOTALL)  # YAML or TOML
_TITLE = re.compile(r"^title(?::| ?=)(.*)", re.MULTILINE)
_SELF_CLOSED = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>")  # in HTML these swallow what follows
_STYLE = turbohtml.Markdown(
    tables=turbohtml.Markdown.Tables(cell_blocks="text"), converters={"sup": lambda _, text: text and "^" + text}
)


def read_markdown(body: bytes, content_type: str | None, url: str) -> Document:
    source, title = decode_text(body, content_type), None
    if front_matter := _FRONT_MATTER.match(source):
        source = source[front_matter.end() :]
        if stated := _TITLE.search(front_matter[2]):
            title = stated[1].strip().strip("\"'")
    builder, tokens = Builder(url), _PARSER.parse(source)
    with builder.written_as(_to_markdown(_PARSER.renderer.render(tokens, _PARSER.options, {}), builder)):
        _add_block(SyntaxTreeNode(tokens), builder)
    return builder.document(title or builder.first_heading())


def add_html(html: str, builder: Builder) -> None:
    """Add all of a piece of HTML that is part of a file."""
    markdown = _to_markdown(_SELF_CLOSED.sub("", html), builder)
    with builder.written_as(markdown):
        _add_block(SyntaxTreeNode(_PARSER.parse(markdown)), builder)


def _to_markdown(html: str, builder: Builder) -> str:
    """Return Markdown with absolute links and no HTML."""
    tree = turbohtml.parse(html)
    for selector, name in ("a[href]", "href"), ("img[src]", "src"):
        for element in tree.select(selector):
            if url := builder.link_target(element.attr(name)):
                element.attrs[name] = url
            elif name == "src":
                element.replace_with(turbohtml.Text(element.attr("alt") or ""))
            else:
                element.unwrap()
    for table in tree.select("table"):
        square(table)
    return tree.to_markdown(_STYLE)


def _add_block(block: SyntaxTreeNode, builder: Builder) -> None:
    if block.type == "heading":
        builder.add_heading(_text(block, builder), level=int(block.tag[1]))
    elif block.type == "paragraph":
        builder.add_text(_text(block, builder))
    elif block.type == "tr":
        builder.add_text(" ".join(_text(cell, builder) for cell in block.children))
    elif block.type in ("fence", "code_block"):
        builder.add_code(block.content)
    elif block.type == "html_block":
        builder.add_text(_html_text(block.content, builder))
    else:
        for child in block.children:
            _add_block(child, builder)


def _text(node: SyntaxTreeNode, builder: Builder) -> str:
    """Return a node's text, and add its links to the builder."""
    if node.type in ("text", "code_inline"):
        return node.content
    if node.type in ("softbreak", "hardbreak"):
        return " " if node.type == "softbreak" else "\n"
    if any(child.type == "html_inline" for child in node.children):
        return _html_text(_PARSER.renderer.render(node.to_tokens(), _PARSER.options, {}), builder)
    text = "".join([_text(child, builder) for child in node.children])
    if node.type == "link":
        builder.add_link(str(node.attrs["href"]), text)
    return text


def _html_text(html: str, builder: Builder) -> str:
    document = read_html(html.encode(), "text/html; charset=utf-8", builder.url)
    for link in document.links:
        builder.add_link(link.target, link.anchor, link.nofollow)
    return document.page.text or ""
