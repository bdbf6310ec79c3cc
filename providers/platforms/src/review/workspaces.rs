//! Whether each Workspace suits the KAITO that will run it, and the configuration that it names.

use hullform_kubernetes::{field_path, yaml};
use hullform_model::provider::machines::PlannedPool;
use hullform_model::{Diagnostic, Json, Path, Value};
use hullform_schemas::sizes::GpuSize;

use super::{Findings, Object, Stack};
use crate::kaito::shape::{IMAGE_FAMILY, LABELS, unknown_image_family};
use crate::kaito::sizing::{self, DEFAULT_CONTEXT, SIZE};
use crate::kaito::{self, NodeSource, WORKSPACE};
use crate::manifest::{Manifest, runs};
use crate::rules::KAITO_NODE_SOURCE;

pub(super) fn check(stack: &Stack<'_>, is_partial: bool) -> Findings {
    let controller = stack.running("Deployment", kaito::is_its_controller).pop();
    let source = controller
        .and_then(|it| Some((it.by.proposal, kaito::node_source(&it.manifest.to_json())?)));
    let has_karpenter =
        !stack.running("Deployment", |it| runs(it, crate::karpenter::PROGRAM)).is_empty();
    let mut findings = Findings::from_iter(controller.and_then(|controller| {
        let problem = unknown_image_family(
            Path::default(),
            kaito::default_image_family(&controller.manifest.to_json())?,
        )?;
        Some(controller.blamed(problem))
    }));
    for workspace in stack.of_kind(WORKSPACE) {
        findings.extend(unfit_pools(stack, workspace));
        let context = context(stack, workspace.manifest, false);
        let misfit = context.and_then(|tokens| sizing::check_context(workspace.manifest, tokens));
        findings.extend(misfit.map(|problem| workspace.blamed(problem)));
        if let Some((kaito, source)) = source {
            let problem = mismatch(workspace.manifest, source, has_karpenter && !is_partial);
            findings.extend(problem.map(|it| {
                workspace
                    .against(kaito, it.detail(format!("KAITO is set up by {}.", kaito.address)))
            }));
        }
    }
    findings
}

/// The pools that a Workspace with no nodes of its own selects, and cannot run on.
fn unfit_pools(stack: &Stack<'_>, workspace: Object<'_>) -> Findings {
    let wanted = workspace.manifest.field(LABELS).entries();
    let Some(wanted) = wanted.filter(|it| !it.is_empty() && workspace.manifest.lacks(SIZE)) else {
        return Findings::new();
    };
    let is_selected = |pool: &PlannedPool| {
        wanted.iter().all(|(key, value)| {
            pool.labels.get(key).is_some_and(|it| Some(it.as_str()) == value.as_str())
        })
    };
    let pools: Vec<_> = stack.pools.iter().filter(|pool| is_selected(pool.fact)).collect();
    let size_of = |pool: &PlannedPool| GpuSize::named(pool.size.as_deref()?);
    let too_old = pools.iter().filter_map(|pool| {
        let problem = sizing::too_old(workspace.manifest, size_of(pool.fact)?, field_path(LABELS))?;
        Some(workspace.against(pool.proposal, problem))
    });
    let too_few = || {
        let [pool] = pools.as_slice() else { return None };
        let tokens = context(stack, workspace.manifest, false);
        let problem = sizing::too_few(
            workspace.manifest,
            size_of(pool.fact)?,
            pool.fact.most_nodes?,
            tokens,
        )?;
        Some(workspace.against(
            pool.proposal,
            problem.detail(format!("It selects {}.", pool.proposal.address)),
        ))
    };
    too_old.chain(too_few()).collect()
}

fn mismatch(workspace: &Value, source: NodeSource, has_karpenter: bool) -> Option<Diagnostic> {
    let (rule, size) = (KAITO_NODE_SOURCE, field_path(SIZE));
    let family = field_path("metadata.annotations").key(IMAGE_FAMILY);
    Some(match source {
        NodeSource::Own if workspace.has(SIZE) => rule.error(
            size,
            "KAITO uses only nodes that you bring, and so takes no instance type",
            "remove it, or change `nodeProvisioner`",
        ),
        NodeSource::Own => return None,
        _ if workspace.lacks(SIZE) => rule.error(
            size,
            "KAITO makes its own nodes, and so needs an instance type",
            "set it, or set `nodeProvisioner` to `byo`",
        ),
        NodeSource::GpuProvisioner if has_karpenter => rule.error(
            size,
            "KAITO would ask gpu-provisioner for nodes, and the cluster has Karpenter",
            "set `nodeProvisioner` to `karpenter`",
        ),
        NodeSource::Karpenter
            if !workspace.at(&family).is_null() && !workspace.at(&family).is_unknown() =>
        {
            let fix = "set the annotation `kaito.sh/node-class-name` to `image-family-ubuntu` or `image-family-azure-linux`";
            rule.warning(family, "with Karpenter, KAITO ignores the node image family", fix)
        }
        _ => return None,
    })
}

/// The tokens of a Workspace's context. `None` if its ConfigMap is unknown, or not in the plan.
pub(super) fn context(stack: &Stack<'_>, workspace: &Value, is_before: bool) -> Option<u64> {
    if workspace.lacks("inference.config") {
        return Some(DEFAULT_CONTEXT);
    }
    let place = (workspace.namespace(), Some(workspace.text("inference.config")?));
    let mut all = stack
        .residents
        .iter()
        .filter_map(|it| if is_before { &it.fact.before } else { &it.fact.after }.as_ref());
    let map = all.find(|it| it.is("/ConfigMap") && (it.namespace(), it.name()) == place)?;
    let settings: Json =
        yaml::parse(map.get("data").get("inference_config.yaml").as_str()?).ok()?;
    let length = &settings["vllm"]["max-model-len"];
    Some(length.as_u64().or_else(|| length.as_str()?.parse().ok()).unwrap_or(DEFAULT_CONTEXT))
}
