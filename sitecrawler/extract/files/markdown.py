"""A Markdown file's title, text and links."""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from sitecrawler.extract.encoding import decode_text
from sitecrawler.extract.files.builder import Builder
from sitecrawler.extract.html import read_html
from sitecrawler.extract.values import Document

_PARSER = MarkdownIt("js-default", {"html": True})  # CommonMark, with tables and strikethrough
_FRONT_MATTER = re.compile(r"(---|\+\+\+)\s*\n(?=[\w-]+(?::| ?=))(.*?)\n\1[ \t\r]*(?:\n|\Z)", re.DOTALL)  # YAML or TOML
_TITLE = re.compile(r"^title(?::| ?=)(.*)", re.MULTILINE)


def read_markdown(body: bytes, content_type: str | None, url: str) -> Document:
    source, title = decode_text(body, content_type), None
    if front_matter := _FRONT_MATTER.match(source):
        source = source[front_matter.end() :]
        if stated := _TITLE.search(front_matter[2]):
            title = stated[1].strip().strip("\"'")
    reader = _Reader(url)
    reader.read(SyntaxTreeNode(_PARSER.parse(source)))
    return reader.builder.document(title or reader.builder.first_heading())


class _Reader:
    def __init__(self, url: str) -> None:
        self._url = url
        self.builder = Builder(url)

    def read(self, block: SyntaxTreeNode) -> None:
        if block.type == "heading":
            self.builder.add_heading(self._text(block), level=int(block.tag[1]))
        elif block.type == "paragraph":
            self.builder.add_text(self._text(block))
        elif block.type == "tr":
            self.builder.add_text(" ".join(map(self._text, block.children)))
        elif block.type in ("fence", "code_block"):
            self.builder.add_code(block.content)
        elif block.type == "html_block":
            self.builder.add_text(self._html_text(block.content))
        else:
            for child in block.children:
                self.read(child)

    def _text(self, node: SyntaxTreeNode) -> str:
        """Adds its links on the way."""
        if node.type in ("text", "code_inline"):
            return node.content
        if node.type in ("softbreak", "hardbreak"):
            return " " if node.type == "softbreak" else "\n"
        if any(child.type == "html_inline" for child in node.children):
            return self._html_text(_PARSER.renderer.render(node.to_tokens(), _PARSER.options, {}))
        text = "".join(map(self._text, node.children))
        if node.type == "link":
            self.builder.add_link(str(node.attrs["href"]), text)
        return text

    def _html_text(self, html: str) -> str:
        document = read_html(html.encode(), "text/html; charset=utf-8", self._url)
        for link in document.links:
            self.builder.add_link(link.target, link.anchor, link.nofollow)
        return document.page.text or ""
