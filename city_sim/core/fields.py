"""What a record's field may declare beyond its type, so that stored state can grow.

A checkpoint that lacks a field gives it its default. A field that holds an enum's member, or is
indexed by one, is stored with the members' names, so members can be added and moved.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

Members = Iterable[IntEnum] | Iterable[str]  # names alone are numbered from 0
Numbering = dict[str, int]
Defaults = list[tuple[tuple[str, ...], float]]


@dataclass(frozen=True)
class Field:
    dtype: Any
    default: float = 0
    codes: Numbering | None = None  # what its values stand for
    bits: Numbering | None = None  # what each bit of a value stands for
    axes: tuple[Numbering, ...] = ()  # what each place along an array's axes stands for


def field(dtype: Any, *, default: float) -> Field:
    """A field that starts at something other than zero."""
    return Field(dtype, default)


def one_of(members: Members, dtype: Any = np.int8, *, default: int = 0) -> Field:
    """A field that holds a member's number. Any other value, such as -1, is stored as it is."""
    return Field(dtype, default, codes=_numbering(members))


def some_of(members: Members, dtype: Any) -> Field:
    """A field with one bit for each member."""
    return Field(dtype, bits=_numbering(members))


def for_each(dtype: Any, *axes: Members, default: float = 0) -> Field:
    """An array with a place for each member, along each axis."""
    numberings = tuple(map(_numbering, axes))
    shape = tuple(max(numbering.values()) + 1 for numbering in numberings)
    return Field((dtype, shape), default, axes=numberings)


def _numbering(members: Members) -> Numbering:
    named = (
        (member.name, int(member)) if isinstance(member, IntEnum) else (member, place)
        for place, member in enumerate(members)
    )
    return {str(name).lower(): number for name, number in named}


def layout_notes(fields: dict[str, Field]) -> dict[str, Any]:
    """What a record's dtype carries as its metadata."""
    found: Defaults = []
    for name, each in fields.items():
        if each.default:
            found.append(((name,), each.default))
        found += [((name, *path), value) for path, value in defaults(np.dtype(each.dtype).base)]
    return {"fields": fields, "defaults": found}


def fields_of(layout: np.dtype[Any]) -> dict[str, Field]:
    return dict(layout.metadata["fields"]) if layout.metadata else {}


def defaults(layout: np.dtype[Any]) -> Defaults:
    """The path to each field, however deeply nested, whose default is not zero."""
    return list(layout.metadata["defaults"]) if layout.metadata else []
