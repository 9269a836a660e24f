"""Rows stored under one layout, restored into a later one."""

import json
from enum import IntEnum

import numpy as np
import pytest

from city_sim.core.fields import field, for_each, one_of, some_of
from city_sim.core.tables import LINK, NO_ROW, Table, new_rows, record_type
from city_sim.state.stored_columns import UnknownStateError, columns_of

Fuel = IntEnum("Fuel", {"COAL": 0, "GAS": 1})
MoreFuel = IntEnum("MoreFuel", {"PEAT": 0, "GAS": 1, "COAL": 2})


def stove(fuels, **more):
    return record_type(
        burns=one_of(fuels),
        takes=some_of(fuels, np.int16),
        swaps=for_each(np.float64, fuels, fuels, default=0.5),
        bins=for_each(record_type(kg=np.int64, holds=one_of(fuels)), fuels),
        **more,
    )


def restored(rows, layout):
    later = new_rows(layout, len(rows))
    targets = columns_of("stoves", later)
    for name, column in columns_of("stoves", rows).items():
        targets[name].fill(name, column.values, json.loads(json.dumps(column.legend)))
    return later


def test_members_keep_their_meaning_when_others_are_added_and_moved():
    rows = new_rows(stove(Fuel), 3)
    rows["burns"], rows["takes"] = [Fuel.COAL, Fuel.GAS, -1], [0b01, 0b10, 0b11]
    rows["swaps"][0] = [[1, 2], [3, 4]]
    rows["bins"][0] = [(10, Fuel.GAS), (20, Fuel.COAL)]
    later = restored(rows, stove(MoreFuel, flue_m=field(np.float64, default=4.5)))
    assert later["burns"].tolist() == [MoreFuel.COAL, MoreFuel.GAS, -1]
    assert later["takes"].tolist() == [0b100, 0b010, 0b110]
    assert later["swaps"][0].tolist() == [[0.5, 0.5, 0.5], [0.5, 4, 3], [0.5, 2, 1]]
    assert later["bins"][0].tolist() == [(0, 0), (20, MoreFuel.COAL), (10, MoreFuel.GAS)]
    assert later["flue_m"].tolist() == [4.5] * 3


def test_a_member_from_a_later_version_is_refused():
    with pytest.raises(UnknownStateError, match=r"peat in stoves\.burns"):
        restored(new_rows(stove(MoreFuel), 1), stove(Fuel))


@pytest.mark.parametrize("stored", [np.zeros(1, np.int8), np.zeros((2, 2), np.int8), np.ones(2)])
def test_a_column_of_another_shape_or_kind_is_refused(stored):
    column = columns_of("stoves", new_rows(stove(Fuel), 2))["stoves.burns"]
    with pytest.raises(ValueError, match=r"burns has the|zip"):
        column.fill("burns", stored, {})


def test_new_and_restored_rows_have_their_defaults():
    inner = record_type(share=field(np.float64, default=1))
    layout = record_type(id=np.int64, alive=np.bool_, home=LINK, parts=(inner, 2))
    added, resumed = Table(layout, ("home",)), Table(layout, ("home",))
    added.add(1)
    resumed.restore(1, next_id=2)
    for table in (added, resumed):
        assert (table.rows["home"][0], table.rows["parts"]["share"].sum()) == (NO_ROW, 2)
