//! The token with which a new machine joins an AKS cluster.

use serde_json::{Value, json};
use uuid::Uuid;

use super::environment::data;
use super::kinds::SECRET;
use super::object::Object;
use crate::control_plane::api::{Api, ApiError, Kind};

const TYPE: &str = "bootstrap.kubernetes.io/token";
const NAMESPACE: &str = "kube-system";

pub(super) async fn issue_token(api: &Api) -> Result<(), ApiError> {
    let random = |length| format!("{:.length$}", Uuid::new_v4().simple().to_string());
    let id = random(6);
    let secret = json!({
        "metadata": {"name": format!("bootstrap-token-{id}"), "namespace": NAMESPACE},
        "type": TYPE,
        "stringData": {
            "token-id": id,
            "token-secret": random(16),
            "usage-bootstrap-authentication": "true",
        },
    });
    api.create(SECRET, &secret).await
}

/// Each as `id.secret`.
pub(super) async fn tokens(api: &Api) -> Result<Vec<String>, ApiError> {
    let token = |secret: &Value| {
        let data = data(secret);
        Some(format!("{}.{}", data.get("token-id")?, data.get("token-secret")?))
    };
    // Only those of this type, since Helm's release records are Secrets too, and large.
    let of_type =
        Kind { plural: "secrets?fieldSelector=type%3Dbootstrap.kubernetes.io/token", ..SECRET };
    let secrets = api.list(of_type).await?;
    Ok(secrets.iter().filter(|it| it.namespace() == NAMESPACE).filter_map(token).collect())
}
