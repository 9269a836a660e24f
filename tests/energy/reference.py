"""The daily grid written again, building by building, sharing no code with the product."""

import math
from calendar import monthrange
from datetime import timedelta

SEASONS = [1.1, 1.06, 1, 1, 1, 1.03, 1.06, 1.08, 1, 1, 1, 1.06]
RUNGS = {
    "civic": ("hospital", "school", "prison", "monument"),
    "homes": ("house", "apartments"),
    "shops": ("shop", "office", "farm", "hotel"),
}
PLANTS = {
    "wind": "wind_farm",
    "solar": "solar_farm",
    "nuclear": "nuclear_plant",
    "coal": "coal_plant",
}
RATES = {"homes": 30, "seats": 20, "beds": 200, "places": 5, "cells": 15}
CARBON = {"wind": 11, "solar": 45, "nuclear": 12, "coal": 820}
PRICES = {"nuclear": 0.112, "wind": 0.079, "solar": 0.065, "coal": 0.04}
TOWER = "transmission_tower"


def months_later(day, months):
    year, month = day.year + (day.month - 1 + months) // 12, (day.month - 1 + months) % 12 + 1
    return day.replace(year=year, month=month, day=min(day.day, monthrange(year, month)[1]))


def simulate(case):
    """Yields each day's row for a case of explicit buildings, events and region."""
    start, policy = case["start"], dict(case["policy"])
    orders = [(start, each) for each in case["buildings"]] + [
        (months_later(event["on"], event["building"]["build_months"]), event["building"])
        for event in case["events"]
        if event["kind"] == "build"
    ]
    orders.sort(key=lambda order: order[0])
    buildings = [{**each, "ready": ready} for ready, each in orders for _ in range(each["count"])]
    adopted = False
    for offset in range((months_later(start, case["months"]) - start).days):
        today = start + timedelta(offset)
        for event in case["events"]:
            if event["on"] == today and event["kind"] == "policy":
                chosen = policy["efficiency_programme"] or event["set"]["efficiency_programme"]
                policy |= event["set"] | {"efficiency_programme": chosen}
        standing = [each for each in buildings if each["ready"] <= today]
        adopting = policy["efficiency_programme"] and not adopted
        for each in standing:
            if adopting or (adopted and today.day == 1 and each["ready"] < today):
                each["efficient"] = each["kind"] in RUNGS["civic"]
        adopted = adopted or adopting
        yield one_day(case, policy, standing, SEASONS[today.month - 1])


def draw(building):
    kwh = sum(building.get(name, 0) * rate for name, rate in RATES.items())
    return (kwh or 5 * math.prod(building["size"])) * (0.75 if building.get("efficient") else 1)


def wind_kept(farm, standing):
    def centre(each):
        return [
            corner + length / 2 for corner, length in zip(each["at"], each["size"], strict=True)
        ]

    tall = [
        each
        for each in standing
        if each["kind"] not in (*PLANTS.values(), TOWER)
        and "at" in each
        and "at" in farm
        and each["height_m"] >= farm["height_m"] / 2
        and math.dist(centre(each), centre(farm)) <= 10
    ]
    return 1 - min(0.5, 0.1 * len(tall))


def one_day(case, policy, standing, season):
    regime = {"calm": 1, "windy": 1.4}[case["city"]["wind"]]
    output = {
        source: sum(
            each["output_kwh_day"] * (regime * wind_kept(each, standing) if source == "wind" else 1)
            for each in standing
            if each["kind"] == kind
        )
        for source, kind in PLANTS.items()
    }
    neighbours = {each["side"]: each for each in case["params"]["region"]["neighbours"]}
    towers = [each for each in standing if each["kind"] == TOWER]
    wires = {
        side: sum(each["carries_kwh_day"] for each in towers if each["faces"] == side)
        for side in neighbours
    }
    limits = output | {side: min(wires[side], neighbours[side]["spare_kwh_day"]) for side in wires}
    row = serve(standing, season, sum(limits.values()))
    delivered = row["delivered_kwh"]
    carbon = CARBON | {side: each["carbon_g_per_kwh"] for side, each in neighbours.items()}
    if policy["backup_order"] == "cheapest":
        backup = [
            "coal",
            *sorted(neighbours, key=lambda side: neighbours[side]["price_multiplier"]),
        ]
    else:
        backup = sorted(["coal", *neighbours], key=carbon.get)
    used = {}
    for source in ("wind", "solar", "nuclear", *backup):
        used[source] = max(0, min(limits[source], delivered - sum(used.values())))
    imported = sum(used[side] for side in neighbours)
    edges = [0, max(0.15 * delivered, 30_000), max(0.3 * delivered, 30_000), math.inf]
    bill = sum(
        rate * max(0, min(imported, edges[index + 1]) - edges[index])
        for index, rate in enumerate((0.06, 0.10, 0.16))
    )
    weighted = sum(used[side] * each["price_multiplier"] for side, each in neighbours.items())
    sold = dict.fromkeys(PLANTS, 0)
    if policy["sell_surplus"] and delivered >= row["demand_kwh"] - 1e-6:
        spare = {source: output[source] - used[source] for source in PLANTS}
        room = {side: wires[side] - used[side] for side in wires}
        sold = sell(case["params"]["region"]["buyers"], spare, room, 0.15 * delivered)
    grams = sum(used[source] * carbon[source] for source in used)
    return row | {
        **{f"{source}_kwh": used[source] for source in PLANTS},
        "imported_kwh": imported,
        "exported_kwh": sum(sold.values()),
        "import_cost_usd": bill * weighted / imported if imported else 0,
        "export_revenue_usd": 0.9 * sum(sold[source] * PRICES[source] for source in sold),
        "fuel_cost_usd": 0.0125 * (used["coal"] + sold["coal"]),
        "carbon_g_per_kwh": grams / delivered if delivered else 0,
    }


def serve(standing, season, left):
    row = {"demand_kwh": 0, "delivered_kwh": 0, "dark_homes": 0, "industry_kwh": 0}
    for rung, kinds in RUNGS.items():
        served, blocked = 0, False
        for each in standing:
            if each["kind"] not in kinds:
                continue
            wanted = draw(each) * season
            row["demand_kwh"] += wanted
            blocked = blocked or (rung != "shops" and wanted > left + 1e-7)
            if not blocked:
                served += min(wanted, left)
                left -= min(wanted, left)
            elif rung == "homes":
                row["dark_homes"] += each["homes"]
        row[f"{rung}_kwh"] = served
        row["delivered_kwh"] += served
    return row


def sell(buyers, spare, room, reserve):
    for source in ("coal", "solar", "wind", "nuclear"):
        reserve, spare[source] = max(0, reserve - spare[source]), max(0, spare[source] - reserve)
    sold = dict.fromkeys(PLANTS, 0)
    for buyer in sorted(buyers, key=lambda each: -PRICES[each["wants"]]):
        wanted, source = buyer["kwh_day"], buyer["wants"]
        for side in buyer["via"]:
            if side in room:
                amount = min(wanted, spare[source], room[side])
                wanted -= amount
                spare[source] -= amount
                room[side] -= amount
                sold[source] += amount
    return sold
