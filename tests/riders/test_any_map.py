"""riders-v1: one set of actions and features for every scenario, and generated maps."""

import hashlib
import pickle
import random
from collections import Counter

import numpy as np
import pytest

import stormagents
import stormenv
from driving import random_actions
from stormagents.api.games import choose_game
from stormagents.evaluation.matches import score
from stormenv import riders_v1
from stormenv.conformance import playout
from stormenv.drawing import scene_of
from stormenv.games.riders.options_v1 import RidersOptionsV1
from stormenv.games.riders.rules.tables import FAR
from stormenv.io import InputError
from stormenv.replays import Replay
from tiny_runs import TINY

LONER = {"heroes": {"solo": {"life": 2, "cards": ["bolt"]}}, "mounts": {"pony": {"life": 1}}}
SCENARIOS = [{}, {"preset": "arena"}, {"preset": "citadel"}, {"map_seed": 7, "num_players": 4}, LONER]


def load(**options):
    return stormenv.load("riders-v1", **options)


@pytest.mark.parametrize("options", [*SCENARIOS, {"map_seeds": [5, 12]}])
def test_every_scenario_has_the_same_names(options):
    usual, game = load(), load(**options)
    assert (game.action_names, game.outcome_names) == (usual.action_names, usual.outcome_names)
    for name in game.encoding_names:
        assert game.encoding_named(name).layout.names == usual.encoding_named(name).layout.names


def test_the_bare_name_is_still_version_0():
    assert stormenv.load("riders").id == "riders-v0" and riders_v1.env(map_seed=7).game.id == "riders-v1"


@pytest.mark.parametrize("options", SCENARIOS)
def test_it_plays_as_version_0_does_under_the_same_rulings(options):
    new = load(**options | {"handicap": 0, "max_rounds": 6})
    keys = {name: getattr(new.options, name) for name in stormenv.load("riders").options_dict()}
    old, rng = stormenv.load("riders", **keys).new_state(), random.Random(0)
    state = new.new_state()
    while state.to_move != stormenv.TERMINAL:
        theirs, ours = (each.legal_actions() or [move for move, _ in each.chance_outcomes()] for each in (old, state))
        assert [old.tell(move) for move in theirs] == [state.tell(move) for move in ours]
        choice = rng.randrange(len(ours))
        old.apply(theirs[choice])
        state.apply(ours[choice])
    assert old.to_move == stormenv.TERMINAL and old.returns() == state.returns()


def test_the_features_show_the_scenario():
    game = load(preset="citadel")
    shown = dict(zip(game.encoding.layout.names, game.new_state().observation(0).tolist(), strict=True))
    expected = {"terrain:east:c3": 0.5, "terrain:east:c2": 1, "terrain:south:e5": 1, "terrain:south:e6": 0}
    expected |= {"terrain:home:i3": 0.5, "terrain:spawn:e1": 1, "goal:hunt": 2 / 6, "hero:2:stealth": 1}
    expected |= {"card:0:0:dice": 0.5, "card:1:1:drains": 1, "mount:1:ranged": 1, "gift:0:defense": 0.2}
    expected |= {"monster:2:ranged": 1, "monster:4:coins": 0.5, "monster:5:dice": 0, "life:monster:4": 5 / 8}
    assert {name: shown[name] for name in expected} == pytest.approx(expected, abs=0.003)


def test_the_first_turn_of_the_arena_has_a_point_less():
    state = load(preset="arena").new_state()
    for move in ["first:1", *["steed:0", "upgrade:0", "rider:0"] * 2, "activate:0"]:
        state.apply(move)
    assert state.to_dict()["points"] == 2
    state.apply("end")
    state.apply("activate:0")
    assert state.to_dict()["points"] == 3


def test_generated_maps_are_valid_connected_and_the_same_for_every_guild():
    game = load(map_seeds=[0, 199], num_players=4)
    for options, rules in zip(game.options.scenarios(), game.rules.base, strict=True):
        assert RidersOptionsV1(map_seed=options.map_seed).monsters == options.monsters
        side, spaces = int(rules.rows), int(rules.spaces)
        turned = np.rot90(np.arange(spaces).reshape(side, side)).ravel()
        for table in (rules.distance, rules.to_sight):
            all_shut = table[((1 << rules.doors) - 1) * spaces**2 :][: spaces**2].reshape(spaces, spaces)
            assert all_shut.max() < FAR and np.array_equal(all_shut, all_shut[np.ix_(turned, turned)])
        number = options.board.names.index
        groups = [[(each.kind, number(each.space)) for each in options.monsters]]
        groups += [[("", number(name)) for name in names] for names in (options.relics, options.spawns)]
        groups += [[(nth, number(name)) for area in options.starts for nth, name in enumerate(area)]]
        for things in groups:
            assert Counter(things) == Counter((kind, turned[space]) for kind, space in things)


def test_a_seed_gives_the_map_that_it_always_gave():
    texts = [riders_v1.rules_file(map_seed=seed).partition("rival_kills")[0] for seed in (*range(20), 100_499)]
    assert hashlib.sha256("".join(texts).encode()).hexdigest()[:16] == "f4fbd7b5d2842236"


@pytest.mark.slow
def test_no_test_map_of_the_benchmark_is_a_training_map():
    def drawn(first, last):
        return {
            (each.map, each.starts, each.monsters, each.relics, each.spawns, each.portals)
            for each in RidersOptionsV1(map_seeds=(first, last)).scenarios()
        }

    assert drawn(0, 999).isdisjoint(drawn(100_000, 100_499))


def test_a_rules_file_gives_the_generated_game(tmp_path):
    (path := tmp_path / "seven.yaml").write_text(riders_v1.rules_file(map_seed=7, hunt=2))
    assert load(rules=path).has_rules_of(load(map_seed=7, hunt=2)) and not load(rules=path).has_rules_of(load())


def test_every_seed_of_a_range_is_as_likely():
    states, chances = stormenv.StateArray(game := load(map_seeds=[97, 121]), [game.new_state()]), np.ones(1)
    while states["digits"].any():
        states, parents, _, odds = states.children()
        chances = chances[parents] * odds
    assert states["map"].tolist() == list(range(97, 122)) and chances == pytest.approx(1 / 25)


def test_each_game_of_a_batch_is_played_as_on_its_own_fixed_map():
    batch, rng = stormenv.Batch(load(map_seeds=[0, 5], max_rounds=3), 12), np.random.default_rng(0)
    fixed, met = [load(map_seed=seed, max_rounds=3) for seed in range(6)], set()
    scripts = [stormagents.load("heuristic-v1", game) for game in (batch.game, *fixed)]
    for step in range(60):
        state = batch.state(row := step % batch.size)
        fields = state.to_dict()
        seed, _ = fields.pop("map"), fields.pop("digits")
        alone, met = fixed[seed].from_dict(fields), met | {seed}
        assert np.flatnonzero(batch.masks[row]).tolist() == alone.legal_actions()
        assert np.array_equal(batch.observations[row], alone.observation(alone.to_move))
        assert np.array_equal(scripts[0].probabilities(state), scripts[1 + seed].probabilities(alone))
        assert state.describe() == alone.describe() and f"riders, map {seed}," in state.describe()
        batch.step(random_actions(batch.masks, rng))
    assert len(met) == 6


def test_ranges_differ_in_a_monster_that_their_first_map_lacks():
    kinds = load().options_dict()["bestiary"]
    tougher = kinds | {"troll": kinds["troll"] | {"life": 5}}
    assert not load(map_seeds=[0, 5]).has_rules_of(load(map_seeds=[0, 5], bestiary=tougher))


def test_threads_change_no_game_of_a_batch_of_many_maps():
    game = load(map_seeds=[999_999_990, 999_999_999], max_rounds=1)
    batches = [stormenv.Batch(game, 2048, threads=threads) for threads in (1, 2)]
    for _ in range(60):
        for batch in batches:
            batch.step(batch.masks.argmax(axis=1))
    assert batches[0].game_ids.min() >= 2048 and batches[0].games.states.tobytes() == batches[1].games.states.tobytes()


def test_a_drawn_map_survives_a_replay_and_a_pickle():
    game = load(map_seeds=[990, 1010], max_rounds=2)
    replay = Replay.from_actions(game, ["steed:1"], seed=3)
    last = Replay.loads(replay.dumps()).states()[-1]
    assert last.to_dict()["map"] == int("".join(move.removeprefix("map:") for move in replay.moves[:4]))
    assert pickle.loads(pickle.dumps(last)) == last


def test_a_state_must_fit_its_own_map():
    game = load(map_seeds=[0, 1])  # map 0 has 36 spaces and 4 monsters
    fields = Replay(game, ("map:0",)).states()[-1].to_dict()
    for changes, words in (
        ({"position": [*fields["position"][:6], 36, *fields["position"][7:]]}, "a space that the map lacks"),
        ({"position": [*fields["position"][:-1], 3]}, "more than the map has"),
        ({"map": 2}, "map: "),
    ):
        with pytest.raises(InputError, match=words):
            game.from_dict(fields | changes)


@pytest.mark.parametrize("options", [{"map_seeds": [0, 30]}, {"preset": "citadel"}])
def test_every_legal_action_has_its_words_and_a_place_or_a_button(options):
    clicked = set()
    for state in playout(load(**options, max_rounds=8), 1):
        scene, names = scene_of(state), [state.game.action_names[action] for action in state.legal_actions()]
        spots = {action for panel in scene.panels for spot in panel.spots for action in spot.actions}
        assert {name for name in names if name.partition(":")[0] not in ("rest", "end", "split")} <= spots
        assert all(scene.guide.label(state, name) and ":" not in scene.guide.label(state, name) for name in names)
        assert all(isinstance(scene.guide.effect(state, name), str) for name in names)
        clicked |= {name.partition(":")[0] for name in names}
    assert {"steed", "activate", "step", "attack", "target"} <= clicked


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"map_seed": 1, "map_seeds": [0, 3]}, "cannot be combined with map_seeds"),
        ({"map_seed": 1, "preset": "arena"}, "cannot be combined with preset"),
        ({"map_seed": 1, "relics": []}, "cannot be combined with relics"),
        ({"map_seed": -1}, "map_seed: must be from 0"),
        ({"map_seeds": 5}, "the first seed and the last"),
        ({"map_seeds": [9, 2]}, "the lowest first"),
        ({"map_seeds": [0, 10_000]}, "1 to 10,000 seeds"),
        ({"mounts": {"whale": {"life": 9}}}, "room for 8 life, not 9"),
        ({"relics": ["d4"] * 5}, "room for 4 relics, not 5"),
    ],
)
def test_what_does_not_fit_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        load(**options)


@pytest.mark.slow
def test_the_scripts_win_on_generated_maps():
    game = load(map_seeds=[0, 199])
    greedy, best, random_player = (stormagents.load(spec, game) for spec in ("greedy", "heuristic-v1", "random"))
    assert score(greedy, random_player, game, 100).win_rate > 0.8 and score(best, greedy, game, 100).win_rate > 0.7


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*other options")
def test_a_checkpoint_plays_any_map_that_it_is_given(tmp_path):
    config = TINY | {"game": "riders-v1", "rules": {"map_seeds": [0, 3], "max_rounds": 3}}
    run = str(stormagents.train(config, tmp_path / "run", quiet=True))
    for setting, key, value in (("preset=citadel", "preset", "citadel"), ("map_seed=9", "map_seed", 9)):
        with pytest.warns(UserWarning, match="these come from the checkpoint.*: max_rounds=3$"):
            game = choose_game([run], None, None, None, [setting])
        assert game.options.map_seeds is None and getattr(game.options, key) == value
        assert stormagents.evaluate(run, game, ["random"], 4)["results"][0]["games"] == 4
