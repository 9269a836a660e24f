"""Lays a scenario's files and overrides over the defaults, blaming each fault on its source."""

import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.hourly.source import HourlyFile
from city_sim.files.text import folded
from city_sim.files.toml import merged
from city_sim.files.validation.messages import dotted
from city_sim.files.validation.schemas import Key
from city_sim.files.validation.validating import MOST_FAULTS_SHOWN, examined, refusal
from city_sim.scenario.keys.document import Document, default_document
from city_sim.scenario.keys.messages import ScenarioWording
from city_sim.scenario.reading.climate_file import implied_by
from city_sim.scenario.reading.coercion import with_exact_names
from city_sim.scenario.reading.consistency import contradictions
from city_sim.scenario.reading.data_files import FILE_KEYS, DataFiles, with_kept_hours
from city_sim.scenario.reading.finding import InputFile, Layer
from city_sim.scenario.reading.profile_layers import ProfileLayers
from city_sim.scenario.setup import Setup
from city_sim.scenario.tariffs.reading import with_tariff_files_read, without_replaced_tariffs

ADDED_LISTS = ("buildings", "events")
_OTHER_LENGTH = {"years": "months", "months": "years"}


def as_toml_types(value: Any) -> Any:
    """Tuples and numpy values, which overrides from Python often are, as TOML's own types."""
    if isinstance(value, Mapping):
        return {key: as_toml_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_toml_types(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


class Draft:
    """Settings being merged, with a record of where each came from.

    Inner tables are shared with the defaults and with other scenarios, so a change copies them.
    """

    def __init__(self) -> None:
        self._settings = default_document()
        self._origins: list[tuple[str, Any]] = []
        self._entry_origins: dict[str, list[tuple[str, int]]] = {key: [] for key in ADDED_LISTS}
        self._files: dict[str, HourlyFile] = {}
        self._profile = ProfileLayers()
        self._inputs: list[InputFile] = []
        self._folders: list[DataFiles] = []

    @classmethod
    def of(cls, setup: Setup, origin: str) -> "Draft":
        draft = cls()
        draft.add_layer(Layer(origin, setup.settings))
        draft._files = dict(setup.files)
        draft._inputs = list(setup.inputs)
        return draft

    def add_layer(self, layer: Layer, stands_alone: bool = False) -> None:
        own, files = dict(layer.settings), DataFiles(Path(layer.origin).parent)
        self._folders.append(files)
        self._inputs += filter(None, [layer.file])
        if not stands_alone:
            own = with_tariff_files_read(own, files, layer.origin)
        self._settings = without_replaced_tariffs(self._settings, ["tariffs"], own.get("tariffs"))
        if isinstance(own.get("grid"), dict):
            own["grid"] = own["grid"] | self._open(own["grid"], files, layer.origin)
        if isinstance(own.get("climate"), dict):
            own["climate"] = own["climate"] | implied_by(own["climate"], files, layer.origin)
        if _OTHER_LENGTH.keys() <= own.keys():
            raise InputError(f"{layer.origin}: years, months: give one of them, not both.")
        other_length = [other for key, other in _OTHER_LENGTH.items() if key in own]
        for key in ("title", "description", *other_length):
            self._settings.pop(key, None)
        for key in ADDED_LISTS:
            if isinstance(own.get(key), list):
                self._entry_origins[key] += [(layer.origin, at) for at in range(len(own[key]))]
                own[key] = self._settings[key] + own[key]
        self._profile.make_way(self._settings, own.get("profile"))
        self._settings = merged(self._settings, own)
        self._origins.append((layer.origin, layer.settings))
        self._validate(layer.origin, in_a_file=True)
        self._settings.pop("extends", None)
        self._profile.end_of_file(self._settings)

    def _open(self, given: dict[str, Any], files: DataFiles, origin: str) -> dict[str, Any]:
        """Opens the files that these `grid` settings name. Returns the settings that follow."""
        follow: dict[str, Any] = {}
        for key in FILE_KEYS:
            if f"{key}_csv" in given:
                self._files.pop(key, None)
            elif isinstance(name := given.get(key), str):
                follow[f"{key}_csv"] = None
                if file := files.named(key, name, origin):
                    self._files[key] = file
                else:
                    self._files.pop(key, None)
                    follow[key] = folded(name) if key == "weather" else None
        return follow

    def override(self, origin: str, key: str, value: Any, files: DataFiles | None = None) -> None:
        if key == "extends":
            raise InputError(f"{origin}: extends: this can be set only in a scenario file.")
        if value is None:
            raise InputError(f"{origin}: {key}: None is not a value. Leave the key out instead.")
        parts = re.sub(r"\[(\d+)\]", r".\1", key).split(".")
        value, files = as_toml_types(value), files or DataFiles(Path())
        self._folders.append(files)
        self._settings.pop(_OTHER_LENGTH.get(key, ""), None)
        given = {parts[1]: value} if len(parts) == 2 else value
        if parts[0] == "profile" and len(parts) <= 2:
            self._profile.make_way(self._settings, given)
        self._settings = without_replaced_tariffs(self._settings, parts, value)
        self._settings = self._with_value(self._settings, parts, 0, value, origin)
        self._settings = with_tariff_files_read(self._settings, files, origin)
        if parts[0] == "grid" and len(parts) <= 2 and isinstance(given, dict):
            self._settings["grid"] |= self._open(given, files, origin)
        if parts[0] == "climate" and len(parts) <= 2 and isinstance(given, dict):
            self._settings["climate"] |= implied_by(given, files, origin)
        if key in ADDED_LISTS and isinstance(value, list):
            self._entry_origins[key] = [(origin, at) for at in range(len(value))]
        elif parts[0] in ADDED_LISTS and len(parts) > 1 and parts[1].isdecimal():
            self._entry_origins[parts[0]][int(parts[1])] = (origin, int(parts[1]))
        for part in reversed(parts):
            value = {part: value}
        self._origins.append((origin, value))
        self._validate(origin, in_a_file=False)

    def _with_value(self, node: Any, parts: list[str], depth: int, value: Any, origin: str) -> Any:
        if depth == len(parts):
            return merged(node, value)
        part = parts[depth]
        if not isinstance(node, list):
            table = node if isinstance(node, dict) else {}
            inner = self._with_value(table.get(part), parts, depth + 1, value, origin)
            return table | {part: inner}
        if not part.isdecimal() or int(part) >= len(node):
            raise InputError(
                f"{origin}: {dotted(parts)}: {dotted(parts[:depth])} is a list of {len(node)}, "
                f"counted from 0, so it has no entry {part}."
            )
        items = list(node)
        items[int(part)] = self._with_value(node[int(part)], parts, depth + 1, value, origin)
        return items

    def finish(self, title: str) -> Setup:
        for name in FILE_KEYS:
            try:
                grid = with_kept_hours(self._settings["grid"], name, self._files.get(name))
            except InputError as error:
                raise refusal([(*self._blame(["grid", name]), str(error))]) from None
            self._settings["grid"] = grid
        self._profile.scale_counts(self._settings)
        setup = Setup({"title": title} | with_exact_names(self._settings), self._files)
        if faults := list(islice(contradictions(setup), MOST_FAULTS_SHOWN)):
            raise refusal([(*self._blame(key), why) for key, why in faults])
        read = [each for files in self._folders for each in files.inputs]
        setup.inputs = tuple(dict.fromkeys([*self._inputs, *read]))
        return setup

    def _validate(self, origin: str, in_a_file: bool) -> None:
        found = examined(Document, self._settings, ScenarioWording())
        if found.faults:
            raise refusal(
                [
                    (origin, self._blame(key)[1] if in_a_file else key, why)
                    for key, why in found.faults
                ]
            )
        self._settings = found.values

    def _blame(self, key: Key) -> tuple[str, Key]:
        """Where a setting came from, and its key there: a file counts only its own entries."""
        if len(key) > 1 and key[0] in ADDED_LISTS and isinstance(key[1], int):
            origin, position = self._entry_origins[str(key[0])][key[1]]
            return origin, [key[0], position, *key[2:]]
        for origin, settings in reversed(self._origins):
            for part in key[:3]:
                settings = settings.get(part) if isinstance(settings, dict) else None
            if settings is not None:
                return origin, key
        return self._origins[-1][0], key
