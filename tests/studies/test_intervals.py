import math

import numpy as np
import pytest
from scipy import stats

from city_sim.studies.metrics import Metric
from city_sim.studies.statistics import sensitivity
from city_sim.studies.statistics.intervals import Estimate, difference, estimate, ratio_of_means


def test_a_paired_difference_matches_a_hand_calculation():
    # Changes of 1, 2 and 3 have a standard deviation of 1, and Student's t for them is 4.3027.
    found = difference([100, 500, 900], [101, 502, 903])
    assert (found.base, found.variant, found.mean, found.seeds) == (500, 502, 2, 3)
    assert found.high - 2 == pytest.approx(4.3027 / math.sqrt(3), abs=1e-4)
    assert 2 - found.low == pytest.approx(found.high - 2)


@pytest.mark.parametrize(
    ("variant", "verdict"),
    [
        ([11, 22, 33], "within noise"),
        ([15, 25, 35.1], "higher"),
        ([9, 19, 29], "lower"),
        ([10, 20, 30 + 4e-15], "no change"),
        ([11, None, None], "too few runs"),
    ],
)
def test_a_verdict_follows_the_interval(variant, verdict):
    assert difference([10, 20, 30], variant).verdict == verdict


def test_a_failed_run_takes_its_pair_with_it():
    found = difference([1, 1000, 3, None], [2, None, 6, 7])
    assert (found.base, found.variant, found.mean, found.seeds) == (2, 4, 2, 2)
    assert estimate([None]) == Estimate(None, None, None)


def test_each_end_of_a_ratios_interval_is_just_rejected_by_a_t_test():
    cost, tonnes = np.array([90.0, 140, 95, 130, 60]), np.array([10.0, 12, 9, 14, 11])
    found = ratio_of_means(cost, tonnes)
    assert found.low < found.mean == pytest.approx(515 / 56)
    assert found.high > found.mean
    for end in (found.low, found.high):
        assert stats.ttest_1samp(cost - end * tonnes, 0).pvalue == pytest.approx(0.05)


@pytest.mark.parametrize("tonnes", [[5, -4, 1], [-5, -5, -6], [0, 0, 0]])
def test_there_is_no_ratio_unless_something_is_clearly_avoided(tonnes):
    assert ratio_of_means([1, 2, 3], tonnes) == Estimate(None, None, None)


def test_morris_gives_a_linear_functions_slopes_in_rank_order():
    shares = sensitivity.sample("morris", 3, 4, seed=0)
    outcomes = {"sloped": shares @ [2, -7, 0], "flat": np.ones(len(shares))}
    found = sensitivity.indices("morris", ["a", "b", "c"], shares, outcomes, 0)
    assert set(found["metric"]) == {"sloped"}
    assert found.filter(index="mu_star").select("key", "rank").rows() == [
        ("b", 1),
        ("a", 2),
        ("c", 3),
    ]
    assert found.filter(index="mu")["value"].to_list() == pytest.approx([-7, 2, 0])


def test_sobol_indices_match_ishigamis_exact_values():
    shares = sensitivity.sample("sobol_indices", 3, 2048, seed=0)
    x, y, z = (np.pi * (2 * shares - 1)).T
    outcomes = {"f": np.sin(x) * (1 + 0.1 * z**4) + 7 * np.sin(y) ** 2}
    found = sensitivity.indices("sobol_indices", ["x", "y", "z"], shares, outcomes, 0)
    exact = {"total": [0.5576, 0.4424, 0.2437], "first_order": [0.3139, 0.4424, 0]}
    for index, values in exact.items():
        assert found.filter(index=index)["value"].to_list() == pytest.approx(values, abs=0.02)
    assert found.equals(sensitivity.indices("sobol_indices", ["x", "y", "z"], shares, outcomes, 0))


def test_figures_are_written_in_their_units():
    share, usd = Metric("", "share"), Metric("", "usd")
    assert [share.text(0.0512), share.text(0.0512, change=True)] == ["5.12%", "+5.12 pts"]
    assert [usd.text(each) for each in (-2_345_678, 999.6, 24.4)] == ["−$2.35M", "$1,000", "$24.40"]
    assert usd.span(-62.1157, -47.0182) == "−$62.12 to −$47.02"
    assert [usd.text(50), Metric("").text(3.74e-5, change=True)] == ["$50", "+0.0000374"]
    assert share.span(0.99961, 0.99993) == "99.96% to 99.99%"
