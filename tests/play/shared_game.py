import stormenv
from stormenv.replays import Replay


def shared_game(card="med_kit"):
    """Two people's game, in which player 0 holds this card face down and player 1 is to move."""
    game = stormenv.load("royale", num_players=2, secret_loot=True)
    first_turn = ("first:0", "drop:3", "drop:20", "roll:1", "face:wall", "move", f"loot:{card}", "end")
    return Replay(game, (*first_turn, "roll:2", "face:wall"), {"seed": 5, "seats": ["person", "person"]})
