import pytest

from sitecrawler.policy.pace import HostPace, retry_after


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("120", 120), ("Sun, 09 Sep 2001 01:47:40 GMT", 60), ("Sun, 09 Sep 2001 01:00:00 GMT", None), ("soon", None)],
)
def test_retry_after(value, seconds):
    assert retry_after(value, "", now=1e9) == seconds


@pytest.mark.parametrize("value", ["3600, 3600", "60,3600", "3600 seconds", "3600.0", "3600;x=1"])
def test_a_sloppy_retry_after_is_no_year(value):
    assert retry_after(value, "", now=1e9) == 3600


def test_a_server_whose_clock_is_behind_still_gets_its_rest():
    assert retry_after("Mon, 01 Jan 2001 00:01:00 GMT", "Mon, 01 Jan 2001 00:00:00 GMT", now=1e9) == 60


def test_backing_off_doubles_up_to_an_hour_and_a_success_resets_it():
    pace, waits = HostPace(0, 1), []
    for _ in range(14):
        now = pace.ready_at()
        pace.back_off(now, now, "429")
        waits.append(pace.ready_at() - now)
    assert waits == [2**n for n in range(12)] + [3600, 3600]
    pace.succeeded(pace.ready_at())
    assert pace.backoff == 0


def test_one_slow_answer_changes_nothing_but_a_slow_median_does():
    pace = HostPace(delay=1, concurrency=2)
    for latency in (0.1, 0.1, 0.1, 9, 3):
        pace.answered(latency)
    assert pace.gap == 1
    pace.answered(3)
    assert pace.gap == 3
