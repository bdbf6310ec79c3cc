"""Runs the benchmarks. scripts/benchmark starts it, in an empty folder and a new namespace."""

import argparse
import socket
import subprocess
import sys

import against_apis
import against_clock
import against_peers
import at_scale

BENCHMARKS = {
    "core": against_peers.core,
    "scale": at_scale.scale,
    "kubernetes": against_apis.kubernetes,
    "releases": against_apis.releases,
    "path": against_clock.critical_paths,
    "example": against_clock.example,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark")
    parser.add_argument("--runs", type=int, default=3, help="how many times each benchmark is repeated")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {min(unknown)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("this runs only through scripts/benchmark")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for name in arguments.names or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        BENCHMARKS[name](arguments.runs)


if __name__ == "__main__":
    main()
