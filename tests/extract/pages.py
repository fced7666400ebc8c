from sitecrawler.extract.html import read_html

URL = "http://a.test/dir/page?x=1"
XHTML = "application/xhtml+xml"


def read(html, content_type="text/html"):
    return read_html(html.encode(), f"{content_type}; charset=utf-8", URL)


def paths(urls):
    return [url.removeprefix("http://a.test") for url in urls]


def link_paths(document):
    return paths(link.target for link in document.links)
