"""What a person who plays is told and asked."""

from stormenv.drawing import Form, Guide, Panel, Part
from stormenv.drawing.colours import GOLD
from stormenv.drawing.parts import lone_die
from stormenv.games.royale.rules.board import LOCATION_NAMES, Face, Loot, location_at, location_space
from stormenv.games.royale.state import Phase, is_free_to_act
from stormenv.games.royale.ui import text
from stormenv.games.royale.ui.explaining import LOOT, assets_named
from stormenv.kit import Record, State

FACE_ICONS = dict(zip(Face.labels(), ("crosshairs", "cross", "note", "bricks"), strict=True))

_PROMPTS = {
    Phase.DROP: "Pick any space to start on.",
    Phase.JAIL: "You are in Jail. Pay to leave now, or roll for a 6.",
    Phase.BEFORE_DICE: "Roll the dice, or first use a card or offer a trade.",
    Phase.CLAIM: "Claiming is free, and rivals who land here lose HP.",
    Phase.STORM: "Pick the space that the Storm takes. Landing there will cost HP for good.",
    Phase.OFFER: "Add what you give, then what you ask for, and send the offer.",
    Phase.ANSWER: "You are offered the trade in the middle of the board.",
}
_ACTION_DIE_USES = ("shoot", "bandage", "boogie", "wall", "use:stink_bomb")
_FIXED_EFFECTS = {
    "drop": "",
    "offer": "",
    "decline": "Whoever lands here next may claim it.",
    "reject": "Nothing changes hands.",
    "roll": "You can still use cards and trade afterwards.",
    "wall": "It stops the next mover, and blocks shots.",
}


def _die(outcome: str) -> Panel | None:
    kind, _, label = outcome.partition(":")
    return lone_die(int(label)) if kind == "roll" else lone_die(FACE_ICONS[label], GOLD) if kind == "face" else None


def _effect(position: State, action: str) -> str:
    """What the rules would report, less what the button says or only luck can tell."""
    state, (kind, _, what) = position.record, action.partition(":")
    if kind in ("give", "ask") and what in Loot.labels():
        return LOOT[Loot.named(what)]
    if kind in _FIXED_EFFECTS:
        return _FIXED_EFFECTS[kind]
    if kind == "claim":
        cost = position.game.rules.cost[location_at(int(state.position[state.actor]))]
        return f"A rival who lands here then loses {cost} HP."
    if kind == "accept":
        return f"You get {assets_named(state.given)}, and give {assets_named(state.asked)}."
    notes = [event.text for event in position.events(action) if event.kind not in ("drops_cards", "turn")]
    if kind == "end" and _can_use_action_die(position):
        notes.insert(0, "Your action die goes unused.")
    return " ".join(notes)


def _can_use_action_die(position: State) -> bool:
    names = position.game.action_names
    return any(names[action].startswith(_ACTION_DIE_USES) for action in position.legal_actions())


GUIDE = Guide(
    "Run the ring, claim locations and shoot your rivals while the Storm closes in. The last player with HP wins.",
    (
        "Be the last player with HP. Each space's top corner shows what landing there does to your HP.",
        "Each turn you roll two dice. Move by the number die, and use the action die before or after moving: "
        "crosshairs shoot a rival on your side of the board, bandages heal, a boogie bomb hurts every rival, "
        "and a wall stops the next mover and blocks shots.",
        "Claim a free location when you land on it. Its flag then shows your number, and rivals who land there lose "
        "its cost. Own both locations of a set, which share a letter, and landing on them heals you.",
        "A chest gives a loot card. A rare, epic or legendary weapon makes your shots stronger, in that order. A scope "
        "lets you shoot anyone, and a bush hides you from boogie bombs. The other cards are used once, on your turn.",
        "Passing GO heals you but draws a Storm card. A stormed space is hatched, and hurts whoever lands there.",
        "On your turn you may offer a rival a trade of locations and cards.",
    ),
    _die,
    label=text.label,
    effect=_effect,
    leading_actions=("roll",),
    options={
        "max_hp": "HP at the start",
        "max_walls": "Most walls at once",
        "trade_offers": "Offers a turn",
        "trade_size": "Most things on a side of a trade",
        "max_turns": "Most turns",
        "storm_cost": "HP lost in the Storm",
        "location_costs": "HP lost on each of a rival's locations",
        "location_storm_costs": "HP lost on each stormed location",
        "act_before_dice": "Cards and trades before the dice",
        "secret_loot": "Face-down loot",
    },
)


_POINTS_BY_OPTION = {
    "act_before_dice": "You may also use cards and offer trades before you roll.",
    "secret_loot": "A one-use card from a chest is held face down, and only its holder knows which it is. It turns "
    "face up when it is used or offered, or its holder is out. Only face-up cards can be asked for.",
}


def guide_for(rules: Record) -> Guide:
    more = tuple(point for option, point in _POINTS_BY_OPTION.items() if rules[option])
    return GUIDE._replace(how_to_play=GUIDE.how_to_play + more)


def prompt(position: State) -> str:
    state = position.record
    if state.phase != Phase.MAIN:
        return _PROMPTS.get(Phase(state.phase), "")
    return "Do anything else that you can, then end the turn." if state.moved else "Move and act, in either order."


def standings(position: State) -> tuple[str, ...]:
    return tuple(f"{hp} HP" if hp else "out" for hp in position.record.hp[: position.game.num_players])


def trade_forms(position: State) -> dict[str, Form]:
    """For each rival, a whole offer as one dialog."""
    state, game = position.record, position.game
    if not is_free_to_act(state):
        return {}
    forms, most = {}, int(game.rules.trade_size)
    for steps in range(1, game.num_players):
        rival = (state.turn + steps) % game.num_players
        give = Part("You give", _assets(position, state.turn, "give"), most)
        ask = Part("You get", _assets(position, rival, "ask"), most)
        forms[f"offer:+{steps}"] = Form(f"Trade with player {rival}", (give, ask), "send", "Send the offer")
    return forms


def _assets(position: State, seat: int, verb: str) -> tuple[tuple[str, str], ...]:
    state, costs = position.record, position.game.rules.cost
    assets = []
    for location, name in enumerate(LOCATION_NAMES):
        if state.owner[location] == seat:
            space = location_space(location)
            assets.append((f"{verb}:{space}", f"{space} {name} (set {set_letter(location)}, cost {costs[location]})"))
    hand = state.hand[seat] if verb == "give" else state.hand[seat] - state.face_down[seat]
    for card in Loot:
        is_hidden = verb == "give" and state.face_down[seat, card]
        name = card.label.replace("_", " ").capitalize() + ", which an offer turns face up" * bool(is_hidden)
        assets += [(f"{verb}:{card.label}", f"{name}. {LOOT[card]}")] * int(hand[card])
    return tuple(assets)


def set_letter(location: int) -> str:
    return chr(ord("A") + location // 2)
