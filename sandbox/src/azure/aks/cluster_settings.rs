//! The defaults and rules that turn a request into a cluster's document.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{check_unchanged, default_version, invalid, resolve_version, without_blanks};
use crate::azure::{Address, Fault, TENANT};
use crate::json::{Json, merge, merged};

/// Ignored in requests. Pools are stored as resources of their own.
const NOT_SETTABLE: [&str; 8] = [
    "agentPoolProfiles",
    "provisioningState",
    "powerState",
    "currentKubernetesVersion",
    "fqdn",
    "resourceUID",
    "identityProfile",
    "maxAgentPools",
];

const IMMUTABLE: [&str; 8] = [
    "dnsPrefix",
    "nodeResourceGroup",
    "enableRBAC",
    "diskEncryptionSetID",
    "apiServerAccessProfile.enablePrivateCluster",
    "networkProfile.serviceCidr",
    "networkProfile.dnsServiceIP",
    "networkProfile.loadBalancerSku",
];

/// The cluster's `properties` after a PUT. What the request omits is kept.
pub(super) fn settle(
    address: &Address,
    location: &str,
    requested: &Value,
    before: Option<&Value>,
) -> Result<Value, Fault> {
    let mut requested = without_blanks(requested);
    for field in NOT_SETTABLE {
        requested.extract(field);
    }
    let mut after = before.cloned().unwrap_or_else(|| defaults(address, location));
    // These are the user's own, and are replaced whole so that they can shrink.
    for (field, _) in requested.fields() {
        if matches!(field.as_str(), "addonProfiles" | "apiServerAccessProfile" | "aadProfile") {
            after.extract(field);
        }
    }
    if requested.is_object() {
        merge(&mut after, requested);
    }
    let derived = derived(&after, location)?;
    merge(&mut after, derived);

    check(&after)?;
    if let Some(before) = before {
        check_change(before, &after)?;
    }
    Ok(after)
}

/// Known from the start, so that the API server can issue tokens before OIDC is turned on.
pub(super) fn issuer(properties: &Value, location: &str) -> String {
    let id = Uuid::try_parse(properties["resourceUID"].text()).unwrap_or_default();
    format!("https://{location}.oic.prod-aks.azure.com/{TENANT}/{id}/")
}

fn defaults(address: &Address, location: &str) -> Value {
    let group = address.group.as_deref().unwrap_or_default();
    json!({
        "resourceUID": Uuid::new_v4().simple().to_string(),
        "powerState": {"code": "Running"},
        "kubernetesVersion": default_version(),
        "nodeResourceGroup": format!("MC_{group}_{}_{location}", address.name),
        "servicePrincipalProfile": {"clientId": "msi"},
        "windowsProfile": {"adminUsername": "azureuser", "enableCSIProxy": true},
        "enableRBAC": true,
        "supportPlan": "KubernetesOfficial",
        "maxAgentPools": 100,
        "autoUpgradeProfile": {"nodeOSUpgradeChannel": "NodeImage"},
        "securityProfile": {},
        "oidcIssuerProfile": {"enabled": false},
        "nodeProvisioningProfile": {"mode": "Manual"},
        "workloadAutoScalerProfile": {},
        "metricsProfile": {"costAnalysis": {"enabled": false}},
        "storageProfile": {
            "diskCSIDriver": {"enabled": true},
            "fileCSIDriver": {"enabled": true},
            "snapshotController": {"enabled": true},
        },
        "networkProfile": {
            "networkPlugin": "azure",
            "networkPolicy": "none",
            "networkDataplane": "azure",
            "loadBalancerSku": "standard",
            "loadBalancerProfile": {
                "managedOutboundIPs": {"count": 1},
                "backendPoolType": "nodeIPConfiguration",
            },
            "serviceCidr": "10.0.0.0/16",
            "dnsServiceIP": "10.0.0.10",
            "outboundType": "loadBalancer",
            "ipFamilies": ["IPv4"],
        },
    })
}

/// The fields that follow from others, as a patch.
fn derived(properties: &Value, location: &str) -> Result<Value, Fault> {
    let network = &properties["networkProfile"];
    let overlay =
        network["networkPluginMode"] == "overlay" || network["networkPlugin"] == "kubenet";
    let pod_cidr = network["podCidr"].as_str().or(overlay.then_some("10.244.0.0/16"));
    let cilium = network["networkDataplane"] == "cilium";
    let oidc = properties["oidcIssuerProfile"]["enabled"] == true;
    let (prefix, uid) = (properties["dnsPrefix"].text(), properties["resourceUID"].text());
    Ok(json!({
        "currentKubernetesVersion": resolve_version(&properties["kubernetesVersion"])?.1,
        "fqdn": format!("{prefix}-{uid:.8}.hcp.{location}.azmk8s.io"),
        "oidcIssuerProfile": {"issuerURL": oidc.then(|| issuer(properties, location))},
        "networkProfile": merged(
            if cilium { json!({"networkPolicy": "cilium"}) } else { json!({}) },
            json!({
                "serviceCidrs": [network["serviceCidr"]],
                "podCidr": pod_cidr,
                "podCidrs": pod_cidr.map(|cidr| [cidr]),
            }),
        ),
    }))
}

fn check(properties: &Value) -> Result<(), Fault> {
    let prefix = properties["dnsPrefix"].text();
    if !is_name(prefix, 54, "-") {
        return Err(invalid(format!(
            "dnsPrefix '{prefix}' must have 1 to 54 letters, digits and inner hyphens."
        )));
    }
    let node_group = properties["nodeResourceGroup"].text();
    if !(1..=80).contains(&node_group.chars().count()) || node_group.contains('/') {
        return Err(invalid(format!(
            "The node resource group '{node_group}' must have 1 to 80 characters and no slash."
        )));
    }
    if properties["securityProfile"]["workloadIdentity"]["enabled"] == true
        && properties["oidcIssuerProfile"]["enabled"] != true
    {
        return Err(invalid("Workload identity needs the OIDC issuer."));
    }
    Ok(())
}

fn check_change(before: &Value, after: &Value) -> Result<(), Fault> {
    check_unchanged(&IMMUTABLE, before, after)?;
    if before["oidcIssuerProfile"]["enabled"] == true {
        check_unchanged(&["oidcIssuerProfile.enabled"], before, after)?;
    }
    if before["networkProfile"]["podCidr"].is_string() {
        check_unchanged(&["networkProfile.podCidr"], before, after)?;
    }
    let (from, _) = resolve_version(&before["kubernetesVersion"])?;
    let (to, _) = resolve_version(&after["kubernetesVersion"])?;
    if !matches!(to.checked_sub(from), Some(0 | 1)) {
        let message =
            format!("Kubernetes 1.{from} can go to the next minor version, not to 1.{to}.");
        return Err(Fault::bad_request("OperationNotAllowed", message));
    }
    Ok(())
}

/// Letters and digits, with `inner` characters allowed except at the ends.
pub(super) fn is_name(name: &str, longest: usize, inner: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    name.len() <= longest
        && name.starts_with(plain)
        && name.ends_with(plain)
        && name.chars().all(|c| plain(c) || inner.contains(c))
}
