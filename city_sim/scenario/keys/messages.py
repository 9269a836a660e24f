"""What the messages about a scenario's keys add to those about any TOML file."""

from collections.abc import Sequence

from city_sim.files.validation.messages import Wording
from city_sim.scenario.catalogue import all_parameters, catalogue
from city_sim.scenario.keys.document import Document
from city_sim.scenario.keys.profile import profile_keys

_MOST_NAMES_LISTED = 40
_SECTIONS = (
    "city",
    "profile",
    "grid",
    "climate",
    "utility",
    "tariffs",
    "trace",
    "rules",
    "code",
    "policy",
    "params",
    "buildings",
    "events",
)


class ScenarioWording(Wording):
    a_date = "a date such as 2027-01-01, in the years 1900 to 2999"

    def listed(self, names: Sequence[str]) -> str:
        if len(names) > _MOST_NAMES_LISTED:
            return "that `city-sim params` lists"
        return super().listed(names)

    def key_hint(self, name: str, siblings: Sequence[str]) -> str:
        """Looks under the other sections too: a right name in a wrong place is common."""
        known = (*all_parameters(), *profile_keys().values())
        elsewhere = [parameter.key for parameter in known if parameter.name == name]
        if name in _SECTIONS:
            elsewhere.append(f"a top-level {name}")
        elif name in Document.model_fields:
            elsewhere.append(f"{name} at the top of the file, above the first [section]")
        elif name in catalogue():
            elsewhere.append(f"params.{name}")
        return f" Did you mean {elsewhere[0]}?" if elsewhere else super().key_hint(name, siblings)
