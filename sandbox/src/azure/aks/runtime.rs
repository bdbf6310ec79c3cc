//! What runs on this machine for a cluster, and the credentials that reach it.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{cluster_settings, entra};
use crate::Error;
use crate::azure::reply::{Fault, Outcome, Reply};
use crate::azure::{Address, Call, Cloud, State, TENANT};
use crate::control_plane::{ControlPlane, Credentials};
use crate::json::Json;
use crate::pki::Authority;
use crate::simulators::Simulators;

/// No name under `.invalid` resolves.
const NOWHERE: &str = "https://hollow.invalid:443";

pub(in crate::azure) enum Running {
    Real(Box<ControlPlane>, Simulators),
    Hollow(Box<Credentials>),
}

pub(super) async fn start(cloud: Arc<Cloud>, cluster: &Value) -> Result<Running, Error> {
    if cloud.state().mishaps.conditions.hollow_clusters {
        tokio::time::sleep(super::LATENCY).await;
        let credentials = Credentials::issue(&Authority::new("Hullform hollow cluster")?)?;
        return Ok(Running::Hollow(credentials.into()));
    }
    let (id, properties) = (cluster["id"].text(), &cluster["properties"]);
    let dir = cloud.clusters_dir.join(properties["resourceUID"].text());
    let issuer = cluster_settings::issuer(properties, cluster["location"].text());
    let reviewer = entra::reviewer(Arc::clone(&cloud), id.to_owned());
    let control_plane = ControlPlane::start(&cloud.programs, &dir, &issuer, reviewer).await?;
    let simulators = Simulators::start(cloud, id, &control_plane).await;
    Ok(Running::Real(control_plane.into(), simulators))
}

/// Ends the cluster's processes.
pub(in crate::azure) async fn stop(cloud: &Cloud, id: &str) {
    let running = cloud.state().running.remove(&id.to_lowercase());
    if let Some(Running::Real(control_plane, simulators)) = running {
        drop(simulators);
        control_plane.stop().await;
    }
}

/// With Entra it holds no secret, only the command that would fetch a token.
pub(in crate::azure) fn user_credential(call: &Call<'_>, state: &mut State) -> Outcome {
    let entra = settings(call, state)["aadProfile"].is_object();
    credential(call, state, "clusterUser", entra.then(kubelogin))
}

pub(in crate::azure) fn admin_credential(call: &Call<'_>, state: &mut State) -> Outcome {
    if settings(call, state)["disableLocalAccounts"] == true {
        let message = "Getting static credential is not allowed: local accounts are disabled.";
        return Err(Fault::bad_request("BadRequest", message));
    }
    credential(call, state, "clusterAdmin", None)
}

fn settings<'a>(call: &Call<'_>, state: &'a State) -> &'a Value {
    &state.get(&call.address.parent).unwrap_or(&Value::Null)["properties"]
}

fn credential(call: &Call<'_>, state: &State, role: &str, exec: Option<Value>) -> Outcome {
    let cluster = Address::parse(&call.address.parent);
    let (server, credentials) = match state.running.get(&cluster.path.to_lowercase()) {
        Some(Running::Real(plane, _)) => (plane.api.server(), &plane.credentials),
        Some(Running::Hollow(credentials)) => (NOWHERE, &**credentials),
        None => {
            let message = "The cluster has no control plane: its creation has not succeeded.";
            return Err(Fault::bad_request("ControlPlaneNotFound", message));
        }
    };
    let user = format!("{role}_{}_{}", cluster.group.unwrap_or_default(), cluster.name);
    let proof = exec.unwrap_or_else(|| credentials.local_account());
    let kubeconfig = credentials.kubeconfig(server, &cluster.name, &user, &proof);
    let entry = json!({"name": role, "value": BASE64_STANDARD.encode(kubeconfig)});
    Ok(Reply::ok(json!({"kubeconfigs": [entry]})))
}

fn kubelogin() -> Value {
    let arguments = format!(
        "get-token --environment AzurePublicCloud --server-id {} \
         --client-id 80faf920-1908-4b52-b5ef-a8e7bedfc67a --tenant-id {TENANT} --login devicecode",
        entra::SERVER_APPLICATION
    );
    json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1beta1",
        "command": "kubelogin",
        "args": arguments.split(' ').collect::<Value>(),
        "provideClusterInfo": false,
    }})
}
