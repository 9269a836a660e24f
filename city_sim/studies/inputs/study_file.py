"""The parts of a study file that a sweep and a calibration share."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.resources import data_folder
from city_sim.core.seeds import LARGEST_SEED
from city_sim.files.toml import read_toml
from city_sim.scenario.data_files import DataFiles
from city_sim.scenario.files import find_scenario
from city_sim.scenario.loading import changed, load_scenario
from city_sim.scenario.scenario import Scenario, setup_of
from city_sim.studies.folders.fingerprint import digest
from city_sim.studies.folders.manifest import HOURLY_FILES
from city_sim.studies.inputs.factors import RANGE_KEYS, Factor, read_factor
from city_sim.studies.inputs.fields import Fields
from city_sim.studies.inputs.settings import Values, describe, proper_key
from city_sim.studies.runs.jobs import Job
from city_sim.studies.runs.plants import setting_sized_for
from city_sim.studies.runs.runner import MOST_RUNS, Case
from city_sim.studies.statistics.sensitivity import LARGEST_SAMPLER_SEED

STUDY_FILE_FORMAT = 1
_SHARED_KEYS = ("format_version", "title", "description", "scenario", "seeds", "set", "vary")
_OWN_KEYS = {
    "sweep": ("design", "samples", "settings", "metrics", "sampler_seed"),
    "calibrate": (
        *("targets", "limits", "minimise", "maximise"),
        *("trials", "batch", "check_seeds", "sampler_seed"),
    ),
}
_ONLY_AT_THE_TOP = {"scenario", "seeds"}.union(*_OWN_KEYS.values())
_DEFAULT_SEEDS = 3
_MOST_FACTORS = 200
_DEEPEST_KEY = 10


@dataclass(frozen=True)
class Study:
    path: Path
    fields: Fields
    title: str
    description: str
    base: Scenario  # with [set] applied
    seeds: list[int]
    sampler_seed: int
    factors: list[Factor]
    files: DataFiles

    @property
    def identity(self) -> dict[str, Any]:
        return {"the study file": self.fields.values, HOURLY_FILES: self.files.digests}

    @property
    def scenario_identity(self) -> dict[str, Any]:
        return {"the study's scenario": setup_of(self.base).settings}

    def scenario(self, values: Values, origin: str = "") -> Scenario:
        origin = origin or f"{self.path}: vary"
        return changed(self.base, values, origin, self.files)

    def case(self, values: Values) -> Case:
        def job() -> Job:
            setting = self.scenario(values)
            return Job(setting, plants_of=setting_sized_for(self.base, setting))

        return Case(digest(values), describe(values), job)


def built_in_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_folder("scenarios").glob("studies/*.toml"))}


def read_study(source: str | Path, command: str) -> Study:
    path = _find_study(source)
    fields = Fields(read_toml(path), str(path))
    if (version := fields.whole("format_version", 1, 2**31, 1)) > STUDY_FILE_FORMAT:
        raise fields.fault(
            "format_version",
            f"this is study format {version}, and this version of city_sim reads up to "
            f"{STUDY_FILE_FORMAT}. Upgrade city_sim.",
        )
    _check_keys(fields, command)
    try:
        base = load_scenario(find_scenario(fields.text("scenario", "baseline"), path.parent))
    except InputError as error:
        raise fields.fault("scenario", str(error)) from None
    fixed = _by_dotted_key(fields.table("set"), base, ())
    files = DataFiles(path.parent)
    base = changed(base, fixed.values, fixed.origin, files)
    vary = _by_dotted_key(fields.table("vary"), base, RANGE_KEYS)
    if len(vary.values) > _MOST_FACTORS:
        raise fields.fault("vary", f"the limit is {_MOST_FACTORS} keys.")
    return Study(
        path,
        fields,
        fields.text("title", path.stem),
        fields.text("description", ""),
        base,
        _seeds(fields),
        fields.whole("sampler_seed", 0, LARGEST_SAMPLER_SEED, 1),
        [read_factor(vary, key, base) for key in vary.values],
        files,
    )


def _find_study(source: str | Path) -> Path:
    built_in = built_in_studies()
    if isinstance(source, str) and source in built_in:
        return built_in[source]
    try:
        Path(source).stat()
    except (OSError, ValueError):
        raise InputError(
            f'"{source}" is neither a file nor a built-in study.'
            f"{did_you_mean(source, built_in)} Built in: {', '.join(built_in)}."
        ) from None
    return Path(source)


def _check_keys(fields: Fields, command: str) -> None:
    allowed = (*_SHARED_KEYS, *_OWN_KEYS[command])
    for key in (key for key in fields.values if key not in allowed):
        if other := next((name for name, keys in _OWN_KEYS.items() if key in keys), None):
            raise fields.fault(key, f"this key is for `city-sim {other}`, not `{command}`.")
        if key in ("extends", "years", "months", "start", "city", "policy", "params", "events"):
            raise fields.fault(
                key,
                "this is a scenario's key. A study file names its scenario with "
                'scenario = "NAME", and changes it under [set] and [vary].',
            )
    fields.allow_only(allowed)


def _seeds(fields: Fields) -> list[int]:
    if not isinstance(fields.values.get("seeds"), list):
        return list(range(1, fields.whole("seeds", 1, MOST_RUNS, _DEFAULT_SEEDS) + 1))
    listed = fields.items("seeds")
    seeds = [listed.whole(key, 0, LARGEST_SEED) for key in listed.values]
    if not seeds or len(set(seeds)) < len(seeds):
        raise fields.fault("seeds", "list at least one seed, and none twice.")
    return seeds


def scenario_key(base: Scenario, typed: str, taken: Collection[str], origin: str) -> str:
    key = proper_key(base, typed)
    if key == "seed":
        raise InputError(f"{origin}: seed: give the seeds at the top of the study, as seeds = 5.")
    if key in _ONLY_AT_THE_TOP:
        raise InputError(
            f"{origin}: {key}: this is the study's own key. Move it to the top of the study file, "
            "above the first heading in brackets."
        )
    if key in taken:
        raise InputError(f"{origin}: {key}: this key is given twice.")
    if key.count(".") >= _DEEPEST_KEY:
        raise InputError(f"{origin}: {key[:60]}...: no scenario key has so many parts.")
    return key


def check_one_length(keys: Collection[str], origin: str) -> None:
    """The later would silently replace the earlier."""
    if "years" in keys and "months" in keys:
        raise InputError(f"{origin}: years, months: give one of them, not both.")


def _by_dotted_key(table: Fields, base: Scenario, leaf_keys: Collection[str]) -> Fields:
    """A dotted key means the same with quotes as without, when TOML nests it."""

    def walk(node: Mapping[str, Any], parts: list[str]) -> Iterator[tuple[str, Any]]:
        for name, item in node.items():
            if (
                isinstance(item, dict)
                and len(parts) < _DEEPEST_KEY
                and all(isinstance(item.get(key, []), list | dict) for key in leaf_keys)
            ):
                yield from walk(item, [*parts, name])
            else:
                yield ".".join([*parts, name]), item

    found: Values = {}
    for typed, value in walk(table.values, []):
        found[scenario_key(base, typed, found, table.origin)] = value
    check_one_length(found, table.origin)
    return Fields(found, table.origin)
