//! Which edits replace or remove running nodes, and how many.

use hullform_kubernetes::facts::Resident;
use hullform_model::plan::Action;
use hullform_model::provider::{Note, NoteKind};
use hullform_model::{Json, Path, Value};
use serde_json::json;

use super::{Finding, Findings, Object, Stack, Stated};
use crate::karpenter::claims::Owner;
use crate::karpenter::node_pool::CLASS;
use crate::karpenter::requirements::{self, Requirement};
use crate::manifest::{Manifest, changed};
use crate::rules::KARPENTER_NODE_CLASS;
use crate::{hypershift, kaito, karpenter};

/// What Karpenter stamps on a NodePool's nodes, and finds them drifted from.
const TEMPLATE: [&str; 7] = [
    "spec.template.metadata.labels",
    "spec.template.metadata.annotations",
    "spec.template.spec.taints",
    "spec.template.spec.startupTaints",
    "spec.template.spec.nodeClassRef.name",
    "spec.template.spec.expireAfter",
    "spec.template.spec.terminationGracePeriod",
];

pub(super) fn notes(stack: &Stack<'_>) -> Findings {
    let notes = stack.residents.iter().filter_map(|it| Some((it.position, describe(stack, *it)?)));
    notes
        .map(|(position, text)| (position, Finding::Note(Note::new(NoteKind::Disruption, text))))
        .collect()
}

/// KAITO builds only new nodes from a Workspace's image family, or from its node class.
pub(super) fn stale_images(stack: &Stack<'_>) -> Findings {
    let stale = stack.of_kind(kaito::WORKSPACE).filter_map(|Object { by, manifest }| {
        let before = by.fact.before.as_ref()?;
        let keys = [kaito::shape::IMAGE_FAMILY, "kaito.sh/node-class-name"];
        keys.iter()
            .find(|key| before.annotation(key).as_str() != manifest.annotation(key).as_str())?;
        let kept = nodes(claims_of(stack, before).map(|claims| claims.len() as u64), "node")?;
        let text = format!(
            "the image stays as it is on {kept}; to change it, add -replace={}",
            by.proposal.address
        );
        Some((by.position, Finding::Note(Note::new(NoteKind::Warning, text))))
    });
    stale.collect()
}

/// A node class cannot go while it has nodes, and a NodePool that still names it keeps them.
pub(super) fn held_classes(stack: &Stack<'_>) -> Findings {
    let is_class = |it: &&Value| it.is(karpenter::NODE_CLASS) || it.is(hypershift::NODE_CLASS);
    let leaving = stack.residents.iter().filter(|it| it.fact.after.is_none());
    let held = leaving.filter_map(|class| {
        let manifest = class.fact.before.as_ref().filter(is_class)?;
        let used = nodes(Some(claims_of(stack, manifest)?.len() as u64), "node")?;
        let names_it =
            |pool: &Object<'_>| pool.manifest.field(CLASS).text("name") == manifest.name();
        let pool = stack
            .of_kind(karpenter::NODE_POOL)
            .filter(|pool| pool.by.fact.before.is_some())
            .find(names_it)?
            .by
            .proposal;
        let error = KARPENTER_NODE_CLASS
            .error(
                Path::default(),
                "the node class cannot be deleted while it is in use",
                "edit it in place, or give it a new name",
            )
            .detail(format!("It has {used}, and {} still names it.", pool.address));
        Some(class.against(pool, error))
    });
    held.collect()
}

pub(super) fn has_claims(manifest: &Value) -> bool {
    [kaito::WORKSPACE, karpenter::NODE_POOL, karpenter::NODE_CLASS, hypershift::NODE_CLASS]
        .iter()
        .any(|kind| manifest.is(kind))
}

/// `None` if the object has none by its nature, or they could not be read.
pub(super) fn claims_of<'a>(stack: &'a Stack<'_>, manifest: &Value) -> Option<Vec<&'a Json>> {
    let (claims, name) =
        (stack.claims.as_ref()?.iter(), manifest.name().filter(|_| has_claims(manifest))?);
    let owner = match manifest.text("kind")? {
        "Workspace" => kaito::machines::owner(manifest.namespace(), name),
        "NodePool" => Owner::pool(name),
        _ => {
            return Some(
                claims.filter(|claim| claim["spec"]["nodeClassRef"]["name"] == name).collect(),
            );
        }
    };
    Some(claims.filter(|claim| owner.owns(claim)).collect())
}

fn describe(
    stack: &Stack<'_>,
    Stated { proposal, fact, .. }: Stated<'_, Resident>,
) -> Option<String> {
    let before = fact.before.as_ref().filter(|before| Some(*before) != fact.after.as_ref())?;
    let claims = claims_of(stack, before);
    let count = match before.is(hypershift::NODE_POOL) {
        true => hypershift::node_pool::fleet(before)
            .most
            .exact()
            .filter(|_| before.lacks("spec.autoScaling")),
        false => claims.as_ref().map(|claims| claims.len() as u64),
    };
    let has_nodes =
        [karpenter::NODE_POOL, hypershift::NODE_POOL].iter().any(|kind| before.is(kind));
    let Some(after) = &fact.after else {
        return match (before.is(kaito::WORKSPACE), proposal.action) {
            (true, Action::Replace) if before.lacks(kaito::sizing::SIZE) => {
                Some("the model is down until it has loaded again".to_owned())
            }
            (true, Action::Replace) => Some(format!(
                "it releases {}, and the model is down until new ones are ready",
                nodes(count, "GPU node")?
            )),
            (true, _) => Some(format!("it releases {}", nodes(count, "GPU node")?)),
            _ => has_nodes.then_some(format!("it drains and deletes {}", nodes(count, "node")?)),
        };
    };
    if before.is(hypershift::HOSTED_CLUSTER) && before.has("spec.autoNode") {
        let text = "once it is upgraded, AutoNode rolls the nodes of every node class that pins no version";
        return changed([before, after], &["spec.release"], &[]).pop().map(|_| text.to_owned());
    }
    let replicas =
        before.count("spec.replicas").zip(after.count("spec.replicas")).filter(|_| has_nodes);
    let drained =
        replicas.and_then(|(was, will_be)| nodes(Some(was.saturating_sub(will_be)), "node"));
    let drained = drained.map(|nodes| format!("it drains and deletes {nodes}"));
    let texts: Vec<_> =
        drained.into_iter().chain(rolling(fact, [before, after], claims, count)).collect();
    Some(texts.join(", and ")).filter(|text| !text.is_empty())
}

fn rolling(
    fact: &Resident,
    [before, after]: [&Value; 2],
    claims: Option<Vec<&Json>>,
    count: Option<u64>,
) -> Option<String> {
    let edits = rolling_edits(before, after);
    let (field, count) = match edits.into_iter().next() {
        Some(field) => (field, count),
        None => {
            (requirements_edit(before, after)?, claims.and_then(|claims| misfits(&claims, after)))
        }
    };
    let shown = fact
        .source
        .argument(&field)
        .filter(|argument| Some(argument) != fact.source.argument(&Path::default()).as_ref());
    Some(format!("changing {} rolls {}", shown.unwrap_or(field), nodes(count, "node")?))
}

fn rolling_edits(before: &Value, after: &Value) -> Vec<Path> {
    if before.is(hypershift::NODE_POOL) {
        hypershift::node_pool::rolling_edits(before, after)
    } else if before.is(karpenter::NODE_POOL) {
        changed([before, after], &TEMPLATE, &[("spec.template.spec.expireAfter", json!("720h"))])
    } else if before.is(karpenter::NODE_CLASS) || before.is(hypershift::NODE_CLASS) {
        let keys = [before, after]
            .into_iter()
            .filter_map(|it| it.get("spec").entries())
            .flat_map(|it| it.keys());
        let fields: Vec<_> =
            keys.filter(|key| *key != "tags").map(|key| format!("spec.{key}")).collect();
        let defaults = [
            ("spec.imageFamily", json!("Ubuntu")),
            ("spec.osDiskSizeGB", json!(128)),
            ("spec.osDiskSizeGiB", json!(120)),
        ];
        changed([before, after], &Vec::from_iter(fields.iter().map(String::as_str)), &defaults)
    } else {
        Vec::new()
    }
}

fn requirements_edit(before: &Value, after: &Value) -> Option<Path> {
    changed([before, after], &[requirements::FIELD], &[])
        .pop()
        .filter(|_| before.is(karpenter::NODE_POOL))
}

/// New requirements replace only the nodes that do not meet them.
fn misfits(claims: &[&Json], pool: &Value) -> Option<u64> {
    let requirements = Requirement::all(pool)?;
    let fits = |claim: &Json| {
        requirements.iter().all(|it| it.admits(claim["metadata"]["labels"][it.key()].as_str()))
    };
    Some(claims.iter().filter(|claim| !fits(claim)).count() as u64)
}

/// `None` if there are none.
fn nodes(count: Option<u64>, noun: &str) -> Option<String> {
    match count {
        Some(0) => None,
        Some(1) => Some(format!("1 {noun}")),
        Some(count) => Some(format!("{count} {noun}s")),
        None => Some(format!("its {noun}s, which could not be counted")),
    }
}
