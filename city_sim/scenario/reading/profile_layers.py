"""How one file's `[profile]` is laid over another's."""

from typing import Any

from city_sim.scenario.keys.profile import MIXES


class ProfileLayers:
    """Follows a profile through the files and overrides of one scenario."""

    def __init__(self) -> None:
        self._stated_for: dict[str, int | None] = {}  # the residents to which each count belongs

    def make_way(self, settings: dict[str, Any], given: Any) -> None:
        """Before `given` is laid over the profile. Notes its counts, and drops replaced mixes."""
        if not isinstance(given, dict):
            return
        self._stated_for |= dict.fromkeys(given.keys() & {"households", "establishments_by_sector"})
        if "profile" in settings:
            replaced = given.keys() & {*MIXES}
            settings["profile"] = {
                key: value for key, value in settings["profile"].items() if key not in replaced
            }

    def end_of_file(self, settings: dict[str, Any]) -> None:
        for key, residents in self._stated_for.items():
            self._stated_for[key] = residents or settings["city"]["residents"]

    def scale_counts(self, settings: dict[str, Any]) -> None:
        """Counts follow the residents, where those were changed after the counts were given."""
        residents = settings["city"]["residents"]
        for key, stated_for in self._stated_for.items():
            if not stated_for or not residents or stated_for == residents:
                continue
            counts, scale = settings["profile"][key], residents / stated_for
            if isinstance(counts, dict):
                counts = {letter: round(count * scale, 2) for letter, count in counts.items()}
            else:
                counts = max(1, round(counts * scale))
            settings["profile"] = settings["profile"] | {key: counts}
