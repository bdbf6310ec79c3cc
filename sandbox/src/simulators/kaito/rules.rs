//! What KAITO's webhook demands of a Workspace.

use serde_json::Value;

use super::{IMAGE_FAMILY, Mode, image_family, node_class};
use crate::json::{Json, at};
use crate::simulators::object::Object;

const IMMUTABLE: [&str; 8] = [
    "resource.instanceType",
    "resource.count",
    "resource.labelSelector",
    "resource.partition",
    "inference.preset",
    "tuning.preset",
    "tuning.method",
    "tuning.input.name",
];

/// These may change inside, but not come or go.
const FIXED_PRESENCE: [&str; 3] = ["inference", "inference.template", "tuning"];

/// Everything wrong with a Workspace. `old` is null when it is being created.
pub(super) fn problems(new: &Value, old: &Value, mode: &Mode) -> Vec<String> {
    let mut rules = annotations(new);
    if let Mode::Karpenter { classes } = mode {
        let rule = "kaito.sh/node-class-name must name one of the controller's node classes";
        rules.push((node_class(new, classes).is_some(), rule));
    }
    if old.is_null() {
        rules.extend(shape(new));
        rules.extend(resource(&new["resource"], mode));
        if new["tuning"].is_object() {
            rules.extend(tuning(new));
        }
    }
    let broken = rules.into_iter().filter(|(holds, _)| !holds).map(|(_, rule)| rule.to_owned());

    let changed = IMMUTABLE.into_iter().filter(|path| at(new, path) != at(old, path));
    let toggled =
        FIXED_PRESENCE.into_iter().filter(|it| at(new, it).is_null() != at(old, it).is_null());
    let frozen = changed.chain(toggled).filter(|_| !old.is_null());
    broken.chain(frozen.map(|path| format!("field is immutable: {path}"))).collect()
}

/// Whether it holds, and what it demands.
type Rule = (bool, &'static str);

fn annotations(workspace: &Value) -> Vec<Rule> {
    let annotation = |key: &str| workspace["metadata"]["annotations"][key].as_str();
    vec![
        (
            annotation(IMAGE_FAMILY).is_none_or(|family| image_family(family).is_some()),
            "kaito.sh/node-image-family must be ubuntu or azurelinux",
        ),
        (
            annotation("kaito.sh/performance-mode")
                .is_none_or(|mode| matches!(mode, "balanced" | "interactivity" | "throughput")),
            "kaito.sh/performance-mode must be balanced, interactivity or throughput",
        ),
    ]
}

fn shape(workspace: &Value) -> Vec<Rule> {
    let (name, inference) = (workspace.name(), &workspace["inference"]);
    let adapters = inference["adapters"].items();
    let unique = |adapter: &Value| {
        adapters.iter().filter(|it| it["source"]["name"] == adapter["source"]["name"]).count() == 1
    };
    vec![
        (name.len() <= 63 && !name.contains('.'), "metadata.name must be a DNS label"),
        (
            given(workspace, &["inference", "tuning"]) == 1,
            "set exactly one of inference and tuning",
        ),
        (
            inference.is_null() || given(inference, &["preset", "template"]) == 1,
            "set exactly one of inference.preset and inference.template",
        ),
        (
            adapters.len() <= 10 && adapters.iter().all(unique),
            "inference.adapters takes at most 10 adapters, with different names",
        ),
    ]
}

fn resource(resource: &Value, mode: &Mode) -> Vec<Rule> {
    let size = resource["instanceType"].text().to_lowercase();
    let selector = &resource["labelSelector"];
    let plain = |it: &Value| it["operator"] == "In" && it["values"].items().len() == 1;
    let mut rules = vec![(
        selector.is_object() && selector["matchExpressions"].items().iter().all(plain),
        "resource.labelSelector is required, and must amount to plain labels",
    )];
    if mode.provisions() {
        rules.push((
            size.starts_with("standard_n") || size.starts_with("standard_d"),
            "resource.instanceType must be an Azure size of the N or D series",
        ));
        rules.push((
            resource["partition"].is_null(),
            "resource.partition is for your own nodes only",
        ));
    } else {
        rules.push((size.is_empty(), "resource.instanceType must be empty with your own nodes"));
    }
    rules
}

fn tuning(workspace: &Value) -> Vec<Rule> {
    let (tuning, output) = (&workspace["tuning"], &workspace["tuning"]["output"]);
    vec![
        (
            matches!(&*tuning["method"].text().to_lowercase(), "lora" | "qlora"),
            "tuning.method must be lora or qlora",
        ),
        (tuning["preset"].is_object(), "tuning.preset is required"),
        (workspace["resource"]["count"].as_i64() <= Some(1), "tuning runs on one node"),
        (
            given(&tuning["input"], &["urls", "image", "volumeSource"]) == 1,
            "tuning.input needs exactly one of urls, image and volumeSource",
        ),
        (
            given(output, &["image", "volumeSource"]) == 1
                && given(output, &["image", "imagePushSecret"]) != 1,
            "tuning.output needs either an image with its imagePushSecret, or a volumeSource",
        ),
    ]
}

fn given(object: &Value, fields: &[&str]) -> usize {
    fields.iter().filter(|field| !object[field].is_null()).count()
}
