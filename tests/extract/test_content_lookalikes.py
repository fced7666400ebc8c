"""Content that is named or placed like furniture, and the furniture that it resembles."""

import pytest

from tests.extract.test_content import ARTICLE, LONG, STORY, links, main_text

TEXT = f"Otters\n{main_text(LONG)}"
FEES = "<table><tr><th>Fee<td>500</table>"


@pytest.mark.parametrize("head", ["", ARTICLE])
@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("<div class=signup><h2>申込</h2><p>4月30日までです。</p></div>", "申込\n4月30日までです。"),
        ("<div class=meta><dl><dt>日時<dd>4月5日</dl></div>", "日時\n4月5日"),
        ("<div class=author-bio><h3>Henry</h3><p>He lives in Devon.</p></div>", "Henry\nHe lives in Devon."),
        ("<div class=post-meta>By Henry</div>", "By Henry"),
        ("<aside><article><p>Beavers are back.</p></article></aside>", "Beavers are back."),
        ("<ul class=recipe-meta><li>20 min</ul>", "20 min"),
        ("<div class=related><a href=/a.pdf>申請書</a></div>", "申請書"),
        ("<div class=widget><a href=/a.pdf>申請書</a></div>", "申請書"),
        (
            "<aside class=sidebar><p class=sidebar-title>Dogs<p>Keep them close.</aside><p>End",
            "Dogs\nKeep them close.\nEnd",
        ),
        (f"<div class=sidebar>{FEES}</div>", "Fee 500"),
        ("<aside><p>¥3,300</aside>", "¥3,300"),
        ("<blockquote><p>Swim.<footer>Tarka</footer></blockquote>", "Swim.\nTarka"),
        ("<table><tr><td>A<td>1<tr><td>B<td>2<tr class=footer><td>Sum<td>3</table>", "A 1\nB 2\nSum 3"),
        ("<div class=table-footer>Tax is included.</div>", "Tax is included."),
        ('<div class=plan>$5</div><div class="plan recommended">$15 <a href=/b>Buy</a></div>', "$5\n$15 Buy"),
        ("<select name=size><option>S<option>M</select>", "S M"),
        ("<p>Next: download <a href=/x>it</a> and copy it", "Next: download it and copy it"),
        ("<p>Open <a href=/s>Settings</a> > <a href=/p>Privacy</a> and go", "Open Settings > Privacy and go"),
        ("<p>Last update: 3 people were rescued.", "Last update: 3 people were rescued."),
        ("<p>Last updated 2026-03-01. The weir is shut.", "Last updated 2026-03-01. The weir is shut."),
        ("<p>Processed in 30 seconds or less.", "Processed in 30 seconds or less."),
        ("<p>Copyright © 1995 CNRI.<p>See the licence.", "Copyright © 1995 CNRI.\nSee the licence."),
        ("<div class=cookie-card><p>Oat cookies.</p><button>Buy</button></div>", "Oat cookies."),
        ("<div id=social><h2>Social</h2><p>Tea at four</div>", "Social\nTea at four"),
        (
            "<div class=recent-reviews><h4><a href=/r/1>Good mug</a></h4><p>It keeps tea warm.</div>",
            "Good mug\nIt keeps tea warm.",
        ),
        ("<button disabled>売り切れ</button>", "売り切れ"),
        ("<div class=faq><button class=question>送料</button><div hidden>無料</div></div>", "送料\n無料"),
        ("<dl><dt>送料<dd hidden>無料</dl>", "送料\n無料"),
        ("<p>次のページから<a href=/x>申請</a>できます</p>", "次のページから申請できます"),
        ("<pre><span class=linenos>1</span>if x:\n<span class=linenos>2</span>  go()</pre>", "if x:\n  go()"),
    ],
)
def test_what_stays(markup, kept, head):
    assert main_text(f"<main><h1>Otters</h1>{LONG}{markup}</main>", head=head) == f"{TEXT}\n{kept}"


@pytest.mark.parametrize(
    "markup",
    [
        f"<aside>{links(4)}</aside><p></p>",
        "<aside><article><h3><a href=/b>Beavers</a></h3><p>They are back.</p></article></aside>",
        "<div class=related><p><a href=/m>Mug</a> $5<p><a href=/n>Jug</a> $9</div>",
        "<p><a href=/b>次の記事を読む</a></p>",
    ],
)
def test_what_goes(markup):
    assert main_text(f"<main><h1>Otters</h1>{LONG}{markup}</main>") == TEXT


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("<div><dl><dt>Fee<dd>500</dl></div>", "\nFee\n500"),
        ("<div><details><summary>When?</summary>At dusk</details></div>", "\nWhen?\nAt dusk"),
        ("<div><h2>お問い合わせ</h2><p>03-1111-2222</p></div>", "\nお問い合わせ\n03-1111-2222"),
        ("<div>3,300円</div>", "\n3,300円"),
        ("<div><form><label>Your message</label><input></form></div>", ""),
        ("<div class=comments><p>Lovely.</p></div>", "\nLovely."),
    ],
)
def test_what_follows_an_articles_text(markup, kept):
    assert main_text(f"<h1>Otters</h1><div class=entry-content>{LONG}</div>{markup}") == TEXT + kept


def test_a_writers_remark_is_no_readers_comment():
    body = f"<h1>Otters</h1><div class=entry-content>{LONG}<p class=staff-comment>Come early.</div>"
    assert main_text(body) == f"{TEXT}\nCome early."


def test_the_contents_column_keeps_its_short_boxes():
    column = f"<div><div class=a><h1>Otters</h1>{LONG}</div><div class=b>締切 4月30日</div></div>"
    assert main_text(f"{links(5)}{column}<div>Tokyo</div>") == f"{TEXT}\n締切 4月30日\nTokyo"


def test_the_contents_column_keeps_the_links_under_its_title():
    column = f"<div><h1>Otters</h1><div class=a>{LONG}</div><div class=b>{links(3)}</div></div>"
    assert main_text(f"<div>{links(5)}{column}</div>").endswith("Earlier post 2 (2)")


def test_an_old_layout_without_headings_keeps_the_rows_of_its_content():
    rows = f"<table><tr><td>Otters<tr><td>{LONG}<tr><td>締切 4月30日</table>"
    assert main_text(f"<table><tr><td>{links(5)}<td>{rows}<tr><td>Tokyo</table>") == f"{TEXT}\n締切 4月30日\nTokyo"


def test_one_described_entry_is_not_all_of_an_index():
    rows = "".join(f"<tr><td><a href=/m{n}>The module that is number {n} of all</a>" for n in range(5))
    assert main_text(f"<table>{rows}<td>{STORY}</table>").count("The module") == 5


def test_a_late_heading_that_begins_the_title_does_not_displace_the_h1():
    body = f"<div id=header><h1>git-hook(1) Manual</h1></div><div><h2>USE</h2>{LONG}<h2>GIT</h2><p>A suite.</div>"
    assert main_text(body, title="git-hook(1)").startswith("git-hook(1) Manual\nUSE")


def test_a_title_may_link_to_its_own_folder():
    body = f"<header><h1><a href=.>Otters</a></h1></header><div>{LONG}</div>"
    assert main_text(body, path="/otters/") == TEXT


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("<div class=b><h4><a href=/post/2>Re: Otters</a></h4><p>I saw one too.</div>", "I saw one too."),
        ("<div class=b><h3><a href=/office>環境部 自然保護課</a></h3><p>電話：03-1234-5678</div>", "03-1234-5678"),
        ("<div class=footer-notes><p>Counts are from May.</div>", "Counts are from May."),
        ("<div class=post><div class=footer><p>Corrected on Monday.</div></div>", "Corrected on Monday."),
        ("<div class=b><a href='#comment:1'>comment:1</a><p>Set retries to 150.</div>", "Set retries to 150."),
    ],
)
def test_what_stays_beside_the_text(markup, kept):
    assert kept in main_text(f"<div><div class=a><h1>Otters</h1>{LONG}</div>{markup}</div>")
