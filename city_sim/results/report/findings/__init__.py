"""The run's answers in plain sentences, for the terminal and the report."""

from city_sim.results.report.findings.alerts import run_warnings
from city_sim.results.report.findings.economy import jobs, treasury
from city_sim.results.report.findings.happenings.aftermath import before_and_after
from city_sim.results.report.findings.happenings.events import event_sentences
from city_sim.results.report.findings.happenings.upsets import upsets
from city_sim.results.report.findings.households import who_is_hurt
from city_sim.results.report.findings.own_code import own_code
from city_sim.results.report.findings.power.bills import bills_and_outages
from city_sim.results.report.findings.power.carbon import all_carbon
from city_sim.results.report.findings.power.cost import cost_and_carbon
from city_sim.results.report.findings.power.equipment import own_equipment
from city_sim.results.report.findings.power.lights import files_read, lights, worst_shortage
from city_sim.results.report.findings.power.purchases import who_buys
from city_sim.results.report.findings.power.using_less import using_less
from city_sim.results.report.findings.power.utility import utility_books
from city_sim.results.report.findings.prices import prices_and_real_incomes
from city_sim.results.run_tables import RunTables

__all__ = ["WARNINGS", "findings", "run_warnings"]

WARNINGS = "Warnings"
_UNEVENTFUL = (
    "No event fell in the run. Power and water never ran short, jobs and people did not fall "
    "sharply, and the treasury held."
)


def findings(results: RunTables) -> dict[str, list[str]]:
    """Sentences under each question, after any warnings. A month must have closed."""
    happened = [
        *worst_shortage(results),
        *event_sentences(results),
        *upsets(results),
        *before_and_after(results),
    ]
    answers = {
        WARNINGS: run_warnings(results),
        "What happened?": [*(happened or [_UNEVENTFUL]), *own_code(results)],
        "What do people pay, and go without?": [*bills_and_outages(results), *using_less(results)],
        "Will the lights stay on?": lights(results),
        "At what cost and carbon?": [*cost_and_carbon(results), *all_carbon(results)],
        "What does customers' own equipment do?": own_equipment(results),
        "How are jobs doing?": jobs(results),
        "What does living here cost?": prices_and_real_incomes(results),
        "Who is hurt?": who_is_hurt(results),
        "Who buys solar, heat pumps and cars?": who_buys(results),
        "Does the utility pay its way?": utility_books(results),
        "Does the city pay its way?": treasury(results),
        "What was read from files?": files_read(results),
    }
    return {question: sentences for question, sentences in answers.items() if sentences}
