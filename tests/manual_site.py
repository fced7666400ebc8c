"""The tea shop that the manual calls example.com, before and after its owner's edit."""

from tests.server import Reply, plain


def _page(title, content, head=""):
    return (
        f'<!doctype html><title>{title}</title><meta name="description" content="{title}, at the tea shop.">{head}'
        '<nav><a href="/">Home</a> <a href="/teas/">Our teas</a> <a href="/ja/">日本語</a></nav>'
        f"<main><h1>{title}</h1>{content}</main><footer>© The tea shop</footer>"
    )


PAGES = {
    "/robots.txt": plain("User-agent: *\nDisallow: /private/\n"),
    "/": _page(
        "Welcome",
        '<p>We have sold green tea since 1901. Read <a href="/sencha?utm_source=home">how to brew sencha</a>, see our'
        ' <a href="/prices">prices</a>, or come to the <a href="/sale">spring sale</a>.</p>'
        '<p>Our staff can read the <a href="/private/plans">plans</a> for next year.</p>',
    ),
    "/teas/": _page("Our teas", "<p>Sencha and matcha are green. Hojicha is roasted.</p>"),
    "/sencha?utm_source=home": _page(
        "Brewing sencha",
        '<time datetime="2026-03-02">2 March 2026</time><h2 id="water">Water</h2><p>Let the water cool to 70 °C.</p>',
    ),
    "/sale": _page("Spring sale", "<p>Every tin is half price until May.</p>"),
    "/ja/": _page("お茶の店", "<p>緑茶を販売しています。</p>"),
}
EDITS = {
    "/sencha?utm_source=home": PAGES["/sencha?utm_source=home"].replace("70 °C", "80 °C"),
    "/sale": Reply(status=404),
}
