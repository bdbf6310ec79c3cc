//! The rules of an OpenShiftAzureNodeClass. Its CRD is in a cluster that a first plan cannot see.

use std::time::Duration;

use hullform_kubernetes::compare::whole_quantity;
use hullform_kubernetes::readiness::{Readiness, condition};
use hullform_kubernetes::{KindRules, field_path};
use hullform_model::{Diagnostic, Diagnostics, Json, Value};

use super::explained;
use crate::manifest::{Manifest, inverted_image_gc, outside, unlisted};
use crate::rules::{OPENSHIFT_DEFAULT_CLASS, OPENSHIFT_NODE_CLASS as RULE};

const MOST_TAGS: usize = 47;
const ENCRYPTION: &str = "spec.security.encryption.hostEncryption";

pub(super) struct NodeClass;

impl KindRules for NodeClass {
    fn validate(&self, class: &Value) -> Diagnostics {
        let encryption = class.text(ENCRYPTION).map(|word| (field_path(ENCRYPTION), word));
        let problems = [
            takes_the_default(class),
            outside(RULE, class, "spec.osDiskSizeGiB", 30..=2048),
            outside(RULE, class, "spec.kubelet.maxPods", 10..=250),
            inverted_image_gc(RULE, class),
            encryption
                .and_then(|word| unlisted(RULE, "host encryption", word, &["Enabled", "Disabled"])),
        ];
        let problems =
            problems.into_iter().flatten().chain(flaws(class)).chain(empty_objects(class));
        problems.chain(tags(class)).chain(evictions(class)).collect()
    }

    fn is_held_by_its_users(&self) -> bool {
        true
    }

    /// Its nodes may have to drain first.
    fn timeout(&self) -> Duration {
        Duration::from_secs(30 * 60)
    }

    fn readiness(&self, live: &Json) -> Readiness {
        explained(live, condition(live, "Ready", "True"), &["VersionResolved"])
    }
}

fn takes_the_default(class: &Value) -> Option<Diagnostic> {
    class.name().filter(|name| *name == "default")?;
    let fix = "choose another name, or name `default` in a NodePool without declaring it";
    let error = OPENSHIFT_DEFAULT_CLASS.error(
        field_path("metadata.name"),
        "the node class `default` belongs to the platform",
        fix,
    );
    Some(
        error.detail(
            "The platform reverts any change to it, and makes it again when it is deleted.",
        ),
    )
}

fn flaws(class: &Value) -> impl Iterator<Item = Diagnostic> {
    let pods = class.count("spec.kubelet.podsPerCore").zip(class.count("spec.kubelet.maxPods"));
    let is_version = |text: &str| {
        let numbers: Vec<_> =
            text.split(['-', '+']).next().unwrap_or_default().split('.').collect();
        numbers.len() == 3 && numbers.iter().all(|number| number.parse::<u32>().is_ok())
    };
    let flaws = [
        (
            pods.is_some_and(|(per_core, most)| per_core > most),
            "spec.kubelet.podsPerCore",
            "`podsPerCore` is above `maxPods`",
            "lower it",
        ),
        (
            class.text("spec.version").is_some_and(|text| !is_version(text)),
            "spec.version",
            "the version is not a whole semantic version",
            "write it like `4.20.1`, or leave it out to follow the control plane",
        ),
        (
            class
                .text("spec.vnetSubnetID")
                .is_some_and(|id| id.len() > 355 || id.split('/').nth(9) != Some("subnets")),
            "spec.vnetSubnetID",
            "this is no subnet's ID of at most 355 characters",
            "give the whole Azure ID of a subnet in the cluster's network",
        ),
    ];
    flaws
        .into_iter()
        .filter(|(applies, ..)| *applies)
        .map(|(_, field, summary, fix)| RULE.error(field_path(field), summary, fix))
}

fn empty_objects(class: &Value) -> impl Iterator<Item = Diagnostic> {
    let fields = ["spec", "spec.kubelet", "spec.security", "spec.security.encryption", "spec.tags"];
    let empty = fields
        .into_iter()
        .filter(|field| class.field(field).entries().is_some_and(|it| it.is_empty()));
    empty.map(|field| {
        RULE.error(
            field_path(field),
            format!("`{field}` may be absent, but not empty"),
            "leave it out, or set it to null",
        )
    })
}

fn tags(class: &Value) -> Vec<Diagnostic> {
    let Some(tags) = class.field("spec.tags").entries() else { return Vec::new() };
    let flaw = |(key, value): (&String, &Value)| {
        let lower = key.to_lowercase();
        let is_reserved = lower == "compute.aks.billing"
            || ["karpenter.sh_", "karpenter.azure.com_"].iter().any(|it| lower.starts_with(it));
        let fix = if is_reserved {
            "choose another key: the platform sets this one"
        } else if !(1..=512).contains(&key.chars().count())
            || key.contains(['<', '>', '%', '&', '\\', '?', '/'])
        {
            "use a key of 1 to 512 characters, with none of < > % & \\ ? /"
        } else {
            value
                .as_str()
                .filter(|text| text.chars().count() > 256)
                .map(|_| "shorten its value to 256 characters")?
        };
        Some(RULE.error(
            field_path("spec.tags").key(key),
            format!("the tag `{key}` is not allowed"),
            fix,
        ))
    };
    let excess = (tags.len() > MOST_TAGS).then(|| {
        RULE.error(
            field_path("spec.tags"),
            format!("there are {} tags", tags.len()),
            format!("keep at most {MOST_TAGS}"),
        )
    });
    tags.iter().filter_map(flaw).chain(excess).collect()
}

fn evictions(class: &Value) -> Vec<Diagnostic> {
    let kubelet = class.field("spec.kubelet");
    let signals = |map: &str| kubelet.get(map).entries().into_iter().flat_map(|it| it.keys());
    let path = |map: &str, signal: &str| field_path("spec.kubelet").key(map).key(signal);
    let mut problems = Vec::new();
    for (one, other) in
        [("evictionSoft", "evictionSoftGracePeriod"), ("evictionSoftGracePeriod", "evictionSoft")]
    {
        for signal in signals(one).filter(|signal| kubelet.get(other).get(signal).is_null()) {
            problems.push(RULE.error(
                path(one, signal),
                format!("`{signal}` is in `{one}` alone"),
                format!("add it to `{other}` too"),
            ));
        }
    }
    for signal in signals("evictionSoft") {
        let [soft, hard] = ["evictionSoft", "evictionHard"]
            .map(|map| kubelet.get(map).get(signal).as_str().and_then(threshold));
        if soft.zip(hard).is_some_and(|(soft, hard)| soft.0 == hard.0 && soft.1 < hard.1) {
            let summary = format!("the soft threshold of `{signal}` is below the hard one");
            problems.push(RULE.error(
                path("evictionSoft", signal),
                summary,
                "raise it, so that it is met first",
            ));
        }
    }
    problems
}

/// Whether it is a percentage, and its size.
fn threshold(text: &str) -> Option<(bool, f64)> {
    match text.strip_suffix('%') {
        Some(percent) => Some((true, percent.parse().ok()?)),
        None => Some((false, whole_quantity(&text.into())? as f64)),
    }
}
