//! `kubernetes_smoke_test`: a pod that must run to success.

use hullform_model::provider::ApplyRequest;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, Json, Path, Type, Value};
use serde_json::json;

use super::log;
use super::wait::Wait;
use crate::field::set_at;
use crate::readiness::{container_statuses, is_terminating, pod_trouble};
use crate::{ApplyOptions, MANAGER, field_path};

/// Holds the address of the smoke test that made the pod.
const OWNER: &str = "hullform/smoke-test";

pub(super) fn block() -> Block {
    Block::new()
        .attribute("pod_spec", Attribute::required(Type::Dynamic))
        .attribute("log", Attribute::computed(Type::String))
        .attribute("node", Attribute::computed(Type::String))
}

pub(super) fn validate(config: &Value) -> Diagnostics {
    let spec = config.get("pod_spec");
    let invalid = |field: &str, detail: &str| {
        let path = Path::attribute("pod_spec").key(field);
        Diagnostic::error("invalid `pod_spec`").detail(detail).path(path)
    };
    let mut problems = Diagnostics::new();
    let containers = spec.get("containers");
    let is_container = |item: &Value| item.is_unknown() || item.entries().is_some();
    let are_listed = |all: &[Value]| !all.is_empty() && all.iter().all(is_container);
    if !spec.is_unknown() && !containers.is_unknown() && !containers.items().is_some_and(are_listed)
    {
        problems.push(invalid("containers", "It is a Pod's `spec`, with a list of `containers`."));
    }
    if spec.get("restartPolicy").as_str().is_some_and(|policy| policy != "Never") {
        let detail = "A pod that restarts never fails, so `restartPolicy` can only be \"Never\".";
        problems.push(invalid("restartPolicy", detail));
    }
    problems
}

/// Returns `value` with what the pod found. The pod is deleted however it ends, since one that
/// stayed pending could still make an autoscaler buy a node.
pub(super) async fn run(
    wait: Wait<'_>,
    value: &Value,
    request: ApplyRequest<'_>,
) -> Result<Value, Diagnostic> {
    let address = request.address;
    clear_name(wait, request).await?;
    wait.context.aim_at(wait.cluster.target());
    wait.context.checkpoint(address.to_string().into()).await?;
    let outcome = async {
        start(wait, &manifest(value, address)).await?;
        judge(wait, value).await
    };
    let outcome = outcome.await;
    let deleted = wait.cluster.delete(wait.object).await;
    if outcome.is_err() && deleted.is_ok() {
        wait.context.checkpoint(Json::Null).await?;
    }
    let passed = outcome?;
    deleted?;
    Ok(passed)
}

fn manifest(value: &Value, address: &InstanceAddress) -> Json {
    let mut pod = super::pod(value, value.get("pod_spec").clone()).to_json();
    set_at(&mut pod, &field_path("metadata.annotations"), json!({OWNER: address.to_string()}));
    set_at(&mut pod, &field_path("spec.restartPolicy"), "Never".into());
    for list in ["/spec/initContainers", "/spec/containers"] {
        let containers = pod.pointer_mut(list).and_then(Json::as_array_mut).into_iter().flatten();
        for container in containers.filter_map(Json::as_object_mut) {
            container.entry("terminationMessagePolicy").or_insert("FallbackToLogsOnError".into());
        }
    }
    pod
}

pub(super) fn owner(pod: &Json) -> &Json {
    &pod["metadata"]["annotations"][OWNER]
}

/// Removes the pod of a run that was killed, whose result nobody recorded.
async fn clear_name(wait: Wait<'_>, request: ApplyRequest<'_>) -> Result<(), Diagnostic> {
    while let Some(live) = wait.look().await? {
        if !is_terminating(&live) {
            if *owner(&live) != request.address.to_string() && request.resume != Some(owner(&live))
            {
                return Err(Diagnostic::error("already exists")
                    .detail(format!("{} is in the cluster, and is not this test's.", wait.object))
                    .hint("choose another `name`, or delete that pod")
                    .argument("name"));
            }
            wait.cluster.delete(wait.object).await?;
        }
        wait.because("an earlier pod of this name is being deleted").await?;
    }
    Ok(())
}

async fn start(wait: Wait<'_>, pod: &Json) -> Result<(), Diagnostic> {
    let options = ApplyOptions { manager: MANAGER, force: false, dry_run: false };
    while let Err(error) = wait.cluster.apply(wait.object, pod, options).await {
        // A new namespace gets its default ServiceAccount a moment later.
        if error.has_code(403) && error.to_string().contains("error looking up service account") {
            wait.because(&error.to_string()).await?;
        } else {
            wait.despite(error).await.map_err(|problem| problem.argument("pod_spec"))?;
        }
    }
    Ok(())
}

async fn judge(wait: Wait<'_>, value: &Value) -> Result<Value, Diagnostic> {
    let failed = |detail: String| {
        Diagnostic::error("the smoke test failed")
            .detail(format!("{}: {detail}", wait.object))
            .hint("the next apply runs it again")
    };
    let secrets = value.secrets();
    loop {
        let Some(pod) = wait.look().await? else {
            return Err(failed("it was deleted before it ended".to_owned()));
        };
        let log = || log::of(wait.cluster, wait.object, &pod, &secrets);
        let waited = match pod["status"]["phase"].as_str() {
            Some("Succeeded") => {
                let node = pod["spec"]["nodeName"].as_str().unwrap_or_default();
                return Ok(value.clone().with("log", log().await).with("node", node));
            }
            Some("Failed") => Err(failed(cause_of_failure(&pod))),
            Some("Running") => wait.because("the pod is running").await,
            _ => {
                let trouble = pod_trouble(wait.cluster, &pod).await;
                wait.because(trouble.as_deref().unwrap_or("the pod is starting")).await
            }
        };
        if let Err(mut problem) = waited {
            let log = log().await;
            if !log.is_empty() {
                problem.detail = format!("{}\nIts log:\n{}", problem.detail, log.trim_end());
            }
            return Err(problem);
        }
    }
}

fn cause_of_failure(pod: &Json) -> String {
    let exit = container_statuses(pod).find_map(|container| {
        let end = &container["state"]["terminated"];
        let code = end["exitCode"].as_i64().filter(|code| *code != 0)?;
        let (name, reason) =
            (container["name"].as_str()?, end["reason"].as_str().unwrap_or("Error"));
        Some(format!("container {name} exited with code {code} ({reason})"))
    });
    // The pod's own message tells of an eviction, or of a node that would not admit it.
    let causes = pod["status"]["message"].as_str().map(str::to_owned).into_iter().chain(exit);
    causes.reduce(|all, cause| format!("{all}; {cause}")).unwrap_or_else(|| "it failed".to_owned())
}
