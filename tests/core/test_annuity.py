import pytest

from city_sim.core.annuity import annuity_factor


def test_a_thirty_year_loan_at_six_percent_costs_what_mortgage_tables_say():
    assert 100_000 / annuity_factor(0.06, 360) == pytest.approx(599.55, abs=0.005)


def test_a_loan_without_interest_is_repaid_in_equal_parts():
    assert annuity_factor(0, 240) == 240
