"""Digests of users' code, which change when what it runs changes."""

import ast
import functools
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

from stormagents.imports import find_attribute, is_main_guard

_OURS = ("stormenv", "stormagents")


def code_digest(reference: str) -> str | None:
    """Digest the code that `module:name` can reach in its module, and in the uninstalled modules that it imports.

    Comments, layout and unused definitions do not count. Our own code has no digest.
    """
    module, _, name = reference.partition(":")
    return None if module.partition(".")[0] in _OURS else _digest(module, name, _Identity(find_attribute(reference)))


class _Identity:
    """A cache key for one object. A file that is edited after its import keeps the digest of the code that runs."""

    def __init__(self, target: Any) -> None:
        self.target = target

    def __hash__(self) -> int:
        return id(self.target)

    def __eq__(self, other: Any) -> bool:
        return self.target is other.target


@functools.cache
def _digest(module: str, name: str, loaded: _Identity) -> str | None:
    spec = getattr(sys.modules[module], "__spec__", None)
    try:
        # A notebook's cells have no module file, so there only the named object counts.
        source = inspect.getsource(sys.modules[module] if hasattr(sys.modules[module], "__file__") else loaded.target)
        unreached = [(statement, spec) for statement in ast.parse(source).body]
    except (OSError, TypeError, SyntaxError):
        return None
    used, modules, reached = {name}, {module}, []
    while found := [each for each in unreached if _is_reached(each[0], used, module == "__main__")]:
        unreached = [each for each in unreached if each not in found]
        for statement, home in found:
            used |= _names(statement)
            if not isinstance(statement, ast.Import | ast.ImportFrom):
                reached.append(ast.unparse(statement))
            for imported in _local_imports(statement, home):
                if imported.name not in modules:
                    modules.add(imported.name)
                    unreached += [(each, imported) for each in ast.parse(Path(str(imported.origin)).read_bytes()).body]
    return hashlib.sha256("\n".join(reached).encode()).hexdigest()


def _is_reached(statement: ast.stmt, used: set[str], in_script: bool) -> bool:
    """A definition counts if its name is used. Other statements count too, unless they are a script's own work."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name in used or bool(statement.decorator_list)
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in used
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return any((each.asname or each.name.partition(".")[0]) in used | {"*"} for each in names)
        case ast.Expr(value=ast.Constant()):
            return False
    return not (in_script or is_main_guard(statement))


def _names(statement: ast.stmt) -> set[str]:
    fields = {ast.Name: "id", ast.Attribute: "attr", ast.alias: "name"}
    return {getattr(node, fields[type(node)]) for node in ast.walk(statement) if type(node) in fields}


def _local_imports(statement: ast.stmt, home: ModuleSpec | None) -> Iterator[ModuleSpec]:
    names = []
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom) and (not node.level or (home and home.parent)):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), getattr(home, "parent", ""))
            names += [base, *(f"{base}.{each.name}" for each in node.names)]
    for name in names:
        if _local_spec(name.partition(".")[0]) and (spec := _local_spec(name)) and str(spec.origin).endswith(".py"):
            yield spec


def _local_spec(name: str) -> ModuleSpec | None:
    """Find a module, unless it is ours, Python's or installed."""
    try:
        spec = None if name in (*_OURS, *sys.stdlib_module_names) else importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return None
    place = Path(next(iter(spec.submodule_search_locations or ()), str(spec.origin))) if spec else Path()
    return None if {"site-packages", "dist-packages"} & set(place.parts) else spec
