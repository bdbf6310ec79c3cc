//! A pod's fate as its status, and back.

use serde_json::{Value, json};

use super::{Fate, command};
use crate::json::{Json, now};

/// The fate of a pod that has not ended.
pub(super) fn reported(pod: &Value) -> Option<Fate> {
    let state = |list: &str| &pod["status"][list][0]["state"];
    let (initializer, main) =
        (&state("initContainerStatuses")["terminated"], state("containerStatuses"));
    if initializer["exitCode"] == 1 {
        return Some(Fate::Stalls(initializer["message"].text().to_owned()));
    }
    match main["waiting"]["reason"].text() {
        "CrashLoopBackOff" => Some(Fate::Crashes(main["waiting"]["message"].text().to_owned())),
        _ => main["running"].is_object().then_some(Fate::Runs),
    }
}

pub(super) fn of(pod: &Value, fate: &Fate) -> Value {
    let containers = pod["spec"]["containers"].items();
    let (phase, ready, reason) = match fate {
        Fate::Runs => ("Running", "True", ""),
        Fate::Ends if containers.iter().any(|it| command::run(it).code != 0) => {
            ("Failed", "False", "PodFailed")
        }
        Fate::Ends => ("Succeeded", "False", "PodCompleted"),
        Fate::Crashes(_) => ("Running", "False", "ContainersNotReady"),
        Fate::Stalls(_) => ("Pending", "False", "ContainersNotReady"),
    };
    let conditions = [
        ("PodScheduled", "True", ""),
        ("Initialized", if phase == "Pending" { "False" } else { "True" }, ""),
        ("ContainersReady", ready, reason),
        ("Ready", ready, reason),
    ]
    .map(|(kind, status, reason)| {
        json!({"type": kind, "status": status, "reason": reason, "lastTransitionTime": now()})
    });
    let restarts =
        pod["status"]["containerStatuses"][0]["restartCount"].as_u64().unwrap_or_default();
    let containers = containers.iter().map(|container| main(container, fate, restarts));
    let initializers = pod["spec"]["initContainers"].items().iter().map(|container| {
        let state = match fate {
            Fate::Stalls(message) => ended(1, message),
            Fate::Runs | Fate::Crashes(_) if container["restartPolicy"] == "Always" => running(),
            _ => ended(0, ""),
        };
        status(container, &state, &json!({}), 0)
    });
    json!({
        "phase": phase,
        "startTime": pod["status"]["startTime"].as_str().map_or_else(now, str::to_owned),
        "conditions": conditions,
        "containerStatuses": containers.collect::<Vec<_>>(),
        "initContainerStatuses": initializers.collect::<Vec<_>>(),
    })
}

fn main(container: &Value, fate: &Fate, restarts: u64) -> Value {
    let state = match fate {
        Fate::Runs => running(),
        Fate::Ends => {
            let exit = command::run(container);
            let falls_back = container["terminationMessagePolicy"] == "FallbackToLogsOnError";
            ended(exit.code, if falls_back && exit.code != 0 { &exit.output } else { "" })
        }
        Fate::Stalls(_) => json!({"waiting": {"reason": "PodInitializing"}}),
        Fate::Crashes(message) => {
            let waiting = json!({"waiting": {"reason": "CrashLoopBackOff", "message": message}});
            return status(container, &waiting, &ended(1, message), restarts + 1);
        }
    };
    status(container, &state, &json!({}), restarts)
}

fn running() -> Value {
    json!({"running": {"startedAt": now()}})
}

fn ended(code: u8, message: &str) -> Value {
    json!({"terminated": {
        "exitCode": code,
        "reason": if code == 0 { "Completed" } else { "Error" },
        "message": message,
        "startedAt": now(),
        "finishedAt": now(),
    }})
}

fn status(container: &Value, state: &Value, last_state: &Value, restarts: u64) -> Value {
    json!({
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "ready": state["running"].is_object(),
        "started": state["running"].is_object(),
        "restartCount": restarts,
        "state": state,
        "lastState": last_state,
    })
}
