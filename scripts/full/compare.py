"""Compares what Hullform and azurerm left in their sandboxes, and in their states.

Usage: compare.py FOLDER, where parity.sh has put its snapshots.

Fails on a difference that differences.toml does not explain, and on an explanation that
nothing needs.
"""

import json
import re
import sys
import tomllib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

ROUNDS = ("created", "revised")

# What Azure makes up anew each time. Only its presence is compared.
ARBITRARY = {
    "createdon",
    "creationdate",
    "creationtime",
    "etag",
    "guid",
    "ip_address",
    "ipaddress",
    "resourceguid",
    "updatedon",
}

Leaves = dict[str, Any]


@dataclass(frozen=True)
class Difference:
    moment: str
    place: str
    hullform: Any
    azurerm: Any

    def fits(self, entry: dict[str, Any], place: str) -> bool:
        """Whether one of the places of an entry in differences.toml describes it."""
        return (
            fnmatchcase(self.place, place)
            and fnmatchcase(self.moment, entry.get("round", "*"))
            and fnmatchcase(json.dumps(self.hullform), entry.get("hullform", "null"))
            and fnmatchcase(json.dumps(self.azurerm), entry.get("azurerm", "*"))
        )


def leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Flattens a value. Null, false and empty all mean absent, and lists are sets."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(f"{path}.{key}", "*" if key.lower() in ARBITRARY else inner)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        order = sorted(value, key=lambda item: str(item.get("name") or dict(leaves("", item))))
        for index, item in enumerate(order):
            yield from leaves(f"{path}.{index}", item)
    elif isinstance(value, list) and value:
        yield path, sorted(value)
    elif value is not False and value not in (None, "", []):
        yield path, value


def aliases(resources: list[dict[str, Any]]) -> dict[str, str]:
    """Names for the random IDs, so that a reference to the wrong thing still shows."""
    names = {}
    for resource in resources:
        name, properties = resource.get("name"), resource.get("properties", {})
        if "clientId" in properties:
            names[properties["clientId"]] = f"client-of-{name}"
            names[properties["principalId"]] = f"principal-of-{name}"
        if principal := resource.get("identity", {}).get("principalId"):
            names[principal] = f"principal-of-{name}"
        if uid := properties.get("resourceUID"):
            names |= dict.fromkeys([uid, str(uuid.UUID(uid)), uid[:8]], f"uid-of-{name}")
        if "roleDefinitionId" in properties and not resource["name"].startswith("00000000"):
            names[resource["name"]] = f"grant-of-{properties['roleDefinitionId'][-36:]}"
    return names


def normalised(file: Path, names: dict[str, str]) -> Any:
    text = file.read_text()
    for random, name in names.items():
        text = text.replace(random, name)
    # Resource IDs ignore case.
    return json.loads(re.sub(r'"/subscriptions/[^"]*"', lambda match: match[0].lower(), text))


@cache
def data_sources(folder: Path) -> Any:
    (azurerm,) = json.loads((folder / "schemas.json").read_text())["provider_schemas"].values()
    return azurerm["data_source_schemas"]


def type_of(block: dict[str, Any]) -> list[Any]:
    """The type of a block in `tofu providers schema -json`."""
    attributes = {name: it["type"] for name, it in block.get("attributes", {}).items()}
    blocks = block.get("block_types", {})
    return ["object", attributes | {it: ["list", type_of(blocks[it]["block"])] for it in blocks}]


def within(ty: Any, value: Any) -> Any:
    """`value`, less the attributes that `ty` lacks."""
    match ty, value:
        case ["object", types], dict():
            return {name: within(types[name], value[name]) for name in value if name in types}
        case ["list" | "set", item], list():
            return [within(item, inner) for inner in value]
    return value


def observe(folder: Path, tool: str, moment: str) -> Leaves:
    inventory = folder / f"{tool}-{moment}.json"
    names = aliases(json.loads(inventory.read_text())["resources"])
    found: Leaves = {}
    for resource in normalised(inventory, names)["resources"]:
        found.update(leaves(resource["id"].split("/", 3)[3] + " ", resource))
    if moment in ROUNDS:
        state = normalised(folder / f"{tool}-{moment}-state.json", names)
        for resource in state["values"]["root_module"]["resources"]:
            values = resource["values"]
            # Our data sources have all of their resource's attributes, and azurerm's have fewer.
            if resource["mode"] == "data":
                values = within(type_of(data_sources(folder)[resource["type"]]["block"]), values)
            found.update(leaves(f"state {resource['address']} ", values))
        for name, output in state["values"]["outputs"].items():
            found.update(leaves(f"output {name} ", output["value"]))
    return {place.replace(" .", " ", 1): value for place, value in found.items()}


def differences(moment: str, ours: Leaves, theirs: Leaves) -> Iterator[Difference]:
    for place in sorted(ours.keys() | theirs.keys()):
        if ours.get(place) != theirs.get(place):
            yield Difference(moment, place, ours.get(place), theirs.get(place))


def main(folder: Path) -> int:
    listed = tomllib.loads(Path(__file__).with_name("differences.toml").read_text())
    rules = [(entry, place) for entry in listed["difference"] for place in entry["places"]]
    every = []
    for moment in (*ROUNDS, "destroyed"):
        ours, theirs = observe(folder, "hullform", moment), observe(folder, "tofu", moment)
        found = list(differences(moment, ours, theirs))
        print(f"{moment}: {len(ours.keys() | theirs.keys())} values, {len(found)} differ")
        every += found

    left = observe(folder, "hullform", "destroyed").keys() - observe(folder, "hullform", "given")
    problems = [f"left after destroy: {it}" for it in sorted(left) if "resourcegroups/" in it]
    problems += [str(it) for it in every if not any(it.fits(*rule) for rule in rules)]
    unused = (rule for rule in rules if not any(it.fits(*rule) for it in every))
    problems += [f"listed, but no difference: {place}" for _, place in unused]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
