"""The built-in games. Like a game from outside, each imports only `stormenv.kit` and `stormenv.drawing`."""

BUILT_IN = {f"{name}-v0": f"{__name__}.{name}.v0" for name in ("royale", "chasers", "riders")}
"""The module that defines each game, which is imported on first use."""
