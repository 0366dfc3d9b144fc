import random
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import render_test
from PIL import Image

import stormenv
from driving import SHORT_GAMES, aec_env, every_game, step_at_random
from stormenv.conformance import playout
from stormenv.drawing import scene_of, svg, write_gif


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.delenv("DISPLAY", raising=False)


@every_game
@pytest.mark.filterwarnings("ignore:.*prints the board")
def test_pettingzoos_render_test_passes(name, monkeypatch):
    monkeypatch.setattr("stormenv.envs.shared.rendering.RENDER_FPS", 1000)
    render_test(lambda render_mode=None: aec_env(name, render_mode=render_mode))


@every_game
def test_pictures_keep_their_size_and_change_as_play_goes_on(name):
    env = aec_env(name, render_mode="rgb_array")
    first = env.render()
    step_at_random(env, random.Random(0))
    assert first.dtype == np.uint8 and first.shape == env.render().shape and first.shape[2] == 3
    assert (first != env.render()).any()


@every_game
@pytest.mark.slow
def test_every_position_is_drawn_and_every_decision_differently(name):
    states = list(playout(stormenv.load(name, **SHORT_GAMES[name]), 0))
    drawings = {bytes(state): svg(state) for state in states if state.to_move >= 0}
    assert len(set(drawings.values())) == len(drawings)
    assert len({(scene_of(state).width, scene_of(state).height) for state in states}) == 1


def test_a_users_names_stay_text():
    name = "<b>&\"x'"
    game = stormenv.load("chasers", deck=[{"name": name, "copies": 2, "proximity": [1, 4]}])
    assert name in "".join(ElementTree.fromstring(svg(game.new_state())).itertext())


def test_a_gif_has_a_frame_a_decision(tmp_path):
    states = [state for state in playout(stormenv.load("chasers"), 0) if state.to_move >= 0][:4]
    write_gif(states, tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 4


@every_game
@pytest.mark.slow
def test_gymnasiums_recorder_writes_a_video(name, tmp_path):
    moviepy = pytest.importorskip("moviepy", reason="needs the test-all extra")
    env = gymnasium.make(f"stormenv/{name}-v0", render_mode="rgb_array")
    with gymnasium.wrappers.RecordVideo(env, str(tmp_path), lambda episode: True, disable_logger=True) as recorder:
        _, info = recorder.reset(seed=0)
        for _ in range(3):
            info = recorder.step(info["action_mask"].argmax())[-1]
    with moviepy.VideoFileClip(str(next(tmp_path.glob("*.mp4")))) as clip:
        assert clip.n_frames == 4


def test_wrong_types_and_an_unwritable_gif_get_plain_messages(tmp_path):
    state = stormenv.load("chasers").new_state()
    for call, words in [
        (lambda: stormenv.drawing.picture("chasers"), "expected a State"),
        (lambda: stormenv.drawing.write_gif(state, tmp_path / "a.gif"), "expected states"),
        (lambda: stormenv.drawing.write_gif([state.game], tmp_path / "a.gif"), "expected states"),
        (lambda: stormenv.drawing.write_gif([state], tmp_path), "is a folder"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


def test_a_state_shows_its_picture_in_a_notebook():
    state = stormenv.load("chasers", preset="mini").new_state()
    words = [text.text for text in ElementTree.fromstring(state._repr_svg_()).iterfind(".//{*}text")]
    assert "Player 0 to act" in words
