"""The page, in Chromium. Any error in its console fails the test."""

import os
import shutil
import threading

import pytest

import stormagents
import stormenv
from play.shared_game import shared_game
from stormagents.play.lobby import Lobby
from stormagents.play.opening import open_game
from stormagents.play.roster import Roster
from stormenv.replays import Replay

pytest.importorskip("fastapi", reason="needs the play extra")
pytest.importorskip("playwright", reason="the browser tests need the test-all extra")
import uvicorn
from playwright.sync_api import expect, sync_playwright

from stormagents.play.routes import make_app
from stormagents.play.server import listen

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.extra, pytest.mark.skipif(not CHROMIUM, reason="the browser tests need chromium on PATH")]

ROSTER = Roster()
PHONE = {"width": 360, "height": 740}


class Server:
    """One port, behind which a restart puts a new app that remembers nothing."""

    def restart(self, lobby=None, opened=None, token=""):
        self.app = make_app(lobby or Lobby(ROSTER, stormenv.load("royale")), opened, token=token)

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)


@pytest.fixture(scope="module")
def server():
    with listen("127.0.0.1", 0) as listener:
        server = Server()
        server.address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        running = uvicorn.Server(uvicorn.Config(server, log_level="warning", ws="none", lifespan="off"))
        (thread := threading.Thread(target=running.run, args=([listener],), daemon=True)).start()
        yield server
        running.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    server.restart()
    with browser.new_context(reduced_motion="reduce") as context:
        page, errors, requests = context.new_page(), [], []
        page.set_default_timeout(180_000)  # a first game may compile
        expect.set_options(timeout=180_000)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        page.errors = errors
        page.goto(server.address)
        yield page
        assert errors == [] and all(url.removeprefix("blob:").startswith(server.address) for url in requests)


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


def open_replay(page, replay, encoding="utf-8"):
    expect(page.locator("#summary")).not_to_be_empty()
    page.locator("#file").set_input_files(
        {"name": "a.yaml", "mimeType": "text/plain", "buffer": replay.dumps().encode(encoding)}
    )


def finish_mini(page, seats):
    begin(page, "chasers", seats, preset="mini")
    while not page.locator("#again").is_visible():
        move(page, "pass")


def expect_cover(page, seat):
    expect(page.locator("#cover")).to_contain_text(f"Pass the screen to player {seat}")
    expect(page.locator("#in-play")).to_be_hidden()
    expect(page.locator("#sides, #log, #text")).to_have_text([""] * 3)


def claim(page, seat):
    page.get_by_role("button", name=f"I am player {seat}").click()
    expect(page.locator("#playing")).to_contain_text(f"player {seat}'s view")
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
    page.set_viewport_size(PHONE)
    begin(page, "riders")
    expect(page.locator("#board")).to_be_in_viewport(ratio=1)
    expect(page.locator("header")).not_to_be_in_viewport()
    page.keyboard.press("1")
    expect(page.locator('#moves .move[value^="upgrade:"]').first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    while "Pick" in page.locator("#prompt").text_content():
        move(page)
    page.locator("#as-text").scroll_into_view_if_needed()
    expect(page.locator("#standings")).to_be_in_viewport()
    expect(page.locator("#standings")).to_contain_text("0 coins")
    expect(page.locator("#standings-key")).to_contain_text("berserker")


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
    expect(page.locator("#seed")).to_have_value("")
    page.get_by_role("button", name="Start the game").click()
    expect(page.locator("#log li")).to_have_count(0)
    page.get_by_role("button", name="New game").click()
    page.get_by_text("Earlier games").click()
    page.get_by_role("button", name="chasers, at position 1").click()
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


def test_a_review_opens_each_mistake_at_its_position_even_after_a_restart(page, server):
    finish_mini(page, ["person", "person"])
    server.restart()
    page.get_by_role("button", name="Review").click()
    page.locator("#mistakes button").first.click()
    expect(page.locator("#verdict")).to_contain_text("passes.Better: Try to")
    expect(page.locator(".better").first).to_be_visible()
    assert f"Position {page.locator('#scrub').input_value()}." in page.locator("#mistakes button").first.text_content()


def test_an_agents_mistake_is_taken_over_and_the_review_is_still_there_afterwards(page):
    finish_mini(page, ["person", "random"])
    page.get_by_role("button", name="Review").click()
    page.locator("#reviewed-seats").select_option("1")
    page.locator("#mistakes button", has_text="Player 1").first.click()
    expect(page.locator("#verdict")).to_contain_text("Better")
    verdict = page.locator("#verdict").text_content()
    page.get_by_role("button", name="Take over from here").click()
    page.locator("#confirm").click()
    expect(page.locator("#status")).to_contain_text("Your move, player 1")
    page.get_by_role("button", name="Back to the original game").click()
    expect(page.locator("#verdict")).to_have_text(verdict)
    expect(page.locator("#review-note")).to_contain_text("each cost is exact")


def test_a_review_says_how_long_it_will_take_and_can_be_cancelled(page, monkeypatch):
    stopped = threading.Event()

    def endless(*_, progress, **__):
        try:
            while not stopped.wait(0.01):
                progress("Reviewing", 1, 2)
        finally:
            stopped.set()

    monkeypatch.setattr("stormagents.play.reviewing.review", endless)
    finish_mini(page, ["person", "person"])
    page.get_by_role("button", name="Review").click()
    expect(page.locator("#review-time")).to_contain_text("seconds left")
    page.locator("#cancel-review").click()
    expect(page.get_by_role("button", name="Review")).to_be_visible()
    assert stopped.wait(30)


def test_step_keys_add_up_while_a_request_is_under_way(page):
    open_replay(page, Replay(shared_game().game, shared_game().moves), "utf-16")
    expect(page.locator("#position")).to_have_text("0 / 4")
    held = []
    page.route("**/api/tables/*", lambda route: held.append(route))
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        with page.expect_request("**/api/tables/*"):
            page.keyboard.press(key)
    while len(held) < 4:
        page.evaluate("0")  # lets the last route arrive
    for route in reversed(held):
        route.continue_()
    expect(page.locator("#position")).to_have_text("2 / 4")


def test_rulebook_offers_the_roll_first_and_shows_nobody_elses_dice(page):
    begin(page, "royale", ["person", "greedy"], num_players="2", preset="rulebook")
    assert "Offers a turn (9)" in page.locator("#preset-note").text_content()
    while not (page.locator('#moves .move[value="roll"]').count() and page.locator("#log .chance").count() > 4):
        move(page)
    expect(page.locator("#moves .move").first).to_have_attribute("value", "roll")
    expect(page.locator("#tray .die")).to_have_count(0)
    move(page, "roll")
    expect(page.locator("#tray .die")).to_have_count(2)


def test_a_passed_screen_stays_covered_until_the_next_person_claims_it(page, server):
    open_replay(page, shared_game())
    expect_cover(page, 1)
    claim(page, 1)
    while not page.locator("#hand-over").is_visible():
        move(page, "end" if page.locator('#moves .move[value="end"]').count() else None)
    page.locator("#hand-over").focus()
    for key in ("Enter", "Enter", "Escape", "ArrowLeft", "u"):
        page.keyboard.press(key)
        expect_cover(page, 0)

    page.route("**/hand-over?*", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="I am player 0").click()
    expect(page.locator("#notice")).to_contain_text("does not answer")
    expect_cover(page, 0)
    page.errors.clear()

    claim(page, 0)
    expect(page.locator("#sides")).to_contain_text("Med kit (face down)")
    for before_reload in (lambda: None, server.restart):
        before_reload()
        page.reload()
        expect_cover(page, 0)
        claim(page, 0)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#notice")).to_contain_text("the others' secrets")
    page.errors.clear()
    assert "med_kit" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_shared_game_is_covered_after_the_replay_flag_a_take_over_the_lobby_and_another_tab(page, server, tmp_path):
    shared_game().save(tmp_path / "a.yaml")
    server.restart(*open_game([], None, None, None, None, [], None, tmp_path / "a.yaml", False, False, False))
    page.goto(server.address + "?again")
    expect_cover(page, 1)
    claim(page, 1)
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="Take over from here").click()
    page.locator("#confirm").click()
    expect_cover(page, 0)
    claim(page, 0)
    page.get_by_role("button", name="New game").click()
    page.get_by_role("button", name="Back to my game").click()
    expect_cover(page, 0)
    claim(page, 0)

    other = page.context.new_page()
    other.goto(server.address)
    expect_cover(other, 0)
    claim(other, 0)
    page.keyboard.press("ArrowLeft")
    expect_cover(page, 0)


def test_a_link_with_a_token_opens_the_page_and_leaves_the_address_bar(page, server):
    expect(page.locator("#summary")).not_to_be_empty()
    server.restart(token="sesame")
    page.goto(f"{server.address}?token=sesame")
    open_replay(page, shared_game())
    claim(page, 1)
    assert page.url == server.address


def test_a_game_that_an_earlier_release_kept_in_the_browser_opens(page):
    expect(page.locator("#summary")).not_to_be_empty()
    replay = Replay(stormenv.load("royale", num_players=2), ("first:0", "drop:3"), {"seats": ["person"] * 2})
    page.evaluate("text => localStorage.setItem('game', JSON.stringify({ id: 'gone', text }))", replay.dumps())
    page.reload()
    expect(page.locator("#log")).to_contain_text("Player 0 drops on 3")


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
