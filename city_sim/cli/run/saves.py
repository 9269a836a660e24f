"""Where a run saves itself, on the way and at its end."""

from contextlib import ExitStack
from pathlib import Path

from city_sim.results.folders.writing import Destination, claim_a_free_folder
from city_sim.results.results import Results
from city_sim.simulation.city import City
from city_sim.simulation.controls import save_to


class Saves(ExitStack):
    """A save on the way is never made over an earlier run's result."""

    def __init__(self, destination: Destination, goes_on: bool) -> None:
        super().__init__()
        self._destination = destination
        self._is_beside = destination.holds_a_run and not goes_on
        self._saved_in = destination if goes_on else None
        self._place = None if self._is_beside else destination

    def save(self, city: City) -> None:
        if self._place is None:
            beside = Path(f"{self._destination.folder.resolve()}-unfinished")
            self._place = self.enter_context(claim_a_free_folder(beside))
        save_to(city, self._place)
        self._saved_in = self._place

    def save_the_result(self, city: City) -> Results:
        results = save_to(city, self._destination)
        if self._is_beside and self._saved_in:
            self._saved_in.remove()
        return results

    @property
    def what_is_kept(self) -> str:
        if self._saved_in:
            return f'To go on from its last save: city-sim resume "{self._saved_in.folder}"'
        earlier = f", and the earlier run in {self._destination.folder} is whole"
        return f"It was not saved{earlier if self._is_beside else ''}."
