import os
import re
from pathlib import Path

import pytest

import city_sim
from city_sim.scenario.catalogue import all_parameters, catalogue

SOURCE = "\n".join(
    path.read_text(encoding="utf-8")
    for path in Path(city_sim.__file__).parent.rglob("*.py")
    if path.parent.name != "scenario" or path.name == "scenario.py"
)


def test_every_parameter_is_fully_described_and_named_once():
    parameters = all_parameters()
    assert len({each.name for each in parameters}) == len(parameters)
    for each in parameters:
        assert each.basis in ("measured", "calibration", "scenario"), each.key
        assert all((each.unit, each.source, each.description, len(each.range) >= 2)), each.key


def test_in_use_says_whether_code_reads_a_parameter():
    for each in all_parameters():
        if each.topic != "buildings":
            assert each.in_use == bool(re.search(rf'[."]{each.name}\b', SOURCE)), each.key


@pytest.mark.parametrize("book", ["energy", "economy"])
def test_every_rule_book_heading_is_a_parameter_with_its_stated_value(book):
    if "CITY_SIM_REFERENCE" not in os.environ:
        pytest.skip("CITY_SIM_REFERENCE does not name the folder that holds the rule books")
    text = Path(os.environ["CITY_SIM_REFERENCE"], "rulebooks", f"{book}.txt").read_text("utf-8")
    blocks = text.split("\nParameters\n")[1].strip().split("\n\n")
    headings = [at for at, block in enumerate(blocks) if re.fullmatch(r"[A-Z][a-z ]+", block)]
    assert len(headings) > 20
    for at in headings:
        parameter = catalogue()[book][blocks[at].lower().replace(" ", "_")]
        if re.fullmatch(r"\$?[\d,.]+", blocks[at + 1]) and not isinstance(parameter.value, dict):
            assert parameter.value == float(re.sub("[$,]", "", blocks[at + 1]))
