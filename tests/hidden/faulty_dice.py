"""Liar's dice with a fault of one's choice, for the conformance checks to find."""

import dataclasses
from enum import auto

import numpy as np

import stormenv
from driving import EXAMPLES
from stormenv import kit
from stormenv.core import registry
from stormenv.drawing import Scene
from stormenv.drawing.parts import typewritten

registry.import_games([EXAMPLES / "liars_dice.py"])
import liars_dice  # noqa: E402
from liars_dice import Feature, observe, resample  # noqa: E402


class Fault(kit.Names):
    NONE = auto()
    OBSERVATION = auto()
    MASK = auto()
    TEXT = auto()
    SENTENCE = auto()
    PICTURE = auto()
    CLONES = auto()
    LOADED_DIE = auto()
    NEVER_THE_TRUTH = auto()
    CHANGES_ITS_OWN = auto()


class FaultyOptions(liars_dice.LiarsDiceOptions):
    fault: int = 0


@kit.kernel
def faulty_observe(state, rules, seat, view):
    observe(state, rules, seat, view)
    if rules.fault == Fault.OBSERVATION and state.die[1 - seat] == 6:
        kit.show(view, Feature.SHOWN, 1, 5)


@kit.kernel
def faulty_actions(state, rules, moves):
    liars_dice.legal_actions(state, rules, moves)
    if rules.fault == Fault.MASK and state.die[1 - state.to_move] > 3 and moves.count > 1:
        moves.count -= 1


@kit.kernel
def faulty_resample(state, rules, seat, key):
    real = state.die[1 - seat]
    if rules.fault != Fault.CLONES:
        resample(state, rules, seat, key)
    if real and state.to_move != kit.TERMINAL:
        if rules.fault == Fault.LOADED_DIE:
            state.die[1 - seat] = min(1 + kit.random_below(7, key), 6)
        elif rules.fault == Fault.NEVER_THE_TRUTH:
            state.die[1 - seat] = 1 + (real + kit.random_below(5, key)) % 6
        elif rules.fault == Fault.CHANGES_ITS_OWN and state.die[seat]:
            state.die[seat] = 1 + kit.random_below(6, key, 1)


def shown(state, seat, leak):
    return liars_dice.describe(state, None if state.game.options.fault == leak else seat)


def tell(state, move):
    return f"{move} beside {state.record.die}" if state.game.options.fault == Fault.SENTENCE else move


stormenv.register_game(
    dataclasses.replace(
        registry.find_definition("liars_dice"),
        name="faulty_dice",
        options=FaultyOptions,
        rules=kit.rules_record("faulty_dice-v0", fault=np.int16),
        write_rules=lambda options, rules: setattr(rules, "fault", options.fault),
        state=kit.StateFields("faulty_dice-v0", **liars_dice.STATE.fields),
        legal_actions=faulty_actions,
        observe=faulty_observe,
        secrets=kit.Secrets(resample=faulty_resample, disguise=liars_dice.disguise),
        describe=lambda state, seat: shown(state, seat, Fault.TEXT),
        tell=tell,
        draw=lambda state, seat: Scene([typewritten(shown(state, seat, Fault.PICTURE))]),
    )
)
