import pytest

from tests.benchmarks.limits import documented, judge
from tests.harness import ROOT

MANUAL = "| `a` | Seconds | 1,000 | over 1,500 |\n| `a` | Share | 97.0 | under 96 |\n"


@pytest.mark.parametrize(
    ("figures", "failed"),
    [
        ({"Seconds": 1500, "Share": 96}, []),
        ({"Seconds": 1501, "Share": 95.9}, ["Seconds", "Share"]),
        ({"Seconds": 1, "Other": 1}, ["Share", "Other"]),
    ],
)
def test_a_figure_fails_past_its_limit(figures, failed):
    assert judge(figures, documented(MANUAL)["a"]) == failed


def test_each_benchmark_has_limits_that_its_own_figures_meet():
    limits = documented((ROOT / "docs/performance.md").read_text())
    folder = ROOT / "tests/benchmarks"
    assert set(limits) == {file.stem for file in folder.glob("*.py") if "\ndef main():" in file.read_text()}
    for some in limits.values():
        assert all(limit.allows(float(limit.measured.replace(",", ""))) for limit in some.values())
