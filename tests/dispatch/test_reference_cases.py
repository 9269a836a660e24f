"""Against results from PyPSA."""

import json

import numpy as np
import pytest

from city_sim.dispatch.estimate import estimate
from city_sim.dispatch.resources import STANDARD_RESOURCES
from city_sim.dispatch.year import OutageWeeks
from city_sim.planning import dispatch
from tests.dispatch.reference import reference, reference_year


def cases():
    listed = json.loads(reference("dispatch-cases.json").read_text())
    assert listed
    for case in listed:
        year = reference_year(case["year"])
        if "halved" in case:
            year = year.with_load(np.round(year.load_mw * (1 + case["demand_shock"])))
            year = year.with_outage(OutageWeeks(case["first_outage_week"], tuple(case["halved"])))
        yield case, year


def test_every_case_matches_within_its_tolerance():
    for case, year in cases():
        done = dispatch(year, case["gw"])
        assert done.cost_usd == pytest.approx(case["cost_usd"], rel=1e-6), case["id"]
        for name in ("unserved_mwh", "emitting_mwh"):
            assert getattr(done, name) == pytest.approx(case[name], rel=1e-6, abs=1), case["id"]
        for name in ("reliability_pct", "clean_share_pct"):
            assert getattr(done, name) == pytest.approx(case[name], rel=0, abs=1e-4), case["id"]


def test_the_estimate_keeps_within_its_stated_error():
    for case, year in cases():
        reliability, clean = estimate(year, case["gw"])
        assert reliability == pytest.approx(case["reliability_pct"], abs=0.01), case["id"]
        assert clean == pytest.approx(case["clean_share_pct"], abs=0.2), case["id"]


def test_the_standard_resources_are_those_of_the_data():
    for resource in reference_year(2030).resources:
        assert vars(resource) == pytest.approx(vars(STANDARD_RESOURCES[resource.name]))
