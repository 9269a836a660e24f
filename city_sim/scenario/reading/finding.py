"""Finds scenario files, reads them, and follows `extends`."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.system.resources import data_folder
from city_sim.files.text import folded
from city_sim.files.toml import read_toml

MOST_FILES_EXTENDED = 50


@dataclass(frozen=True)
class InputFile:
    """A file that a run was made from, for `run.json`."""

    kind: str  # scenario, data or code
    name: str  # without its folder, which would say nothing on another machine
    sha256: str

    @classmethod
    def at(cls, kind: str, path: Path) -> "InputFile | None":
        """None for what cannot be read twice, such as a pipe."""
        if not path.is_file():
            return None
        return cls(kind, path.name, hashlib.sha256(path.read_bytes()).hexdigest())


@dataclass(frozen=True)
class Layer:
    """One file of a chain of `extends`."""

    origin: str  # the file, as messages name it
    settings: dict[str, Any]
    file: InputFile | None = None


def built_in_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(data_folder("scenarios").glob("*.toml"))}


def find_scenario(name: str | Path, folder: Path = Path()) -> Path:
    """A built-in scenario of that name, or else the file at that path from `folder`."""
    built_in = built_in_scenarios()
    if isinstance(name, str) and name in built_in:
        return built_in[name]
    if not str(name):
        raise InputError("The scenario's name is empty.")
    path = folder / name
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a TOML file, such as its scenario.toml.")
        if path.exists():
            return path
        if isinstance(name, str) and folded(name) in built_in:
            return built_in[folded(name)]
        nearby = [str(Path(name).parent / file.name) for file in path.parent.glob("*.toml")]
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    raise InputError(
        f'"{name}" is neither a file nor a built-in scenario.'
        f"{did_you_mean(name, [*built_in, *nearby])} Built in: {', '.join(built_in)}."
    )


def read_layers(path: Path) -> list[Layer]:
    """The file and its ancestors, the furthest ancestor first."""
    chain, layers = [path], []
    while True:
        settings = read_toml(chain[-1])
        layers.append(Layer(str(chain[-1]), settings, InputFile.at("scenario", chain[-1])))
        parent_name = settings.get("extends")
        if not isinstance(parent_name, str):  # validation reports any other type
            return layers[::-1]
        try:
            parent = find_scenario(parent_name, chain[-1].parent)
        except InputError as error:
            raise InputError(f"{chain[-1]}: extends: {error}") from None
        if any(parent.samefile(earlier) for earlier in chain):
            circle = " -> ".join(map(str, [*chain, parent]))
            raise InputError(f"{chain[-1]}: extends: these files extend each other: {circle}.")
        if len(chain) == MOST_FILES_EXTENDED:
            raise InputError(
                f"{path}: extends: the chain is over {MOST_FILES_EXTENDED} files long."
            )
        chain.append(parent)
