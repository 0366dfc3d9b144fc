"""One palette for every game. Nothing is told by colour alone."""

BACKDROP = "#111827"
CARD = "#1d2739"
RAISED = "#2b3850"
EDGE = "#46567a"
FAINT = "#a3b0c8"
LIGHT = "#f3f5fa"

PAPER = "#f6f1e6"
INK = "#182033"

GOLD = "#ffcf5c"
RED = "#f2695f"
GREEN = "#5fd39a"
BLUE = "#6cb8f5"
VIOLET = "#b79cff"
WOOD = "#b0703c"

SEATS = ("#56b4e9", "#f5a031", "#3fcf9b", "#f08cc0", "#f0e442", "#b39dff", "#ff7a66", "#d5dbe6")


def blend(colour: str, other: str, share: float) -> str:
    """`colour` with that share of `other` mixed in."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(ours + (theirs - ours) * share) for ours, theirs in pairs).hex()
