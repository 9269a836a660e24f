"""The compile command."""

from typing import Annotated

import typer

from city_sim.core.errors import InputError

compile_app = typer.Typer()
_TOWNS = ("baseline", "us_town")


@compile_app.command("compile")
def compile_rules(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(metavar="SCENARIO", help="Default: both towns, by day and by hour."),
    ] = None,
) -> None:
    """Compile the model's rules now, so that no run has to wait."""
    from city_sim.cli.progress import compiling_shown, progress_bar
    from city_sim.core.compiler.cache import cache_folder
    from city_sim.scenario.reading.loading import load_quietly
    from city_sim.scenario.trial import without_users_code
    from city_sim.simulation.city import City
    from city_sim.simulation.compiling.ahead import compiling_on_all_cores

    if cache_folder() is None:
        raise InputError("There is nowhere to keep them. Set CITY_SIM_CACHE to a writable folder.")
    wanted = [load_quietly(each) for each in scenarios or ()] or [
        load_quietly(town, {"city.residents": 2_000, "years": 2, "grid.resolution": resolution})
        for town in _TOWNS
        for resolution in ("daily", "hourly")
    ]
    with progress_bar("scenarios") as bar:
        for scenario in bar.track(wanted, description="Trying"):
            # Only a whole run meets every event, and the rules that a small town seldom needs.
            with compiling_on_all_cores(scenario, compiling_shown(bar)):
                City(without_users_code(scenario)).run(scenario.months)
    print(f"The compiled rules are in {cache_folder()}.")
