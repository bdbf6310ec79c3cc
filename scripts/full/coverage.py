"""Fails unless a configuration writes every azurerm argument that the schemas map.

Usage: coverage.py SCHEMAS CONFIGURATION, which are both folders.
"""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml


def mapped(schemas: Path, prefix: str, fields: list[dict[str, Any]]) -> Iterator[str]:
    for field in fields:
        if "include" in field:
            shared = (schemas / "shared" / f"{field['include']}.yaml").read_text()
            yield from mapped(schemas, prefix, yaml.safe_load(shared))
        elif field.get("presence") != "computed":
            path = f"{prefix}.{field['name']}"
            yield path
            yield from mapped(schemas, path, field.get("fields", []))


def written(file: Path) -> Iterator[str]:
    """Relies on the layout that `fmt` gives, and on each value fitting on its line."""
    blocks: list[str] = []
    for line in map(str.strip, file.read_text().splitlines()):
        if word := re.match(r'(?:resource ")?(\w+)', line):
            yield ".".join([*blocks, word[1]])
            if line.endswith("{"):
                blocks.append(word[1])
        elif line == "}":
            blocks.pop()


def main(schemas: Path, configuration: Path) -> int:
    wanted = {
        path
        for file in schemas.glob("azurerm_*.yaml")
        for path in mapped(schemas, file.stem, yaml.safe_load(file.read_text())["fields"])
    }
    listed = tomllib.loads(Path(__file__).with_name("differences.toml").read_text())
    for path in listed["only_in_hullform"]:
        wanted.remove(path)
    found = {path for file in configuration.glob("*.tf") for path in written(file)}
    for path in sorted(wanted - found):
        print(f"never written: {path}")
    print(f"{len(wanted & found)} of {len(wanted)} arguments and blocks are written")
    return 0 if wanted and wanted <= found else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
