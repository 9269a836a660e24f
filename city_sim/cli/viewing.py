"""The view command."""

import webbrowser
from threading import Thread

from city_sim.cli.options import input_warnings
from city_sim.cli.own_code import switched_on
from city_sim.cli.printing import warn
from city_sim.cli.progress import announce_compiling
from city_sim.core.kernel import when_compiling
from city_sim.core.system.serving import listen
from city_sim.scenario.scenario import Scenario
from city_sim.simulation.city import city_with
from city_sim.simulation.compiling.ahead import compiling_on_all_cores
from city_sim.simulation.own_code.code import Code

_LOOPBACK = "127.0.0.1"


def view_scenario(scenario: Scenario, code: Code, port: int, opens_browser: bool) -> None:
    scenario = switched_on(code, scenario)
    for text in input_warnings(scenario):
        warn(text)
    with listen(_LOOPBACK, port, "--port") as listener:
        address = f"http://localhost:{listener.getsockname()[1]}"
        from city_sim.view.server import serve

        def greet() -> None:
            print(f"Open {address}\nNothing is saved. Ctrl+C stops the server.", flush=True)
            if opens_browser:  # a browser that runs in the terminal would not return
                Thread(target=webbrowser.open, args=[address], daemon=True).start()

        with when_compiling(announce_compiling), compiling_on_all_cores(scenario):
            city = city_with(code, scenario)
        serve(city, listener, greet)
