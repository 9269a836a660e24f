from datetime import date

import numpy as np
import pytest

from city_sim.core.calendar import add_months
from city_sim.core.draws import Stream, normal, uniforms
from city_sim.core.rings import make_ring, pick_from_ring
from city_sim.core.tables import NO_ROW, Table, record_type
from tests.helpers import bare

IDS = np.arange(50_000)


def test_draws_are_uniform_and_unrelated_across_rules_days_and_neighbouring_ids():
    city = bare()
    now = city._town.now
    today, other_rule = uniforms(now, Stream.QUIT, IDS), uniforms(now, Stream.DEATH, IDS)
    assert np.array_equal(today, uniforms(now, Stream.QUIT, IDS))
    city.step()
    tomorrow = uniforms(now, Stream.QUIT, IDS)
    assert np.histogram(today, 10, (0, 1))[0] == pytest.approx([5_000] * 10, abs=270)  # 4 sigma
    for other in (other_rule, tomorrow, np.roll(today, 1)):
        assert abs(np.corrcoef(today, other)[0, 1]) < 0.018


def test_normal_draws():
    now = bare()._town.now
    draws = [normal(now, Stream.TRAITS, agent) for agent in range(10_000)]
    assert (np.mean(draws), np.std(draws)) == pytest.approx((0, 1), abs=0.04)


def test_removing_an_option_changes_only_the_picks_that_landed_on_it():
    now, options = bare()._town.now, np.arange(20)
    rings = [make_ring(now, Stream.OFFER, rows, rows) for rows in (options, options[1:])]
    before, after = (
        np.array([pick_from_ring(ring, 0, draw) for draw in np.linspace(0.001, 0.999, 2_000)])
        for ring in rings
    )
    assert 0 in before
    assert np.array_equal(before != after, before == 0)
    assert pick_from_ring(rings[0], 1, 0.5) == NO_ROW


def test_a_table_reuses_rows_but_never_ids():
    table = Table(record_type(id=np.int64, alive=np.bool_))
    table.add(3)
    table.rows[1].alive = False
    assert table.add(2).tolist() == [1, 3]
    assert table.rows["id"].tolist() == [1, 4, 3, 5]


def test_adding_months_stops_at_the_end_of_a_shorter_one():
    assert add_months(date(2027, 12, 31), 2) == date(2028, 2, 29)
