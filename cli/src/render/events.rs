//! The lines of `plan -json` and `apply -json`. They follow Terraform's machine-readable output.

use std::collections::BTreeMap;
use std::time::Duration;

use anstream::adapter::strip_str;
use hullform_core::Outcome;
use hullform_lang::Sources;
use hullform_model::plan::{Action, Goal, Plan, Task};
use hullform_model::{Diagnostic, InstanceKey, Json, ObjectAddress, Value};
use serde_json::json;

use super::summary::{Counts, Summary};
use super::{diagnostic, plan as text};

#[derive(Clone, Copy)]
pub(super) enum Moment {
    Start,
    Progress,
    Output,
    End(Outcome),
}

fn event(kind: &str, level: &str, message: &str, mut members: Json) -> Json {
    members["@level"] = level.into();
    members["@message"] = strip_str(message).to_string().into();
    members["@module"] = "hullform.ui".into();
    members["@timestamp"] = format!("{:.6}", jiff::Timestamp::now()).into();
    members["type"] = kind.into();
    members
}

pub(crate) fn version() -> Json {
    let version = env!("CARGO_PKG_VERSION");
    event(
        "version",
        "info",
        &format!("Hullform {version}"),
        json!({"hullform": version, "ui": "1.2"}),
    )
}

pub(crate) fn diagnostic(problem: &Diagnostic, sources: &Sources) -> Json {
    let problem = &sources.secrets.scrubbed(problem.clone());
    let level = if problem.is_error() { "error" } else { "warn" };
    let members = json!({"diagnostic": diagnostic::one_as_json(problem, sources)});
    event("diagnostic", level, &diagnostic::title(problem), members)
}

pub(crate) fn plan(plan: &Plan) -> Vec<Json> {
    let drifted = plan.drift.iter().map(|found| {
        let action = if found.after.is_some() { "update" } else { "delete" };
        let members = json!({"change": {"resource": resource(&found.address), "action": action}});
        event("resource_drift", "info", &format!("{}: drifted", found.address), members)
    });
    let planned = text::in_order_of_apply(plan).into_iter().map(|position| {
        let change = &plan.changes[position];
        let action = match change.action {
            Action::Create => "create",
            Action::Update => "update",
            Action::Replace => "replace",
            Action::Delete => "delete",
            Action::Forget => "remove",
            Action::Read => "read",
            Action::Keep if change.import_id.is_some() => "import",
            Action::Keep => "move",
        };
        let members = json!({"change": {"resource": resource(&change.address), "action": action}});
        event("planned_change", "info", &format!("{}: plan to {action}", change.address), members)
    });
    let members = json!({"changes": counts(&Counts::planned(plan), "plan")});
    let total = event("change_summary", "info", &text::headline(plan), members);
    drifted.chain(planned).chain([total]).collect()
}

pub(super) fn step(
    plan: &Plan,
    step: usize,
    moment: Moment,
    message: &str,
    took: Option<Duration>,
) -> Json {
    let kind = match moment {
        Moment::Start => "apply_start",
        Moment::Progress => "apply_progress",
        Moment::Output => "provision_progress",
        Moment::End(Outcome::Done | Outcome::Unneeded) => "apply_complete",
        Moment::End(Outcome::Failed) => "apply_errored",
        Moment::End(Outcome::Skipped) => "apply_skipped",
        Moment::End(Outcome::Unfinished) => "apply_unfinished",
    };
    event(kind, "info", message, json!({"hook": hook(plan, step, took)}))
}

pub(crate) fn summary(summary: &Summary<'_>) -> Json {
    let plan = summary.plan;
    let operation = if plan.goal == Goal::Destroy { "destroy" } else { "apply" };
    let steps =
        |outcome| summary.steps(outcome).map(|step| hook(plan, step, None)).collect::<Json>();
    let failed = summary.steps(Outcome::Failed).map(|step| {
        let mut hook = hook(plan, step, summary.timeline.took(step));
        hook["reason"] = summary.reason(step).into();
        hook
    });
    let path = summary.timeline.critical_path(plan);
    let members = json!({
        "changes": counts(&summary.done(), operation),
        "hullform": {
            "complete": !summary.has_errors(),
            "failed": failed.collect::<Json>(),
            "unfinished": steps(Outcome::Unfinished),
            "skipped": steps(Outcome::Skipped),
            "elapsed_seconds": seconds(summary.timeline.length()),
            "critical_path": Json::from_iter(path.iter().map(|(step, took)| hook(plan, *step, Some(*took)))),
        },
    });
    event("change_summary", "info", &summary.headline(), members)
}

pub(crate) fn outputs(outputs: &BTreeMap<String, Value>) -> Json {
    let output = |(name, value): (&String, &Value)| {
        let mut json = json!({"sensitive": value.has_sensitive(), "type": value.ty().to_json()});
        if !value.has_sensitive() {
            json["value"] = value.to_json();
        }
        (name.clone(), json)
    };
    let members = json!({"outputs": outputs.iter().map(output).collect::<Json>()});
    event("outputs", "info", &format!("Outputs: {}", outputs.len()), members)
}

fn hook(plan: &Plan, step: usize, took: Option<Duration>) -> Json {
    let Some(work) = &plan.steps[step].work else { return json!({}) };
    let action = match work.task {
        Task::Create => "create",
        Task::Update => "update",
        Task::Delete => "delete",
        Task::Forget => "remove",
        Task::Read => "read",
        Task::Verify => "noop",
    };
    let mut hook =
        json!({"resource": resource(&plan.changes[work.change].address), "action": action});
    work.phase.iter().for_each(|phase| hook["phase"] = phase.name.as_str().into());
    took.into_iter().for_each(|took| hook["elapsed_seconds"] = seconds(took).into());
    hook
}

fn resource(address: &ObjectAddress) -> Json {
    let (instance, block) = (&address.instance, &address.instance.block);
    let key = match &instance.key {
        InstanceKey::None => Json::Null,
        InstanceKey::Index(index) => json!(index),
        InstanceKey::Name(name) => json!(name),
    };
    json!({
        "addr": instance.to_string(),
        "module": block.module.to_string(),
        "resource": format!("{}{}", block.resource, instance.key),
        "resource_type": block.resource.type_name,
        "resource_name": block.resource.name,
        "resource_key": key,
    })
}

fn counts(counts: &Counts, operation: &str) -> Json {
    let Counts { imported, added, changed, destroyed, forgotten } = counts;
    json!({
        "add": added, "change": changed, "remove": destroyed, "import": imported,
        "forget": forgotten, "operation": operation,
    })
}

fn seconds(duration: Duration) -> f64 {
    duration.as_millis() as f64 / 1000.0
}
