import pytest

from sitecrawler.extract.markup.tags import SWALLOWING
from tests.extract.pages import XHTML, link_paths, read

NOINDEX = '<meta name="robots" content="noindex"/>'


def boundary(name, fallback="Loading"):
    return f'<!--$?--><template id="{name}"></template>{fallback}<!--/$-->'


def segment(name, content):
    return f'<div hidden id="{name}">{content}</div>'


def shadow(content, mode="open"):
    return f"<template shadowrootmode={mode}>{content}</template>"


STREAMED = {
    "a boundary": (f"<p>a</p>{boundary('B:0')}<p>c</p>{segment('S:0', '<p>b</p>')}", "a b c"),
    "nested": (boundary("B:9") + segment("S:9", f"a {boundary('B:a')} c") + segment("S:a", "b"), "a b c"),
    "a gap": (boundary("B:0") + segment("S:0", 'a <template id="P:1"></template> c') + segment("S:1", "b"), "a b c"),
    "a boundary in a fallback": (
        boundary("B:0", f"{boundary('B:1')}no") + " b" + segment("S:1", "no") + segment("S:0", "a"),
        "a b",
    ),
    "an identifierPrefix": (boundary("app-B:0") + segment("app-S:0", "a"), "a"),
    "an empty segment": (boundary("B:0") + "a" + segment("S:0", ""), "a"),
    "a segment that never came": (boundary("B:0"), "Loading"),
    "table rows": (
        f"<table><tbody>{boundary('B:0', '<tr><td>no</td></tr>')}</tbody></table>"
        '<table hidden><tbody id="S:0"><tr><td>a</td></tr></tbody></table>',
        "a",
    ),
    "comments minified away": ('<template id="B:0"></template><p>b</p>' + segment("S:0", "a"), "a b"),
    "a segment that holds its placeholder": ("a" + segment("S:0", boundary("B:0")), "a"),
    "Solid": (
        '<template id="pl-1"></template>no<!--pl-1--> c<template id="1">a <template id="pl-10"></template>no'
        '<!--pl-10--></template><template id="10">b</template>',
        "a b c",
    ),
}
SHADOWED = {
    "open": (f"<x-y>{shadow('a')}no</x-y>", "a"),
    "closed": (f"<div>{shadow('a', 'CLOSED')}</div>", "a"),
    "slots": (
        f"<x-y>{shadow('<slot name=n></slot> b <slot>no</slot>')}c<b slot=n>a</b><b slot=z>no</b></x-y>",
        "a b c",
    ),
    "a slot's fallback": (f"<x-y>{shadow('<slot name=n>a</slot>')}</x-y>", "a"),
    "two slots of one name": (f"<x-y>{shadow('<slot></slot> <slot>b</slot>')}a</x-y>", "a b"),
    "a slot passed on": (
        "<x-y>" + shadow(f"<x-z>{shadow('a <slot name=n></slot> c')}<slot slot=n></slot></x-z>") + "b</x-y>",
        "a b c",
    ),
    "a host in a slot": (f"<x-y>{shadow('a <slot></slot>')}<x-z>{shadow('b')}</x-z></x-y>", "a b"),
    "a second root": (f"<x-y>{shadow('a')}{shadow('no')}</x-y>", "a"),
    "no possible host": (f"<ul>{shadow('no')}<li>a</ul>", "a"),
    "no such mode": (f"<div>{shadow('no', 'ajar')}a</div>", "a"),
}
NOSCRIPTS = {
    "an open div": ("<body><noscript><div>no</noscript><p>a", "a"),
    "an open table": ("<body><noscript><table><tr><td>no</noscript><p>a", "a"),
    "in the head": ("<head><noscript><p>no</p></noscript></head><p>a", "a"),
    "an open iframe": ("<body><NOSCRIPT><iframe src=f></NOSCRIPT><p>a", "a"),
}
PAGES = STREAMED | SHADOWED | NOSCRIPTS


@pytest.mark.parametrize(("html", "words"), PAGES.values(), ids=PAGES)
def test_text_is_what_a_browser_shows(html, words):
    assert read(f"<!doctype html>{html}" if "<head>" in html else f"<body>{html}").page.text.split() == words.split()


def test_streamed_metadata_counts_as_the_heads():
    late = f"<title>Late</title>{NOINDEX}<link rel=canonical href=/c>"
    document = read(f"<body><main>{boundary('B:0')}</main>{late}{segment('S:0', '<link rel=canonical href=/no>')}")
    assert (document.page.title, document.page.canonical) == ("Late", "http://a.test/c")
    assert document.meta == (("robots", "noindex"),)


def test_links_in_a_shadow_root_count_and_so_do_those_it_hides():
    assert link_paths(read(f"<x-y>{shadow('<a href=/a>A</a>')}<a href=/b>B</a></x-y>")) == ["/a", "/b"]


@pytest.mark.parametrize("before", ["", "<div>", "<iframe>", "<!-- ", "<a href=/a>A"])
def test_what_is_inside_noscript_is_found(before):
    document = read(
        f"<head><noscript>{NOINDEX}</noscript></head><body><noscript>{before}</noscript>"
        "<noscript><a href=/a>A</a></noscript><a href=/b><noscript><img src=i.png alt=B></noscript></a>"
    )
    assert [link.anchor for link in document.links] == ["A", "B"]
    assert (document.meta, document.images) == ((("robots", "noindex"),), ("i.png",))


@pytest.mark.parametrize("content_type", [XHTML, "text/html"])
@pytest.mark.parametrize("tag", SWALLOWING)
def test_a_self_closed_tag_swallows_nothing(tag, content_type):
    document = read(f'<html><head><{tag} id="a" />{NOINDEX}</head><body><p>a</p><{tag}></{tag}></body>', content_type)
    assert (document.page.text, document.meta) == ("a", (("robots", "noindex"),))


@pytest.mark.parametrize(
    ("html", "content_type", "text"),
    [
        ('<div hidden="" title="1 > 0"/>a', XHTML, "a"),
        ("<p><![CDATA[a <b/> &amp;]]></p>", XHTML, "a <b/> &amp;"),
        ("<script><![CDATA[ write('</script>no') ]]></script>a", XHTML, "a"),
        ("<!-- <![CDATA[ -->a<br/>b", XHTML, "a\nb"),
        ('<script src="s"/>no()</script>a', "text/html", "a"),
        ("<script>write('<script/>', '<script/>')</script>a", "text/html", "a"),
        ("<p title='<script/>'>a", "text/html", "a"),
    ],
)
def test_xhtml_text(html, content_type, text):
    assert read(html, content_type).page.text == text


@pytest.mark.parametrize(("content_type", "anchor"), [(XHTML, None), ("text/html", "words")])
def test_a_self_closed_link_is_empty_only_in_xml(content_type, anchor):
    assert read('<a href="/a"/>words', content_type).links[0].anchor == anchor
