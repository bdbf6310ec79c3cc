"""Kubernetes objects and releases, on a real API server."""

import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import workloads
from against_peers import APPLY, EMPTY_PLAN
from measure import Cost, Folder, brief, median, require, sandbox, table

KUBECTL_APPLY = "kubectl apply --server-side -f objects.json"
KUBECTL_GET = "kubectl get configmaps -l app=bench -o json"
RELEASES = 20


@contextmanager
def cluster() -> Iterator[dict[str, str]]:
    """A new cluster, as the variables that lead to it. Hullform's own runs are no rehearsals."""
    with sandbox() as env:
        folder = Folder("cluster", {"main.tf": workloads.CLUSTER}, env)
        folder.run(f"hullform {APPLY}")
        kubeconfig = folder.path / "kubeconfig"
        kubeconfig.write_text(folder.run("hullform kubeconfig azurerm_kubernetes_cluster.main"))
        path = str(kubeconfig)
        yield {"PATH": env["PATH"], "KUBECONFIG": path, "TF_VAR_config_path": path}


def kubernetes(runs: int) -> None:
    rows = []
    with cluster() as env:
        for count in [200, 2000]:
            costs: dict[str, list[Cost]] = defaultdict(list)
            for run in range(runs):
                for work, cost in round_of_config_maps(count, f"n{count}-{run}", env).items():
                    costs[work].append(cost)
            for work, peer in [
                ("Plan and apply", KUBECTL_APPLY),
                ("Apply of a saved plan", KUBECTL_APPLY),
                ("Plan, no changes", KUBECTL_GET),
                ("Drift", KUBECTL_GET),
            ]:
                ours, theirs = median(costs[work]).seconds, median(costs[peer]).seconds
                times = [f"{brief(ours)} s", f"{brief(theirs)} s", f"{ours / theirs:.2f}x"]
                rows.append([f"{count:,}", work, *times])
    table(["Objects", "Work", "Hullform", "kubectl", "Ratio"], *rows)


def round_of_config_maps(count: int, name: str, env: dict[str, str]) -> dict[str, Cost]:
    files = {
        "main.tf": workloads.config_maps(count),
        "objects.json": workloads.config_maps_for_kubectl(count),
    }

    def in_new_namespace(namespace: str) -> Folder:
        folder = Folder(namespace, files, {**env, "TF_VAR_namespace": namespace})
        folder.run(f"kubectl create namespace {namespace}")
        return folder

    def held_in(folder: Folder) -> Any:
        items = folder.json(f"{KUBECTL_GET} -n {folder.path.name}")["items"]
        return {it["metadata"]["name"]: it["data"] for it in items}

    theirs, ours, saved = (in_new_namespace(f"{name}-{it}") for it in ["kubectl", "ours", "saved"])
    saved.run("hullform plan -out=plan")
    costs = {
        KUBECTL_APPLY: theirs.time(f"{KUBECTL_APPLY} -n {theirs.path.name}"),
        "Plan and apply": ours.time(f"hullform {APPLY}", f"{count} added"),
        "Apply of a saved plan": saved.time("hullform apply plan", f"{count} added"),
        KUBECTL_GET: theirs.time(f"{KUBECTL_GET} -n {theirs.path.name}"),
        "Plan, no changes": ours.time(f"hullform {EMPTY_PLAN}", "No changes"),
        "Drift": ours.time("hullform drift", "No drift"),
    }
    made = held_in(theirs)
    require(len(made) == count and made == held_in(ours) == held_in(saved), "the objects differ")
    return costs


def releases(runs: int) -> None:
    with cluster() as env:
        helm = shutil.which("helm", path=env["PATH"]) or "helm"
        log = Path("helm-runs").absolute()
        counter = f'#!/bin/sh\necho >>{shlex.quote(str(log))}\nexec {shlex.quote(helm)} "$@"\n'
        folder = Folder("releases", {**workloads.releases(RELEASES), "bin/helm": counter}, env)
        (folder.path / "bin/helm").chmod(0o755)
        folder.env["PATH"] = f"{folder.path / 'bin'}:{env['PATH']}"
        rows = []
        for name, command, says, times in [
            ("Apply", APPLY, f"{RELEASES} added", 1),
            ("Plan, no changes", EMPTY_PLAN, "No changes", runs),
            ("Drift", "drift", "No drift", runs),
        ]:
            log.write_text("")
            cost = median([folder.time(f"hullform {command}", says) for _ in range(times)])
            rows.append([name, f"{brief(cost.seconds)} s", len(log.read_text())])
    table([f"{RELEASES} releases", "Time", "helm processes"], *rows)
