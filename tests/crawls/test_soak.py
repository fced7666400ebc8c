import pytest

from tests.benchmarks.soak import soak


@pytest.mark.slow
def test_faults_and_kills_leave_the_database_of_an_undisturbed_crawl(tmp_path):
    calm, rough, outcomes = soak(tmp_path, kills=6, size=300)
    assert len(calm[1]) > 200
    assert outcomes["crashed"] and outcomes["interrupted"]
    assert rough == calm
