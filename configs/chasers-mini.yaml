# `mini` is small enough to solve, so `evaluate.py --exact` grades the result against perfect play.
game: chasers
rules: {preset: mini}
total_steps: 1e6
