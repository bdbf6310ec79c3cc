"""Reads `cargo metadata` from standard input. See scripts/check-dependencies."""

import json
import operator
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Package = dict[str, Any]

# What each crate may use of ours, outside its tests. docs/architecture.md has the reasons.
MAY_USE = {
    "model": "",
    "functions": "model",
    "lang": "model functions",
    "core": "model functions lang",
    "net": "model",
    "schemas": "model",
    "state": "model net",
    "builtin": "model",
    "crd": "model",
    "azure": "model net schemas",
    "kubernetes": "model net crd",
    "helm": "model net crd kubernetes",
    "platforms": "model schemas crd kubernetes",
    "sandbox": "",
}
OPENS_NO_SOCKET = {"model", "functions", "lang", "core", "schemas", "builtin", "crd"}
CLIENTS = {"reqwest", "kube", "hyper", "azure_core"}
# These are named only to choose a feature of another crate's dependency.
UNUSED_BY_NAME = {"k8s-openapi", "syn"}
LICENCES = {
    *("0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0"),
    *("CDLA-Permissive-2.0", "ISC", "MIT", "MIT-0", "Unicode-3.0", "Unlicense", "Zlib"),
}
COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}


def wrong_directions(package: Package) -> Iterator[str]:
    name = package["name"].removeprefix("hullform-")
    for used in (it["name"] for it in package["dependencies"] if it["kind"] != "dev"):
        is_ours = used.startswith("hullform-") and name != "hullform"
        is_allowed = used.removeprefix("hullform-") in MAY_USE.get(name, "").split()
        if (is_ours and not is_allowed) or (name in OPENS_NO_SOCKET and used in CLIENTS):
            yield f"{package['name']} may not depend on {used}"


def unused(package: Package, libraries: dict[str, str]) -> Iterator[str]:
    folders = {Path(target["src_path"]).parent for target in package["targets"]}
    code = "".join(file.read_text() for folder in folders for file in folder.rglob("*.rs"))
    for dependency in package["dependencies"]:
        name = (dependency["rename"] or libraries[dependency["name"]]).replace("-", "_")
        is_named = re.search(rf"\b{name}(::|;| as )", code)
        if not is_named and dependency["name"] not in UNUSED_BY_NAME:
            yield f"{package['name']} does not use {dependency['name']}"


def is_permissive(expression: str) -> bool:
    """Whether an SPDX expression can be met with our licences alone."""
    while group := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(group[0], "MIT" if is_permissive(group[1]) else "?")
    choices = (choice.split(" AND ") for choice in re.split(" OR |/", expression))
    return any(all(it.split(" WITH ")[0].strip() in LICENCES for it in c) for c in choices)


def numbers(version: str) -> list[int]:
    return [int(part) for part in re.split("[-+]", version)[0].split(".")]


def meets(version: str, requirement: str) -> bool:
    """As Cargo reads a requirement, but a pre-release counts as its release."""
    for clause in requirement.split(","):
        sign, text = re.findall(r"([<>=^~]*)\s*(\d\S*)", clause)[0]
        bound = numbers(text)
        actual = numbers(version)[: len(bound)]
        fixed = 2 if sign == "~" else next((n + 1 for n, it in enumerate(bound) if it), len(bound))
        is_compatible = actual >= bound and actual[:fixed] == bound[:fixed]
        if not (COMPARISONS[sign](actual, bound) if sign in COMPARISONS else is_compatible):
            return False
    return True


def advisories(package: Package, database: Path) -> Iterator[str]:
    for file in sorted((database / "crates" / package["name"]).glob("*.md")):
        header = tomllib.loads(file.read_text().split("```")[1].removeprefix("toml"))
        versions, advisory = header["versions"], header["advisory"]
        safe = versions.get("patched", []) + versions.get("unaffected", [])
        if "withdrawn" in advisory or any(meets(package["version"], it) for it in safe):
            continue
        finding = f"{package['name']} {package['version']}: {advisory['id']}"
        if advisory.get("informational") == "unmaintained":
            print(f"Unmaintained: {finding}")
        else:
            yield finding


def main() -> int:
    packages = json.load(sys.stdin)["packages"]
    libraries = {it["name"]: it["targets"][0]["name"] for it in packages}
    databases = [Path(argument) for argument in sys.argv[1:]]
    problems = [f"{it} is no advisory-db" for it in databases if not (it / "crates").is_dir()]
    for package in packages:
        if package["source"] is None:
            problems += [*wrong_directions(package), *unused(package, libraries)]
        elif not is_permissive(package["license"] or ""):
            problems.append(f"{package['name']} has the licence {package['license']}")
        problems += [found for it in databases for found in advisories(package, it)]
    skipped = "" if databases else "; advisories were not checked"
    print(*problems, f"{len(packages)} crates, {len(problems)} problems{skipped}.", sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
