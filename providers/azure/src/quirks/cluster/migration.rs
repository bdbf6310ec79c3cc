//! Moving a cluster to overlay, to Cilium and to node auto-provisioning.
//!
//! AKS takes each in a write of its own, in that order. Which steps are left follows from the
//! cluster as it stands, so a run that stops anywhere is finished by the next.

use hullform_model::provider::{Capability, Need, Note, NoteKind, Planned, Subject};
use hullform_model::{InstanceAddress, Path, Value};

use super::{AUTO_PROVISIONING, document, mode_path, network_path, pool_path, update_pool};
use crate::arm::Result;
use crate::job::Job;
use crate::quirks::pool::scaling::{self, AUTOSCALER_OFF};
use crate::quirks::{is_word, phase};

const KINDS: [&str; 3] =
    ["karpenter.sh/nodepool", "karpenter.sh/nodeclaim", "karpenter.azure.com/aksnodeclass"];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Step {
    /// All that belongs to no later step. No pool may be newer than its control plane.
    Settings,
    Overlay,
    Cilium,
    /// That of the default pool.
    AutoscalerOff,
    AutoProvisioning,
}

impl Step {
    const ALL: [Self; 5] =
        [Self::Settings, Self::Overlay, Self::Cilium, Self::AutoscalerOff, Self::AutoProvisioning];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|step| step.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::Overlay => "overlay",
            Self::Cilium => "cilium",
            Self::AutoscalerOff => scaling::STOP,
            Self::AutoProvisioning => "auto-provisioning",
        }
    }

    /// The arguments that must not be written before it.
    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::Settings | Self::AutoscalerOff => &[],
            Self::Overlay => &["network_plugin", "network_plugin_mode", "pod_cidr", "pod_cidrs"],
            Self::Cilium => &["network_data_plane", "network_policy", "advanced_networking"],
            Self::AutoProvisioning => &[AUTO_PROVISIONING],
        }
    }

    /// An unknown argument counts, since apply may drop a phase but not add one.
    pub(super) fn is_due(self, prior: &Value, config: &Value) -> bool {
        let starts = |path: Path, word| {
            let wanted = config.at(&path);
            (wanted.is_unknown() || is_word(wanted, word)) && !is_word(prior.at(&path), word)
        };
        match self {
            Self::Settings => true,
            Self::Overlay => starts(network_path("network_plugin_mode"), "overlay"),
            Self::Cilium => starts(network_path("network_data_plane"), "cilium"),
            Self::AutoscalerOff => scaling::stops(prior.at(&pool_path()), config.at(&pool_path())),
            Self::AutoProvisioning => starts(mode_path(), "Auto"),
        }
    }

    /// Does nothing that is done already.
    pub(super) async fn take(self, job: &Job<'_>, config: &Value) -> Result<()> {
        if self == Self::AutoscalerOff {
            return update_pool(job, config).await;
        }
        let later = due(job, config).filter(|step| *step > self);
        let fields =
            job.fields.without(&later.flat_map(Self::arguments).copied().collect::<Vec<_>>());
        job.modify(&job.route, |live| document::edit(live, |edited| fields.overlay(config, edited)))
            .await
    }
}

/// The steps that this job has left. One that resumes a create has only the first.
pub(super) fn due<'a>(job: &Job<'a>, config: &'a Value) -> impl Iterator<Item = Step> {
    let prior = job.prior.map_or(config, |prior| &prior.value);
    Step::ALL.into_iter().filter(move |step| step.is_due(prior, config))
}

/// Splits an update into phases. A rotation has its own, and migrates in its first and last.
pub(super) fn plan(address: &InstanceAddress, [prior, config]: [&Value; 2], planned: &mut Planned) {
    let steps: Vec<_> = Step::ALL.into_iter().filter(|step| step.is_due(prior, config)).collect();
    let starts = steps.contains(&Step::AutoProvisioning);
    let moves_twice = steps.contains(&Step::Overlay) && steps.contains(&Step::Cilium);
    if planned.phases.is_empty() && (starts || moves_twice) {
        planned.phases = steps.iter().map(|step| phase(step.name())).collect();
    }
    let [.., before, last] = planned.phases.as_mut_slice() else { return };
    if !starts {
        return;
    }
    // Other pools refer to the cluster, and must get their turn before the last phase.
    let attributes = planned.value.entries().into_iter().flatten();
    let unchanged = attributes.filter(|(name, value)| prior.get(name) == *value);
    before.yields = unchanged.map(|(name, _)| name.to_string()).collect();
    let subject = Subject::Instance(address.clone());
    last.links.needs.push(Need {
        capability: Capability { kind: AUTOSCALER_OFF, subject, within: None },
        reason: "turns its autoscaler off".to_owned(),
    });
    let text = "Auto-provisioning comes on last, once the autoscaler of each pool is off.";
    planned.notes.push(Note::new(NoteKind::Info, text));
}

/// With auto-provisioning, AKS runs Karpenter and serves its kinds.
pub(super) fn provide_karpenter(address: &InstanceAddress, planned: &mut Planned) {
    let mode = planned.value.at(&mode_path());
    if !is_word(mode, "Auto") {
        return;
    }
    let cluster = Subject::Instance(address.clone());
    let served = KINDS.map(|kind| Capability {
        kind: Capability::CRD,
        subject: Subject::Named(kind.to_owned()),
        within: Some(cluster.clone()),
    });
    let karpenter = Capability { kind: Capability::KARPENTER, subject: cluster, within: None };
    planned.links.provides.extend(served.into_iter().chain([karpenter]));
}
