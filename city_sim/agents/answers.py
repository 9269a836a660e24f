"""Checks what a subclass answers, and turns it into what the tables hold."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from city_sim.core.errors import DecisionError, InputError
from city_sim.core.ledger import CENTS_PER_USD
from city_sim.core.names import PRIVATE_LETTERS, Sector

Answer = TypeVar("Answer")

_MOST_USD = 1e9


class NonsenseError(Exception):
    """Its text says what was wanted instead."""


def ask(agent: object, method: str, read: Callable[[Any], Answer], *question: object) -> Answer:
    try:
        answer = getattr(agent, method)(*question)
    except Exception as error:
        raise DecisionError(f"{agent!r} failed in {method}(): {error!r}") from error
    try:
        return read(answer)
    except NonsenseError as wanted:
        message = f"{agent!r} answered {answer!r:.200} in {method}(), not {wanted}."
        raise DecisionError(message) from None


def given(name: str, value: object, read: Callable[[Any], Answer]) -> Answer:
    """Checks an act's argument as a decision's answer is checked."""
    try:
        return read(value)
    except NonsenseError as wanted:
        raise InputError(f"{name} takes {wanted}, not {value!r:.80}.") from None


def yes_or_no(answer: object) -> bool:
    if not isinstance(answer, bool | np.bool_):
        raise NonsenseError("True or False")
    return bool(answer)


def _is_within(answer: Any, kind: Any, least: float, most: float) -> bool:
    return bool(isinstance(answer, kind) and type(answer) is not bool and least <= answer <= most)


def cents(answer: Any) -> int:
    if not _is_within(answer, Real, 0, _MOST_USD):
        raise NonsenseError(f"an amount from 0 to {_MOST_USD:,.0f} dollars")
    return round(float(answer) * CENTS_PER_USD)


def number(answer: Any, least: float, most: float) -> float:
    if not _is_within(answer, Real, least, most):
        raise NonsenseError(f"a number from {least:g} to {most:g}")
    return float(answer)


def staff(answer: Any, seats: int) -> int:
    if not _is_within(answer, Integral, 1, seats):
        raise NonsenseError(f"a whole number from 1 to its {seats} seats")
    return int(answer)


def sector(answer: object) -> int:
    if not isinstance(answer, str) or answer not in PRIVATE_LETTERS:
        raise NonsenseError(f"one of the letters {', '.join(PRIVATE_LETTERS)}")
    return int(Sector[answer])


def chosen_option(answer: object, options: Sequence[object]) -> int:
    places = [place for place, option in enumerate(options) if option is answer]
    if not places:
        raise NonsenseError("one of the options that it was given")
    return places[0]


def ranking(answer: object, options: Sequence[object]) -> list[int]:
    wanted = NonsenseError("a list of the applicants that it was given, none of them twice")
    place_of = {id(option): place for place, option in enumerate(options)}
    if not isinstance(answer, Iterable):
        raise wanted
    places = [place_of.get(id(each), -1) for each in answer]
    if -1 in places or len(set(places)) < len(places):
        raise wanted
    return places
