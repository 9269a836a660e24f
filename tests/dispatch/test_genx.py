import pytest

from city_sim import InputError
from city_sim.planning import Resource, dispatch, read_year

HOURS = range(1, 8_761)
THERMAL = "Var_OM_Cost_per_MWh,Heat_Rate_MMBTU_per_MWh,Fuel,Min_Power,Ramp_Up_Percentage"
STORAGE = "Var_OM_Cost_per_MWh_In,Eff_Up,Eff_Down,Min_Duration,Max_Duration"
HOURLY = {
    "Generators_variability.csv": ["Time_Index,sun", *(f"{n},0.5" for n in HOURS)],
    "Fuels_data.csv": ["Time_Index,NG,None", "0,0.05,0", *(f"{n},4,0" for n in HOURS)],
}
VERSION_3 = HOURLY | {
    "Load_data.csv": ["Voll,Time_Index,Load_MW_z1", "9000,1,70", *(f",{n},70" for n in HOURS[1:])],
    "Generators_data.csv": [
        f"Resource,THERM,VRE,STOR,{THERMAL},{STORAGE}",
        "gas,1,0,0,2,7,NG,0.25,0.5,0,1,1,0,0",
        "sun,0,1,0,0,9,None,0,0,0,1,1,0,0",
        "tank,0,0,1,1,0,None,0,0,2,0.5,1,6,10",
    ],
}
VERSION_4 = {f"system/{name}": rows for name, rows in HOURLY.items()} | {
    "system/Demand_data.csv": [row.replace("Load", "Demand") for row in VERSION_3["Load_data.csv"]],
    "resources/Thermal.csv": [f"Resource,Model,{THERMAL}", "gas,2,2,7,NG,0.25,0.5"],
    "resources/Vre.csv": ["Resource,Var_OM_Cost_per_MWh", "sun,0"],
    "resources/Storage.csv": [
        f"Resource,Model,Var_OM_Cost_per_MWh,{STORAGE}",
        "tank,1,1,2,0.5,1,6,10",
    ],
}


def written(folder, files, old="", new=""):
    for name, rows in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("\n".join(rows).replace(old, new))
    return folder


def weighted(weights, period=168):
    """Each period's load is its number."""
    rows = range(len(weights) * period)
    return VERSION_3 | {
        "Load_data.csv": [
            "Sub_Weights,Time_Index,Load_MW_z1",
            *(f"{weights[n] if n < len(weights) else ''},{n + 1},{n // period + 1}" for n in rows),
        ],
        "Generators_variability.csv": HOURLY["Generators_variability.csv"][: len(rows) + 1],
    }


@pytest.mark.parametrize("files", [VERSION_3, VERSION_4])
def test_each_version_gives_the_same_resources(tmp_path, files):
    year = read_year(written(tmp_path, files))
    assert year.resources == (
        Resource("gas", 2 + 7 * 4, minimum_share=0.25, ramp_up=0.5, emitting=True),
        Resource("sun"),
        Resource("tank", 1 + 2 / 0.5, storage_hours=6, charge_efficiency=0.5),
    )
    assert (year.lost_load_usd_per_mwh, year.load_mw.sum()) == (9_000, 70 * 8_760)
    assert set(year.available("sun")) == {0.5}


def test_a_week_counts_as_often_as_its_weight_says(tmp_path):
    stretched = [weeks * 168 * 8_760 / 8_736 for weeks in (40, 11, 1)]
    year = read_year(written(tmp_path, weighted(stretched)))
    assert dispatch(year, {"gas": 0.004}).emitting_mwh == pytest.approx(168 * (40 + 22 + 3))


def test_a_fuel_price_that_varies_is_averaged_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="NG's price varies, and its mean, 5, is used"):
        year = read_year(written(tmp_path, VERSION_3, "\n9,4,0", "\n9,8764,0"))
    assert year.resources[0].cost_usd_per_mwh == 2 + 7 * 5


@pytest.mark.parametrize(
    ("files", "old", "new", "words"),
    [
        (VERSION_4, "Voll,", "Demand_MW_z2,", "has 2 zones"),
        (VERSION_4 | {"resources/Hydro.csv": ["Resource,Zone", "dam,1"]}, "", "", "reservoirs"),
        (VERSION_4, "tank,1", "tank,2", "charging power of its own"),
        (weighted([4_380, 4_380], period=24), "", "", "Sub_Weights cannot be dispatched"),
        (weighted([250, 8_510]), "", "", "Sub_Weights cannot be dispatched"),
    ],
)
def test_what_cannot_be_dispatched_is_refused_by_its_cause(tmp_path, files, old, new, words):
    with pytest.raises(InputError, match=words):
        read_year(written(tmp_path, files, old, new))


def test_a_genx_folder_takes_no_choices(tmp_path):
    with pytest.raises(InputError, match="takes no --unit"):
        read_year(written(tmp_path, VERSION_4), unit="kW")
