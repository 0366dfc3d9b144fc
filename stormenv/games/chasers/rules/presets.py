"""The defaults that each preset gives the other options."""

from typing import Any


def _card(name: str, copies: int, lowest: int, highest: int, **effect: Any) -> dict[str, Any]:
    return {"name": name, "copies": copies, "proximity": (lowest, highest), **effect}


PRESETS: dict[str, dict[str, Any]] = {
    "standard": {
        "num_players": 3,
        "sheets": None,
        "start_proximity": 1,
        "deck": (
            _card("time_check", 4, 1, 4, time_check=True),
            _card("debris", 5, 3, 4, knockout="one"),
            _card("tornado", 2, 4, 4, knockout="all"),
            _card("hail", 2, 2, 4, damage="antenna"),
            _card("flood", 2, 1, 3, damage="engine"),
            _card("lightning", 2, 2, 4, damage="gps"),
            _card("downpour", 1, 1, 4, debuff={"driving": 2}),
            _card("fog", 1, 1, 4, debuff={"tracking": 2}),
            _card("static", 1, 1, 4, debuff={"data": 2}),
            _card("cold_snap", 1, 1, 4, debuff={"mechanics": 2}),
            _card("swerve", 2, 1, 4, shift=2),
            _card("lull", 1, 1, 4),
        ),
    },
    "mini": {
        "num_players": 2,
        "sheets": ((5, 2, 4, 3), (2, 5, 6, 3)),
        "start_proximity": 2,
        "deck": (
            _card("time_check", 3, 1, 4, time_check=True),
            _card("debris", 3, 2, 4, knockout="one"),
            _card("tornado", 2, 3, 4, knockout="all"),
            _card("hail", 1, 2, 4, damage="antenna"),
            _card("swerve", 1, 1, 4, shift=2),
        ),
    },
    "partners": {
        "num_players": 2,
        "sheets": None,
        "sheet_values": (1, 2, 3, 6),
        "secret_sheets": True,
        "anonymous_seats": True,
        "start_proximity": 1,
        "bonus": 0,
        "deck": (
            _card("time_check", 3, 1, 4, time_check=True),
            _card("debris", 2, 3, 4, knockout="one"),
            _card("mud", 5, 1, 4, debuff={"driving": 1}),
        ),
    },
}
