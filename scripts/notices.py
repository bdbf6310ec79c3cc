"""Prints the licences of the crates in `cargo metadata`, which it reads from standard input."""

import json
import sys
from pathlib import Path


def main() -> None:
    holders: dict[bytes, list[str]] = {}
    for package in json.load(sys.stdin.buffer)["packages"]:
        if package["source"] is None:
            continue
        found = sorted(Path(package["manifest_path"]).parent.iterdir())
        starts = ("LICEN", "COPYING", "NOTICE")
        files = [it for it in found if it.is_file() and it.name.upper().startswith(starts)]
        # A crate with no such file is listed under the name of its licence.
        for text in [file.read_bytes() for file in files] or [package["license"].encode()]:
            holders.setdefault(text, []).append(f"{package['name']} {package['version']}")
    for text, crates in holders.items():
        sys.stdout.buffer.write(f"==== {', '.join(crates)}\n\n".encode() + text + b"\n\n")


if __name__ == "__main__":
    main()
