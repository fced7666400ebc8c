import pytest

from sitecrawler.codes import State, Wait
from sitecrawler.frontier.states import after_fetch
from sitecrawler.pages import keeps_stored_copy
from sitecrawler.visits import Fetch

KEEP = None


@pytest.mark.parametrize(
    ("fetch", "state", "reason", "wait", "copy"),
    [
        (Fetch(200), "ok", None, Wait.REVISIT, KEEP),
        (Fetch(304, is_conditional=True), "ok", None, Wait.REVISIT, KEEP),
        (Fetch(304), "failed", "http_error", Wait.AFTER_FAILURE, KEEP),
        (Fetch(200, "too_many_links"), "ok", "too_many_links", Wait.REVISIT, KEEP),
        (Fetch(200, "dropped"), "ok", "dropped", Wait.REVISIT, KEEP),
        (Fetch(200, "too_complex"), "failed", "too_complex", Wait.REVISIT, KEEP),
        (Fetch(301, is_redirect=True), "redirect", None, Wait.REVISIT, "moved"),
        (Fetch(200, is_redirect=True), "redirect", None, Wait.REVISIT, "moved"),
        (Fetch(302, "redirect_loop", is_redirect=True), "failed", "redirect_loop", Wait.WHILE_ABSENT, "gone"),
        (Fetch(302, "bad_redirect", is_redirect=True), "failed", "bad_redirect", Wait.WHILE_ABSENT, "gone"),
        (Fetch(404), "gone", None, Wait.WHILE_ABSENT, "gone"),
        (Fetch(410), "gone", None, Wait.WHILE_ABSENT, "gone"),
        (Fetch(403), "failed", "http_error", Wait.AFTER_FAILURE, KEEP),
        (Fetch(503, tries=3), "failed", "http_error", Wait.AFTER_FAILURE, KEEP),
        (Fetch(error="timeout", tries=3), "failed", "timeout", Wait.AFTER_FAILURE, KEEP),
        (Fetch(error="dns_error", requested=False), "failed", "dns_error", Wait.AFTER_FAILURE, KEEP),
        (Fetch(error="robots_txt", requested=False), "blocked", "robots_txt", Wait.WHILE_ABSENT, "robots_txt"),
        (Fetch(error="private_address", requested=False), "blocked", "private_address", Wait.WHILE_ABSENT, "excluded"),
        (Fetch(error="ignored", requested=False), "skipped", "ignored", Wait.NEXT_RUN, KEEP),
        (Fetch(error="ignored"), "skipped", "ignored", Wait.REVISIT, KEEP),
        (Fetch(error="component_error"), "failed", "component_error", Wait.NEXT_RUN, KEEP),
        (Fetch(200, "component_error"), "failed", "component_error", Wait.NEXT_RUN, KEEP),
    ],
)
def test_after_fetch(fetch, state, reason, wait, copy):
    after = after_fetch(State.OK, 0, fetch)
    assert (after.state, after.reason, after.wait, after.removal) == (state, reason, wait, copy)


@pytest.mark.parametrize("fetch", [Fetch(429), Fetch(500), Fetch(error="timeout"), Fetch(error="tls_error")])
def test_a_transient_failure_gets_three_tries(fetch):
    waits = [after_fetch(State.OK, 0, fetch._replace(tries=tries)).wait for tries in (1, 2, 3)]
    assert waits == [Wait.RETRY, Wait.RETRY, Wait.AFTER_FAILURE]


@pytest.mark.parametrize(
    ("state", "fetch", "failures"),
    [("gone", Fetch(404), 3), ("failed", Fetch(404), 1), ("failed", Fetch(403), 3), ("failed", Fetch(200), 0)],
)
def test_failures_count_fetches_in_a_row_that_ended_alike(state, fetch, failures):
    assert after_fetch(State(state), 2, fetch).failures == failures


@pytest.mark.parametrize(
    ("reason", "previous", "has_copy", "keeps"),
    [
        (None, "unreadable", True, False),
        ("unreadable", None, True, True),
        ("component_error", "component_error", True, True),
        ("resource_failed", None, True, True),
        ("resource_failed", "resource_failed", True, False),
        ("resource_failed", None, False, False),
    ],
)
def test_a_poor_body_does_not_replace_a_copy(reason, previous, has_copy, keeps):
    assert keeps_stored_copy(reason, previous, has_copy) == keeps
