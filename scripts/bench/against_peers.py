"""The engine alone, against OpenTofu's and Terraform's."""

import shutil
from collections import defaultdict
from typing import Any

import workloads
from measure import Cost, Folder, brief, median, require, table

INSTANCES = 3000
PEERS = {"tofu": "OpenTofu", "terraform": "Terraform"}
# A machine's speed wanders, and a short run sees only a moment of what a long one averages.
ROUND = ["hullform", "tofu", "hullform", "terraform", "hullform"]
PLAN = "plan -no-color"
APPLY = "apply -no-color -auto-approve"
EMPTY_PLAN = "plan -no-color -detailed-exitcode"
WORK = {PLAN: "First plan", APPLY: "Apply", EMPTY_PLAN: "Plan, no changes"}
# Only the faster peer counts, so Terraform's apply is ended at this multiple of OpenTofu's.
PATIENCE = 2


def core(runs: int) -> None:
    costs: dict[tuple[str, str], list[Cost]] = defaultdict(list)
    for run in range(runs):
        folders: dict[str, Folder] = {}
        for tool in ROUND:
            folder = folders[tool] = Folder(f"core-{tool}", {"main.tf": workloads.core(INSTANCES)})
            costs[PLAN, tool].append(folder.time(f"{tool} {PLAN}", f"{INSTANCES} to add"))
            limit = PATIENCE * costs[APPLY, "tofu"][-1].seconds if tool == "terraform" else 3600
            if cost := folder.time_within(limit, f"{tool} {APPLY}", f"{INSTANCES} added"):
                costs[APPLY, tool].append(cost)
            else:
                shutil.copy(folders["tofu"].path / "terraform.tfstate", folder.path)
            costs[EMPTY_PLAN, tool].append(folder.time(f"{tool} {EMPTY_PLAN}", "No changes"))
        if run == 0:
            ours, theirs = (objects(folders[tool], tool) for tool in ["hullform", "tofu"])
            require(len(ours) == INSTANCES and ours == theirs, "the states differ")

    rows = []
    for work, name in WORK.items():
        ours_cost = median(costs[work, "hullform"])
        finished = {tool: median(costs[work, tool]) for tool in PEERS if costs[work, tool]}
        ended = f"ended at {brief(PATIENCE * finished['tofu'].seconds)} s"
        faster = min(cost.seconds for cost in finished.values()) / ours_cost.seconds
        smaller = min(cost.megabytes for cost in finished.values()) / ours_cost.megabytes
        peers = [finished.get(tool, ended) for tool in PEERS]
        rows.append([name, ours_cost, *peers, f"{faster:.0f}x", f"1/{smaller:.1f}"])
    table(["Work", "Hullform", *PEERS.values(), "Speed", "Memory"], *rows)


def objects(folder: Folder, tool: str) -> dict[str, Any]:
    """Each object's `output`, with addresses in place of the random IDs."""
    resources = folder.json(f"{tool} show -json")["values"]["root_module"]["resources"]
    address_of = {it["values"]["id"]: it["address"] for it in resources}
    outputs = {it["address"]: it["values"]["output"] for it in resources}
    return {
        address: {**output, "parents": [address_of[parent] for parent in output["parents"]]}
        for address, output in outputs.items()
    }
