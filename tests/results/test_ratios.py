import polars as pl
import pytest

from city_sim.results.report.findings import findings
from city_sim.results.tables.ratios import energy_burden, mean
from tests.helpers import bare


def months(energy, income):
    columns = {"energy_usd": energy, "income_usd": income}
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.Float64))


def test_a_mean_skips_what_is_missing():
    assert mean(months([1, None, 5], [0, 0, 0]), "energy_usd") == 3
    assert mean(months([None], [0]), "energy_usd") is None
    assert mean(months([], []), "energy_usd") is None


def test_the_burden_of_a_period_is_its_energy_over_its_income():
    assert energy_burden(months([100, 200, None], [0, 3_000, None])) == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("energy", "income"), [(125, 0), (125, 0.01), (125, 124), (0, 0.01), (None, None)]
)
def test_a_burden_with_no_income_beneath_it_is_missing(energy, income):
    assert energy_burden(months([energy], [income])) is None


def test_a_town_with_nobody_in_it_has_no_rates():
    results = bare(months=2).run()
    rates = ["unemployment_rate", "broad_unemployment_rate", "income_gini", "mean_rent_usd"]
    assert results.city_monthly.select(rates).rows() == [(None,) * 4] * 2
    assert results.summary["mean_unemployment_rate"] is None
    assert "nemployment" not in str(findings(results))
