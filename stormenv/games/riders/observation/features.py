"""The blocks of an observation. Paths and the sight of `outlook` ignore figures in the way."""

from dataclasses import replace
from enum import auto

from stormenv.games.riders import actions
from stormenv.games.riders.options import RidersOptions
from stormenv.games.riders.state import Phase
from stormenv.kit import GRID, VECTOR, Axis, Blocks, Names


class Bearing(Names):
    """What a space offers a hero. The first four are goals."""

    RELIC = auto()  # the nearest, while the guild needs one
    HOME = auto()  # while the hero carries a relic
    MONSTER = auto()  # the nearest
    RIVAL = auto()  # the nearest hero whose guild is still a quest, or else the nearest of any rival
    GUARDS = auto()
    RIVAL_CLOSE = auto()
    MONSTER_SEEN = auto()
    RIVAL_SEEN = auto()


class Feature(Blocks):
    LIFE = "life:{figure}", "Life left / the most that any figure has, or in version 1, 8."
    ROW = "row:{figure}", "Row number / rows, and 0 off the board."
    COLUMN = "column:{figure}", "Column number / columns."
    DEFENSE = "defense:{figure}", "Defense dice, as n / (n + 4)."
    WANTED = "wanted:{figure}", "Killing it would advance one of the observer's quests."
    NEAR = "near:{figure}", "2 / (2 + the path from the active hero)."
    REACH = "reach:{figure}", "For an enemy of the active hero: 1 if it is Close, and 0.5 if only in sight."
    SUBJECT = "subject:{figure}", "It is being attacked or shoved."
    PAYBACK = "payback:{monster}", "Its payback is due; or, while a target is chosen, it could strike back."
    MOUNTED = "mounted:{any_hero}", "The hero rides."
    CARRYING = "carrying:{any_hero}", "The hero carries a relic."
    ACTIVE = "active:{any_hero}", "The hero is active, or is the one that a Rest is bringing back or remounting."
    ARMED = "armed:{any_hero}", "The hero's ready attacks, as n / (n + 1)."
    RETURNED = "returned:{hero}", "This hero of the resting guild has come back in this Rest."

    HERO_OUTLOOK = (
        "outlook:{hero}:{outlook}",
        "While the observer picks a hero, from that hero's space: 2 / (2 + the path) to each goal; the monsters Close,"
        " as n / (n + 1); and whether a rival is Close, a monster in sight and a rival in sight.",
    )
    HERE = "here:{outlook}", "The same for the active hero."
    AHEAD = (
        "ahead:{direction}:{outlook}",
        "The same from the space that way, even behind a shut door; but a goal is 1 if nearer, 0.5 if as near, else 0.",
    )
    PORTAL = "portal:{outlook}", "The same from the twin of the portal on which the active hero stands."
    EDGE = "edge:{direction}", "The active hero's edge: 1 if it is open, and 0.5 if it is a shut door."
    CROWD = "crowd:{direction}", "The size of the figures in the space that way / 2."
    HOSTILE = "hostile:{direction}", "The same for enemies alone."

    SEATED = "seated:{seat}", "The table has this seat."
    TURN = "turn:{seat}", "It is this guild's turn."
    FIRST = "first:{seat}", "This guild opens each round."
    STEED = "steed:{seat}:{mount}", "The guild's mount."
    UPGRADE = "upgrade:{seat}:{upgrade}", "The guild's upgrade."
    MOUNT_LIFE = "mount_life:{seat}", "The mount's life left / its life."
    EXHAUSTED = "exhausted:{seat}:{weapon}", "The card or mount is exhausted."
    KILLS = "kills:{seat}:{victim}", "The first guild's kills of the second's heroes / `rival_kills`."
    HUNTED = "hunted:{seat}", "Monsters killed / `hunt`."
    DELIVERED = "delivered:{seat}", "The relic quest is finished."
    QUESTS = "quests:{seat}", "Quests finished / `quests_to_win`, up to 1."
    COINS = "coins:{seat}", "Coins, as n / (n + 10)."
    SEAT = "seat:{absolute_seat}", "The observer's own seat, which fixes the starting areas."

    OPEN = "open:{door}", "The door is open."
    RELIC_ROW = "relic_row:{relic}", "Row number / rows of each relic that lies on the board, in reading order."
    RELIC_COLUMN = "relic_column:{relic}", "Column number / columns."
    PLACE_RELIC = "place_relic:{space}", "For a legal `place`: 2 / (2 + the path) to a relic, if one is needed."
    PLACE_RIVAL = "place_rival:{space}", "The same to a rival."

    PHASE = "phase:{phase}", "What the game waits for."
    CLOCK = "clock", "Rounds played / `max_rounds`."
    POINTS = "points", "Movement points left / 3."
    UNMOVED = "unmoved", "The active hero has all its points, so an attack would lose none."
    ATTACKED = "attacked", "The activation's attack is used."
    RESTING = "resting", "This turn is a Rest."
    STRENGTH = "strength:{weapon}", "The active hero's dice with it, if it could use it now, as n / (n + 4)."
    WEAPON = "weapon:{weapon}", "The attack under way is with it."
    ATTACKER = "attacker", "(The attacker's place on the figure axis + 1) / 48."
    GUARD = "guard", "The same for the next guard."
    SPAWNING = "spawning", "The same for the monster that is respawning."
    HEADING = "heading:{direction}", "The step that waits for the guards."
    ROLL = "roll:{tally}", "Dice left, rerolls left, successes so far, and the attack's hits or wounds, as n / (n + 4)."
    RIDER_LEFT = "rider_left:{share}", "The rider's life after that split, as n / (n + 1)."
    MOUNT_LEFT = "mount_left:{share}", "The same for the mount."

    OWN_AT = "own_at:{hero}:{space}", "The observer's hero stands there.", GRID
    GUILD_AT = "guild_at:{seat}:{space}", "The size of the guild's figures there / 2.", GRID
    MONSTERS_AT = "monsters_at:{space}", "The monsters there / 2.", GRID
    LIFE_AT = "life_at:{space}", "The sum of `life` over the figures there / 3.", GRID
    RIDER_AT = "rider_at:{space}", "A rider stands there.", GRID
    ACTIVE_AT = "active_at:{space}", "The active hero stands there.", GRID
    RELICS_AT = "relics_at:{space}", "The relics lying or carried there / 8.", GRID
    EDGE_AT = "edge_at:{direction}:{space}", "1 for an open edge, and 0.5 for a shut door.", GRID
    HOME_AT = "home_at:{space}", "1 in the observer's starting area, and 0.5 in a rival's.", GRID
    PORTAL_AT = "portal_at:{space}", "(The number of the portal's twin + 1) / spaces.", GRID
    SPAWN_AT = "spawn_at:{space}", "It is a spawn space.", GRID

    # Version 1 shows the scenario too.
    DIGITS = "digits", "The digits of the map's seed that are yet to be drawn / 9."
    TERRAIN = (
        "terrain:{mark}:{space}",
        "On its east and south edges, 1 for a wall and 0.5 for a door; (the seat whose home it is + 1) / 4;"
        " (the number of its portal's twin + 1) / spaces; and whether it is a spawn space.",
        VECTOR,
    )
    GOAL = "goal:{goal}", "`rival_kills`, `hunt` and `quests_to_win`, as n / (n + 4), and whether there are relics."
    HERO = "hero:{hero}:{talent}", "Life, defense and rerolls, as n / (n + 4), and the two abilities."
    CARD = "card:{card}:{power}", "Its dice, as n / (n + 4), and whether it is ranged and drains."
    MOUNT = "mount:{mount}:{build}", "Its dice and life, as n / (n + 4), and whether it is ranged."
    GIFT = "gift:{upgrade}:{gift}", "The upgrade's defense and rerolls, as n / (n + 4)."
    MONSTER = (
        "monster:{number}:{threat}",
        "Its dice, overkill, move and coins, as n / (n + 4), and whether it is ranged.",
    )


SCENARIO_FEATURES = tuple(feature for feature in Feature if feature >= Feature.DIGITS)


def axes(options: RidersOptions) -> dict[str, Axis]:
    shared, frame = actions.axes(options), options.frame
    return shared | {
        "victim": Axis.of(shared["seat"].labels),
        "outlook": Axis.of(Bearing.labels()),
        "door": Axis.of(frame.doors),
        "relic": Axis.of(range(frame.relics)),
        "phase": Axis.of(Phase.labels()),
        "tally": Axis.of(("dice", "rerolls", "successes", "hits")),
        "mark": Axis.of(("east", "south", "home", "portal", "spawn")),
        "goal": Axis.of(("rival_kills", "hunt", "quests_to_win", "relics")),
        "talent": Axis.of(("life", "defense", "rerolls", "fury", "stealth")),
        "card": shared["weapon"].only(range(len(frame.cards))),
        "power": Axis.of(("dice", "ranged", "drains")),
        "build": Axis.of(("dice", "life", "ranged")),
        "gift": Axis.of(("defense", "rerolls")),
        "number": replace(shared["monster"], labels=tuple(map(str, range(frame.monsters)))),
        "threat": Axis.of(("dice", "overkill", "move", "coins", "ranged")),
    }
