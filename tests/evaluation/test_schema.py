"""docs/result.schema.json describes every key that we write, and no other."""

import json
from pathlib import Path

import jsonschema
import pytest

import stormagents

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs/result.schema.json").read_text("utf-8"))


def closed(schema):
    """The published schema lets later releases add keys. This one allows none, and so spells each base out."""
    kinds = {}
    for name, kind in schema["$defs"].items():
        kinds[name] = kind = dict(kind)
        if base := schema["$defs"].get(kind.pop("$ref", "").removeprefix("#/$defs/")):
            kind |= {
                "properties": base["properties"] | kind["properties"],
                "required": base["required"] + kind["required"],
            }
        kind["additionalProperties"] = False
    return schema | {"$defs": kinds}


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_results_have_the_schemas_keys_and_types(runs, mini, comparison, monkeypatch):
    monkeypatch.setattr("stormagents.evaluation.report.page.write_report", lambda *_: None)
    results = [
        stormagents.evaluate("random", mini, ["self"], 4, against="greedy", luck="solver", exact=True, replays="kept"),
        stormagents.evaluate("random", mini, ["self"], 2, review=2, judge="optimal"),
        stormagents.evaluate(runs[0], None, ["random"], 2, report="r.html"),
        stormagents.tournament([*runs, "random"], games=2),
        stormagents.tournament(runs[0], games=2),
        stormagents.tournament(["random", "greedy"], mini, 2),
        stormagents.rate("random", mini, 40),
        comparison,
    ]
    validator = jsonschema.Draft202012Validator(closed(SCHEMA))
    for result in results:
        validator.validate(json.loads(json.dumps(result)))
    described = {key for kind in SCHEMA["$defs"].values() for key in kind.get("properties", ())}
    assert described - keys_in(results) == {"best_response"}  # which takes a training run
    with pytest.raises(jsonschema.ValidationError):
        validator.validate(results[0] | {"undescribed": 1})


def test_a_released_result_fits_the_schema():
    jsonschema.validate(json.loads((ROOT / "tests/promises/stored/result-1.json").read_text("utf-8")), SCHEMA)
