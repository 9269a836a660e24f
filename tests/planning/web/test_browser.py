"""The board in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from city_sim.planning import load_game, new_game
from tests.planning.web.driving import SEED, WHOLE_GAME, serving

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 120_000
PHONE = {"width": 360, "height": 740}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """It fails a test on a script error, or on anything that the page's own policy blocks."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def quick_polls(page):
    """The page asks for news ten times as often, and its other timers are left alone."""
    page.add_init_script(
        "const later = setTimeout;"
        "window.setTimeout = (call, ms) => later(call, call.name === 'poll' ? ms / 10 : ms);"
    )


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def shows(page, heading):
    expect(page.locator("h1")).to_contain_text(heading)
    page.wait_for_load_state()  # the heading can be there before its style sheets are
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def key_in(page, name):
    for _ in range(40):
        if page.evaluate("document.activeElement.id") == name:
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {name}")


def lay(page, title, count):
    page.get_by_label(f"Tokens on {title}").select_option(label=str(count))
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def test_a_whole_game_scores_as_in_the_terminal(page, alone, tmp_path):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(alone.address)
    press(page, "Start the game")
    shows(page, "2030: build")
    expect(page.locator("#card-nuclear")).to_have_css("border-top-color", "rgb(224, 123, 0)")
    lay(page, "Natural gas", 3)
    lay(page, "Distributed solar", 6)
    press(page, "Put a token on Battery")
    expect(page.locator("#build-tokens")).to_have_text("0")

    press(page, "Test this portfolio", "link")
    page.get_by_label("Natural gas").fill("150")
    press(page, "Run the year")
    expect(page.locator(".meter").first).to_contain_text("100.00%")
    page.get_by_label("Show").select_option("9")
    expect(page.get_by_role("img", name="through week 9")).to_be_visible()
    press(page, "Back to the board", "link")

    with page.expect_download() as saving:
        press(page, "Save", "link")
    press(page, "New or load", "link")
    page.locator("#file").set_input_files(saving.value.path())
    press(page, "Load")

    for year in range(2030, 2055, 5):
        shows(page, f"{year}: build")
        if year > 2030:
            lay(page, "Distributed solar", 6)
            lay(page, "Battery", 2)
        press(page, "End the Resource Phase")
        press(page, "Confirm")
        if year == 2030:
            press(page, "Take Climate Resilience")
            press(page, "Confirm")
        press(page, f"Simulate {year}")
        shows(page, f"{year}: you earned")
        page.locator("#onward").click()

    expected = new_game(seed=SEED).play(*WHOLE_GAME)
    shows(page, f"Final score: {expected.score} of")
    with page.expect_download() as saving:
        press(page, "Save", "link")
    saving.value.save_as(tmp_path / "done.json")
    assert load_game(tmp_path / "done.json").results == expected.results
    assert [url for url in asked if not url.startswith(alone.address)] == []


def test_a_double_click_spends_once_even_if_the_answer_comes_between(page, alone):
    player = alone.new_game()
    page.goto(alone.address + player.link)
    page.locator("#buy").dblclick()
    expect(page.locator("#budget-tokens")).to_have_text("4")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    page.reload()
    expect(page.locator("#budget-tokens")).to_have_text("4")
    assert player.moves() == ("buy build 2",)


def test_moves_made_while_the_server_is_slow_are_played_in_turn(page, alone):
    player = alone.new_game()
    page.goto(alone.address + player.link)
    with alone.room.served(alone.room.roster.seats[0]).lock:  # no answer can come
        page.locator("#more-solar_pv").press("Enter")
        page.locator("#more-solar_pv").press("Enter")
        page.locator("#buy").click()
        for _ in range(3):
            page.locator("#tokens-battery").press("ArrowDown")
    expect(page.locator("#build-tokens")).to_have_text("7")
    expect(page.locator("#tokens-battery")).to_be_focused()
    assert player.moves() == (*["build solar_pv 1"] * 2, "buy build 2", "build battery 3")


def test_moves_that_waited_on_a_refused_one_are_not_played(page, alone):
    player = alone.new_game()
    page.goto(alone.address + player.link)
    player.play("build battery 1")
    with alone.room.served(alone.room.roster.seats[0]).lock:
        page.locator("#more-solar_pv").click()
        page.locator("#buy").click()
    expect(page.locator("#problem")).to_contain_text("had moved on")
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    assert player.moves() == ("build battery 1",)


def test_a_team_plays_by_keyboard_on_a_phone(page, lesson):
    lesson.host("pace", open_stages="0", hints="on")
    page.set_viewport_size(PHONE)
    page.goto(lesson.address + lesson.team(0).link)
    shows(page, "2030: build")
    key_in(page, "more-solar_pv")
    expect(page.get_by_role("status")).to_contain_text("4 Build")
    expect(page.locator("#more-solar_pv")).to_be_focused()
    key_in(page, "hint")
    expect(page.locator("#hint")).to_have_text("Lay my tokens this way")
    expect(page.locator("#advisor-title")).to_be_focused()  # so that Enter again lays nothing
    key_in(page, "hint")
    expect(page.locator("#tokens-natural_gas option:checked")).not_to_have_text("0")
    expect(page.locator("#hint")).to_be_focused()
    lesson.team(0).play("commit")  # from a teammate's phone
    key_in(page, "commit")
    expect(page.locator("#problem")).to_contain_text("had moved on")
    shows(page, "2030: shape")
    expect(page.locator("#simulate")).to_be_disabled()
    lesson.host("pace", open_stages="1")
    expect(page.locator("#simulate")).to_be_enabled()
    key_in(page, "simulate")
    shows(page, "Simulate the last stage?")
    key_in(page, "confirm")
    shows(page, "you earned")
    key_in(page, "onward")
    shows(page, "Final score")


def test_an_open_page_outlasts_a_restart(page, tmp_path):
    with serving(tmp_path) as served:
        page.goto(served.address + served.new_game().link)
    press(page, "Put a token on Battery")
    expect(page.locator("#toast")).to_contain_text("did not answer")
    with serving(tmp_path, port=int(served.address.rpartition(":")[2])):
        press(page, "Put a token on Battery")
        expect(page.locator("#build-tokens")).to_have_text("9")


def test_every_quick_press_counts_and_the_button_stays_put(page, alone):
    player = alone.new_game()
    page.set_viewport_size(PHONE)
    page.goto(alone.address + player.link)
    more = page.locator("#more-nuclear")
    more.scroll_into_view_if_needed()
    place = more.bounding_box()
    more.click(click_count=3)
    expect(page.locator("#card-nuclear")).to_contain_text("2 tokens wasted")
    assert more.bounding_box() == place
    page.mouse.down()  # an answer comes while the button is held
    page.evaluate("document.getElementById('more-battery').click()")
    expect(page.locator("#build-tokens")).to_have_text("6")
    page.mouse.up()
    expect(page.locator("#build-tokens")).to_have_text("5")
    with alone.room.served(alone.room.roster.seats[0]).lock:
        page.locator("#undo").click(click_count=3)
        page.get_by_role("link", name="Test this portfolio").click(no_wait_after=True)
    shows(page, "Dispatch Simulator")
    assert player.moves() == ("maintain nuclear 1",) * 2


def test_two_digits_make_one_number_even_if_an_answer_comes_between(page, alone):
    player = alone.new_game()
    page.clock.set_fixed_time(0)  # however slow this computer is, the digits are close together
    page.goto(alone.address + player.link)
    page.locator("#tokens-battery").press("1")
    expect(page.locator("#build-tokens")).to_have_text("9")
    page.keyboard.press("0")
    expect(page.locator("#build-tokens")).to_have_text("0")
    page.locator("#fewer-battery").press("Enter")
    expect(page.locator("#build-tokens")).to_have_text("1")
    page.locator("#tokens-solar_pv").press_sequentially("10")
    expect(page.locator("#toast")).to_contain_text("not enough tokens for 10")
    expect(page.locator("#tokens-solar_pv option:checked")).to_have_text("1")


def test_a_lecturer_repairs_a_team_by_keyboard_on_a_phone(page, lesson):
    lesson.team(0).play("commit")
    page.set_viewport_size(PHONE)
    page.goto(lesson.address + lesson.home)
    lesson.client.post(f"{lesson.team(0).link}/name", data={"name": "Owls"})
    expect(page.locator("#slip-1")).to_contain_text("Team 1 Owls")
    assert page.locator("#slip-1 img").evaluate("image => image.naturalWidth")
    key_in(page, "team-1")
    for action, question in [("relink", "Replace the link"), ("put_back", "start of stage 1")]:
        shows(page, "Team 1 (Owls)")
        expect(page.locator("#record")).to_be_visible()
        key_in(page, action)
        shows(page, question)
        key_in(page, "confirm")
    expect(page.locator("#record li")).to_have_count(2)
    expect(page.locator("#slip-1")).to_contain_text(lesson.team(0).link)
    assert lesson.team(0).moves() == ()


@pytest.mark.parametrize("teams", [12, 30])
def test_the_projector_shows_every_team(page, tmp_path, small_board, teams):
    page.set_viewport_size({"width": 1280, "height": 720})
    with serving(tmp_path / "class", teams, board=small_board) as lesson:
        lesson.client.post(f"{lesson.team(0).link}/name", data={"name": "Wide " * 12})
        page.goto(f"{lesson.address}/watch/{lesson.room.roster.lesson.watch_key}")
        scores = page.locator("#ranking b").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect().toJSON())"
        )
    assert len(scores) == teams
    assert all(box["bottom"] <= 720 and box["right"] <= 1280 for box in scores)
    assert min(box["height"] for box in scores) >= 24
    assert page.evaluate("document.documentElement.scrollHeight") == 720


@pytest.mark.usefixtures("quick_polls")
def test_an_open_page_shows_what_the_lecturer_does(page, lesson):
    team, seat = lesson.team(0), lesson.room.roster.seats[0]
    lesson.host("pace", open_stages="1")
    team.play("commit", "simulate")
    page.goto(f"{lesson.address}{team.link}/stage/1")
    lesson.host("put_back", team=seat.id, to="1-start")
    shows(page, "2030: build")
    expect(page.locator("#toast")).to_contain_text("The lecturer changed this game")
    expect(page.locator("#problem")).to_have_count(0)
    lesson.host("end", confirmed="yes")
    ending = page.get_by_role("button", name="End the Resource Phase")
    expect(ending).to_have_attribute("title", "The class has ended.")


@pytest.mark.usefixtures("quick_polls")
def test_a_waiting_page_shows_a_teammate_s_move(page, lesson):
    team = lesson.team(0)
    team.play("commit")
    page.goto(lesson.address + team.link)
    team.play("shape resilience")
    expect(page.locator("#shaping-tokens")).to_have_text("1")


@pytest.mark.usefixtures("quick_polls")
def test_a_projector_says_when_it_is_out_of_touch(page, lesson):
    page.goto(f"{lesson.address}/watch/{lesson.room.roster.lesson.watch_key}")
    page.context.set_offline(True)
    expect(page.locator("#toast")).to_contain_text("may be out of date")
    page.context.set_offline(False)
    expect(page.locator("#toast")).to_have_text("")
