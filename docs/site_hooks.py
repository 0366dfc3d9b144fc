"""What MkDocs adds to the Markdown, which is written to be read in the repository too. `make docs` builds the site."""

import inspect
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer.main
from mkdocs.structure.files import File

import stormagents
import stormenv
from stormagents.cli import app

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent

_LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#]+")


def on_config(config: Any) -> None:
    """Put the pages that the navigation does not name where it has a "*"."""
    named = json.dumps(config.nav)
    pages = sorted(page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md"))
    for (entries,) in (section.values() for section in config.nav):
        if isinstance(entries, list) and "*" in entries:
            entries[entries.index("*") : entries.index("*") + 1] = [page for page in pages if f'"{page}"' not in named]


def on_files(files: Any, config: Any) -> None:
    """Make the README the first page, and give a page to each file or folder of the repository that a page links to."""
    files.append(File.generated(config, "index.md", content=(ROOT / "README.md").read_text("utf-8")))
    linked = {
        _target(page, link) for page in files.documentation_pages() for link in _LINK.findall(page.content_string)
    }
    for path in linked:
        if path.exists() and not path.is_relative_to(DOCS):
            files.append(File.generated(config, _address(path), content=_listing(path)))


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri.startswith("source/"):
        return markdown
    folder = Path(page.file.src_uri).parent
    markdown = _LINK.sub(lambda link: os.path.relpath(_address(_target(page.file, link[0])), folder), markdown)
    for marker, make in (("public names", _public_names), ("commands", _commands), ("result keys", _result_keys)):
        if f"<!-- {marker} -->" in markdown:
            markdown = markdown.replace(f"<!-- {marker} -->", "\n".join(make()))
    return markdown


def _target(page: File, link: str) -> Path:
    return ((ROOT if page.src_uri == "index.md" else (DOCS / page.src_uri).parent) / link).resolve()


def _address(path: Path) -> str:
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return (
        "index.md"
        if path == ROOT / "README.md"
        else f"source/{path.relative_to(ROOT).as_posix()}.md".replace("/.", "/")
    )


def _listing(path: Path) -> str:
    if path.is_dir():
        text = "\n".join(sorted(each.name for each in path.iterdir() if each.name != "__pycache__"))
    else:
        text = path.read_text("utf-8")
    heading = f"---\nsearch: {{exclude: true}}\n---\n# `{path.relative_to(ROOT).as_posix()}`"
    return f"{heading}\n\n`````{path.suffix[1:] or 'text'}\n{text}\n`````\n"


def _public_names() -> Iterator[str]:
    """Each exported name that the manual's code uses, with those of its members that the manual uses too."""
    code = _code_of_manual()
    words = set(re.findall(r"\b[A-Za-z]\w*", code))
    attributes = set(re.findall(r"(?:\.|`|def |\b(?=\w+=))([A-Za-z]\w*)", code))
    submodules = filter(inspect.ismodule, (getattr(stormenv, name) for name in stormenv.__all__))
    for module in (stormenv, stormagents, *submodules):
        exported = {name: getattr(module, name) for name in sorted(words.intersection(module.__all__), key=str.lower)}
        yield f"## {module.__name__}\n" if exported else ""
        for name, value in exported.items():
            if not inspect.ismodule(value):
                members = sorted(attributes & _members(value))
                yield f"::: {module.__name__}.{name}\n    options: {json.dumps({'members': members})}\n"


def _code_of_manual() -> str:
    """The manual's code blocks and code spans, with their backticks, and the examples."""
    pages = [page for page in (ROOT / "README.md", *DOCS.rglob("*.md")) if page.name != "contributing.md"]
    code = [span[0] for page in pages for span in re.finditer(r"(`+).+?\1", page.read_text("utf-8"), re.DOTALL)]
    return " ".join([*code, *(example.read_text("utf-8") for example in (ROOT / "examples").glob("*.py"))])


def _members(value: Any) -> set[str]:
    """A class's methods, fields and instance attributes."""
    if not (inspect.isclass(value) and value.__module__.startswith("storm")):
        return set()
    return {*vars(value), *inspect.get_annotations(value), *re.findall(r"\bself\.(\w+)", inspect.getsource(value))}


def _commands() -> Iterator[str]:
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        context = command.make_context(f"stormenv {name}", [], resilient_parsing=True, terminal_width=96)
        yield f"## {name}\n\n```text\n{command.get_help(context)}\n```\n"


def _result_keys() -> Iterator[str]:
    """A table for each kind of object in the schema."""
    kinds = json.loads((DOCS / "result.schema.json").read_text("utf-8"))["$defs"]
    for name, kind in kinds.items():
        if "properties" in kind:
            yield f"### {name}\n\n{kind['description']}"
            yield f"It also has the keys of {_type({'$ref': kind['$ref']}, kinds)}.\n" if "$ref" in kind else ""
            yield "| key | type | meaning |\n|---|---|---|"
            for key, value in kind["properties"].items():
                yield f"| `{key}` | {_type(value, kinds)} | {value.get('description', '')} |"
            yield ""


def _type(schema: dict[str, Any], kinds: dict[str, Any]) -> str:
    if name := schema.get("$ref", "").removeprefix("#/$defs/"):
        return f"[{name}](#{name})" if "properties" in kinds[name] else name
    if "anyOf" in schema:
        return " or ".join(_type(each, kinds) for each in schema["anyOf"])
    for key, holder in (("items", "list"), ("additionalProperties", "map")):
        if key in schema:
            return f"{holder} of {_type(schema[key], kinds)}"
    return schema["type"] if isinstance(schema["type"], str) else " or ".join(schema["type"])
