//! The parts of a hosted cluster that call Azure: who they sign in as, and what they must be able to do.

use axum::http::Method;
use serde_json::Value;

use super::{azure, machines_group};
use crate::azure::{Address, Assertion, Cloud, federate, group_id};
use crate::json::Json;

const AUDIENCE: &str = "openshift";

pub(super) struct Part {
    /// Its field under `workloadIdentities`.
    name: &'static str,
    namespace: &'static str,
    accounts: &'static [&'static str],
    /// A type of resource, and the groups in which it must be able to write that.
    rights: &'static [(&'static str, &'static [Group])],
}

#[derive(Clone, Copy)]
enum Group {
    Machines,
    Network,
    Security,
    PublicZone,
}

use Group::{Machines, Network, PublicZone, Security};

/// These it only assigns, for which reading is the nearest that the sandbox's roles can say.
const IDENTITIES: &str = "Microsoft.ManagedIdentity/userAssignedIdentities";
const VIRTUAL_MACHINES: &str = "Microsoft.Compute/virtualMachines";
const INTERFACES: &str = "Microsoft.Network/networkInterfaces";
const STORAGE: &str = "Microsoft.Storage/storageAccounts";

pub(super) const KARPENTER: Part = Part {
    name: "karpenter",
    namespace: "kube-system",
    accounts: &["karpenter"],
    rights: &[
        (VIRTUAL_MACHINES, &[Machines]),
        (IDENTITIES, &[Machines]),
        (INTERFACES, &[Machines, Network]),
    ],
};

pub(super) const NODE_POOLS: Part = Part {
    name: "nodePoolManagement",
    namespace: "kube-system",
    accounts: &["capi-provider"],
    rights: &[(VIRTUAL_MACHINES, &[Machines]), (INTERFACES, &[Machines, Network])],
};

const PARTS: [Part; 8] = [
    NODE_POOLS,
    Part {
        name: "cloudProvider",
        namespace: "kube-system",
        accounts: &["azure-cloud-provider"],
        rights: &[("Microsoft.Network/loadBalancers", &[Machines, Security, Network])],
    },
    Part {
        name: "controlPlaneOperator",
        namespace: "kube-system",
        accounts: &["control-plane-operator"],
        rights: &[("Microsoft.Network/privateEndpoints", &[Machines, Security, Network])],
    },
    Part {
        name: "disk",
        namespace: "openshift-cluster-csi-drivers",
        accounts: &[
            "azure-disk-csi-driver-node-sa",
            "azure-disk-csi-driver-operator",
            "azure-disk-csi-driver-controller-sa",
        ],
        rights: &[("Microsoft.Compute/disks", &[Machines])],
    },
    Part {
        name: "file",
        namespace: "openshift-cluster-csi-drivers",
        accounts: &[
            "azure-file-csi-driver-node-sa",
            "azure-file-csi-driver-operator",
            "azure-file-csi-driver-controller-sa",
        ],
        rights: &[(STORAGE, &[Machines, Security, Network])],
    },
    Part {
        name: "imageRegistry",
        namespace: "openshift-image-registry",
        accounts: &["registry", "cluster-image-registry-operator"],
        rights: &[(STORAGE, &[Machines])],
    },
    Part {
        name: "ingress",
        namespace: "openshift-ingress-operator",
        accounts: &["ingress-operator"],
        rights: &[("Microsoft.Network/dnsZones", &[Machines, Network, PublicZone])],
    },
    Part {
        name: "network",
        namespace: "openshift-cloud-network-config-controller",
        accounts: &["cloud-network-config-controller"],
        rights: &[(INTERFACES, &[Machines, Network])],
    },
];

/// Of every part that `hosted` gives an identity, but for Karpenter.
pub(super) fn check_all(cloud: &Cloud, hosted: &Value) -> Result<(), String> {
    let mut given = PARTS.iter().filter(|part| !part.client_id(hosted).is_empty());
    given.try_for_each(|part| part.check(cloud, hosted))
}

impl Part {
    /// Returns its principal's ID.
    pub(super) fn sign_in(&self, cloud: &Cloud, hosted: &Value) -> Result<String, String> {
        let (issuer, mut principal) = (hosted["spec"]["issuerURL"].text(), String::new());
        for account in self.accounts {
            let subject = &format!("system:serviceaccount:{}:{account}", self.namespace);
            let assertion = Assertion { issuer, subject, audience: AUDIENCE };
            principal = federate(&cloud.state(), self.client_id(hosted), &assertion)
                .map_err(|cause| format!("{} could not get an Azure token: {cause}", self.name))?;
        }
        Ok(principal)
    }

    /// That it can sign in, and holds its roles.
    pub(super) fn check(&self, cloud: &Cloud, hosted: &Value) -> Result<(), String> {
        let principal = self.sign_in(cloud, hosted)?;
        for (kind, groups) in self.rights {
            let method = if *kind == IDENTITIES { Method::GET } else { Method::PUT };
            for group in groups.iter().filter_map(|group| group.id(hosted)) {
                if !cloud.permits(&principal, &method, &format!("{group}/providers/{kind}/any")) {
                    return Err(format!(
                        "AuthorizationFailed: {} has no role for {kind} in '{group}'",
                        self.name
                    ));
                }
            }
        }
        Ok(())
    }

    fn client_id<'a>(&self, hosted: &'a Value) -> &'a str {
        let spec = &hosted["spec"];
        let identity = if self.name == KARPENTER.name {
            &spec["autoNode"]["provisionerConfig"]["karpenter"]["azure"]
        } else {
            &spec["platform"]["azure"]["azureAuthenticationConfig"]["workloadIdentities"][self.name]
        };
        identity["clientID"].text()
    }
}

impl Group {
    fn id(self, hosted: &Value) -> Option<String> {
        let member = match self {
            Machines => return Some(machines_group(hosted)),
            Network => azure(hosted, "vnetID"),
            Security => azure(hosted, "securityGroupID"),
            PublicZone => hosted["spec"]["dns"]["publicZoneID"].text(),
        };
        Address::parse(member).group.as_deref().map(group_id)
    }
}
