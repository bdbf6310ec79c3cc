//! The one endpoint of a kubelet that is served: a container's log.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use serde_json::{Value, json};

use super::{Fate, command, status};
use crate::Error;
use crate::control_plane::ControlPlane;
use crate::control_plane::api::Api;
use crate::https::Site;
use crate::json::Json;
use crate::pki::LOOPBACK;
use crate::simulators::kinds;

// Nothing listens there. The API server asks its egress socket for this address.
const ADDRESS: &str = "127.0.0.1";
const PORT: u16 = 10250;

/// A patch for a node's status, which tells the API server where its kubelet is.
pub(super) fn endpoint() -> Value {
    json!({
        "addresses": [{"type": "InternalIP", "address": ADDRESS}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": PORT}},
    })
}

pub(in crate::simulators) fn serve(control_plane: &ControlPlane) -> Result<(), Error> {
    let router = Router::new()
        .route("/containerLogs/{namespace}/{pod}/{container}", get(log))
        .with_state(control_plane.api.clone());
    let site = Site { tls: control_plane.authority.acceptor(&LOOPBACK)?, router };
    control_plane.egress.routes.send_modify(|routes| {
        routes.insert(format!("{ADDRESS}:{PORT}"), site);
    });
    Ok(())
}

async fn log(
    State(api): State<Api>,
    Path((namespace, pod, name)): Path<(String, String, String)>,
) -> Result<String, StatusCode> {
    let pod = api.get(kinds::POD, &namespace, &pod).await.map_err(|_| StatusCode::BAD_GATEWAY)?;
    let container = pod["spec"]["containers"].items().iter().find(|it| it["name"] == name);
    Ok(match (status::reported(&pod), container) {
        (Some(Fate::Crashes(words)), Some(_)) | (Some(Fate::Stalls(words)), None) => words,
        (Some(Fate::Stalls(_)), _) | (_, None) => String::new(),
        (_, Some(container)) => command::run(container).output,
    })
}
