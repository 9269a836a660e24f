"""The rules of a store, an hour at a time. Any unit of energy will do, if it is the only one."""

import numpy as np

from city_sim.core.kernel import kernel
from city_sim.core.tables import Record, record_type
from city_sim.dispatch.resources import Resource

STORE = record_type(
    power=np.float64,
    capacity=np.float64,
    charge_efficiency=np.float64,
    discharge_efficiency=np.float64,
    cost=np.float64,
)


def store_record(resource: Resource, power: float) -> Record:
    values = (
        power,
        power * resource.storage_hours,
        resource.charge_efficiency,
        resource.discharge_efficiency,
        resource.cost_usd_per_mwh,
    )
    return np.array([values], STORE)[0]


@kernel
def most_charge(store: Record, level: float) -> float:
    """What the store can take from the grid this hour."""
    return float(max(0.0, min(store.power, (store.capacity - level) / store.charge_efficiency)))


@kernel
def most_discharge(store: Record, level: float, available: float) -> float:
    """What it can give the grid this hour. An outage limits discharge only."""
    return float(max(0.0, min(store.power * available, level * store.discharge_efficiency)))


@kernel
def level_change(store: Record, output: float) -> float:
    """What an hour's output, negative while charging, adds to the stored energy."""
    if output > 0.0:
        return float(-output / store.discharge_efficiency)
    return float(-output * store.charge_efficiency)


@kernel
def output_for(store: Record, change: float) -> float:
    """The output that changes the stored energy by this much: `level_change` in reverse."""
    if change < 0.0:
        return float(-change * store.discharge_efficiency)
    return float(-change / store.charge_efficiency)
