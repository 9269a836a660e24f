import time
from pathlib import Path

import pytest

from city_sim.results.report import second_core
from city_sim.results.report.pages import Page
from city_sim.results.report.render import report_page
from tests.helpers import bare


@pytest.fixture
def drawer(monkeypatch):
    monkeypatch.setattr(second_core, "usable_cores", lambda: 2)
    with second_core.ReportDrawer() as drawer:
        yield drawer
    assert drawer._process.poll() is not None
    assert not drawer._scratch.exists()


@pytest.mark.draws
def test_the_last_pictures_come_from_the_second_process(drawer, monkeypatch, tmp_path):
    (city := bare()).run(1)
    city.save(tmp_path / "run", report=False)
    page = report_page(city.results, {})
    wide_map = page.picture_count - 2
    expected = page.picture(wide_map)
    drawer.start_on(tmp_path / "run")
    while not (drawer._scratch / str(wide_map)).exists():
        assert drawer._process.poll() is None
        time.sleep(0.05)
    monkeypatch.setattr(Page, "picture", lambda *_: "drawn here")
    html = drawer.report(city.results, {})
    assert html.index("drawn here") < html.index(f'src="{expected}" alt="The map.')


def test_a_second_process_that_has_died_costs_no_picture(drawer, monkeypatch):
    monkeypatch.setattr(Page, "picture", lambda _, number: f"picture {number}")
    drawer._process.kill()
    drawer._process.wait()
    drawer.start_on(Path("nowhere"))
    results = bare().run(1)
    assert drawer.report(results, {}) == report_page(results, {}).whole()
