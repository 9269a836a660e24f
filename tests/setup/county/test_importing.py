"""Downloads become a profile. Every expected figure is worked out by hand from `made_up`."""

import csv
import gzip
import os
import tomllib
import zipfile
from pathlib import Path

import openpyxl
import pytest

from city_sim import InputError, load_scenario
from city_sim.files.county.downloads import read_downloads
from city_sim.scenario.scenario import setup_of
from city_sim.setup.county.areas import areas_needed
from city_sim.setup.county.importing import import_county
from city_sim.setup.county.writing import county_scenario, scenario_text
from tests.setup.county import made_up
from tests.setup.county.made_up import ELM

SVI = {"SVI_2022.csv": made_up.svi()}


@pytest.fixture
def imported(tmp_path):
    def read(files, fips=ELM, year=None):
        for name, content in files.items():
            if content is not None:
                data = content if isinstance(content, bytes) else content.encode()
                (tmp_path / name).write_bytes(data)
        paths = [tmp_path / name for name in files]
        return import_county(read_downloads(paths, areas_needed(fips)), fips, year)

    return read


def values(county):
    return {key: each.value for key, each in county.profile.items()}


def warned(county, words):
    return any(words in warning for warning in county.warnings)


def test_suppressed_jobs_follow_the_countys_total_and_the_states_mix(imported):
    county = imported(SVI | {"a.csv": made_up.bea_jobs()})
    assert values(county)["jobs_by_sector"] == {
        **{"A": 200 + 100 + 250, "C": 750, "F": 200, "G": 300, "N": 400, "P": 400 + 100},
        **dict.fromkeys("IJKLQR", 100),
    }
    note = county.profile["jobs_by_sector"].note
    assert "30.3% of these jobs, in A and C" in note
    assert "the state's mix" in note


def test_without_the_state_they_follow_the_nations(imported):
    jobs = imported(SVI | {"a.csv": made_up.bea_jobs(state=False)}).profile["jobs_by_sector"]
    assert jobs.value["C"] == round(1_000 * 13_523_700 / (13_523_700 + 1_050_200))
    assert "the nation's mix" in jobs.note


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": made_up.qcew()},
        {"a.csv": made_up.qcew(titled=True, quoting=csv.QUOTE_NONNUMERIC)},
        {"a.csv": made_up.qcew(quarter=2)},
        {"a.csv": made_up.qcew().replace(f"{ELM},5,", "1001.0,5.0,")},
    ],
)
def test_qcew_in_each_layout(imported, files):
    found = values(imported(SVI | files))
    jobs = {letter: count for letter, count in found["jobs_by_sector"].items() if count}
    assert jobs == {"C": 700, "F": 20, "G": 580, "P": 400, "Q": 300}
    assert found["establishments_by_sector"] == {"C": 10, "F": 1, "G": 49, "Q": 30}
    pay = {"C": 60_000, "F": 90_000, "P": 55_000, "Q": 40_000}
    in_2024_dollars = {letter: usd * 313.7 / 292.7 for letter, usd in pay.items()}
    assert found["wages_usd_year_by_sector"] == pytest.approx(in_2024_dollars, abs=0.5)


def test_quarters_are_averaged_across_files(imported):
    quarters = {"a.csv": made_up.qcew(quarter=1), "b.csv": made_up.qcew(quarter=3, scale=2)}
    county = imported(SVI | quarters)
    assert values(county)["jobs_by_sector"]["C"] == 1_050
    assert "BLS QCEW, 2022 Q1 Q3" in scenario_text(county)
    assert county.warnings == []


def test_bea_gives_the_mix_and_qcew_the_pay_unless_it_is_of_another_decade(imported):
    files = SVI | {"a.csv": made_up.bea_jobs()}
    recent = values(imported(files | {"b.csv": made_up.qcew(2023)}))
    assert (recent["jobs_by_sector"]["C"], recent["establishments_by_sector"]["C"]) == (750, 10)
    old = imported(files | {"b.csv": made_up.qcew(1990)})
    assert "wages_usd_year_by_sector" not in old.profile
    assert warned(old, "b.csv: other files have its figures, or its year is too far")


def test_the_acs_tables(imported):
    ages = {"Total population": 6_000, "Total population!!18 years and over": 4_500}
    ages |= {"Total population!!65 years and over": 900, "65 years and over!!Male": 400}
    degrees = {"Associate's degree": 90, "Bachelor's degree": 150, "Master's degree": 50}
    tables = {
        "DP05": made_up.acs("DP05", made_up.under("SEX AND AGE", ages)),
        "S1901": made_up.income(),
        "DP04": made_up.housing(),
        "B15003": made_up.acs(
            "B15003", [("Estimate!!Total:", 1_000), *made_up.under("Total:", degrees)]
        ),
    }
    county = imported({f"ACSST5Y2023.{name}-Data.csv": text for name, text in tables.items()})
    homes = {"detached": 0.6, "attached": 0.05, "small_block": 0.1, "large_block": 0.15}
    assert (county.residents.value, county.price_year) == (6_000, 2023)
    assert values(county) == {
        "households": 2_400,
        "share_under_18": 0.25,
        "share_65_and_over": 0.15,
        "median_household_income_usd_year": 60_000,
        "income_bands": [part / 100 for part in made_up.PERCENTAGES],
        "owner_share": 0.75,
        "degree_share": 0.2,
        "rent_usd_month": 870,
        "home_types": homes | {"mobile": 0.1},
        "heating_fuel": {
            "gas": 0.4,
            "propane": 0.1,
            "electricity": 0.3,
            "oil": 0.15,
            "other": 0.05,
        },
    }
    assert warned(county, "NATIONAL job mix")
    assert setup_of(county_scenario(county)).profile.heating_fuel["oil"] == pytest.approx(0.15)


def test_dp03_gives_its_own_year_and_the_residents_jobs(imported):
    county = imported(SVI | {"a.csv": made_up.economy()})
    found = values(county)
    assert (found["unemployment_rate"], found["labour_force_share"]) == (0.05, 0.5)
    assert (found["median_household_income_usd_year"], county.price_year) == (58_000, 2022)
    jobs = found["jobs_by_sector"]
    assert (jobs["A"], jobs["C"], jobs["N"], jobs["K"] + jobs["L"]) == (200, 200, 400, 200)
    assert "wherever they work" in county.profile["jobs_by_sector"].note


def test_usdas_workbook_and_csv_agree_and_give_the_commuters(imported, tmp_path):
    book = openpyxl.Workbook()
    for row in made_up.USDA_ROWS:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    header, row = made_up.USDA_ROWS[2:]
    long = [[*row[:2], name, figure] for name, figure in zip(header[2:], row[2:], strict=True)]
    long = made_up.as_csv([[*header[:2], "Attribute", "Value"], *long])
    for usda in ({"b.xlsx": None}, {"b.csv": long}):
        found = values(imported(SVI | {"a.csv": made_up.bea_jobs()} | usda))
        assert (found["unemployment_rate"], found["labour_force_share"]) == (0.062, 0.6)
        assert found["out_commuting_share"] == 0.2  # 2,700 jobs for 3,375 workers


def test_an_earlier_year_takes_the_nearest_figures_in_todays_dollars(imported):
    files = {
        "a.csv": made_up.bea_jobs(),
        "b.csv": made_up.bea_population(),
        "ACSST5Y2010.S1901.csv": made_up.income(40_000, old=True),
        "ACSST5Y2023.S1901.csv": made_up.income(),
    }
    county = imported(files, year=2010)
    assert (county.residents.value, values(county)["jobs_by_sector"]["C"]) == (5_000, 375)
    assert values(county)["median_household_income_usd_year"] == round(40_000 * 313.7 / 218.1)
    assert "Restated in 2024 dollars: 1.438 times the $40,000 of 2010" in scenario_text(county)
    assert warned(county, "not of 2010, but of the nearest year to hand: residents (2009).")


def test_households_of_another_year_are_scaled_with_the_residents(imported):
    county = imported(SVI | {"b.csv": made_up.bea_population()}, year=2009)
    assert values(county)["households"] == round(2_500 * 5_000 / 6_000)


def test_files_that_name_no_year_are_warned_of_and_the_newer_layout_wins(imported):
    files = {"a.csv": made_up.income(40_000, old=True), "b.csv": made_up.income()}
    county = imported(files)
    assert values(county)["median_household_income_usd_year"] == 60_000
    assert warned(county, "b.csv nor its name gives its year")
    assert county.residents.value == round(2_400 * 2.63)
    assert warned(county, "No file counts the county's residents")


def test_files_that_disagree_are_named(imported):
    county = imported({"a2024.csv": made_up.residents(), "b2024.csv": made_up.residents(7_000)})
    assert county.residents.value == 6_000
    assert warned(county, "b2024.csv disagree on residents")


@pytest.mark.parametrize(("fips", "in_bea"), [("51750", "51933"), ("09160", "09005")])
def test_an_area_that_bea_lacks_borrows_the_mix_and_keeps_its_own_size(imported, fips, in_bea):
    files = {"SVI_2022.csv": made_up.svi(fips), "a.csv": made_up.bea_jobs(in_bea, "Wider*")}
    county = imported(files, fips)
    assert (county.residents.value, values(county)["jobs_by_sector"]["C"]) == (6_000, 0.227)
    assert warned(county, "the figures of Wider: jobs_by_sector")


def test_a_missing_figure_takes_the_default_and_the_comment_says_so(imported):
    county = imported(SVI, made_up.OAK)
    assert (county.residents.value, county.profile) == (900, {})
    assert "# share_under_18: the default" in scenario_text(county)


def test_figures_that_no_town_can_have_are_held_or_left_out(imported):
    county = imported({"SVI_2022.csv": made_up.svi().replace("2500", "5000").replace("7.5", "0")})
    assert (values(county)["unemployment_rate"], "households" in county.profile) == (0.005, False)
    assert warned(county, "unemployment_rate is held to its limit")
    assert warned(county, "households is left out")


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(made_up.svi().encode()),
        made_up.svi().encode("utf-16"),
        "A title\n\n" + made_up.svi(delimiter=";").replace("7.5", "7,5"),
        made_up.svi(delimiter="\t").replace("6000", "6,000"),
    ],
)
def test_a_file_saved_another_way_gives_the_same(imported, saved):
    assert scenario_text(imported({"SVI_2022.csv": saved})) == scenario_text(imported(SVI))


def test_a_zip_is_searched_and_a_folders_other_files_are_passed_over(imported, tmp_path):
    (folder := tmp_path / "downloads" / "deep").mkdir(parents=True)
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("ACSDT5Y2024.B01003-Data.csv", made_up.residents())
        archive.writestr("ACSDT5Y2024.B01003-Column-Metadata.csv", '"GEO_ID","Geography"\n')
    (folder / "load.csv").write_text("hour,mw\n1,2\n")
    (folder / "cut.gz").write_bytes(gzip.compress(made_up.bea_jobs().encode())[:200])
    county = imported({"downloads": None, "notes.txt": "GeoFIPS is the code."})
    assert str(county.residents.choice) == "ACS 5-year B01003, 2024"
    assert warned(county, "cut.gz cannot be unpacked")
    assert warned(county, "notes.txt: it holds no download")
    assert not warned(county, "load.csv")


def test_text_from_a_file_stays_text(imported, tmp_path):
    name = 'Elm" \\ \x1b[2J\u2028[policy] # <b>'
    text = scenario_text(imported({"SVI_2022.csv": made_up.svi(name=name)}))
    assert tomllib.loads(text).keys() == {"extends", "title", "description", "city", "profile"}
    (tmp_path / "elm.toml").write_text(text, encoding="utf-8")
    assert load_scenario(tmp_path / "elm.toml").title == 'Elm" \\ [2J [policy] # <b>'


@pytest.mark.parametrize(
    ("files", "fips", "words"),
    [
        (SVI, "01999", "no figures for county 01999"),
        (SVI, "51933", "Name one of its parts: 51121, 51750"),
        ({"gone.csv": None}, ELM, "gone.csv cannot be read"),
        ({"a.csv": made_up.svi().replace("2500", "many")}, ELM, 'line 2, E_HH: "many" is not a'),
        ({"a.csv": made_up.svi().partition(",1200")[0]}, ELM, "the line stops short"),
        ({"a.csv": made_up.bea_jobs().rpartition(f' "{ELM}"')[0]}, ELM, "no LineCode 2000"),
        ({"a.csv": "GEO_ID,B01003_001E\n0500000US01001,5\n"}, ELM, "lacks the second header row"),
    ],
)
def test_what_cannot_be_imported_is_refused_by_cause(imported, files, fips, words):
    with pytest.raises(InputError, match=words):
        imported(files, fips)


@pytest.mark.skipif("CITY_SIM_REFERENCE" not in os.environ, reason="no folder of data is named")
def test_the_built_in_counties_are_what_the_real_downloads_give():
    counties = {
        "farm_county": ("53001", None),
        "college_county": ("39009", None),
        "resort_county": ("55029", None),
        "jasper_2004": ("19099", 2004),
    }
    areas = {area for fips, _ in counties.values() for area in areas_needed(fips)}
    downloads = read_downloads([Path(os.environ["CITY_SIM_REFERENCE"], "data")], areas)
    for name, (fips, year) in counties.items():
        county = import_county(downloads, fips, year)
        assert setup_of(county_scenario(county)).profile == setup_of(load_scenario(name)).profile
    jasper = values(county)
    assert (county.residents.value, jasper["jobs_by_sector"]["C"]) == (37_645, 3_737)
    assert jasper["unemployment_rate"] == 0.057
