//! How a pod becomes an Azure principal.

use serde_json::Value;

use super::object::Object;
use super::{Cluster, kinds};
use crate::azure::{Assertion, TENANT, TOKEN_EXCHANGE_AUDIENCE, federate};
use crate::control_plane::api::ApiError;
use crate::json::Json;

/// A principal's ID, or why the pod can get no token.
pub(super) type SignIn = Result<String, String>;

pub(super) async fn sign_in(cluster: &Cluster, pod: &Value) -> Result<SignIn, ApiError> {
    let name = pod["spec"]["serviceAccountName"].text();
    let account = cluster.api.get(kinds::SERVICE_ACCOUNT, pod.namespace(), name).await?;
    let subject = format!("system:serviceaccount:{}:{name}", pod.namespace());
    Ok(exchange(cluster, pod, &account, &subject))
}

fn exchange(cluster: &Cluster, pod: &Value, account: &Value, subject: &str) -> SignIn {
    let properties = &cluster.document()["properties"];
    if properties["securityProfile"]["workloadIdentity"]["enabled"] != true {
        return Err("workload identity is not enabled on the cluster".to_owned());
    }
    if pod.label("azure.workload.identity/use") != "true" {
        return Err("the pod lacks the label azure.workload.identity/use=true".to_owned());
    }
    let client = account.annotation("azure.workload.identity/client-id");
    if client.is_empty() {
        return Err(format!("{subject} lacks the annotation azure.workload.identity/client-id"));
    }
    let tenant = account.annotation("azure.workload.identity/tenant-id");
    if !tenant.is_empty() && !tenant.eq_ignore_ascii_case(TENANT) {
        return Err(format!("AADSTS90002: There is no tenant '{tenant}'."));
    }
    let issuer = properties["oidcIssuerProfile"]["issuerURL"].text();
    let assertion = Assertion { issuer, subject, audience: TOKEN_EXCHANGE_AUDIENCE };
    federate(&cluster.cloud.state(), client, &assertion)
}
