"""The page, in Chromium. Any error in its console fails the test."""

import os
import shutil

import pytest

import stormagents
import stormenv
from tiny_runs import start

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need the test-all extra")
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.extra, pytest.mark.skipif(not CHROMIUM, reason="the browser tests need chromium on PATH")]
expect = playwright.expect


@pytest.fixture(scope="module")
def address():
    with start("play", "--no-browser", "--port", 0) as server:
        try:
            yield server.stdout.readline().split()[2]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, address):
    with browser.new_context(reduced_motion="reduce") as context:
        page, errors, requests = context.new_page(), [], []
        page.set_default_timeout(180_000)  # a first game may compile
        expect.set_options(timeout=180_000)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        yield page
        assert errors == [] and all(url.removeprefix("blob:").startswith(address) for url in requests)


def begin(page, game, seats=(), seed=1, **options):
    page.get_by_label(game, exact=True).check()
    expect(page.locator("#lobby")).to_have_attribute("data-game", f"{game}-v0")
    page.get_by_text("Seed and more options").click()
    for name, value in options.items():
        field = page.locator(f"#option-{name}")
        with page.expect_response("**/api/lobby"):
            field.select_option(value) if name in ("num_players", "preset", "secret_loot") else field.fill(value)
            field.blur()
    if seats:
        expect(page.locator("#seats select")).to_have_count(len(seats))
    for seat, name in enumerate(seats):
        page.locator("#seats select").nth(seat).select_option(name)
    page.locator("#seed").fill(str(seed))
    page.get_by_role("button", name="Start the game").click()
    settle(page)


def settle(page):
    page.locator("#in-play[aria-busy=false]").wait_for()


def text(page):
    return page.locator("#text").text_content()


def move(page, name=None):
    """Press the named move's button, or else the first."""
    page.locator(f'#moves .move[value="{name}"]' if name else "#moves .move").first.dispatch_event("click")
    settle(page)


@pytest.mark.parametrize(
    ("game", "options"), [("royale", {"max_hp": "6"}), ("chasers", {}), ("riders", {"max_rounds": "6"})]
)
def test_a_whole_game_with_the_bundled_agent(page, game, options):
    begin(page, game, **options)
    while not page.locator("#again").is_visible():
        move(page)
    expect(page.locator("#status")).to_contain_text("scores" if game == "chasers" else "(ppo) wins")
    assert page.locator("#log li").first.text_content().endswith(page.locator("#prompt").text_content() or "?")
    expect(page.locator("#log li").last).to_contain_text("rolls" if game == "chasers" else "goes first")


def test_a_click_on_the_board_an_undo_and_a_reload(page):
    begin(page, "royale")
    before = text(page)
    page.locator("#board .spot").nth(5).click()
    settle(page)
    expect(page.locator("#autoplay")).to_be_disabled()
    after = text(page)
    page.reload()
    settle(page)
    assert text(page) == after != before
    page.locator("#pace").focus()
    page.keyboard.press("u")
    expect(page.locator("#text")).to_have_text(before)


def test_a_trade_is_built_in_one_dialog(page):
    begin(page, "royale", ["person", "greedy"], num_players="2")
    while not page.locator('#moves .move[value="offer:+1"]').count():
        move(page)
    move(page, "offer:+1")
    expect(page.locator("#confirm")).to_be_disabled()
    for side in page.locator("#dialog fieldset").all():
        side.get_by_role("checkbox").first.press("Enter")
    expect(page.locator("#dialog :checked")).to_have_count(2)
    expect(page.locator("#dialog")).to_be_visible()
    page.locator("#confirm").click()
    expect(page.locator("#answer")).to_contain_text("the trade")


def test_an_agent_gives_a_hint_its_probabilities_and_a_graph(page):
    begin(page, "royale")
    page.get_by_role("button", name="Hint").click()
    expect(page.locator("#advice")).to_contain_text("expert")
    page.get_by_text("Look inside an agent").click()
    expect(page.locator("#opinions")).to_contain_text("%")
    expect(page.locator("#graph svg")).to_be_visible()
    expect(page.locator("#moves .hinted")).to_have_count(1)
    page.route("**/opinions?*", lambda route: None)  # it never answers
    page.locator("#adviser").select_option("heuristic")
    expect(page.locator(".hinted, #opinions tr, [data-opinion]")).to_have_count(0)
    expect(page.locator("#caption")).to_contain_text("expert")


def test_it_plays_by_keyboard_at_a_phones_width(page):
    page.set_viewport_size({"width": 360, "height": 740})
    begin(page, "riders")
    page.keyboard.press("1")
    expect(page.locator('#moves .move[value^="upgrade:"]').first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#as-text").scroll_into_view_if_needed()
    expect(page.locator("#standings")).to_be_in_viewport()
    expect(page.locator("#standings")).to_contain_text("life")


def test_a_slip_costs_no_move_and_no_game(page):
    begin(page, "chasers", ["person", "person"], preset="mini", bonus="7")
    # The second click of a pair, made at once and aimed at the button that the first brings up.
    page.evaluate("""() => {
        const event = (detail) => new MouseEvent("click", { bubbles: true, detail });
        const click = (detail) => Object.defineProperty(event(detail), "timeStamp", { value: -1e9 });
        document.querySelector("#moves .move").dispatchEvent(click(1));
        window.second = () => document.querySelector("#moves .move").dispatchEvent(click(2));
    }""")
    expect(page.locator("#log li")).to_have_count(1)
    settle(page)
    assert page.evaluate("second(), document.querySelector('#in-play').ariaBusy") == "false"

    page.get_by_role("button", name="New game").click()
    for game in ("riders", "chasers"):
        page.get_by_label(game, exact=True).check()
        expect(page.locator("#lobby")).to_have_attribute("data-game", f"{game}-v0")
    expect(page.get_by_label("Bonus for outlasting the storm")).to_have_value("7")
    page.get_by_role("button", name="Start the game").click()
    expect(page.locator("#dialog")).to_contain_text("has not been saved")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Back to my game").click()
    expect(page.locator("#status")).to_have_text("1Your move, player 1")


def test_a_game_that_was_left_while_agents_moved_goes_on(page):
    begin(page, "royale", ["person", "greedy", "greedy", "greedy"])
    page.locator("#pace").select_option("1000")
    with page.expect_response("**/moves?*"):
        page.evaluate("document.querySelector('#moves .move').click(), document.querySelector('#new').click()")
    page.locator("#pace").evaluate("pace => pace.value = '0'")
    page.get_by_role("button", name="Back to my game").click()
    expect(page.locator("#status")).to_contain_text("Your move")
    expect(page.locator("#log")).to_contain_text("Player 0 drops")


def test_a_review_opens_each_mistake_at_its_position(page):
    begin(page, "chasers", ["person", "person"], preset="mini")
    while not page.locator("#again").is_visible():
        move(page, "pass")
    page.get_by_role("button", name="Review").click()
    page.locator("#mistakes button").first.click()
    expect(page.locator("#verdict")).to_contain_text("passes.Better: Try to")
    expect(page.locator(".better").first).to_be_visible()
    assert f"Position {page.locator('#scrub').input_value()}." in page.locator("#mistakes button").first.text_content()


def test_people_with_secrets_pass_the_screen_and_are_warned(page):
    begin(page, "royale", ["person", "person"], num_players="2", secret_loot="true")
    while not page.locator("#hand-over").is_visible():
        move(page)
    viewer = page.locator("#playing").text_content()
    page.locator("#hand-over").click()
    expect(page.locator("#in-play")).to_be_hidden()
    page.locator("#confirm").click()
    expect(page.locator("#playing")).not_to_have_text(viewer)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#dialog")).to_contain_text("every player's secrets")
    assert "moves" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_replay_is_stepped_scrubbed_played_and_taken_over_and_its_names_stay_text(page, tmp_path):
    agent = stormagents.load("greedy", game := stormenv.load("royale", num_players=2, max_hp=4))
    agent.name = "<img src=x>"
    stormagents.evaluate(agent, game, ["random"], 2, replays=tmp_path)
    page.locator("#file").set_input_files(min(tmp_path.iterdir()))
    position = page.locator("#position")
    expect(position).to_contain_text("0 / ")
    page.keyboard.press("ArrowRight")
    expect(position).to_contain_text("1 / ")
    page.locator("#scrub").fill("5")
    expect(position).to_contain_text("5 / ")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("#status")).to_contain_text("wins")
    page.get_by_role("button", name="First position").click()
    expect(page.locator("#sides")).to_contain_text("<img src=x>")
    page.get_by_role("button", name="Take over from here").click()
    page.locator("#confirm").click()
    expect(page.locator("#status")).to_contain_text("Your move")


def test_text_in_a_picture_keeps_to_its_room_in_a_wide_typeface(page):
    begin(page, "chasers")
    title, name = (page.locator("#sides text", has_text=words).first for words in ("Player 0", "person"))
    page.locator("#sides svg").evaluate("svg => svg.setAttribute('font-family', 'monospace')")
    assert title.bounding_box()["x"] + title.bounding_box()["width"] < name.bounding_box()["x"]
