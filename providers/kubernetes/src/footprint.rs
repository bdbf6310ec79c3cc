//! What a set of manifests brings to a cluster and needs from it, and the links that follow.

use std::collections::{BTreeMap, BTreeSet};

use hullform_model::Json;
use hullform_model::provider::{Capability, Links, Need, Subject};
use hullform_model::value::Holes;
use serde::{Deserialize, Serialize};

use crate::facts::PlannedAccount;
use crate::{ObjectRef, Platforms, items};

const CLIENT_ID_ANNOTATION: &str = "azure.workload.identity/client-id";

/// Something in a cluster that one resource brings and another waits for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Facility {
    /// By `group/Kind`.
    Crd(String),
    /// A namespace that is declared as an object.
    Namespace(String),
    /// A namespace that a release makes if nothing else has. It is a facility of its own so that
    /// two such releases do not wait for each other.
    ImpliedNamespace(String),
    /// By a name that completes "runs …".
    Controller(String),
    /// A webhook for writes, by `group/resource`, where the resource may be `*`.
    Webhook(String),
    /// By `namespace/name`.
    Secret(String),
    /// By `namespace/name`.
    ConfigMap(String),
    /// One of Karpenter's, by name.
    NodeClass(String),
    /// One of Karpenter's, by name.
    NodePool(String),
    /// By `namespace/name`.
    HostedCluster(String),
    Karpenter,
    /// A NodePool, from which pending pods get nodes.
    NodeSupply,
}

impl Facility {
    /// Its kind as a capability, its name if a cluster can have several, and what its provider does.
    fn describe(&self) -> (&'static str, Option<&str>, String) {
        let (kind, name, reason) = match self {
            Self::Karpenter => return (Capability::KARPENTER, None, "runs Karpenter".into()),
            Self::NodeSupply => return (Capability::NODE_SUPPLY, None, "supplies nodes".into()),
            Self::NodeClass(name) => ("node class", name, "is its node class".into()),
            Self::NodePool(name) => ("NodePool", name, "is the NodePool that it selects".into()),
            Self::HostedCluster(name) => ("HostedCluster", name, "is its cluster".into()),
            Self::Crd(name) => (Capability::CRD, name, "installs its CRD".into()),
            Self::Namespace(name) => ("namespace", name, "creates its namespace".into()),
            Self::ImpliedNamespace(name) => {
                ("implied namespace", name, "creates its namespace".into())
            }
            Self::Controller(name) => ("controller", name, format!("runs {name}")),
            Self::Webhook(name) => ("webhook", name, "serves its webhook".into()),
            Self::Secret(name) => ("Secret", name, "creates a Secret that it reads".into()),
            Self::ConfigMap(name) => {
                ("ConfigMap", name, "creates a ConfigMap that it reads".into())
            }
        };
        (kind, Some(name), reason)
    }
}

/// Any name in it may hold the placeholders of [`Holes`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    pub provides: BTreeSet<Facility>,
    /// What it provides and leaves behind when it is deleted.
    pub lasting: BTreeSet<Facility>,
    pub needs: BTreeSet<Facility>,
    /// The client IDs that its workloads sign in with.
    pub identities: BTreeSet<String>,
    /// Its ServiceAccounts by `namespace/name`, each with its client ID if it has one.
    pub accounts: BTreeMap<String, Option<String>>,
}

impl Footprint {
    /// Takes in one more manifest, which is in `namespace` unless it names its own.
    pub fn add(&mut self, manifest: &Json, namespace: &str, platforms: &Platforms) {
        let Some(object) = ObjectRef::of(manifest) else { return };
        let qualified =
            || format!("{}/{}", object.namespace.as_deref().unwrap_or(namespace), object.name);
        let text = |pointer: &str| manifest.pointer(pointer).and_then(Json::as_str);
        self.provides.extend(match (object.group(), object.kind.as_str()) {
            ("", "Namespace") => Some(Facility::Namespace(object.name.clone())),
            ("", "Secret") => Some(Facility::Secret(qualified())),
            ("", "ConfigMap") => Some(Facility::ConfigMap(qualified())),
            _ if object.is_crd() => text("/spec/group")
                .zip(text("/spec/names/kind"))
                .map(|(group, kind)| Facility::Crd(format!("{group}/{kind}"))),
            _ => None,
        });
        if object.kind == "ServiceAccount" {
            let client_id = &manifest["metadata"]["annotations"][CLIENT_ID_ANNOTATION];
            self.add_identity(client_id);
            let client_id = client_id.as_str().filter(|id| !id.is_empty());
            self.accounts.insert(qualified(), client_id.map(str::to_owned));
        }
        if object.is_custom() {
            self.needs.insert(Facility::Crd(object.group_kind()));
        } else if object.kind.ends_with("WebhookConfiguration") {
            self.provides.extend(webhooks(manifest));
        }
        // What a webhook's own server is made of cannot wait for it.
        if object.is_custom() || matches!(object.kind.as_str(), "Ingress" | "Pod" | "Job") {
            let (group, resources) = (object.group(), [&plural(&object.kind), "*"]);
            self.needs.extend(resources.map(|name| Facility::Webhook(format!("{group}/{name}"))));
        }
        if let Some(namespace) = &object.scoped(object.is_known_as_cluster_scoped()).namespace {
            self.need_namespace(namespace);
        }
        platforms.platforms.iter().for_each(|platform| platform.trace(manifest, self));
    }

    pub fn add_identity(&mut self, client_id: &Json) {
        self.identities.extend(client_id.as_str().filter(|id| !id.is_empty()).map(str::to_owned));
    }

    pub fn need_namespace(&mut self, name: &str) {
        self.needs.insert(Facility::Namespace(name.to_owned()));
        self.needs.insert(Facility::ImpliedNamespace(name.to_owned()));
    }

    /// Its ServiceAccounts, as facts for the reviews. One whose name is unknown is left out.
    pub fn planned_accounts(&self, holes: &Holes) -> impl Iterator<Item = PlannedAccount> {
        self.accounts.iter().filter(|(name, _)| !holes.restore(name).is_unknown()).map(
            |(name, id)| {
                let identity = id.as_ref().and_then(|id| Subject::of(&holes.restore(id)));
                PlannedAccount { name: name.clone(), identity }
            },
        )
    }

    /// Its links in `cluster`. It does not wait for what it brings itself.
    pub fn links(&self, cluster: &Subject, holes: &Holes) -> Links {
        let subject = |name: &str| Subject::of(&holes.restore(name));
        let link = |facility: &Facility| {
            let (kind, name, reason) = facility.describe();
            let capability = match name {
                Some(name) => {
                    Capability { kind, subject: subject(name)?, within: Some(cluster.clone()) }
                }
                None => Capability { kind, subject: cluster.clone(), within: None },
            };
            Some(Need { capability, reason })
        };
        let provides: Vec<_> =
            self.provides.iter().filter_map(link).map(|l| l.capability).collect();
        let mut needs: Vec<_> = self.needs.iter().filter_map(link).collect();
        needs.retain(|need| !provides.contains(&need.capability));
        for identity in self.identities.iter().filter_map(|id| subject(id)) {
            let need = |kind, reason: &str| Need {
                capability: Capability { kind, subject: identity.clone(), within: None },
                reason: reason.to_owned(),
            };
            needs.push(need(Capability::FEDERATED_CREDENTIAL, "lets its workload sign in"));
            needs.push(need(Capability::ROLE, "gives its identity a role"));
        }
        let holds_its_users = |facility: &&Facility| {
            matches!(
                facility,
                Facility::Crd(_) | Facility::Namespace(_) | Facility::HostedCluster(_)
            )
        };
        let holds =
            self.provides.difference(&self.lasting).filter(holds_its_users).filter_map(link);
        Links {
            provides,
            holds: holds.map(|link| link.capability).collect(),
            needs,
            ..Links::default()
        }
    }
}

/// A rule for every group is a policy over the whole cluster, and says nothing about order.
fn webhooks(configuration: &Json) -> impl Iterator<Item = Facility> {
    let rules = items(&configuration["webhooks"]).iter().flat_map(|hook| items(&hook["rules"]));
    rules.flat_map(|rule| {
        let texts = |field: &str| items(&rule[field]).iter().filter_map(Json::as_str);
        let groups = texts("apiGroups").filter(|group| *group != "*");
        groups.flat_map(move |group| {
            let resources = texts("resources").map(|name| name.trim_end_matches("/*"));
            resources.map(move |resource| Facility::Webhook(format!("{group}/{resource}")))
        })
    })
}

/// The plural that code generators give a kind. Only a connection could tell for certain.
fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with(['s', 'x']) || kind.ends_with("ch") => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}

#[cfg(test)]
mod tests {
    use hullform_model::value::Origin;
    use hullform_model::{Path, Type, Value};
    use serde_json::json;

    use super::*;

    fn links(manifests: &[Json], holes: &Holes) -> Links {
        let mut footprint = Footprint::default();
        for manifest in manifests {
            footprint.add(manifest, "default", &Platforms::default());
        }
        footprint.links(&Subject::Named("cluster".into()), holes)
    }

    #[test]
    fn a_custom_resource_needs_its_crd_unless_it_comes_with_it() {
        let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": "toys.a.b"}, "spec": {"group": "a.b", "names": {"kind": "Toy"}}});
        let toy = json!({"apiVersion": "a.b/v1", "kind": "Toy", "metadata": {"name": "x"}});
        let holes = Holes::new();
        let provided = links(std::slice::from_ref(&crd), &holes).provides.remove(0);
        let waits =
            |all: &[Json]| links(all, &holes).needs.iter().any(|n| n.capability == provided);
        assert!(waits(std::slice::from_ref(&toy)));
        assert!(!waits(&[crd, toy]));
    }

    #[test]
    fn an_unknown_client_id_leads_back_to_its_identity() {
        let origin = Origin { address: "a.b".parse().unwrap(), path: Path::attribute("client_id") };
        let mut holes = Holes::new();
        let client_id = holes.fill(&Value::unknown_from(Type::String, origin.clone())).to_json();
        let account = json!({"apiVersion": "v1", "kind": "ServiceAccount",
            "metadata": {"name": "x", "annotations": {CLIENT_ID_ANNOTATION: client_id}}});
        let needs = links(&[account], &holes).needs.into_iter().map(|need| need.capability);
        let subject = Subject::Instance(origin.address);
        let expected = [Capability::FEDERATED_CREDENTIAL, Capability::ROLE]
            .map(|kind| Capability { kind, subject: subject.clone(), within: None });
        assert_eq!(needs.collect::<Vec<_>>(), expected);
    }
}
