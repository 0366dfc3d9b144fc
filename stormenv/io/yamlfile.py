"""YAML 1.2, read within limits, with the line of every value kept for error messages."""

import io
import warnings
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from stormenv.io.errors import InputError, short_repr
from stormenv.io.outputs import PathLike
from stormenv.io.textfile import read_text

MAX_BYTES = 64 * 1024
MAX_DEPTH = 16
MAX_VALUES = 20_000
"""Counted with every alias expanded."""

KeyPath: TypeAlias = tuple[str | int, ...]
"""The way to a value inside nested settings, such as `("deck", 3, "name")`."""

_TAG = "tag:yaml.org,2002:"
_ODD_SPACES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})


@dataclass
class Document:
    """Settings, and where each came from."""

    data: Any
    origins: dict[KeyPath, str] = field(default_factory=dict)

    def error(self, key: KeyPath, message: str) -> InputError:
        """An error about the value at `key`, which names its file and line where they are known."""
        origin = next((self.origins[key[:n]] for n in range(len(key), -1, -1) if key[:n] in self.origins), "")
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")
        return InputError(": ".join(part for part in (origin, name[:120], message) if part))

    def put(self, key: KeyPath, other: "Document") -> None:
        """Set the value at `key` to another document."""
        parent = self.data
        for depth, part in enumerate(key[:-1], 1):
            if parent.get(part) is None:
                parent[part] = {}
            parent = parent[part]
            if not isinstance(parent, dict):
                raise other.error((), f"{'.'.join(map(str, key[:depth]))} is one value, with no keys inside it")
        parent[key[-1]] = other.data
        self.origins = {known: origin for known, origin in self.origins.items() if known[: len(key)] != key}
        self.origins |= {key + inner: origin for inner, origin in other.origins.items()}

    def part(self, name: str) -> "Document":
        return Document(self.data.get(name), {key[1:]: at for key, at in self.origins.items() if key[:1] == (name,)})

    def take_format(self, newest: int) -> int:
        """Remove and return the optional `format` key. A file without one has format 1, for good."""
        version = self.data.pop("format", 1)
        if short_repr(version).strip("'") not in [str(known) for known in range(1, newest + 1)]:
            raise self.error(("format",), f"this stormenv reads up to {newest}, not {short_repr(version)}; upgrade it")
        return int(version)


def read_yaml(path: PathLike) -> Document:
    """A file of `key: value` settings."""
    document = parse_yaml(read_text(path, MAX_BYTES), str(path))
    if document.data is None:
        document.data = {}
    if not isinstance(document.data, dict):
        raise document.error((), f"expected lines of `key: value`, not {short_repr(document.data)}")
    return document


def yaml_text(data: Any) -> str:
    """Data in JSON's types as YAML, with its keys in their own order."""
    yaml, text = YAML(typ="safe", pure=True), io.StringIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = 120
    yaml.dump(data, text)
    return text.getvalue()


def parse_yaml(text: str, name: str, *, numbered: bool = True) -> Document:
    if len(text) > MAX_BYTES:
        raise InputError(f"{name[:80]} is longer than the limit of {MAX_BYTES:,} characters")
    return _Reader(text.translate(_ODD_SPACES), name, numbered).read()


class _Reader:
    def __init__(self, text: str, name: str, numbered: bool) -> None:
        # Text copied from a page may bring its Markdown fence along.
        self.lines = ["" if line.startswith("```") else line.rstrip() for line in text.split("\n")]
        self.name = name
        self.numbered = numbered
        self.yaml = YAML(typ="safe", pure=True)
        self.yaml.max_depth = MAX_DEPTH + 1  # it counts a plain value as a level
        self.origins: dict[KeyPath, str] = {(): name}
        self.values = 0

    def read(self) -> Document:
        text = "\n".join(self.lines)
        try:
            with warnings.catch_warnings(action="ignore"):
                root = self.yaml.compose(text)
                return Document(root and self.build(root, ()), self.origins)
        except YAMLError as error:
            raise self.syntax_error(error) from None
        except InputError:
            raise
        except (ValueError, OverflowError):  # how ruamel.yaml meets an escape such as "\Uffffffff"
            raise InputError(f"{self.name}: not valid YAML: an escape or a directive is out of range") from None
        except AssertionError:  # how ruamel.yaml refuses a %YAML directive
            raise InputError(f"{self.name}: only YAML 1.1 and 1.2 can be read") from None

    def at(self, line: int) -> str:
        return f"{self.name}, line {line + 1}" if self.numbered else self.name

    def syntax_error(self, error: YAMLError) -> InputError:
        mark = getattr(error, "problem_mark", None)
        if mark is None:
            return InputError(f"{self.name}: not YAML text: {str(error).splitlines()[0]}")
        line = min(mark.line, len(self.lines) - 1)
        if isinstance(error, MaxDepthExceededError):
            return InputError(f"{self.at(line)}: nested deeper than the limit of {MAX_DEPTH}")
        if "\t" in self.lines[line][: mark.column + 1]:
            return InputError(f"{self.at(line)}: YAML does not allow a tab here; use spaces")
        problem = ", ".join(filter(None, (getattr(error, "context", None), getattr(error, "problem", None))))
        return InputError(f"{self.at(line)}: not valid YAML: {problem}")

    def build(self, node: Node, key: KeyPath, depth: int = 0) -> Any:
        self.values += 1
        if self.values > MAX_VALUES or depth > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise InputError(f"{self.at(node.start_mark.line)}: with aliases expanded, it passes the limit of {limits}")
        self.origins.setdefault(key, self.at(node.start_mark.line))
        if isinstance(node, ScalarNode):
            return self.scalar(node, key)
        if isinstance(node, MappingNode):
            return self.mapping(node, key, depth + 1)
        return [self.build(member, (*key, index), depth + 1) for index, member in enumerate(node.value)]

    def scalar(self, node: ScalarNode, key: KeyPath) -> Any:
        kind = str(node.tag).removeprefix(_TAG)
        if node.style == "|":
            for index in range(min(node.value.count("\n") + 1, 200)):
                self.origins[(*key, index)] = self.at(node.start_mark.line + 1 + index)
        if kind in ("str", "timestamp", "value", "merge"):
            return node.value
        if kind not in ("int", "float", "bool", "null"):
            raise InputError(f"{self.at(node.start_mark.line)}: the tag {short_repr(str(node.tag))} is not supported")
        try:
            return self.yaml.constructor.construct_object(node)
        except (ValueError, LookupError):
            return node.value

    def mapping(self, node: MappingNode, key: KeyPath, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        for name_node, value_node in node.value:
            line = name_node.start_mark.line
            if not isinstance(name_node, ScalarNode):
                raise InputError(f"{self.at(line)}: a key must be a plain name")
            name = name_node.value
            if name in first_lines:
                raise InputError(f"{self.at(line)}: repeated key {short_repr(name)}, first on line {first_lines[name]}")
            first_lines[name] = line + 1
            if str(name_node.tag) == f"{_TAG}merge" and isinstance(value_node, MappingNode):
                merged = self.build(value_node, key, depth)
            else:
                self.origins[(*key, name)] = self.at(line)
                own[name] = self.build(value_node, (*key, name), depth)
        return merged | own
