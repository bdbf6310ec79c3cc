//! Whether a model and a VM size suit each other, and how many nodes KAITO will make of them.

use hullform_kubernetes::field_path;
use hullform_model::diagnostic::nearest;
use hullform_model::{Diagnostic, Path, Value};
use hullform_schemas::models::Model;
use hullform_schemas::sizes::{GpuSize, SizeName};

use crate::manifest::Manifest;
use crate::rules::{KAITO_GPU_TOO_OLD, KAITO_MODEL, KAITO_MODEL_FIT, KAITO_SIZE};

/// In tokens, unless the inference configuration sets `max-model-len`.
pub(crate) const DEFAULT_CONTEXT: u64 = 2048;
pub(crate) const SIZE: &str = "resource.instanceType";
const LEAST_CAPABILITY: f64 = 8.0;
const GIB: f64 = (1 << 30) as f64;

/// KAITO 0.12's estimate for vLLM. `None` if it does not know the size, or the context leaves no room.
pub(crate) fn nodes(model: &Model, size: &GpuSize, context: u64) -> Option<u64> {
    let (gpus, memory) = (size.gpus?, size.memory_gib?);
    let cache = context as f64 * model.token_bytes as f64 / GIB / gpus as f64;
    let room = (0.84 * memory - 2.3 - cache) / 1.05;
    (room > 0.0).then(|| ((1.02 * model.weights_gib / room) as u64 + 1).div_ceil(gpus))
}

/// How many nodes the Workspace will get, which for vLLM is not what its `count` says.
pub(crate) fn node_count(workspace: &Value, context: Option<u64>) -> Option<u64> {
    if workspace.has("tuning") {
        Some(1)
    } else if workspace.lacks("inference.preset") || !uses_vllm(workspace)? {
        workspace.count("resource.count").or(workspace.lacks("resource.count").then_some(1))
    } else {
        nodes(model(workspace)?, GpuSize::named(workspace.text(SIZE)?)?, context?)
    }
}

/// `None` while that is not known.
pub(super) fn uses_vllm(workspace: &Value) -> Option<bool> {
    let runtime = workspace.annotation("kaito.sh/runtime");
    (!runtime.is_unknown())
        .then(|| workspace.lacks("tuning") && runtime.as_str() != Some("transformers"))
}

fn preset(workspace: &Value) -> Option<(Path, &str)> {
    let fields = ["inference.preset.name", "tuning.preset.name"];
    fields.into_iter().find_map(|field| Some((field_path(field), workspace.text(field)?)))
}

fn model(workspace: &Value) -> Option<&'static Model> {
    Model::named(preset(workspace)?.1)
}

pub(super) fn check(workspace: &Value) -> impl Iterator<Item = Diagnostic> {
    check_model(workspace).into_iter().chain(check_size(workspace))
}

fn check_model(workspace: &Value) -> Option<Diagnostic> {
    let (path, name) = preset(workspace).filter(|(_, name)| Model::named(name).is_none())?;
    let problem = match name.split_once('/') {
        Some((org, model)) if !org.is_empty() && !model.is_empty() => KAITO_MODEL
            .warning(
                path,
                format!("the model `{name}` is not in Hullform's tables"),
                "check its name on Hugging Face",
            )
            .detail("KAITO will look it up. Its nodes, quota and cost are unknown until then."),
        // KAITO takes no new short names, so this one cannot be newer than our table.
        _ => KAITO_MODEL.error(
            path,
            format!("KAITO has no preset `{name}`"),
            "name the model as on Hugging Face: `org/model`",
        ),
    };
    let is_alike = |other: &&str| other.contains('/') == name.contains('/');
    Some(problem.suggest(name, Model::all().iter().flat_map(Model::names).filter(is_alike)))
}

fn check_size(workspace: &Value) -> Option<Diagnostic> {
    let (path, written) = (field_path(SIZE), workspace.text(SIZE)?);
    let has_preset = has_preset(workspace);
    let fitting = || suggestion(model(workspace));
    let Some(size) = GpuSize::named(written) else {
        return check_unlisted(
            written,
            has_preset && uses_vllm(workspace) == Some(true),
            fitting(),
        );
    };
    let gpu = &size.gpu;
    Some(match too_old(workspace, size, path.clone()) {
        Some(problem) => problem,
        _ if size.name != written => KAITO_SIZE
            .error(
                path,
                format!("`{written}` is in the wrong case"),
                format!("write `{}`", size.name),
            )
            .detail("KAITO would pay for the node, and never see it as ready."),
        _ if has_preset && uses_vllm(workspace)? && size.memory_gib.is_none() => KAITO_SIZE
            .error(path, format!("KAITO cannot fit a model to {written}"), fitting())
            .detail(format!("KAITO 0.12 admits this {gpu} size, and then never makes its nodes.")),
        _ => return too_big_for_one_node(workspace, size),
    })
}

/// For nodes of `size`, which the field at `path` chooses.
pub(crate) fn too_old(workspace: &Value, size: &GpuSize, path: Path) -> Option<Diagnostic> {
    let capability =
        size.capability.filter(|it| *it < LEAST_CAPABILITY && has_preset(workspace))?;
    let summary = format!("the {} of {} is too old for KAITO", size.gpu, size.name);
    let detail = format!(
        "Its compute capability is {capability:.1}, and KAITO 0.12 needs {LEAST_CAPABILITY:.1}."
    );
    Some(KAITO_GPU_TOO_OLD.error(path, summary, suggestion(model(workspace))).detail(detail))
}

/// For a Workspace that has `available` nodes of `size`, and can make no more.
pub(crate) fn too_few(
    workspace: &Value,
    size: &GpuSize,
    available: u64,
    context: Option<u64>,
) -> Option<Diagnostic> {
    let model = model(workspace)
        .filter(|_| uses_vllm(workspace) == Some(true) && workspace.lacks("resource.partition"))?;
    let needed = nodes(model, size, context.unwrap_or(DEFAULT_CONTEXT))
        .filter(|needed| *needed > available)?;
    let summary = format!(
        "{} needs {needed} nodes of {}, and the pool has at most {available}",
        model.id, size.name
    );
    Some(KAITO_MODEL_FIT.error(
        field_path("inference.preset.name"),
        summary,
        format!("add nodes, or {}", suggestion(Some(model))),
    ))
}

fn has_preset(workspace: &Value) -> bool {
    workspace.has("inference.preset") || workspace.has("tuning")
}

/// For a size that has no GPU, is misspelt, or is newer than our table.
fn check_unlisted(written: &str, needs_gpu: bool, fitting: String) -> Option<Diagnostic> {
    let path = field_path(SIZE);
    let usable = GpuSize::all().iter().filter(|size| size.memory_gib.is_some());
    let meant = nearest(written, usable.map(|size| &size.name));
    let fix = meant
        .map_or(fitting.clone(), |meant| format!("did you mean `{meant}`? Otherwise {fitting}"));
    Some(match SizeName::parse(written) {
        Some(name) if name.family == 'D' && !needs_gpu => return None,
        Some(name) if name.family == 'D' => {
            KAITO_SIZE.error(path, format!("{written} has no GPU"), fitting)
        }
        Some(name) if name.family == 'N' && is_newer(name) => KAITO_SIZE
            .warning(
                path,
                format!("{written} is newer than Hullform's tables"),
                "check that your KAITO lists it",
            )
            .detail("Its nodes are unknown. If KAITO does not list it, it never makes them."),
        _ => KAITO_SIZE.error(path, format!("there is no GPU size `{written}`"), fix),
    })
}

/// Whether it is a later version of a GPU that we know, or a recent version of a GPU whose name is
/// no slip for one of those.
fn is_newer(name: SizeName<'_>) -> bool {
    const LAST_COMPLETE_VERSION: u64 = 4;
    let gpu = |name: SizeName<'_>| name.accelerator.unwrap_or_default().to_ascii_uppercase();
    let known = || GpuSize::all().iter().filter_map(|size| SizeName::parse(&size.name));
    match known().filter(|other| gpu(*other) == gpu(name)).map(|other| other.version).max() {
        Some(latest) => name.version > latest,
        None => {
            name.version > LAST_COMPLETE_VERSION
                && !known().any(|other| is_slip(&gpu(name), &gpu(other)))
        }
    }
}

/// New GPUs change a digit or the first letter. Fingers confuse, double and drop characters.
fn is_slip(written: &str, known: &str) -> bool {
    let drops_one = |long: &str, short: &str| {
        let mut halves = (1..long.len()).filter_map(|at| long.split_at_checked(at));
        halves.any(|(start, rest)| short.strip_prefix(start) == rest.get(1..))
    };
    let confused = written.replace('O', "0").replace(['I', 'L'], "1");
    confused == known || drops_one(written, known) || drops_one(known, written)
}

/// The transformers runtime does not spread a model over nodes.
fn too_big_for_one_node(workspace: &Value, size: &GpuSize) -> Option<Diagnostic> {
    let is_checked = workspace.has("inference")
        && workspace.annotation("kaito.sh/bypass-resource-checks").is_null();
    let (model, memory) = (model(workspace)?, size.memory_gib? * size.gpus? as f64);
    (is_checked && !uses_vllm(workspace)? && model.weights_gib > memory).then(|| {
        KAITO_MODEL_FIT
            .error(
                field_path(SIZE),
                format!("{} does not fit one {}", model.id, size.name),
                suggestion(Some(model)),
            )
            .detail(format!(
                "Its weights take {:.0} GiB, and the node's GPUs have {memory}.",
                model.weights_gib
            ))
    })
}

/// What is wrong with a context of so many tokens, if anything is.
pub(crate) fn check_context(workspace: &Value, context: u64) -> Option<Diagnostic> {
    let (path, model) = (field_path("inference.config"), model(workspace)?);
    if context > model.context {
        let summary = format!("{} takes at most {} tokens", model.id, model.context);
        return Some(KAITO_MODEL_FIT.error(
            path,
            summary,
            format!("lower `max-model-len`, which is {context}"),
        ));
    }
    let size = GpuSize::named(workspace.text(SIZE)?).filter(|size| size.memory_gib.is_some())?;
    (uses_vllm(workspace)? && nodes(model, size, context).is_none()).then(|| {
        let summary =
            format!("a context of {context} tokens leaves no room for the model on {}", size.name);
        KAITO_MODEL_FIT.error(
            path,
            summary,
            "lower `max-model-len`, or choose a size with more GPU memory",
        )
    })
}

/// The size that serves `model` with the fewest nodes, and then the least GPU memory.
fn suggestion(model: Option<&Model>) -> String {
    let rated = GpuSize::all().iter().filter_map(|size| {
        let nodes = model.map_or(Some(1), |model| nodes(model, size, DEFAULT_CONTEXT))?;
        Some((nodes, size.memory_gib? as u64 * size.gpus?, &size.name))
    });
    match (rated.min(), model) {
        (Some((1, _, name)), Some(_)) => format!("use `{name}`, which fits the model on one node"),
        (Some((nodes, _, name)), Some(_)) => {
            format!("use `{name}`, which fits the model on {nodes} nodes")
        }
        _ => "use an A10, A100, H100 or H200 size, such as `Standard_NC24ads_A100_v4`".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_undersized_node_buys_more_nodes() {
        for (model, size, expected) in [
            ("phi-4-mini-instruct", "NC24ads_A100_v4", 1),
            ("phi-4", "NV36ads_A10_v5", 2),
            ("llama-3.3-70b-instruct", "NC24ads_A100_v4", 3),
            ("meta-llama/Llama-3.3-70B-Instruct", "NC48ads_A100_v4", 2),
            ("deepseek-r1-0528", "ND96isr_H100_v5", 2),
        ] {
            let size = GpuSize::named(&format!("Standard_{size}")).unwrap();
            assert_eq!(
                nodes(Model::named(model).unwrap(), size, DEFAULT_CONTEXT),
                Some(expected),
                "{model}"
            );
        }
    }

    #[test]
    fn a_slip_is_an_error_and_a_new_generation_is_a_warning() {
        let is_error = |size: &str| check_unlisted(size, true, String::new()).unwrap().is_error();
        for slip in [
            "NC24ad_A100_v4",
            "NC42ads_A100_v4",
            "NC24ads_A10O_v4",
            "NC24ads_A100",
            "NC40ads_H10O_v5",
            "NC40ads_H1000_v5",
            "ND96isr_H20_v5",
            "NC24ads-A100-v4",
            "E4s_v5",
        ] {
            assert!(is_error(&format!("Standard_{slip}")), "{slip}");
        }
        assert!(is_error("NC24ads_A100_v4") && is_error(""));
        for new in [
            "NC40ads_H100_v6",
            "ND96isr_B300_v7",
            "ND96isr_B100_v5",
            "ND96isr_GH200_v6",
            "ND96isr_H300_v6",
        ] {
            assert!(!is_error(&format!("Standard_{new}")), "{new}");
        }
    }
}
