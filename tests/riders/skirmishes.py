"""Positions for riders' tests. Seat 0 is about to take its turn, and only the figures named are on the board."""

import stormenv
from helpers import edited, offered, play

HEROES = ("guardian", "berserker", "scout")
WEAPONS = ("blade", "parry", "drain", "sling", "bolt", "mount")
HIT, CRIT, MISS = "die:hit", "die:crit", "die:miss"

FIELD = """\
   a b c d e f g
  +-+-+-+-+-+-+-+
1 |. . . . . . .|
  + + + + + + + +
2 |. . . . . . .|
  + + + + + + + +
3 |. . . . . .|.|
  + + + + + + +-+
4 |. . . . . .D.|
  + + + + + + +-+
5 |. . . . . . .|
  +-+-+-+-+-+-+-+
"""
"""Open ground, a nook at g3 with one way out, and a cell at g4 behind a door."""


def number(space):
    return (int(space[1]) - 1) * 7 + "abcdefg".index(space[0])


def position(*guilds, monsters=(), steed="charger", upgrade="barding", wounds=None, fields=None, **options):
    """A guild is a string such as "guardian*c3 scout@a1", where `*` marks the rider. A monster is "orc@c2"."""
    guilds = [*guilds, "", ""][: max(len(guilds), 2)]
    placed = [dict(zip(("kind", "space"), monster.split("@"), strict=True)) for monster in monsters]
    starts = [["a1", "b1"], ["g5", "f5"], ["g1", "f1"]][: len(guilds)]
    scenario = {"map": FIELD, "starts": starts, "monsters": placed, "rival_kills": 9, "hunt": 0, "quests_to_win": 1}
    state = stormenv.load("riders", num_players=len(guilds), **scenario | options).new_state()
    play(state, "first:0", *(f"steed:{steed}", f"upgrade:{upgrade}", "rider:guardian") * len(guilds))
    spaces, riders = [None] * 3 * len(guilds) + [number(monster["space"]) for monster in placed], []
    for seat, guild in enumerate(guilds):
        for hero in guild.split():
            spaces[figure(hero[:-3], seat)] = number(hero[-2:])
            riders += [figure(hero[:-3], seat)] * ("*" in hero)
    hurt = [(wounds or {}).get(each, 0) for each in range(len(spaces))]
    return edited(state, **{"position": spaces, "mounted": riders, "wounds": hurt} | (fields or {}))


def active(guild, *others, **setting):
    """A `position` after seat 0 has activated the first hero named."""
    return play(position(guild, *others, **setting), f"activate:{guild.split()[0][:-3]}")


def figure(hero, seat=0):
    return 3 * seat + HEROES.index(hero)


def monster(index=0):
    """In a game of two."""
    return 6 + index


def field(state, name):
    return state.to_dict()[name]


def where(state, who):
    space = field(state, "position")[who]
    return None if space is None else f"{'abcdefg'[space % 7]}{space // 7 + 1}"


def wounds(state, who):
    return field(state, "wounds")[who]


def rides(state, who):
    return who in field(state, "mounted")


def exhausted(state, seat=0):
    return [weapon for weapon, flag in zip(WEAPONS, field(state, "exhausted")[seat], strict=False) if flag]


def spent(*weapons):
    """The `exhausted` field, with these of seat 0's."""
    return {"exhausted": [[int(weapon in weapons) for weapon in WEAPONS] + [0] * 7, [0] * 13]}


def choices(state, kind):
    return sorted(name.removeprefix(f"{kind}:") for name in offered(state) if name.startswith(f"{kind}:"))


def odds(state):
    return [round(6 * chance) for _, chance in state.chance_outcomes()]


def miss_all(state):
    """Miss until the roll under way is over, and return how many dice that took."""
    roll, count = (field(state, "phase"), field(state, "attacker")), 0
    while (field(state, "phase"), field(state, "attacker")) == roll:
        state.apply(MISS)
        count += 1
    return count


def hit(state, times):
    """Make the attack under way score that many successes, and miss the rest of it and all of the defense."""
    if field(state, "dice") <= times:
        play(state, *[CRIT] * (times + 1 - field(state, "dice")))
    play(state, *[HIT] * (times - field(state, "successes")))
    miss_all(state)
    if field(state, "phase") == "defense_roll":
        miss_all(state)
    return state


def charge(rider_wounds=0, mount_wounds=0, **setting):
    """Seat 0's guardian is about to roll against seat 1's mounted scout, who has 3 life on a mount with 5."""
    setting = {"wounds": {5: rider_wounds}, "fields": {"mount_wounds": [0, mount_wounds]}} | setting
    return play(active("guardian@c3", "scout*d3 guardian@e3", **setting), "attack:blade", "target:+1:scout")
