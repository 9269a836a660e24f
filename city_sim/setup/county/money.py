"""A county's incomes, pay and rent, all in the dollars of one year."""

from city_sim.files.county.facts import Measure
from city_sim.setup.county.dollars import MODEL_YEAR, indexed_year, inflation, price_year
from city_sim.setup.county.evidence import Choice, Evidence
from city_sim.setup.county.figure import ImportedFigure
from city_sim.setup.county.work import beside_the_jobs

# The ACS's gross rent includes utilities, which the model bills apart. The national default for
# `rent_usd_month` takes off as much.
_UTILITIES_SHARE_OF_GROSS_RENT = 0.13


def money_figures(evidence: Evidence) -> tuple[list[ImportedFigure], int]:
    """The figures, and the year whose dollars they are in."""
    income = evidence.best_or_borrowed(Measure.MEDIAN_INCOME)
    year, figures = price_year(income.year if income else MODEL_YEAR), []

    def restated(choice: Choice, what: str) -> str:
        if choice.year != indexed_year(choice.year):
            return f"Dollars of {choice.year} are taken for those of {indexed_year(choice.year)}."
        if choice.year == year:
            return ""
        factor = inflation(choice.year, year)
        return f"Restated in {year} dollars: {factor:.3f} times {what} of {choice.year}."

    if income:
        usd = round(income.number * inflation(income.year, year))
        note = restated(income, f"the ${income.number:,.0f}")
        figures.append(ImportedFigure("median_household_income_usd_year", usd, income, note))
    if wages := beside_the_jobs(evidence, Measure.WAGES):
        factor = inflation(wages.year, year)
        pay: dict[str, float] = {letter: round(usd * factor) for letter, usd in wages.parts.items()}
        figures.append(
            ImportedFigure("wages_usd_year_by_sector", pay, wages, restated(wages, "the pay"))
        )
    if rent := evidence.best_or_borrowed(Measure.RENT):
        usd = round(rent.number * (1 - _UTILITIES_SHARE_OF_GROSS_RENT) * inflation(rent.year, year))
        note = (
            f"The median gross rent of ${rent.number:,.0f}, less "
            f"{_UTILITIES_SHARE_OF_GROSS_RENT:.0%} for utilities. {restated(rent, 'the rent')}"
        )
        figures.append(ImportedFigure("rent_usd_month", usd, rent, note.strip()))
    return figures, year
