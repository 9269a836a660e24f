"""Writes parameters.md from params/. Run it after changing one; a test checks the result."""

from pathlib import Path

from city_sim.files.toml import toml_text
from city_sim.scenario.built_in_rules import rule_files
from city_sim.scenario.catalogue import Parameter, catalogue
from city_sim.scenario.keys.profile import profile_keys

PAGE = Path(__file__).with_name("parameters.md")
INTRODUCTION = """# Parameters

`docs/write_parameters.py` makes this page from `params/`. A *measured* value is a published
figure, a *calibration* was chosen with sources in view, and a *scenario* value is an assumption
about this fictional town. A range bounds every number in the value.
"""


def row(parameter: Parameter) -> str:
    cells = (
        f"`{parameter.name}`",
        f"`{toml_text(parameter.value)}`",
        parameter.unit,
        f"`{toml_text(parameter.range)}`",
        parameter.description,
        f"*{parameter.basis}*: {parameter.source}",
    )
    return f"| {' | '.join(cells)} |"


def page() -> str:
    lines = [INTRODUCTION]
    sections = [("", each) for each in catalogue().values()]
    sections += [("", profile_keys())]
    sections += [(f"\n{each.summary}\n", each.parameters) for each in rule_files().values()]
    for summary, parameters in (each for each in sections if each[1]):
        section = next(iter(parameters.values())).key.rpartition(".")[0]
        lines += [
            f"## `[{section}]`\n{summary}",
            "| Name | Default | Unit | Range | Meaning | Basis and source |",
        ]
        lines += ["|---|---|---|---|---|---|", *map(row, parameters.values()), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
