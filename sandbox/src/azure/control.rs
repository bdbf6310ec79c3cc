//! The sandbox's own endpoint, which is no part of Azure and which conditions never affect.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};

use super::mishaps::Mishaps;
use super::{Cloud, login, operations};
use crate::{Conditions, Inventory};

pub(crate) const PATH: &str = "/sandbox";

type Refusal = (StatusCode, String);

pub(super) async fn show(
    State(cloud): State<Arc<Cloud>>,
    headers: HeaderMap,
) -> Result<Json<Inventory>, Refusal> {
    check_owner(&cloud, &headers)?;
    let state = cloud.state();
    Ok(Json(Inventory {
        conditions: state.mishaps.conditions.clone(),
        requests: state.mishaps.requests,
        disturbed: state.mishaps.disturbed,
        resources: state.within("").cloned().collect(),
        operations: operations::finished(&state),
    }))
}

pub(super) async fn set(
    State(cloud): State<Arc<Cloud>>,
    headers: HeaderMap,
    Json(conditions): Json<Conditions>,
) -> Result<(), Refusal> {
    check_owner(&cloud, &headers)?;
    cloud.state().mishaps =
        Mishaps::new(conditions).map_err(|problem| (StatusCode::BAD_REQUEST, problem))?;
    Ok(())
}

fn check_owner(cloud: &Cloud, headers: &HeaderMap) -> Result<(), Refusal> {
    if login::bearer(headers) == Some(&cloud.owner_secret) {
        return Ok(());
    }
    Err((StatusCode::UNAUTHORIZED, "this needs the sandbox's client secret".to_owned()))
}
