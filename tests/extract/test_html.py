from sitecrawler.extract.html import read_html
from sitecrawler.extract.links import MAX_LINKS

JAPANESE = "これは日本語のページです。設定を確認してください。"


def read(html):
    return read_html(html.encode() if isinstance(html, str) else html, "text/html", "http://a.test/dir/page?x=1")


def test_metadata():
    document = read(
        '<html lang=ja><title> A &amp;\n B </title><META NAME=Description content="About"><link rel=canonical href=c>'
    )
    found = document.page.title, document.page.description, document.page.lang, document.page.canonical
    assert found == ("A & B", "About", "ja", "http://a.test/dir/c")


def test_text_is_what_a_reader_sees():
    document = read(
        "<h1><b>設</b>定</h1>one\n two<p>three<br>four</p>five<script>no</script><style>no</style><!-- no -->"
        "<div hidden><p>no</p></div><template>no</template><table><tr><td>a<td>b</table><ruby>鍵<rt>かぎ</rt></ruby>"
    )
    assert document.page.text == "設定\none two\nthree\nfour\nfive\na b\n鍵"


def test_text_of_sloppy_markup():
    assert read("<div><li>one</li>two<p Hidden>no</p></div>").page.text == "one\ntwo"


def test_links():
    document = read(
        '<base href="/base/"><meta http-equiv=Refresh content="5; URL=r"><a href=" a#x ">A\n a</a><a href=#top>t</a>'
        "<map><area href=m rel=NOFOLLOW></map><iframe src=f></iframe><a href=i><img src=no alt=Logo></a>"
        '<a href="javascript:go()">j</a><form action=no></form><!-- <a href=no> -->'
    )
    found = {link.target.removeprefix("http://a.test/base/"): (link.anchor, link.nofollow) for link in document.links}
    assert found == {
        "a": ("A a", False),
        "m": (None, True),
        "f": (None, False),
        "i": ("Logo", False),
        "r": (None, False),
    }


def test_a_query_alone_resolves_against_the_page_not_its_folder():
    assert read("<a href=?y=2>").links[0].target == "http://a.test/dir/page?y=2"


def test_links_past_the_limit_are_refused_with_a_reason():
    document = read("".join(f"<a href={n}></a>" for n in range(MAX_LINKS + 1)))
    assert (len(document.links), document.problem) == (MAX_LINKS, "too_many_links")
