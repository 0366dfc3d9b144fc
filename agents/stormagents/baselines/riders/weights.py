"""The heuristic's weights, in units of about one turn."""

WEIGHTS = {
    # What is left to do for a rival quest
    "kill": 1.2,
    "toughness": 0.7,
    "chase": 0.08,
    "absent": 0.3,
    # for the hunt
    "hunt": 1.2,
    "monster_life": 0.15,
    "track": 0.08,
    # and for the relic
    "relic": 0.5,
    "pick_up": 0.8,
    "fetch_step": 0.2,
    "fetch_turn": 0.2,
    "carry_step": 0.2,
    "carry_turn": 0.3,
    "guarded_relic": 1.0,
    # The quests together
    "longest_quest": 0.1,
    "spare_quest": 0.2,
    "home_stretch": 2.0,
    "victory": 6.0,
    "spite": 0.8,
    "coin": 0.5,
    # A guild's means
    "alive": 0.4,
    "life": 0.08,
    "rider_life": 0.04,
    "carrier_life": 0.05,
    "mount_alive": 0.2,
    "mount_life": 0.08,
    "mounted": 0.3,
    "ready": 0.1,
    "rider_ready": 0.05,
    "armed": 0.1,
    "closing_in": 0.02,
    # The attacks that could come next
    "wound_risk": 0.1,
    "wanted_wound_risk": 0.2,
    "death_risk": 0.5,
    "wanted_death_risk": 1.2,
    "carrier_risk": 1.0,
    "threat": 0.7,
    "other_threats": 0.1,
    "opening": 0.35,
    "far_threat": 0.2,
    # Plans
    "attack_first": 0.03,
    "rest": 0.0,
    "healing": 0.25,
    "second_looks": 4,
    # Set-up
    "steed": 1,
    "upgrade": 1,
    "rider": 2,
}
