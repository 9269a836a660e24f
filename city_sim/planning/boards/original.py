"""Reads a board in Path to Zero's YAML format, and turns on that program's own rules."""

import math
from typing import Annotated, Any

import numpy as np
import yaml
from pydantic import BaseModel, ConfigDict, Field

from city_sim.core.errors import InputError
from city_sim.core.words import counted
from city_sim.files.validation.field_types import FROM_TEXT
from city_sim.planning.boards.board import (
    BacklashRisk,
    Board,
    CalendarYear,
    Count,
    GwPerToken,
    Name,
    Rate,
    Share,
    StartGw,
    Text,
    Thresholds,
)
from city_sim.planning.checking import checked

_PEAK_GW = {2030: 100, 2035: 115, 2040: 130, 2045: 140, 2050: 180}
_ACTIONS = {
    "innovation_experience": "innovation",
    "innovation_clean_firm": "demonstration",
    "social_license": "benefits",
    "resilience": "resilience",
}
_RELICENSING_STAGE = 2
_MOST_ALIASES = 20  # a few more, nested, can stand for billions of values
_DEEPEST = 20


class _Lenient(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)


class _Block(_Lenient):
    name: Text
    start_capacity: StartGw
    build_cost: GwPerToken
    backlash_risk: BacklashRisk
    EDG_data_name: Name
    EDG_data_info: Text | None = None
    new_resource: bool
    social_backlash: bool = False


class _Uncertainty(_Lenient):
    Demand_Variance: Rate  # a standard deviation, despite its name
    Outage_Probability: Share
    Outage_Rate: Share
    Disaster_Probability: list[Share]


class _Scoring(_Lenient):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Thresholds] = Field(init=False)  # Clean_Stage_1 and so on
    Max_Points: Count
    Reliability: Thresholds


class _Setup(_Lenient):
    current_stage: Annotated[int, Field(ge=1), FROM_TEXT] = 1
    available_budget_tokens: Count
    available_shaping_tokens: Count
    current_stage_shaping_tokens: Count | None = None  # those still in hand
    available_build_tokens: list[Count]
    stages: list[CalendarYear]
    resource_blocks: dict[str, _Block]
    uncertainty_parameters: _Uncertainty
    experience_rate: Rate
    backlash_rates: dict[BacklashRisk, Share]
    scoring_parameters: _Scoring
    shaping_tokens: dict[str, bool] = {}
    reliability_scores: dict[int, Count] = {}
    clean_scores: dict[int, Count] = {}

    @property
    def is_a_save(self) -> bool:
        """Written by the program in mid-game, and not by hand as a board to start from."""
        has_begun = self.current_stage > 1 or any(self.shaping_tokens.values())
        return has_begun and self.current_stage_shaping_tokens is not None


def parse_original(text: str, name: str, origin: str) -> Board:
    setup = checked(_Setup, _parse_yaml(text, origin), origin)
    risks, blocks = setup.uncertainty_parameters, setup.resource_blocks.values()
    scores = [*setup.reliability_scores.items(), *setup.clean_scores.items()]
    points = sum(earned for stage, earned in scores if stage < setup.current_stage)
    if setup.current_stage == len(setup.stages) + 1:
        raise InputError(
            f"{origin} is the save of a finished game, so there is nothing left to play. Its "
            f"{counted(len(setup.stages), 'stage')} earned {counted(points, 'point')}, and it "
            f"ended with {counted(setup.available_budget_tokens, 'Budget token')}."
        )
    in_hand, at_the_start = setup.current_stage_shaping_tokens, setup.available_shaping_tokens
    settings = {
        "name": name,
        "rules": {
            "budget_tokens": setup.available_budget_tokens,
            "shaping_tokens": in_hand if setup.is_a_save else at_the_start,
            "reliability_pct": setup.scoring_parameters.Reliability,
            "clean_penalty_usd_per_mwh": 0,
            "whole_gw_per_token": True,
            "build_sold_per_budget": 3,
            "final_backlash_points": 2,
        },
        "stages": _stages(setup, origin),
        "resources": [_card(block, setup) for block in blocks],
        "start": {
            "stage": setup.current_stage,
            "points": points,
            "actions": [_ACTIONS.get(key, key) for key, on in setup.shaping_tokens.items() if on],
            "blocked": [block.EDG_data_name for block in blocks if block.social_backlash],
        },
        "hidden": {
            "demand_deviation": risks.Demand_Variance,
            "disaster_chance": risks.Disaster_Probability,
            "disaster_starts": (23, 39),
            "outage_chance": risks.Outage_Probability,
            "outage_share": risks.Outage_Rate,
            "learning_rate": setup.experience_rate,
            "backlash_chance": setup.backlash_rates,
        },
    }
    return checked(Board, settings, origin)


def _card(block: _Block, setup: _Setup) -> dict[str, Any]:
    is_relicensed = block.EDG_data_name == "nuclear" and not block.new_resource
    # A save from that stage holds the halved figure, and a board holds the whole one.
    is_halved = is_relicensed and setup.is_a_save and setup.current_stage == _RELICENSING_STAGE
    return {
        "name": block.EDG_data_name,
        "label": block.name,
        "note": block.EDG_data_info or "",
        "existing": not block.new_resource,
        "start_gw": block.start_capacity,
        "gw_per_token": block.build_cost * (2 if is_halved else 1),
        "backlash": block.backlash_risk,
        "needs_demonstration": block.EDG_data_name == "clean_firm" and block.new_resource,
        "relicensing_stage": _RELICENSING_STAGE if is_relicensed else 0,
    }


def _stages(setup: _Setup, origin: str) -> list[dict[str, Any]]:
    scoring, stages = setup.scoring_parameters, []
    if len(setup.available_build_tokens) < len(setup.stages):
        raise InputError(f"{origin}: available_build_tokens needs an entry for each stage.")
    for number, year in enumerate(setup.stages, start=1):
        clean = (scoring.model_extra or {}).get(f"Clean_Stage_{number}")
        if clean is None:
            raise InputError(f"{origin}: scoring_parameters.Clean_Stage_{number} is missing.")
        if {len(clean), len(scoring.Reliability)} != {scoring.Max_Points}:
            raise InputError(
                f"{origin}: Max_Points is {scoring.Max_Points}, so Reliability and "
                f"Clean_Stage_{number} each need that many thresholds."
            )
        peak = math.ceil(np.interp(year, list(_PEAK_GW), list(_PEAK_GW.values())))
        tokens = setup.available_build_tokens[number - 1]
        stages.append({"year": year, "build_tokens": tokens, "peak_gw": peak, "clean_pct": clean})
    return stages


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value!r} is given twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# YAML 1.1 reads 010 as 8 and 1:30 as 90, so whole numbers go to the validator as they were typed.
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: node.value)


def _parse_yaml(text: str, origin: str) -> Any:
    try:
        aliases = depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            aliases += isinstance(event, yaml.AliasEvent)
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if aliases > _MOST_ALIASES or depth > _DEEPEST:
                problem = f"a board has at most {_MOST_ALIASES} aliases and {_DEEPEST} levels"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        place = f" line {error.problem_mark.line + 1}:" if error.problem_mark else ""
        raise InputError(f"{origin}: not valid YAML:{place} {error.problem}.") from None
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:  # from a wrong !!tag
        raise InputError(f"{origin}: not valid YAML: {error}.") from None
