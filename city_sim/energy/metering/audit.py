"""Accounts for the month's every kWh, from the plant to the bill."""

import numpy as np

from city_sim.core.errors import BooksError
from city_sim.core.ledger import Holder, Purpose
from city_sim.core.names import LADDER, RUNG_COUNT, Rung, label
from city_sim.core.tables import NO_ROW, Floats, Record, Rows, new_record, new_rows, record_type
from city_sim.energy.equipment.hours import Flow
from city_sim.energy.grid.grid import Grid
from city_sim.energy.metering.readings import Readings, class_of_companies
from city_sim.state.town import Town

_ROUNDING = 1e-9  # of the energy in question

_SUPPLIED = ("generated_kwh", "imported_kwh")
_TAKEN = ("delivered_kwh", "exported_kwh", "stored_kwh", "line_loss_kwh", "storage_loss_kwh")
# Of what roofs exported, the part that is in `generated_kwh`, and the part that nobody could use.
_FROM_ROOFS = ("rooftop_kwh", "spilled_kwh")
ENERGY_BALANCE = record_type(**dict.fromkeys(_SUPPLIED + _TAKEN + _FROM_ROOFS, np.float64))

_EXPLAINED = ("billed_kwh", "empty_kwh", "unbilled_kwh", "estimate_gap_kwh")
CLASS_BILLS = record_type(
    delivered_kwh=np.float64,
    **dict.fromkeys(_EXPLAINED, np.float64),
    exported_kwh=np.float64,
    credited_kwh=np.float64,  # of `billed_kwh`, what net metering cancelled
    billed_cents=np.int64,
    paid_cents=np.int64,
)


def check_the_meters(grid: Grid) -> None:
    """Raises `BooksError` unless every kWh is explained."""
    grid.town.world["homes_are_metered"] = False
    readings = grid.readings
    assert readings is not None
    balance = readings.balance = _balance(grid)
    supplied, taken = (sum(balance[name] for name in names) for names in (_SUPPLIED, _TAKEN))
    held = max(grid.log.opening_stored_kwh, float(grid.state["stored_kwh"]))
    scale = max(supplied, balance.delivered_kwh, held, grid.days["demand_kwh"].sum())
    _require_equal("the grid", supplied, taken, scale)
    served, metered = grid.days["served_kwh"].sum(axis=0), readings.by_use_kwh.sum(axis=1)
    if readings.sites is not None:
        metered = metered - readings.saved_kwh
        _check_equipment(readings.sites.month.flows.sum(axis=0), balance, scale)
    bills = readings.bills = _bills(grid.town, readings)
    _require_equal("the meters", balance.delivered_kwh, bills["delivered_kwh"].sum(), scale)
    for rung in LADDER:
        _require_equal(f"the meters of {label(rung)}", served[rung], metered[rung], scale)
        explained, billed = sum(bills[name][rung] for name in _EXPLAINED), bills["billed_kwh"][rung]
        what = f"the bills of {label(rung)}"
        _require_equal(what, bills["delivered_kwh"][rung], explained, max(scale, billed))


def _check_equipment(flows: Floats, balance: Record, scale_kwh: float) -> None:
    given, taken = flows[: Flow.SAVED].sum(), flows[Flow.SAVED : Flow.LACKED].sum()
    _require_equal("customers' equipment", given, taken, scale_kwh := max(scale_kwh, given))
    fed_in = balance.rooftop_kwh + balance.spilled_kwh
    _require_equal("rooftop exports", flows[Flow.EXPORTED], fed_in, scale_kwh)


def _require_equal(what: str, given_kwh: float, explained_kwh: float, scale_kwh: float) -> None:
    if not abs(given_kwh - explained_kwh) <= _ROUNDING * max(1.0, scale_kwh):
        raise BooksError(f"{what}: {given_kwh - explained_kwh:+.6g} kWh are unexplained")


def _balance(grid: Grid) -> Record:
    days, balance = grid.days, new_record(ENERGY_BALANCE)
    for name in ("imported", "delivered", "exported", "line_loss", "storage_loss", "spilled"):
        balance[f"{name}_kwh"] = days[f"{name}_kwh"].sum()
    balance.rooftop_kwh = days["fed_in_kwh"].sum() - balance.spilled_kwh
    balance.generated_kwh = days["used_kwh"].sum() + balance.exported_kwh + balance.rooftop_kwh
    balance.stored_kwh = grid.state["stored_kwh"] - grid.log.opening_stored_kwh
    return balance


def _bills(town: Town, readings: Readings) -> Rows:
    """What was billed is taken from the customers' own records, and never from the readings."""
    bills = new_rows(CLASS_BILLS, RUNG_COUNT)
    bills["delivered_kwh"] = readings.used_kwh + readings.closed_kwh + readings.empty_kwh
    bills["empty_kwh"] = readings.empty_kwh
    _add_homes(bills[Rung.HOMES], town, readings)
    _add_companies(bills, town, readings)
    for rung in LADDER:
        charged, net = readings.charged(rung), readings.net_meters(rung)
        bills["exported_kwh"][rung] = net.exported_kwh.sum() if net else 0
        bills["credited_kwh"][rung] = charged.credited_kwh if charged else 0
    for rung in (Rung.CIVIC, Rung.SHOPS, Rung.INDUSTRY):
        customers, bill = readings.customers(rung), bills[rung]
        direct = customers.companies == NO_ROW
        if customers.due_cents is None:
            # Large loads are billed for their readings in any town, and always pay.
            column = "unbilled_kwh" if rung == Rung.CIVIC else "billed_kwh"
            bill[column] += customers.kwh[direct].sum()
            bill.billed_cents += customers.paid_cents[direct].sum()
            bill.paid_cents += customers.paid_cents[direct].sum()
            bill.estimate_gap_kwh += customers.kwh[~direct].sum()
        else:
            bill.billed_kwh += customers.kwh[direct].sum()
            bill.billed_cents += customers.due_cents[direct].sum()
            bill.paid_cents += customers.paid_cents[direct].sum()
    return bills


def _add_homes(bill: Record, town: Town, readings: Readings) -> None:
    fifths, households = town.world["fifths"], town.households.rows
    if fifths["households"].any():
        bill.billed_kwh = fifths["power_kwh"].sum()
    else:  # a rule has replaced the ranking
        bill.billed_kwh = households["power_kwh"][households["alive"]].sum()
    flow = (Holder.HOUSEHOLDS, slice(None), Purpose.POWER_BILLS)
    bill.paid_cents = town.ledger.paid_cents[flow].sum()
    bill.billed_cents = bill.paid_cents + town.ledger.missed_cents[flow].sum()
    if readings.charged(Rung.HOMES) is None:
        bill.estimate_gap_kwh = readings.used_kwh[Rung.HOMES] - bill.billed_kwh


def _add_companies(bills: Rows, town: Town, readings: Readings) -> None:
    companies = town.companies.rows
    rows = np.flatnonzero(companies["alive"] & ~companies["civic"])
    classes = class_of_companies(town.buildings.rows["rung"][companies["building"][rows]])
    kwh = companies["power_kwh"][rows]
    bills["billed_kwh"] += np.bincount(classes, kwh, RUNG_COUNT)
    np.add.at(bills["billed_cents"], classes, companies["power_due_cents"][rows])
    np.add.at(bills["paid_cents"], classes, companies["power_paid_cents"][rows])
    by_output = np.bincount(classes, kwh * ~companies["metered"][rows], RUNG_COUNT)
    bills["estimate_gap_kwh"] += readings.closed_kwh - by_output
