"""Finds and reads boards."""

from pathlib import Path

from city_sim.core.errors import InputError, did_you_mean
from city_sim.core.system.resources import data_folder
from city_sim.files.text import MEGABYTE, folded, read_text
from city_sim.files.toml import parse_toml
from city_sim.planning.boards.board import BOARD_FORMAT, Board
from city_sim.planning.boards.original import parse_original
from city_sim.planning.checking import check_version, checked


def built_in_boards() -> dict[str, Path]:
    folder = data_folder("scenarios") / "boards"
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def load_board(name: str | Path) -> Board:
    """A built-in board by name, a TOML file, or a YAML file in Path to Zero's format."""
    built_in = built_in_boards()
    path = built_in.get(folded(name), Path(name)) if isinstance(name, str) else name
    try:
        text = read_text(path)
    except InputError as error:
        if path.suffix:
            raise
        hint = did_you_mean(name, built_in)
        raise InputError(f"{error}{hint} Built-in boards: {', '.join(built_in)}.") from None
    return parse_board(text, str(path))


def parse_board(text: str, origin: str) -> Board:
    """`origin` is the file's name, whose ending tells the format."""
    if len(text) > MEGABYTE:
        raise InputError(f"{origin} is over a board's limit of 1 MB.")
    path = Path(origin)
    if path.suffix.casefold() in (".yml", ".yaml"):
        return parse_original(text, path.stem, origin)
    settings = parse_toml(text, origin)
    check_version(settings, BOARD_FORMAT, origin)
    return checked(Board, {"name": path.stem} | settings, origin)
