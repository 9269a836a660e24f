"""Validates boards, saves and rosters, which may be TOML, YAML or JSON."""

import json
import reprlib
from typing import Any

from city_sim.core.errors import InputError
from city_sim.files.validation import validated
from city_sim.files.validation.field_types import Model
from city_sim.files.validation.messages import Wording, escaped
from city_sim.files.validation.schemas import Key


class _GameWording(Wording):
    def key(self, key: Key) -> str:
        """A list's entries are counted from 1, as stages are: `stages (entry 4).year`."""
        parts = (
            f" (entry {part + 1})" if isinstance(part, int) else f".{escaped(part)}" for part in key
        )
        return "".join(parts).removeprefix(".")

    def value(self, value: Any) -> str:
        return reprlib.repr(value)

    def share_hint(self, given: float, top: float) -> str:
        """On a board, each number that cannot pass 1 is a share or a rate."""
        return " Shares are fractions: write 0.05 for 5%." * (top <= 1 and given <= 100)

    def list_hint(self, _: Key) -> str:
        return ""


def json_object(text: str, origin: str, what: str) -> dict[str, Any]:
    """`what` is what the file should be, such as "a roster"."""
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{origin} is not {what}: line {error.lineno}: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{origin} is not {what}: a value is too deep or long.") from None
    if not isinstance(found, dict):
        raise InputError(f"{origin} is not {what}: it holds no JSON object.")
    return found


def check_version(settings: dict[str, Any], newest: int, origin: str) -> None:
    """Comes first, since a later format would otherwise be refused for its unknown keys."""
    version = settings.get("format_version", newest)
    if str(version).strip().removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise InputError(
            f"{origin} has format_version {reprlib.repr(version)}, and this release reads from 1 "
            f"to {newest}. Upgrade city_sim if the file is from a later one."
        )


def checked(model: type[Model], settings: Any, origin: str) -> Model:
    return validated(model, settings, origin=origin, wording=_GameWording())
