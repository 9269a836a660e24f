"""What a kind of plant or store can do, and the eight standard kinds."""

import math
import warnings
from dataclasses import dataclass

from city_sim.core.errors import InputError
from city_sim.scenario.catalogue import catalogue

LOST_LOAD_USD_PER_MWH = 10_000.0
MOST_USD_PER_MWH = 1e7
MOST_STORAGE_HOURS = 1e4


@dataclass(frozen=True)
class Resource:
    """A generator or, with `storage_hours`, a store. Shares and ramps are of installed power."""

    name: str
    cost_usd_per_mwh: float = 0.0  # a store pays it on discharge
    minimum_share: float = 0.0
    ramp_up: float = 1.0
    ramp_down: float = 1.0
    emitting: bool = False
    storage_hours: float = 0.0
    charge_efficiency: float = 1.0
    discharge_efficiency: float = 1.0

    def __post_init__(self) -> None:
        ranges = {
            "cost_usd_per_mwh": (0, MOST_USD_PER_MWH),
            "minimum_share": (0, 1),
            "ramp_up": (0, math.inf),
            "ramp_down": (0, math.inf),
            "storage_hours": (0, MOST_STORAGE_HOURS),
            "charge_efficiency": (0.01, 1),
            "discharge_efficiency": (0.01, 1),
        }
        for field, (low, high) in ranges.items():
            if not low <= (value := getattr(self, field)) <= high:
                raise InputError(
                    f"{self.name}: {field} is {value:g}, but must be from {low:g} to {high:g}."
                )
        if self.stores and (self.minimum_share or self.is_slow or self.emitting):
            raise InputError(f"{self.name}: a store cannot emit or have a minimum or a ramp limit.")
        if not self.stores and min(self.charge_efficiency, self.discharge_efficiency) < 1:
            warnings.warn(
                f"{self.name} has no storage_hours, so it runs as a generator, and its "
                "efficiencies do nothing.",
                stacklevel=3,
            )

    @property
    def stores(self) -> bool:
        return self.storage_hours > 0

    @property
    def is_slow(self) -> bool:
        return min(self.ramp_up, self.ramp_down) < 1


_EFFICIENCY = catalogue()["hourly"]["battery_efficiency"].value
# The figures of Path to Zero's data. Cost is variable O&M plus heat rate times fuel price.
STANDARD_RESOURCES = {
    resource.name: resource
    for resource in (
        Resource("natural_gas", 41.15, ramp_up=0.5, ramp_down=0.5, emitting=True),
        Resource("nuclear", 10.43, minimum_share=0.5, ramp_up=0.2, ramp_down=0.2),
        Resource("clean_firm", 10.0, minimum_share=0.2, ramp_up=0.5, ramp_down=0.5),
        Resource("solar_pv", 0.10),
        Resource("distributed_solar", 0.10),
        Resource("onshore_wind"),
        Resource("offshore_wind"),
        Resource(
            "battery",
            0.15,
            storage_hours=4,
            charge_efficiency=_EFFICIENCY,
            discharge_efficiency=_EFFICIENCY,
        ),
    )
}
WEATHER_DRIVEN = ("solar_pv", "distributed_solar", "onshore_wind", "offshore_wind")
