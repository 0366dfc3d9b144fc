"""The scripted players of chasers."""

from stormagents.baselines.chasers.plans import rate_attempts, shuffle_gain
from stormagents.baselines.chasers.sheets import team_strength
from stormagents.baselines.scripted import register_script
from stormenv.games.chasers.actions import Act
from stormenv.games.chasers.options import ChasersRules
from stormenv.games.chasers.rules.pieces import Gear, Skill
from stormenv.games.chasers.state import ChasersState, Phase
from stormenv.kit import Record, kernel


@kernel
def _rate_greedily(weights: Record, state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    """Each player for itself: keep the best value for data, gather data, fix what stops that, and otherwise pass."""
    for position in range(moves.count):
        action, index, rating = moves.block[position], moves.index[position], 0
        if action == Act.ASSIGN:
            rating = index if state.assigned == Skill.DATA else -index
        elif action == Act.DATA or (action == Act.FIX and index == Gear.ANTENNA):
            rating = 2
        elif action == Act.PASS:
            rating = 1
        moves.weight[position] = rating


@kernel
def _rate_as_a_team(weights: Record, state: ChasersState, rules: ChasersRules, moves: Record) -> None:
    if state.phase == Phase.ACT:
        rate_attempts(weights, state, rules, moves)
        return
    for position in range(moves.count):
        if state.phase == Phase.ASSIGN:
            moves.weight[position] = team_strength(weights, state, rules, moves.index[position] + 1)
        else:
            moves.weight[position] = shuffle_gain(weights, state, rules) if moves.block[position] == Act.SHUFFLE else 0


register_script("chasers-v0", "greedy-v0", _rate_greedily)
register_script(
    "chasers-v0",
    "heuristic-v0",
    _rate_as_a_team,
    # Set-up: what a pip is worth to the player who takes on a skill, and to anyone who may have to stand in.
    lead_driving=0.5,
    lead_tracking=0.06,
    lead_data=1.0,
    lead_mechanics=0.22,
    spare_driving=0.07,
    spare_tracking=0.02,
    spare_data=0.13,
    spare_mechanics=0.17,
    # Play, all in points.
    round_worth=0.95,
    closer_start=0.13,
    lost_action=0.68,
    engine=0.14,
    gps=0.08,
    antenna=1.11,
    peek=0.08,
    # Shares of the next round's chance of death: what cannot be avoided, and what tracking avoids.
    unavoidable=0.63,
    warning=0.13,
    # Later knockouts: the time spent at each Proximity against the one below, and the weight on the risk.
    closer_odds=0.42,
    caution=1.02,
)
