"""The errors that the product raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause."""


class BooksError(RuntimeError):
    """A month's books do not balance, which is always a fault in the model."""


class DecisionError(RuntimeError):
    """An agent subclass raised, or gave an answer that makes no sense."""


def did_you_mean(word: object, names: Iterable[str]) -> str:
    """A sentence naming the valid name nearest to `word`, or nothing if none is near."""
    by_folded = {name.casefold(): name for name in names}
    typed = str(word).strip().casefold()
    near = get_close_matches(typed, by_folded, n=1)
    near = near or [name for name in by_folded if len(typed) > 2 and typed in name]
    return f" Did you mean {by_folded[near[0]]}?" if near else ""


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{name} takes a whole number from {least} to {most:,}, not {value!r}.")
    return int(value)
