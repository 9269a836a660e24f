"""Gathers a county's figures, holds them to the profile's limits, and says what is doubtful."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from city_sim.core.errors import InputError
from city_sim.core.words import listed
from city_sim.files.county.downloads import Downloads, one_line
from city_sim.scenario.keys.profile import profile_keys
from city_sim.scenario.profile import Profile
from city_sim.setup.county.areas import codes_of, parts_of, stand_in
from city_sim.setup.county.dollars import MODEL_YEAR
from city_sim.setup.county.evidence import Evidence
from city_sim.setup.county.figure import ImportedFigure, Value
from city_sim.setup.county.money import money_figures
from city_sim.setup.county.people import people_figures, residents
from city_sim.setup.county.work import work_figures

_YEARS_APART_WITHOUT_REMARK = 5
_KINDS = "BEA's CAEMP25N or CAINC1, QCEW, an ACS table, the SVI or USDA's unemployment"


@dataclass(frozen=True)
class County:
    fips: str
    name: str
    year_asked: int | None
    price_year: int
    residents: ImportedFigure
    profile: dict[str, ImportedFigure]
    files: list[str]  # those from which something was taken
    warnings: list[str]


def import_county(downloads: Downloads, fips: str, year: int | None = None) -> County:
    """For each figure, the source nearest to `year`, or else the latest."""
    evidence = Evidence(downloads, fips, year)
    if parts := parts_of(fips):
        raise InputError(
            f"{fips} is an area that BEA alone uses. Name one of its parts: {', '.join(parts)}."
        )
    if not evidence.own:
        raise InputError(_why_unknown(downloads, fips))
    size = residents(evidence)
    money, price_year = money_figures(evidence)
    found = [*people_figures(evidence, size), *work_figures(evidence), *money]
    profile = {each.key: _within_limits(each, evidence) for each in found if each.value != {}}
    _drop_contradictions(profile, size, evidence)
    files = list(dict.fromkeys(source.file for source in evidence.sources_used))
    warnings = [
        *downloads.warnings,
        *_paths_unused(downloads, fips, files),
        *evidence.warnings,
        *_doubts([size, *profile.values()], evidence, year),
    ]
    name = max(map(downloads.area_name, codes_of(fips)), key=len) or f"County {fips}"
    warnings = list(dict.fromkeys(map(one_line, warnings)))
    return County(fips, name, year, price_year, size, profile, files, warnings)


def _why_unknown(downloads: Downloads, fips: str) -> str:
    reasons = [*downloads.warnings, *_paths_unused(downloads, fips, [])]
    other = stand_in(fips)
    if other and downloads.facts(other):
        reasons.append(
            f"They have {downloads.area_name(other)} ({other}), which overlaps it. Add a file "
            "that counts its own residents, such as ACS table B01003."
        )
    lines = [f"The files have no figures for county {fips}. Check the code.", *reasons]
    return "\n  ".join(map(one_line, lines))


def _paths_unused(downloads: Downloads, fips: str, files_used: list[str]) -> Iterator[str]:
    for path, tables in downloads.by_path.items():
        if any(table.origin in files_used for table in tables):
            continue
        holders = [
            (table, code) for table in tables for code in codes_of(fips) if code in table.rows
        ]
        if not tables:
            reason = f"it holds no download of {_KINDS}, with FIPS codes"
        elif not holders:
            reason = f"it has no row for county {fips}"
        elif not any(any(table.facts(code)) for table, code in holders):
            reason = "it has none of the figures that a profile takes"
        else:
            reason = "other files have its figures, or its year is too far from theirs"
        yield f"Nothing was taken from {path}: {reason}."


def _within_limits(figure: ImportedFigure, evidence: Evidence) -> ImportedFigure:
    least, most = profile_keys()[figure.key].range
    value: Value
    if isinstance(figure.value, dict):
        value = {part: min(max(each, least), most) for part, each in figure.value.items()}
    elif isinstance(figure.value, list):
        return figure
    else:
        value = min(max(figure.value, least), most)
    if value == figure.value:
        return figure
    note = f"The files give {figure.value}, and the model takes {least:,} to {most:,}."
    evidence.warnings.append(f"{figure.key} is held to its limit. {note}")
    return replace(figure, value=value, note=f"{figure.note} {note}".strip())


def _drop_contradictions(
    profile: dict[str, ImportedFigure], size: ImportedFigure, evidence: Evidence
) -> None:
    """In a county of a few dozen, one survey may find more households than another finds adults."""
    assert isinstance(size.value, int)
    given = {key: figure.value for key, figure in profile.items()}
    for (*_, key), why in Profile.of(given, size.value).faults():
        if profile.pop(str(key), None):
            evidence.warnings.append(f"{key} is left out, as it contradicts other figures: {why}")


def _doubts(
    figures: list[ImportedFigure], evidence: Evidence, year_asked: int | None
) -> Iterator[str]:
    for source in evidence.sources_used:
        if source.year is None:
            yield (
                f"Neither {source.file} nor its name gives its year, so its figures and dollars "
                f"are taken for {MODEL_YEAR}'s. To correct that, put the year in its name."
            )
    leeway = 0 if year_asked else _YEARS_APART_WITHOUT_REMARK
    if others := [
        f"{each.key} ({each.choice.year})"
        for each in figures
        if each.choice.source.year and abs(each.choice.year - evidence.year) > leeway
    ]:
        yield f"These are not of {evidence.year}, but of the nearest year to hand: {_all(others)}."
    if borrowed := [each for each in figures if each.choice.borrowed_from]:
        yield (
            f"Some files draw the county's bounds differently, so these are the figures of "
            f"{borrowed[0].choice.borrowed_from}: {_all([each.key for each in borrowed])}."
        )


def _all(items: list[str]) -> str:
    return listed(items, most=len(items))
