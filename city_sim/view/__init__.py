"""Watches a city as it runs, in a browser or a notebook. It needs the view extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from city_sim.core.system.serving import require_extra

if TYPE_CHECKING:
    from city_sim.view.for_mesa import TownMap, model_params
    from city_sim.view.page import LiveView

__all__ = ["LiveView", "TownMap", "model_params"]

_MODULE_OF = {"LiveView": "page", "TownMap": "for_mesa", "model_params": "for_mesa"}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'city_sim.view' has no attribute {name!r}")
    require_extra("view")
    return getattr(import_module(f"city_sim.view.{_MODULE_OF[name]}"), name)
