"""Version 1 of riders: version 0's rules, with one set of actions and features for every scenario."""

import zlib
from dataclasses import replace

from stormenv.games.riders import v0
from stormenv.games.riders.observation.scenario import write_scenario
from stormenv.games.riders.options_v1 import RidersOptionsV1
from stormenv.games.riders.rules import record
from stormenv.games.riders.state import RidersRules


def write_rules(options: RidersOptionsV1, rules: RidersRules) -> None:
    record.write_rules(options, rules)
    rules.handicap = options.handicap
    write_scenario(options.frame, rules)
    if options.map_seeds:
        rules.first_map, rules.last_map = options.map_seeds
        rules.map, rules.map_digits = options.map_seed, options.map_digits
        rules.bestiary = zlib.crc32(repr(options.bestiary).encode())


DEFINITION = replace(
    v0.DEFINITION,
    version=1,
    options=RidersOptionsV1,
    write_rules=write_rules,
    scenarios=RidersOptionsV1.scenarios,
    left_out=lambda options: (),
)
