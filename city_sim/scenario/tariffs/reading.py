"""Opens the files that hold tariffs, and lays one scenario's tariffs over another's."""

from collections.abc import Container
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.text import LARGEST_FILE_BYTES, MEGABYTE
from city_sim.files.toml import parse_toml
from city_sim.files.validation.validating import validated
from city_sim.scenario.reading.data_files import DataFiles
from city_sim.scenario.tariffs.tariff import Tariff
from city_sim.scenario.tariffs.urdb import tariff_keys

# A key of one of these kinds beside `urdb` replaces all of that kind in the file.
_KINDS = (("fixed_",), ("minimum_",), ("usd_per_kwh", "tiers", "periods"))


def read_tariff(path: Path, label: str | None = None) -> Tariff:
    """From URDB JSON, or from TOML that holds a tariff's keys, alone or under `[tariffs.homes]`.

    `label` chooses among several: a rate's label, or a class of customers.
    """
    files = DataFiles(path.parent)
    text, origin = _text(files, path.name)
    if ".json" in path.name.casefold() or text.lstrip().startswith(("{", '"{', "[{")):
        return validated(Tariff, tariff_keys(text, origin, label), origin=origin)
    keys, key = parse_toml(text, origin), list[str | int]()
    if isinstance(by_class := keys.get("tariffs"), dict):
        label = next(iter(by_class)) if label is None and len(by_class) == 1 else label
        if label not in by_class:
            raise InputError(f"{origin}: choose a tariff with --label: {', '.join(by_class)}.")
        keys, key = by_class[label], ["tariffs", str(label)]
    elif label is not None:
        keys["urdb_label"] = label
    return validated(Tariff, _with_urdb_read(keys, files, f"{origin}: "), key, origin)


def with_tariff_files_read(
    settings: dict[str, Any], files: DataFiles, origin: str
) -> dict[str, Any]:
    """With each `urdb` file replaced by the keys that it stands for, so that they stand alone."""
    read = dict(settings)
    if isinstance(tariffs := settings.get("tariffs"), dict):
        read["tariffs"] = {
            name: _with_urdb_read(keys, files, f"{origin}: tariffs.{name}.")
            for name, keys in tariffs.items()
        }
    if isinstance(events := settings.get("events"), list):
        read["events"] = [
            _with_urdb_read(event, files, f"{origin}: events.{at}.")
            for at, event in enumerate(events)
        ]
    return read


def without_replaced_tariffs(
    settings: dict[str, Any], key: list[str], value: Any
) -> dict[str, Any]:
    """Clears the tariffs that this setting replaces. Any other key of a tariff changes that alone.

    Laid over another, a tariff would keep charges that its author never wrote.
    """
    match key:
        case ["tariffs"] if isinstance(value, dict):
            replaced = list(value)
        case ["tariffs", customers] | ["tariffs", customers, "urdb"]:
            replaced = [customers]
        case ["events", at, "urdb"] if at.isdecimal() and int(at) < len(settings["events"]):
            events = list(settings["events"])
            events[int(at)] = _without(events[int(at)], Tariff.model_fields)
            return settings | {"events": events}
        case _:
            return settings
    return settings | {"tariffs": _without(settings.get("tariffs") or {}, replaced)}


def _without(table: dict[str, Any], keys: Container[str]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in keys}


def _with_urdb_read(keys: Any, files: DataFiles, blame: str) -> Any:
    if not (isinstance(keys, dict) and "urdb" in keys):
        return keys
    own = dict(keys)
    name, label = own.pop("urdb"), own.pop("urdb_label", None)
    try:
        if not isinstance(name, str):
            raise InputError('give the name of a JSON file, such as "rate.json".')
        read = tariff_keys(*_text(files, name), None if label is None else str(label))
    except InputError as error:
        raise InputError(f"{blame}urdb: {error}") from None
    if "export_usd_per_kwh" in own and read["exports"] == "net_metering":
        del read["exports"]
    replaced = tuple(
        start for kind in _KINDS if any(key.startswith(kind) for key in own) for start in kind
    )
    return {key: value for key, value in read.items() if not key.startswith(replaced)} | own


def _text(files: DataFiles, name: str) -> tuple[str, str]:
    """With the file as messages name it."""
    file = files.read(name)
    if (text := file.text_within(LARGEST_FILE_BYTES)) is None:
        raise InputError(
            f"{file.origin} must be one file of text, of up to {LARGEST_FILE_BYTES // MEGABYTE} MB."
        )
    return text, file.origin
