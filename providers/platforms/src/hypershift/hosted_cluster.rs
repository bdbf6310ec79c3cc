//! The rules of a HostedCluster.

use std::time::Duration;

use hullform_kubernetes::readiness::{Readiness, condition};
use hullform_kubernetes::text::is_dns_label;
use hullform_kubernetes::{KindRules, field_path};
use hullform_model::{Diagnostics, Json, Path, Value};
use serde_json::json;

use super::explained;
use crate::manifest::{Manifest, changed};
use crate::rules::HYPERSHIFT_CLUSTER;

const IMMUTABLE: [&str; 24] = [
    "spec.infraID",
    "spec.clusterID",
    "spec.issuerURL",
    "spec.dns.baseDomain",
    "spec.dns.baseDomainPrefix",
    "spec.dns.publicZoneID",
    "spec.dns.privateZoneID",
    "spec.fips",
    "spec.services",
    "spec.capabilities",
    "spec.controllerAvailabilityPolicy",
    "spec.networking.clusterNetwork",
    "spec.networking.serviceNetwork",
    "spec.networking.machineNetwork",
    "spec.etcd.managementType",
    "spec.etcd.managed.storage.persistentVolume.size",
    "spec.etcd.managed.storage.persistentVolume.storageClassName",
    "spec.platform.type",
    "spec.platform.azure.location",
    "spec.platform.azure.subscriptionID",
    "spec.platform.azure.resourceGroup",
    "spec.platform.azure.vnetID",
    "spec.platform.azure.subnetID",
    "spec.platform.azure.securityGroupID",
];

const CHECKS: [&str; 4] = [
    "ValidConfiguration",
    "ValidReleaseImage",
    "SupportedHostedCluster",
    "PlatformCredentialsFound",
];

pub(super) struct HostedCluster;

impl KindRules for HostedCluster {
    fn validate(&self, cluster: &Value) -> Diagnostics {
        let flaws = [
            (
                cluster.name().is_some_and(|name| !is_dns_label(name)),
                "metadata.name",
                "invalid HostedCluster name",
                "use at most 63 lower-case letters, digits and inner hyphens",
            ),
            (
                cluster.has("spec.serviceAccountSigningKey") && cluster.lacks("spec.issuerURL"),
                "spec.serviceAccountSigningKey",
                "a signing key needs an issuer",
                "set `issuerURL` to the issuer that publishes its public half",
            ),
        ];
        let found = flaws.into_iter().filter(|(applies, ..)| *applies);
        found
            .map(|(_, field, summary, fix)| {
                HYPERSHIFT_CLUSTER.error(field_path(field), summary, fix)
            })
            .collect()
    }

    fn immutable_changes(&self, before: &Value, after: &Value) -> Vec<Path> {
        const TOPOLOGY: &str = "spec.platform.azure.topology";
        let defaults = [
            ("spec.fips", json!(false)),
            ("spec.issuerURL", json!("https://kubernetes.default.svc")),
            ("spec.controllerAvailabilityPolicy", json!("HighlyAvailable")),
            ("spec.networking.clusterNetwork", json!([{"cidr": "10.132.0.0/14"}])),
            ("spec.networking.serviceNetwork", json!([{"cidr": "172.31.0.0/16"}])),
            ("spec.etcd.managementType", json!("Managed")),
            ("spec.etcd.managed.storage.persistentVolume.size", json!("8Gi")),
        ];
        // The operator fills these in, so one that is written only on one side may well be the same.
        let is_filled_in = |field: &&str| {
            matches!(*field, "spec.infraID" | "spec.clusterID")
                && (before.lacks(field) || after.lacks(field))
        };
        let fields: Vec<_> = IMMUTABLE.into_iter().filter(|field| !is_filled_in(field)).collect();
        let is_public =
            |cluster: &Value| cluster.lacks(TOPOLOGY) || cluster.text(TOPOLOGY) == Some("Public");
        let topology = (is_public(before) != is_public(after)).then(|| field_path(TOPOLOGY));
        changed([before, after], &fields, &defaults).into_iter().chain(topology).collect()
    }

    fn loss(&self) -> Option<&str> {
        Some("the hosted cluster, with its nodes, workloads and volumes")
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(60 * 60)
    }

    fn readiness(&self, live: &Json) -> Readiness {
        let auto_node = || match live["spec"]["autoNode"].is_null() {
            true => Readiness::Ready,
            false => condition(live, "AutoNodeEnabled", "True"),
        };
        let kubeconfig = || match live["status"]["kubeconfig"]["name"].is_string() {
            true => Readiness::Ready,
            false => Readiness::Pending("it has no kubeconfig yet".to_owned()),
        };
        explained(
            live,
            condition(live, "Available", "True").and(auto_node).and(kubeconfig),
            &CHECKS,
        )
    }
}

/// The names of the Secrets that it reads.
pub(super) fn secrets(spec: &Json) -> impl Iterator<Item = &Json> {
    let keys = &spec["secretEncryption"]["aescbc"];
    let named = [
        &spec["pullSecret"],
        &spec["sshKey"],
        &spec["serviceAccountSigningKey"],
        &keys["activeKey"],
        &keys["backupKey"],
    ];
    named.into_iter().map(|reference| &reference["name"])
}

pub(super) fn client_ids(spec: &Json) -> impl Iterator<Item = &Json> {
    let identities = &spec["platform"]["azure"]["azureAuthenticationConfig"]["workloadIdentities"];
    let karpenter = &spec["autoNode"]["provisionerConfig"]["karpenter"]["azure"];
    identities
        .as_object()
        .into_iter()
        .flat_map(|all| all.values())
        .chain([karpenter])
        .map(|it| &it["clientID"])
}
