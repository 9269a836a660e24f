"""A sweep's settings and a calibration's observations, as spreadsheets hold them."""

import pytest

from city_sim import InputError
from city_sim.studies.inputs.designs import read_design
from city_sim.studies.inputs.goals import read_goals
from city_sim.studies.inputs.study_file import read_study
from tests.studies.study_files import study


def design(folder, *lines):
    (folder / "plans.csv").write_text("\n".join(lines) + "\n")
    return read_design(read_study(study(folder, 'settings = "plans.csv"'), "sweep"))


def observed(folder, *lines):
    (folder / "seen.csv").write_text("\n".join(lines) + "\n")
    top = '[[targets]]\nseries = "homes_kwh"\nfile = "seen.csv"'
    return read_goals(read_study(study(folder, top, fixed=""), "calibrate"))[0]


@pytest.mark.parametrize("label", ["name", "title"])
def test_a_name_is_no_evidence_of_the_decimal_mark(tmp_path, label):
    with pytest.raises(InputError, match=r'line 2.*"1\.600" could mean 1600'):
        design(tmp_path, f"{label};policy.pension_usd", "1.1;1.600", "1.2;2.200")
    found = design(tmp_path, f"{label};policy.pension_usd;policy.income_tax", "1.1;1.600;0,25")
    assert found.settings[0]["policy.pension_usd"] == 1600


@pytest.mark.parametrize(
    "lines", [("month;homes_kwh", "2027.01;1.600"), ("meter;month;homes_kwh", "1.1;2027-01;1.600")]
)
def test_nor_is_an_observations_date_or_label(tmp_path, lines):
    with pytest.raises(InputError, match="could mean 1600"):
        observed(tmp_path, *lines)


def test_another_figure_is(tmp_path):
    assert observed(tmp_path, "month;homes_kwh;price", "2027-01;1.600;0,16").observed == (
        (0, 1600),
    )


@pytest.mark.parametrize("mark", [";", ",", "\t"])
def test_blank_last_cells_are_cells(tmp_path, mark):
    lines = ["name;policy.pension_usd", "Lean;800", "As today;"]
    found = design(tmp_path, *(line.replace(";", mark) for line in lines))
    assert found.settings == [{"policy.pension_usd": 800}, {}]
    lines = ["month;homes_kwh", "2027-01;800", "2027-02;", "2027-03;"]
    assert observed(tmp_path, *(line.replace(";", mark) for line in lines)).observed == ((0, 800),)


@pytest.mark.parametrize(
    ("last", "settings", "caution"),
    [
        ("Total,0.605", 3, 'line 5 ("Total") is the sum of the other rows, so it is not run'),
        ("Grand total:,60.5%", 3, "so it is not run"),
        ("Total,0.5", 4, "is run as a setting, but it is named like a total"),
        (",0.605", 4, "line 5 is run as a setting, but it is the sum of the rows above"),
        ("All,0.605", 4, "it is the sum of the rows above"),
        ("Average,0.2017", 4, "it is the mean of the rows above"),
        ("Total reform,0.5", 4, None),
        ("Average,0.3", 4, None),
    ],
)
def test_a_row_that_sums_up_the_others_is_named(tmp_path, last, settings, caution):
    found = design(tmp_path, "name,policy.income_tax", "Low,0.19", "Middle,0.2", "High,0.215", last)
    assert len(found.settings) == len(found.names) == settings
    assert [caution in each for each in found.cautions] == [True] * bool(caution)


def test_an_even_run_of_settings_is_not_taken_for_a_total(tmp_path):
    assert not design(tmp_path, "name,policy.pension_usd", "a,100", "b,200", "c,300").cautions


def test_a_total_of_observations_is_left_out_by_name(tmp_path):
    goal = observed(tmp_path, "month,homes_kwh", "2027-01,5", "2027-02,7", "Total 2027,12")
    assert goal.observed == ((0, 5), (1, 7))
    assert 'line 4 ("Total 2027") is no month' in goal.cautions[0]


def test_headings_in_words_dollar_signs_and_notes_are_read_as_meant(tmp_path):
    found = design(tmp_path, "Name,Policy.Pension USD,Notes", 'Lean,"$1,250.50",checked')
    assert found.settings == [{"policy.pension_usd": 1250.5}]
    assert observed(tmp_path, "Month,Homes kWh", "2027-01,5").observed == ((0, 5),)
