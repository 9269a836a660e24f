"""Runs the files of `--rules`. It is the only way by which the product runs a file's code."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from city_sim.agents.registry import LISTED_KINDS
from city_sim.core.errors import InputError
from city_sim.core.system.users_code import users_line
from city_sim.files.text import read_text
from city_sim.simulation.city import City
from city_sim.simulation.own_code.code import Code
from city_sim.simulation.rules.rule import Rule, has_steps


def read_code(paths: Iterable[Path]) -> Code:
    """The rules and subclasses that each file defines or imports, in the order written."""
    distinct = {path.resolve(): path for path in paths}.values()
    classes = list(dict.fromkeys(each for path in distinct for each in _classes_in(path)))
    # A class that another extends is a base, and does not stand for agents itself.
    leaves = [each for each in classes if not any(each in other.__mro__[1:] for other in classes)]
    cities = [each for each in leaves if issubclass(each, City)]
    if len(cities) > 1:
        names = " and ".join(each.__name__ for each in cities)
        raise InputError(f"--rules: {names} both subclass City. Keep one.")
    rules = [
        each for each in classes if issubclass(each, Rule) and (each in leaves or has_steps(each))
    ]
    agents = [each for each in leaves if issubclass(each, LISTED_KINDS)]
    return Code.of(rules, agents, next(iter(cities), None))


def _classes_in(path: Path) -> list[type]:
    if path.suffix.lower() != ".py":
        raise InputError(f"--rules {path}: give a Python file, whose name ends in .py.")
    source = read_text(path)
    module = ModuleType(f"_rules_{sha256(bytes(path.resolve())).hexdigest()[:12]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    try:
        with _importing_from(path.resolve().parent):
            exec(compile(source, str(path), "exec"), vars(module))
    except SyntaxError as error:
        where = f"{error.filename or path}, line {error.lineno}"
        raise InputError(f"{where}: {type(error).__name__}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        raise InputError(f"{users_line(error) or path}: {type(error).__name__}: {error}") from error
    found = [
        value
        for name, value in vars(module).items()
        if isinstance(value, type)
        and issubclass(value, (Rule, City, *LISTED_KINDS))
        and not value.__module__.startswith("city_sim.")
        and name[0] != "_"
    ]
    if not found:
        raise InputError(f"{path} defines no Rule, and no subclass of an agent or of City.")
    return found


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """A file may import its neighbours, as a script may. They come last, so shadow nothing."""
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
