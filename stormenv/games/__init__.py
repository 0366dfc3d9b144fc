"""The built-in games. Like a game from outside, each imports only `stormenv.kit` and `stormenv.drawing`."""

BUILT_IN = {
    each: f"{__name__}.{each.replace('-', '.')}" for each in ("royale-v0", "chasers-v0", "riders-v0", "riders-v1")
}
"""The module that defines each game, which is imported on first use."""
