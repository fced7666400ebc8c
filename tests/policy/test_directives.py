import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitecrawler.policy.directives import Directives, from_headers, from_meta

WORDS = ["noindex", "nofollow", "noarchive", "none", "index", "follow", "all", "max-image-preview:none"]


@given(st.lists(st.sampled_from(WORDS)), st.sampled_from([",", ", ", " "]), st.sampled_from([str.upper, str.title]))
def test_the_strictest_word_wins_in_any_order_and_case(words, separator, case):
    content = case(separator.join(words))
    expected = Directives(
        "noindex" in words or "none" in words, "nofollow" in words or "none" in words, "noarchive" in words
    )
    assert from_meta([("Robots", content)], "teabot") == expected
    assert from_headers([content], "teabot") == expected
    assert from_headers([f"TeaBot: {content}"], "teabot") == expected
    assert from_headers([f"otherbot: {content}"], "teabot") == Directives()


@given(st.text())
def test_no_other_header_takes_a_noindex_away(text):
    assert from_headers(["noindex", text], "teabot").noindex


@pytest.mark.parametrize(
    "date",
    [
        "2001-09-09T01:46:40Z",
        "Sun, 09 Sep 2001 01:46:40 GMT",
        "9 Sep 2001 10:46:40 +0900",
        "09-Sep-2001 10:46:40 JST",
        "2001-09-09 10:46:40 JST",
        "2001/9/9 10:46:40 (JST)",
        "9 Sep 2001 07:16:40 GMT+5:30",
        "Saturday, 08-Sep-01 18:46:40 PDT",
    ],
)
def test_unavailable_after(date):
    found = from_headers([f"unavailable_after: {date}, nofollow"], "teabot")
    assert (found.at(1e9 - 1).noindex, found.at(1e9).noindex, found.nofollow) == (False, True, True)
