"""Answers that could cost more than their size. Each function takes the size in bytes. Every link leads under /x."""

import gzip
from itertools import count

START, END = '<title>Odd</title><p>first words <a href="/x-first">a</a>', '<p>last words <a href="/x-last">z</a>'


def repeated(piece, size):
    """A "#" in the piece counts up."""
    if "#" not in piece:
        return piece * (size // len(piece.encode()))
    pieces, numbers = [], count()
    while size > 0:
        pieces.append(piece.replace("#", str(next(numbers))))
        size -= len(pieces[-1].encode())
    return "".join(pieces)


def odd(*parts):
    """A part in a list is repeated, and those share the size."""
    share = sum(isinstance(part, list) for part in parts)
    return lambda size: (
        START + "".join(part if isinstance(part, str) else repeated(part[0], size // share) for part in parts) + END
    )


PAGES = {
    "digits": odd("<p>3.", ["1415926535"]),
    "fonts": odd("<p>", ["<font size=1 color=# face=a id=b>" + " " * 10], ["<p>x" + " " * 30]),
    "copied-attribute": odd('<p><b id="', ["long"], '">', ["<h2>x</h2><p>" + " " * 60]),
    "copied-link": odd('<p><a href="/x', ["long"], '">', ["<p>x" + " " * 30]),
    "base": odd('<base href="/x', ["long"], '/">', ['<a href="#">a link with some words in it</a>']),
    "nested-blocks": odd(["<div>"]),
    "nested-links": odd(["<a href=/x#><object>" + " " * 60], ["words "]),
    "nested-headings": odd(["<h1><span>" + " " * 60], ["words "]),
    "stray-end-tags": odd(["<span>"], ["</q>"]),
    "attributes": odd("<p ", ["a# "], ">"),
    "dated-class": odd("<div ", ["a# "], ">", "<time datetime=2020-01-02>x</time>" * 100, "</div>"),
    "siblings": odd('<div class="', ["a "], '">', "Some words. " * 3000, "</div>", ["<div>A b.</div>" + " " * 60]),
    "cells": odd("<table>", ["<tr>" + "<td>1" * 9], "</table>"),
    "links": odd(["<a href=/x#>a</a>"]),
    "long-links": odd(['<a href="/x#/' + "a" * 8000 + '/1">a</a><a href="/x#' + "?" * 8000 + '">a</a>']),
    "robots-tag": odd('<meta name=robots content="', ["unavailable_after: x, "], '">'),
    "json-ld": odd('<script type="application/ld+json">{"datePublished":', ["["], ["1"], "</script>"),
}


def packed(start, piece, encoding="utf-8"):
    return lambda size: gzip.compress((start + repeated(piece, size)).encode(encoding), 1)


SITEMAPS = {
    "blank-lines": packed("http://a.test/\n", "\n"),
    "short-lines": packed("", "http://a.test\n"),
    "shift-jis": packed("<urlset>", "<url><loc>http://a.test/" + "日本語" * 20 + "</loc></url>", "cp932"),
}
