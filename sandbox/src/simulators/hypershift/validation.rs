//! Whether what a HostedCluster names is there.

use serde_json::Value;

use super::{Verdict, azure, machines_group};
use crate::azure::{Cloud, SUBSCRIPTION, TENANT};
use crate::control_plane::api::{Api, ApiError};
use crate::json::{Json, at};
use crate::simulators::kinds::SECRET;
use crate::simulators::object::Object;

/// Where the spec names each Secret, and the key that it must hold.
const SECRETS: [(&str, &str); 4] = [
    ("pullSecret", ".dockerconfigjson"),
    ("sshKey", "id_rsa.pub"),
    ("serviceAccountSigningKey", "key"),
    ("secretEncryption.aescbc.activeKey", "key"),
];

pub(super) async fn secrets(api: &Api, hosted: &Value) -> Result<Verdict, ApiError> {
    for (field, key) in SECRETS {
        let name = at(&hosted["spec"], field)["name"].text();
        if !name.is_empty()
            && api.get(SECRET, hosted.namespace(), name).await?["data"][key].is_null()
        {
            let message = format!("{field}: there is no Secret '{name}' with the key '{key}'");
            return Ok(Err(("SecretNotFound", message)));
        }
    }
    Ok(Ok(()))
}

pub(super) fn infrastructure(cloud: &Cloud, hosted: &Value) -> Verdict {
    let invalid = |message: String| Err(("InvalidConfiguration", message));
    for (setting, ours) in [("subscriptionID", SUBSCRIPTION), ("tenantID", TENANT)] {
        if !azure(hosted, setting).eq_ignore_ascii_case(ours) {
            return invalid(format!("{setting}: there is no '{}'", azure(hosted, setting)));
        }
    }
    let (state, group, dns) = (cloud.state(), machines_group(hosted), &hosted["spec"]["dns"]);
    let required = ["vnetID", "securityGroupID"].map(|setting| (setting, azure(hosted, setting)));
    let zones = ["publicZoneID", "privateZoneID"].into_iter();
    let zones = zones.filter_map(|setting| Some((setting, dns[setting].as_str()?)));
    for (setting, id) in [("resourceGroup", &*group)].into_iter().chain(required).chain(zones) {
        if state.get(id).is_none() {
            return invalid(format!("{setting}: there is no '{id}'"));
        }
    }
    drop(state);
    subnet(cloud, hosted, azure(hosted, "subnetID"))
}

pub(super) fn subnet(cloud: &Cloud, hosted: &Value, id: &str) -> Verdict {
    let network = format!("{}/subnets/", azure(hosted, "vnetID")).to_lowercase();
    if id.to_lowercase().starts_with(&network) && cloud.state().get(id).is_some() {
        return Ok(());
    }
    Err(("InvalidConfiguration", format!("subnetID: the cluster's network has no '{id}'")))
}

/// Of a HostedCluster or a NodePool. No image is pulled.
pub(super) fn release(object: &Value) -> Verdict {
    let image = object["spec"]["release"]["image"].text();
    if image.contains([':', '@']) && !image.contains(char::is_whitespace) {
        return Ok(());
    }
    Err(("InvalidImage", format!("'{image}' is not an image with a tag or a digest")))
}
