import json

import pytest

import stormenv
from helpers import play


def card(**changes):
    return {"name": "gust", "copies": 2, "proximity": [1, 4]} | changes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "tiny"}, "preset.*mini"),
        ({"num_players": 5}, "num_players.*1 to 4"),
        ({"preset": "mini", "num_players": 3}, "sheets.*num_players is 3.*lists 2"),
        ({"num_players": 1, "sheets": [[1, 2, 3]]}, "sheets.*list of 4"),
        ({"num_players": 1, "sheets": [[1, 2, 3, 7]]}, "sheets.*1 to 6"),
        ({"start_proximity": 0}, "start_proximity"),
        ({"time_checks_to_end": 10}, "time_checks_to_end"),
        ({"knockouts_to_die": 0}, "knockouts_to_die"),
        ({"bonus": 100}, "bonus"),
        ({"bonnus": 1}, "did you mean 'bonus'"),
        ({"deck": []}, "deck.*1 to 32"),
        ({"deck": [card(name=f"c{n}") for n in range(33)]}, "deck.*1 to 32"),
        ({"deck": [card(copies=0)]}, "deck.*1 to 99 cards"),
        ({"deck": [card(copies=99), card(name="b")]}, "deck.*not 101"),
        ({"deck": [card(), card()]}, "two cards are called 'gust'"),
        ({"deck": [card(name="a\nb")]}, "name.*one line"),
        ({"deck": [card(proximity=[3, 2])]}, "proximity.*lowest comes first"),
        ({"deck": [card(proximity=[1, 5])]}, "proximity.*1 to 4"),
        ({"deck": [card(time_check=True, shift=1)]}, "at most one effect"),
        ({"deck": [card(damage="radio")]}, "damage.*antenna"),
        ({"deck": [card(knockout="two")]}, "knockout.*all"),
        ({"deck": [card(debuff={"cooking": 1})]}, "debuff.*mechanics"),
        ({"deck": [card(shfit=1)]}, "did you mean 'shift'"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        stormenv.load("chasers", **options)


def test_options_override_the_preset_and_the_rest_come_from_it():
    options = stormenv.load("chasers", preset=" Mini", num_players=4, sheets="none").options_dict()
    assert (options["sheets"], options["start_proximity"], len(options["deck"])) == (None, 2, 5)


@pytest.mark.parametrize("options", [{}, {"preset": "mini"}, {"deck": [card(shift=0), card(name="b", debuff={})]}])
def test_stored_options_give_the_same_game(options):
    game = stormenv.load("chasers", **options)
    assert stormenv.load(game.id, **json.loads(json.dumps(game.options_dict()))).has_rules_of(game)


def test_a_rules_file_names_the_line_of_a_bad_card(tmp_path):
    path = tmp_path / "rules.yaml"
    path.write_text("deck:\n- {name: a, copies: 1, proximity: [1, 4]}\n- {name: b, copies: 1, proximity: [4, 1]}\n")
    with pytest.raises(ValueError, match=r"rules\.yaml\D+3.*proximity"):
        stormenv.load("chasers", rules=path)


def test_a_card_may_have_any_name():
    name = "{0}: [b]é"
    state = stormenv.load("chasers", preset="mini", deck=[card(name=name)]).new_state()
    assert name in play(state, "pass", "pass").tell(f"card:{name}")


def test_spaces_are_the_same_at_every_table():
    games = [stormenv.load("chasers", num_players=n) for n in range(1, 5)]
    assert len({(game.action_names, game.outcome_names, game.encoding.layout.names) for game in games}) == 1
