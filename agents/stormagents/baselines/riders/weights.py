"""The heuristic's weights, for version 0 and for version 1.

Version 0's are in units of about one turn. Version 1's were fitted to who went on to win.
"""

WEIGHTS: dict[str, tuple[float, float]] = {
    # What is left to do for a rival quest
    "kill": (1.2, 0.502),
    "toughness": (0.7, 0.019),
    "chase": (0.08, 0.0055),
    "absent": (0.3, 0.0991),
    # for the hunt
    "hunt": (1.2, 0.167),
    "monster_life": (0.15, 0.0371),
    "track": (0.08, 0.0215),
    # and for the relic
    "relic": (0.5, -0.05),
    "pick_up": (0.8, 0.257),
    "fetch_step": (0.2, 0.065),
    "fetch_turn": (0.2, 0.005),
    "carry_step": (0.2, 0.086),
    "carry_turn": (0.3, 0.161),
    "guarded_relic": (1.0, 0.05),
    # The quests together
    "longest_quest": (0.1, 0.367),
    "spare_quest": (0.2, 0.161),
    "home_stretch": (2.0, 6.7),
    "victory": (6.0, 6),
    "spite": (0.8, 0.95),
    "coin": (0.5, 0.522),
    # A guild's means
    "alive": (0.4, -0.137),
    "life": (0.08, 0.0436),
    "rider_life": (0.04, -0.037),
    "carrier_life": (0.05, 0.0282),
    "mount_alive": (0.2, -0.0823),
    "mount_life": (0.08, 0.085),
    "mounted": (0.3, 0.0702),
    "ready": (0.1, 0.04),
    "rider_ready": (0.05, -0.0284),
    "armed": (0.1, 0),
    "closing_in": (0.02, 0.0034),
    # The attacks that could come next
    "wound_risk": (0.1, 0.0355),
    "wanted_wound_risk": (0.2, 0.0475),
    "death_risk": (0.5, 0.381),
    "wanted_death_risk": (1.2, 1.02),
    "carrier_risk": (1.0, 1.29),
    "threat": (0.7, 0.46),
    "other_threats": (0.1, 0.0728),
    "opening": (0.35, 0.13),
    "far_threat": (0.2, 0.26),
    # Plans
    "attack_first": (0.03, 0.025),
    "rest": (0.0, 0),
    "healing": (0.25, 0.19),
    "second_looks": (4, 4),
    # Set-up
    "steed": (1, 1),
    "upgrade": (1, 1),
    "rider": (2, 2),
    # How much more the strongest rival counts
    "leader": (0, 0.15),
    # Whether to use `foresight`, and its weights
    "foresight": (0, 1),
    "quest": (0, 0.247),
    "needed_ready": (0, 0.0259),
    "pinned": (0, 0.04),
    "rider_stealth": (0, 0.132),
    "rider_frailty": (0, 0.379),
    "hunted_risk": (0, 0.213),
    "hunted_wounds": (0, 0.095),
    "hunted_rider": (0, 0.166),
    "last_weakest": (0, 0.956),
    "carrier_stealth": (0, 0.275),
    "carrier_frailty": (0, 0.493),
    "pinned_carrier": (0, 0.147),
    "last_guards": (0, 0.901),
    "last_trip": (0, 1.33),
    "match_point": (0, 2.13),
    "quarry": (0, 0.35),
    "last_quarry": (0, 2.66),
    "rival_last_quarry": (0, 4.9),
    "rest_revives": (0, 0.11),
    "rest_readies": (0, 0.004),
}
