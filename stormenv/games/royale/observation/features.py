"""The blocks of an observation."""

from enum import auto

from stormenv.games.royale import actions
from stormenv.games.royale.options import RoyaleOptions
from stormenv.games.royale.rules.board import MOST_SPENT
from stormenv.games.royale.state import Phase
from stormenv.kit import GRID, VECTOR, Axis, Blocks, Names

OUTLOOKS = ("outlook-v0", "outlook-v1")
"""`vector`, and what follows from it by the rules: where the dice can take each player, and who can shoot whom."""

SPENT_PER_CELL = 4
HP_SCALE = 5
"""The change in HP that a landing feature shows as 1."""


class Effect(Names):
    GAIN = auto()
    LOSS = auto()
    CLAIM = auto()
    CHEST = auto()


class Road(Names):
    GAIN = auto()
    LOSS = auto()
    DOOM = auto()
    CLAIM = auto()
    COST = auto()
    CHEST = auto()
    JAIL = auto()
    GO = auto()


class Lap(Names):
    GAIN = auto()
    LOSS = auto()
    NEAR_GAIN = auto()
    NEAR_LOSS = auto()
    SOON_GAIN = auto()
    SOON_LOSS = auto()
    CLAIMS = auto()
    CHESTS = auto()
    DROPPED = auto()
    PROGRESS = auto()


class Stop(Names):
    NEAR = auto()
    GAIN = auto()
    LOSS = auto()
    DOOM = auto()
    PRIZE = auto()


class Danger(Names):
    FIRE = auto()
    FATAL_SHOT = auto()
    FATAL_CLINGER = auto()
    CROWDED = auto()
    WAIT = auto()
    RESERVE = auto()
    FIREPOWER = auto()
    TARGET = auto()
    TARGET_AFTER_MOVE = auto()
    ONE_SHOT = auto()
    ONE_CLINGER = auto()


class Trade(Names):
    DAMAGE = auto()
    SCOPE = auto()
    BUSH = auto()
    RENT = auto()
    LAP = auto()
    LANDING = auto()


class Site(Names):
    GAIN = auto()
    LOSS = auto()
    PRIZE = auto()
    NEAR = auto()
    HERE = auto()
    STORM = auto()
    OWNER_HP = auto()
    OWN_ARRIVAL = auto()
    ARRIVAL_HP = auto()
    BEHIND_RIVAL = auto()


AXES = actions.AXES | {
    "phase": Axis.of(Phase.labels()[: Phase.BEFORE_DICE]),
    "group": Axis.of(range(MOST_SPENT // SPENT_PER_CELL)),
}
AXES |= {kind.__name__.lower(): Axis.of(kind.labels()) for kind in (Effect, Road, Lap, Stop, Danger, Trade, Site)}


class Feature(Blocks):
    SEATED = "seated:{seat}", "The table has this seat."
    IN_GAME = "in_game:{seat}", "The player is in the game."
    HP = "hp:{seat}", "HP / `max_hp`."
    LOW_HP = "low_hp:{seat}", "1 / HP, which tells the last few points apart."
    POSITION = "position:{seat}", "(Space + 1) / 32 of the player, or of its dropped loot once it is out."
    LEAD = "lead:{seat}", "Steps from the observer to the player / 32."
    JAIL = "jail:{seat}", "0.5 in Jail, and 1 after a failed roll."
    HAND = "hand:{seat}:{card}", "Copies held, or dropped once the player is out, as n / (n + 1)."
    DAMAGE = "damage:{seat}", "What the player's shot deals / 4."
    RENT = "rent:{seat}", "The costs of the player's locations together, as n / (n + 10)."
    SETS = "sets:{seat}", "Whole colour sets owned, as n / (n + 1)."
    ESTATE = "estate:{seat}", "Locations owned / 16."
    TURN = "turn:{seat}", "It is this player's turn."
    ACTOR = "actor:{seat}", "This player decides, draws or rolls now."
    PARTNER = "partner:{seat}", "The open offer is to this player."
    SURGE = "surge:{seat}", "This player drew the surge under way."

    WALL = "wall:{space}", "A wall stands there."
    STORMED = "stormed:{space}", "The Storm has it."
    OWN_REACH = "own_reach:{space}", "The chance that the observer's next move stops there."
    RIVAL_REACH = "rival_reach:{space}", "The same summed over the rivals, up to 1."
    SPACE_CARDS = "space_cards:{space}", "Undrawn Storm cards that name the space, as n / (n + 1)."
    MINE = "mine:{location}", "The observer owns it."
    OWNER = "owner:{location}", "1 - k / 7 if the rival at `+k` owns it.", VECTOR, *OUTLOOKS
    GIVEN_LOCATION = "given:{location}", "The offerer gives it."
    ASKED_LOCATION = "asked:{location}", "The offerer asks for it."
    STANDS = "stands:{seat}:{space}", "HP / `max_hp`, on the space where the player stands.", GRID
    OWNS = "owns:{seat}:{space}", "The player owns the space.", GRID

    LOOT_DECK = "loot_deck:{card}", "Undrawn copies, as n / (n + 1)."
    GIVEN_CARD = "given:{card}", "Copies that the offerer gives, as n / (n + 1)."
    ASKED_CARD = "asked:{card}", "Copies that the offerer asks for, as n / (n + 1)."
    NEXT_SPENT = "next_spent:{one_use_card}", "The spent card that comes back first."
    SPENT = "spent:{group}", "All spent cards in order, four to a number, as the digits of a base-6 fraction."
    STORM_DECK = "storm_deck:{storm_kind}", "Undrawn Storm cards, as n / (n + 1)."
    SURGE_UNDER = "surge_under", "A surge lies under the Storm deck."
    STORM_CARD = "storm_card", "(Number + 1) / 41 of the Storm card being resolved."

    PHASE = "phase:{phase}", "What the game waits for."
    ROLL = "roll:{pips}", "The roll, until `move` uses it."
    FACE = "face:{face}", "The action die, until it is used."
    MOVED = "moved", "`move` has been played this turn."
    TRAIL_START = "trail_start", "Where `move` began / 32, while a wall may go on its trail."
    TRAIL_LENGTH = "trail_length", "Spaces on that trail / 7."
    PASSED_GO = "passed_go", "A Storm card is due at the end of the turn."
    ENDING = "turn_is_ending", "The turn ends once the Storm is resolved."
    OFFERS = "offers_left", "Offers left this turn, as n / (n + 1)."
    CLOCK = "clock", "Turns ended / `max_turns`."
    LANDING = "landing:{effect}", "What the roll not yet moved leads to: HP gained and lost / 5, a claim, a chest."
    BOUNCE = "bounce:{seat}:{bounce}", "0.5 + the HP that such a bounce gains / 10, while a bouncer can be used."

    ROAD = "road:{seat}:{road}", "What the player's next move holds, on average over its rolls.", *OUTLOOKS
    LAP = "lap:{seat}:{lap}", "What its next lap holds: in all, weighted by nearness, and 7-12 steps on.", *OUTLOOKS
    NEXT_WALL = "next_wall:{seat}:{stop}", "A stop at the next wall, if no other player is nearer to it.", *OUTLOOKS
    DANGER = "danger:{seat}:{danger}", "Who can hurt the player, and how much it can take.", *OUTLOOKS
    TRADE_GAIN = "trade_gain:{seat}:{trade}", "What the open offer would improve.", *OUTLOOKS
    TRADE_LOSS = "trade_loss:{seat}:{trade}", "What the open offer would worsen.", *OUTLOOKS
    SITE = "site:{space}:{site}", "The space for the observer, while an action can name one.", *OUTLOOKS
    ARRIVAL = "arrival:{space}:{stop}", "A stop there by the player nearest behind it, at the same times.", *OUTLOOKS
    BOUNCE_DOOM = "bounce_doom:{seat}:{bounce}", "Such a bounce puts the player out.", *OUTLOOKS
    BOUNCE_PRIZE = "bounce_prize:{seat}:{bounce}", "It leads to a claim, a chest or dropped loot.", *OUTLOOKS
    BOUNCE_JAIL = "bounce_jail:{seat}:{bounce}", "It leads to Jail.", *OUTLOOKS
    BOUNCE_NEXT = "bounce_next:{seat}:{bounce}", "0.5 + the mean HP that the move after it gains / 10.", *OUTLOOKS
    BOARD = "board:{lap}", "A lap from GO for a player who owns nothing.", *OUTLOOKS
    RIVALS = "rivals", "1 / the rivals that a player in the game has.", *OUTLOOKS
    GO_GAIN = "go_gain:{seat}", "The HP that passing GO would give the player / 2.", "outlook-v1"

    BEFORE_DICE = "before_dice", "The game waits for `roll`, a card or an offer. Only with `act_before_dice`."
    FACE_DOWN = "face_down:{seat}", "How many cards it holds face down, as n / (n + 1). Only with `secret_loot`."
    OWN_FACE_DOWN = "own_face_down:{one_use_card}", "The observer's, as n / (n + 1). Only with `secret_loot`."


def left_out(options: RoyaleOptions) -> list[Blocks]:
    before_dice: list[Blocks] = [] if options.act_before_dice else [actions.Act.ROLL, Feature.BEFORE_DICE]
    return before_dice + ([] if options.secret_loot else [Feature.FACE_DOWN, Feature.OWN_FACE_DOWN])
