"""The grid's state from day to day."""

import numpy as np

from city_sim.core.calendar import HOURS_PER_DAY, day_of_year, days_of
from city_sim.core.names import LADDER, Rung
from city_sim.core.tables import Floats, Ints, Rows, new_rows
from city_sim.energy.climate.climate import Climate
from city_sim.energy.equipment.running import Equipment
from city_sim.energy.grid.ladder import asked_kwh
from city_sim.energy.grid.layouts import GRID_DAY, GRID_HOUR, GRID_STATE
from city_sim.energy.grid.order import LadderOrder
from city_sim.energy.grid.region import buyer_rows, price_purchases, region_record, set_prices
from city_sim.energy.grid.survey import Survey, take_survey
from city_sim.energy.load import load_calendar, yearly_mean
from city_sim.energy.metering.log import LONGEST_MONTH_DAYS, MeterLog
from city_sim.energy.metering.readings import Readings
from city_sim.energy.uses.draws import Draws
from city_sim.energy.uses.end_uses import EndUseDemand
from city_sim.energy.uses.flat import FlatDemand
from city_sim.energy.weather import Forecaster
from city_sim.state.buildings import oldest_first
from city_sim.state.town import Town


class Grid:
    def __init__(self, town: Town) -> None:
        self.town = town
        self.region = region_record(town.setup)
        price_purchases(town.setup, town.params)
        self.buyers = buyer_rows(town.setup)
        self.state_rows = new_rows(GRID_STATE, 1)
        self.state = self.state_rows[0]
        self.month_rows = new_rows(GRID_DAY, LONGEST_MONTH_DAYS)
        self.is_hourly = town.setup.grid.resolution == "hourly"
        self.load = load_calendar(town.setup)
        if self.load:  # the file has its own seasons, so the town's set only the level
            seasons, as_given = town.params["seasonal_demand"], self.load.mean_kwh_day is not None
            seasons[:] = 1 if as_given else yearly_mean(seasons)
        self.climate = Climate.of(town)
        self.forecaster = Forecaster(town.setup, int(town.now.seed), self.load, self.climate)
        self.hour_rows = new_rows(GRID_HOUR, LONGEST_MONTH_DAYS * HOURS_PER_DAY * self.is_hourly)
        self.demand = self._choose_demand()
        self.draws, self.log = Draws(self.demand), MeterLog(self.demand.uses)
        self.equipment: Equipment | None = None
        if self.climate and (values := town.setup.rule("OwnEquipment")):
            self.equipment = Equipment(town, self.climate, self.draws, values)
        self.readings: Readings | None = None  # only while a month closes
        self.line_loss_share = float((town.setup.rule("LineLosses") or {}).get("share", 0))
        self.order = LadderOrder()
        self._survey: Survey | None = None
        self._oldest_first: Ints = np.empty(0, np.int64)
        self._ordered_up_to_id = 0
        self._priced_at: tuple[dict[str, float], float] = ({}, 0.0)

    def _choose_demand(self) -> FlatDemand:
        town, values = self.town, self.town.setup.rule("EndUses")
        if values is None or self.climate is None:
            return FlatDemand(town, self.forecaster)
        town.params["seasonal_demand"][:] = 1  # the weather makes the seasons
        town.params["cost_of_living"]["utilities"] *= 1 - values["fuel_share_of_utilities"]
        return EndUseDemand(town, self.forecaster, self.climate, values)

    @property
    def days(self) -> Rows:
        """The days of this month so far."""
        return self.month_rows[: self.state["days_recorded"]]

    @property
    def hours(self) -> Rows:
        return self.hour_rows[: self.state["days_recorded"] * HOURS_PER_DAY]

    @property
    def load_level(self) -> float:
        """Today in a load file, as a multiple of its mean day."""
        return self.load.level_on(self.town.today) if self.load else 1.0

    @property
    def demand_multiplier(self) -> float:
        """What shocks and a load file make of today's draw."""
        return float(self.survey.totals["demand_multiplier"]) * self.load_level

    @property
    def season(self) -> float:
        """What the month and any shock make of today's shapes."""
        usual = self.town.params["seasonal_demand"][self.town.today.month - 1]
        return float(usual * self.survey.totals["demand_multiplier"])

    def usual_demand_kwh_day(self, year: int, shapes: Floats | None = None) -> Floats:
        """Each hour of a year as a daily rate, for the buildings that stand, without any shock."""
        months = np.repeat([day.month - 1 for day in days_of(year)], HOURS_PER_DAY)
        shapes = self.demand.hours(year) if shapes is None else shapes
        draw, months = self.survey.by_shape_kwh(shapes).sum(axis=1), months[: len(shapes)]
        demand: Floats = draw * (self.town.params.seasonal_demand[months] * self.survey.file_scale)
        return demand + self.survey.large_loads_kwh

    def asked_today_kwh(self, building: int, draws: Floats) -> float:
        """What these draws, by use, come to today in that building."""
        rung, today = self.draws.rungs[building], self.town.today
        shape = self.demand.days(today.year)[day_of_year(today), rung]
        level = float(self.draws.levels(np.array([building]))[0])
        return asked_kwh(draws, self.season, shape) * level

    @property
    def survey(self) -> Survey:
        """What stands today."""
        if self._survey is None or self.town.day >= self._survey.totals["changes_on"]:
            self._survey = self.survey_on(self.town.day, self.town.day)
        return self._survey

    def survey_on(self, day: int, outages_on: int) -> Survey:
        """What will stand on a day, going by the orders and outages known today."""
        buildings = self.town.buildings
        if self._ordered_up_to_id != buildings.next_id:
            self._oldest_first = oldest_first(self.town, buildings.living())
            self._ordered_up_to_id = buildings.next_id
        rows = self._oldest_first[buildings.rows["alive"][self._oldest_first]]
        file_kwh_day = self.load.mean_kwh_day if self.load else None
        when, share = (day, outages_on), self.line_loss_share
        return take_survey(
            self.town, self.draws, self.region, rows, self.order, *when, file_kwh_day, share
        )

    def power_shares(self, buildings: Rows) -> Floats:
        """The share of its draw that each building got on the last day run; 1 before the first."""
        day, rungs = self.state["last_day"], buildings["rung"]
        asked, served = np.append(day["asked_kwh"], 0), np.append(day["served_kwh"], 0)
        shared = np.divide(served, asked, out=np.ones_like(asked), where=asked > 0)
        lit = (buildings["last_dark_on"] != day["day"]) | (day["day"] == 0)
        shares: Floats = np.where(rungs >= Rung.SHOPS, shared[rungs], lit)
        return self.equipment.with_backup(buildings, shares) if self.equipment else shares

    def update_prices(self) -> None:
        """Brings the region's prices up to today's fuel price events and carbon price."""
        town = self.town
        prices = (
            town.listings.fuel_scales(town.day),
            float(town.policy["carbon_price_usd_per_tonne"]),
        )
        if prices != self._priced_at:
            set_prices(self.region, *prices)
            self._priced_at = prices

    def buildings_changed(self) -> None:
        """Call after anything that alters a draw or an output."""
        self._survey = None

    def tenants_changed(self) -> None:
        """Updates the draw of premises, which follows companies opening and closing."""
        self.survey.tenants_changed()

    def set_next_months_draw(self) -> None:
        """Draws follow who now lives and works where, and who is disconnected."""
        if self.draws.by_household:
            self.draws.renew()
        if self.equipment:
            self.equipment.put_cars_on_the_road()

    def add_up_next_months_draw(self) -> None:
        """Totals the draws, as customers' own choices have left them."""
        if self.draws.by_household and self._survey is not None:
            self._survey.add_up(*LADDER)
