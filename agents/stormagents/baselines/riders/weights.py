"""The heuristic's weights, for version 0 and for version 1.

Version 0's are in units of about one turn. Version 1's were fitted to who went on to win: see docs/games/riders.md.
"""

WEIGHTS = {
    # What is left to do for a rival quest
    "kill": (1.2, 0.6343),
    "toughness": (0.7, 0.0132),
    "chase": (0.08, 0.012),
    "absent": (0.3, 0.0932),
    # for the hunt
    "hunt": (1.2, 0.2147),
    "monster_life": (0.15, 0.0468),
    "track": (0.08, 0.0282),
    # and for the relic
    "relic": (0.5, -0.2381),
    "pick_up": (0.8, 0.2349),
    "fetch_step": (0.2, 0.0318),
    "fetch_turn": (0.2, 0.0129),
    "carry_step": (0.2, 0.0907),
    "carry_turn": (0.3, 0.1465),
    "guarded_relic": (1.0, 0.0468),
    # The quests together
    "longest_quest": (0.1, 0.1739),
    "spare_quest": (0.2, 0.1823),
    "home_stretch": (2.0, 5.2845),
    "victory": (6.0, 6.0),
    "spite": (0.8, 1.0497),
    "coin": (0.5, 0.5805),
    # A guild's means
    "alive": (0.4, -0.0617),
    "life": (0.08, 0.0515),
    "rider_life": (0.04, -0.0358),
    "carrier_life": (0.05, 0.0329),
    "mount_alive": (0.2, -0.0503),
    "mount_life": (0.08, 0.0306),
    "mounted": (0.3, 0.0432),
    "ready": (0.1, 0.0183),
    "rider_ready": (0.05, -0.004),
    "armed": (0.1, 0.0188),
    "closing_in": (0.02, 0.0035),
    # The attacks that could come next
    "wound_risk": (0.1, 0.0484),
    "wanted_wound_risk": (0.2, 0.0671),
    "death_risk": (0.5, 0.4172),
    "wanted_death_risk": (1.2, 1.3634),
    "carrier_risk": (1.0, 1.0059),
    "threat": (0.7, 0.4152),
    "other_threats": (0.1, 0.0755),
    "opening": (0.35, 0.0888),
    "far_threat": (0.2, 0.2107),
    # Plans
    "attack_first": (0.03, 0.015),
    "rest": (0.0, 0.0),
    "healing": (0.25, 0.12),
    "second_looks": (4, 4.0),
    # Set-up
    "steed": (1, 1.0),
    "upgrade": (1, 1.0),
    "rider": (2, 2.0),
    # How much more the strongest rival counts
    "leader": (0, 0.2975),
    # Whether to use `foresight`, and its weights
    "foresight": (0, 1.0),
    "quest": (0, 0.2788),
    "needed_ready": (0, 0.0432),
    "pinned": (0, 0.04),
    "rider_stealth": (0, 0.1636),
    "rider_frailty": (0, 0.5884),
    "hunted_risk": (0, 0.2781),
    "hunted_wounds": (0, 0.0672),
    "hunted_rider": (0, 0.17),
    "last_weakest": (0, 0.6706),
    "carrier_stealth": (0, 0.3535),
    "carrier_frailty": (0, 0.3599),
    "pinned_carrier": (0, 0.148),
    "last_guards": (0, 0.7394),
    "last_trip": (0, 1.2032),
    "match_point": (0, 2.1005),
    "quarry": (0, 0.4093),
    "last_quarry": (0, 2),
    "rival_last_quarry": (0, 4),
    "rest_revives": (0, 0.1),
    "rest_readies": (0, 0.006),
}
