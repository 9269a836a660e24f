"""A town too small to last. `docs/scenarios.md` has the runs behind these limits."""

from collections.abc import Iterator

from city_sim.scenario.setup import Setup

_FEWEST_RESIDENTS = 1_000
_MONTHS_WITHOUT_REMARK = 24


def town_size_cautions(setup: Setup) -> Iterator[str]:
    is_small = 0 < setup.city["residents"] < _FEWEST_RESIDENTS
    if is_small and setup.profile is None and setup.months > _MONTHS_WITHOUT_REMARK:
        yield (
            f"A town of under {_FEWEST_RESIDENTS:,} residents with no [profile] tends to lose jobs "
            "and people over the years, and may empty its treasury. For a long run, set "
            'city.residents to 2,000 or more, or extend "us_town".'
        )
