"""Pages in a real browser: on a phone, a laptop and paper."""

import base64
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from city_sim.core.words import listed, money, percent, wrapped
from city_sim.results.report.pages import column_groups, render_page
from city_sim.results.report.render import render_report
from tests.helpers import event, town

A4_PIXELS = 718  # inside margins of 1 cm
# Draws each picture that the browser chose in its place, and measures every piece of its text.
MEASURE = """pictures => pictures.map((svg, at) => {
  const image = document.images[at], box = document.createElement("div");
  box.style.width = image.width + "px";
  box.innerHTML = svg;
  document.body.append(box);
  const drawing = box.querySelector("svg");
  drawing.style = "width: 100%; height: auto";
  const edge = drawing.getBoundingClientRect(), texts = [...drawing.querySelectorAll("text")];
  const pixels = text => {
    const scale = text.getScreenCTM();
    return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(scale.a, scale.b);
  };
  const cut = texts.filter(text => {
    const own = text.getBoundingClientRect();
    return own.left < edge.left - 2 || own.right > edge.right + 2;
  });
  const found = [image.alt, Math.min(...texts.map(pixels)), cut.map(text => text.textContent)];
  box.remove();
  return found;
})"""
HIDDEN = """() => [document.documentElement, ...document.querySelectorAll(".scroll")]
  .map(part => part.scrollWidth - part.clientWidth).filter(pixels => pixels > 0)"""


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_page()
        browser.close()


@pytest.fixture(scope="module")
def report():
    events = [
        event("2027-02-10", "outage", plant=plant, days=5) for plant in ("wind_farm", "coal_plant")
    ]
    events += [event("2027-03-01", "oil_crisis"), event("2027-05-01", "bond", amount_usd=1e6)]
    return render_report(town(1_000, events=events, grid__resolution="hourly").run(14))


def show(page, html, width, media="screen"):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.set_content(html)


def test_every_chart_is_legible_on_a_phone(page, report):
    show(page, report, 390)
    chosen = page.evaluate("[...document.images].map(image => image.currentSrc)")
    pictures = [base64.b64decode(each.partition(",")[2]).decode() for each in chosen]
    assert len(pictures) > 12
    for title, smallest_pixels, cut_off in page.evaluate(MEASURE, pictures):
        assert (smallest_pixels >= 11, cut_off) == (True, []), (title, smallest_pixels)


@pytest.mark.parametrize(
    ("width", "media"), [(390, "screen"), (1280, "screen"), (A4_PIXELS, "print")]
)
def test_no_figure_of_a_table_is_out_of_sight(page, report, width, media):
    heading = ["Setting", *(f"params.some_topic.a_long_key_{at}" for at in range(14))]
    rows = [["Dear power", *["−$1,234 to +$56,789"] * 14]] * 3
    wide = render_page("tests.results", "wide_table.html", heading=heading, rows=rows)
    assert wide.count("$56,789") == 3 * 14
    for html in (report, wide):
        show(page, html, width, media)
        assert page.evaluate(HIDDEN) == []


def test_each_part_of_a_cut_table_starts_with_its_keys():
    groups = column_groups(["a", "b", *"cdefg"], [["x", "y", *["9" * 30] * 5]], (0,), keys=2)
    assert [group.columns for group in groups] == [[0, 1, 2, 3], [0, 1, 4, 5], [0, 1, 6]]


def test_a_date_is_not_broken_at_its_hyphens():
    html = render_page("tests.results", "wide_table.html", heading=["a"], rows=[["on 2027-01-12."]])
    assert "on <time>2027-01-12</time>." in html


def test_a_sign_stays_with_its_number():
    html = render_page("tests.results", "wide_table.html", heading=["−$1"], rows=[["a −$2.5k."]])
    assert 'data-heading="−$1"' in html
    assert 'a <span class="signed">−$2.5k</span>.' in html
    for width in range(5, 40):
        lines = wrapped("by -$1,250,000 or −5.5% on 2027-01-12, in runs/oil-crisis", width)
        assert not re.search(r"[-−]\n", lines)


def test_rounding_never_turns_some_into_none_or_all():
    assert [percent(share) for share in (0.99996, 0.0002, 1, -0.08)] == [
        "99.996%",
        "0.02%",
        "100.0%",
        "−8.0%",
    ]
    assert money(-0.2) == "$0"
    assert listed(list("abcd"), most=3) == "a, b and 2 more"
