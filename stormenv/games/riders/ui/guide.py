"""What a person who plays is told and asked."""

from stormenv.drawing import Guide, Panel
from stormenv.drawing.colours import FAINT, GOLD, LIGHT
from stormenv.drawing.parts import lone_die
from stormenv.games.riders.options import PRESETS
from stormenv.games.riders.rules.limits import MOVEMENT
from stormenv.games.riders.rules.quests import quests_done
from stormenv.games.riders.state import Phase, life_left, mount_life_left, on_board
from stormenv.games.riders.ui import text
from stormenv.games.riders.ui.effects import ABILITIES, effect, gifts, warning
from stormenv.games.riders.ui.text import options_of, rules_of
from stormenv.kit import NOBODY, State

_FACES = {"die:hit": ("tick", LIGHT), "die:crit": ("star", GOLD), "die:miss": ("no", FAINT)}
_OPTIONS = {
    "max_rounds": "Most rounds",
    "handicap": "Movement points that the game's first turn lacks",
    "map": "The map",
    "map_seed": "Seed of a generated map, or null",
    "map_seeds": "First and last seed from which to draw a map, or null",
    "starts": "Each guild's home spaces",
    "monsters": "Monsters, and where they start",
    "relics": "Spaces with a relic",
    "spawns": "Spaces where monsters come back",
    "portals": "Pairs of portals",
    "rival_kills": "Kills for a rival's quest",
    "hunt": "Kills for the hunt",
    "bestiary": "Kinds of monster",
}
_ENDINGS = {"quests": "enough quests finished", "round limit": "the last round ended"}

_SET_UP = (Phase.FIRST, Phase.STEED, Phase.UPGRADE, Phase.RIDER)
_PROMPTS = {
    Phase.STEED: "Pick your guild's mount.",
    Phase.UPGRADE: "Pick an upgrade, which helps whoever rides.",
    Phase.RIDER: "Pick the hero who starts mounted.",
    Phase.TURN: "Activate one hero, or rest to ready your cards and bring back your dead.",
    Phase.ACT: "Move and attack, in either order. An attack is listed once an enemy is in reach.",
    Phase.TARGET: "Pick a target.",
    Phase.SHOVE: "Pick where to shove the figure that is in the way.",
    Phase.REVIVE: "Pick the hero under whom your mount comes back.",
    Phase.PLACE_RIDER: "Pick where your rider comes back.",
    Phase.PLACE: "Pick where your hero comes back.",
}


def prompt(position: State) -> str:
    state = position.record
    if state.phase == Phase.SPLIT:
        attacker, target = (text.figure_name(position, figure) for figure in (state.attacker, state.target))
        wounds = text.counted(state.hits, "wound")
        return text.sentence(f"{attacker} deals {wounds} to {target}. Pick how many its mount takes instead.")
    return f"{_PROMPTS.get(Phase(position.record.phase), '')} {warning(position)}".strip()


def guide(position: State) -> Guide:
    options = options_of(position)
    quests = [f"kill {options.rival_kills} of a rival guild's heroes (a quest for each rival)"]
    quests += [f"hunt {options.hunt} monsters"] * bool(options.hunt)
    quests += ["carry a relic from a space with no enemy to your home spaces"] * bool(options.relics)
    proviso = " Rival quests alone are not enough." if options.hunt or options.relics else ""
    notes = [f"{name}: {ABILITIES[hero.ability]}" for name, hero in options.heroes.items() if hero.ability]
    notes += [f"{name}: {gift}" for name in options.dealt_cards if (gift := gifts(options.cards[name]))]
    points = [
        f"Be first to finish {options.quests_to_win} of these quests: {'; '.join(quests)}.{proviso} "
        f"After {options.max_rounds} rounds the most quests win, and coins, which kills earn, break a tie.",
        f"On your turn, activate one hero. It has {MOVEMENT} points, for steps, doors, portals and mounting, and one "
        "attack, before or after it moves.",
        "A sword card strikes your own space or the next; a bow card strikes anything in sight. Its number is how "
        "many dice you roll. The card is then struck out until you rest.",
        "A target rolls its shield number to save. That number includes its cards, and is gold while fury or a "
        "mount's upgrade adds to it.",
        "Resting takes your turn. It readies your cards and brings back your dead, but heals nobody.",
        "A space holds two figures, or one rider. A rider shoves others aside, and shares its wounds with its mount.",
        *["Monsters only react. One attacks if you step away from beside it, or attack someone else from there. One "
          "that you attack strikes back, even as it dies, unless you reach its overkill."] * bool(options.monsters),
        *[f"Abilities and cards. {'. '.join(note.capitalize() for note in notes)}."] * bool(notes),
    ]  # fmt: skip
    summary = "Lead three heroes and a mount through a dungeon, and finish your quests before the other guilds do."
    return Guide(
        summary,
        tuple(points),
        _die,
        presets=PRESETS,
        label=text.label,
        effect=effect,
        options=_OPTIONS,
        endings=_ENDINGS,
    )


def standings(position: State) -> tuple[str, ...]:
    state, rules = position.record, rules_of(position)

    def standing(seat: int) -> str:
        if state.phase in _SET_UP:
            return "setting up"
        lives = (
            life_left(state, rules, hero) * on_board(state, hero)
            for hero in range(seat * rules.heroes, (seat + 1) * rules.heroes)
        )
        quests = f"{quests_done(state, rules, seat)}/{rules.quests_to_win} quests"
        mount = f" + {mount_life_left(state, rules, seat)}" if state.steed[seat] != NOBODY else ""
        return f"life {' '.join(map(str, lives))}{mount}, {quests}, {text.counted(state.coins[seat], 'coin')}"

    return tuple(map(standing, range(position.game.num_players)))


def standings_key(position: State) -> str:
    return f"life: {', '.join(options_of(position).heroes)} + mount"


def _die(outcome: str) -> Panel | None:
    return lone_die(*_FACES[outcome]) if outcome in _FACES else None
