//! Tells a cluster's API server who is behind an Entra token.

use std::sync::Arc;

use axum::Router;
use axum::routing::post;
use serde_json::{Value, json};

use crate::azure::{Cloud, OWNER_PRINCIPAL, State, login, roles};
use crate::json::Json;

/// The application that stands for every AKS API server, and so the audience of its tokens.
pub(super) const SERVER_APPLICATION: &str = "6dae42f8-4368-4678-94ff-3960e28e3630";

/// Answers Kubernetes' TokenReviews.
pub(super) fn reviewer(cloud: Arc<Cloud>, cluster: String) -> Router {
    Router::new().fallback(post(async move |axum::Json(review): axum::Json<Value>| {
        let user = user(&cloud.state(), &cluster, review["spec"]["token"].text());
        axum::Json(json!({
            "apiVersion": "authentication.k8s.io/v1",
            "kind": "TokenReview",
            "status": {"authenticated": user.is_some(), "user": user},
        }))
    }))
}

/// The sandbox's owner counts as a member of any admin group. Whoever is no administrator has
/// only what Kubernetes' own RBAC gives to the principal's ID.
fn user(state: &State, cluster: &str, token: &str) -> Option<Value> {
    let entra = state.get(cluster)?["properties"].get("aadProfile")?;
    let principal = login::principal(state, token, &[SERVER_APPLICATION]).ok()?;
    let by_group = principal == OWNER_PRINCIPAL && !entra["adminGroupObjectIDs"].items().is_empty();
    let by_role = entra["enableAzureRBAC"] == true
        && roles::administers_kubernetes(state, principal, cluster);
    let groups = Vec::from_iter((by_group || by_role).then_some("system:masters"));
    Some(json!({"username": principal, "groups": groups}))
}
