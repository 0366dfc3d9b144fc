"""What must hold of a state that comes from a file."""

import numpy as np

from stormenv.games.royale.options import RoyaleRules
from stormenv.games.royale.rules.board import (
    FIRST_ONE_USE,
    GROUND,
    JAIL,
    LOCATIONS,
    LOOT_CARDS,
    MOST_COPIES,
    Ground,
    Storm,
)
from stormenv.games.royale.rules.trading import can_be_asked
from stormenv.games.royale.state import Jail, Phase, RoyaleState
from stormenv.kit import CHANCE, NOBODY, TERMINAL, require, seats


def check(state: RoyaleState, rules: RoyaleRules) -> None:
    phase = Phase(state.phase)
    require(phase != Phase.BEFORE_DICE or rules.act_before_dice, "the phase before_dice needs act_before_dice")
    is_decision = phase < Phase.FIRST or phase == Phase.BEFORE_DICE
    mover = state.actor if is_decision else TERMINAL if phase == Phase.IDLE else CHANCE
    require(state.to_move == mover, "to_move does not fit the phase and the actor")
    _check_players(state, rules, phase)
    _check_cards(state, rules)
    _check_offer(state, rules, phase)
    require(not (state.stormed[1::2] & (state.owner != NOBODY)).any(), "a stormed location has an owner")
    require(state.walls.sum() <= rules.max_walls, "there are more walls than max_walls")
    require(state.turns < rules.max_turns or phase == Phase.IDLE, "max_turns turns have ended")
    require((state.storm_card != NOBODY) == (phase == Phase.STORM), "storm_card does not fit the phase")
    require(state.storm_card != Storm.SURGE, "a surge takes no space")
    require((state.surge_drawer != NOBODY) == (phase == Phase.SURGE), "surge_drawer does not fit the phase")
    require(phase not in (Phase.MAIN, Phase.FACE) or state.roll or state.moved, "the number die has not been rolled")
    if phase == Phase.BEFORE_DICE:
        has_dice = state.roll or state.moved or state.face != NOBODY
        require(not has_dice and not state.jail[state.turn], "the player has rolled, or is in Jail")
    if phase == Phase.CLAIM:
        space = state.position[state.actor]
        require(GROUND[space] == Ground.LOCATION and not state.stormed[space], "there is no location to claim")


def _check_players(state: RoyaleState, rules: RoyaleRules, phase: Phase) -> None:
    alive, position = state.hp[: seats(rules)] > 0, state.position[: seats(rules)]
    require(alive.sum() >= (1 if phase == Phase.IDLE else 2), "too few players are in the game")
    require(phase == Phase.IDLE or alive[state.actor], "the actor is out of the game")
    if phase in (Phase.FIRST, Phase.DROP):
        dropped = (state.actor - state.turn) % len(alive) if phase == Phase.DROP else 0
        in_order = np.roll(position != NOBODY, -state.turn)
        require(alive.all() and in_order[:dropped].all(), "a player has missed the drop")
    else:
        placed = alive | state.hand[: len(alive)].any(axis=1)
        require((position[placed] != NOBODY).all(), "a player, or its dropped loot, has no position")
    if phase in (Phase.JAIL, Phase.MAIN, Phase.OFFER, Phase.JAIL_ROLL, Phase.ROLL, Phase.FACE, Phase.BEFORE_DICE):
        require(state.actor == state.turn, "the actor must be the player whose turn it is")
    require(phase not in (Phase.JAIL, Phase.JAIL_ROLL) or state.jail[state.turn], "the player is not in Jail")
    require((position[state.jail[: len(alive)] != Jail.FREE] == JAIL).all(), "a jailed player is not on Jail")
    require(alive[state.owner[state.owner != NOBODY]].all(), "a player who is out owns a location")


def _check_cards(state: RoyaleState, rules: RoyaleRules) -> None:
    spent = state.spent[state.spent != NOBODY]
    require((state.spent[: len(spent)] != NOBODY).all(), "spent has a gap")
    require((spent >= FIRST_ONE_USE).all(), "only one-use cards can be spent")
    copies = state.loot_deck + state.hand.sum(axis=0) + np.bincount(spent, minlength=LOOT_CARDS)
    require((copies <= MOST_COPIES).all(), f"there are more than {MOST_COPIES} copies of a loot card")
    require((state.face_down <= state.hand).all(), "a face-down card is not in its player's hand")
    require(not state.face_down[:, :FIRST_ONE_USE].any(), "only one-use cards can be face down")
    require(not state.face_down[state.hp == 0].any(), "a player who is out has a face-down card")


def _check_offer(state: RoyaleState, rules: RoyaleRules, phase: Phase) -> None:
    if phase not in (Phase.OFFER, Phase.ANSWER):
        require(state.partner == NOBODY and not state.given.any() and not state.asked.any(), "no offer is open")
        return
    require(state.partner not in (NOBODY, state.turn), "the offer has no partner")
    require(phase == Phase.OFFER or state.actor == state.partner, "the partner must answer")
    require(can_be_asked(state, rules, state.partner), "the partner has nothing that can be asked for")
    for seat, side in ((state.turn, state.given), (state.partner, state.asked)):
        held = np.concatenate([state.owner == seat, state.hand[seat]])
        require(state.hp[seat] > 0 and held.any() and (side <= held).all(), "the offer has an asset that is not held")
        require((side[LOCATIONS:] <= state.hand[seat] - state.face_down[seat]).all(), "an offered card is face down")
        require(side.sum() <= rules.trade_size, "the offer is larger than trade_size")
