//! The one HTTPS site that plays both Entra and Resource Manager.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use uuid::Uuid;

use super::mishaps::{Fate, Mishap};
use super::reply::{Fault, Outcome, Reply};
use super::{Address, Call, Cloud, control, directory, login, prices};
use crate::https::HangUp;

pub(crate) fn router(cloud: Arc<Cloud>) -> Router {
    let own = get(control::show).put(control::set);
    Router::new().route(control::PATH, own).fallback(respond).with_state(cloud)
}

async fn respond(
    State(cloud): State<Arc<Cloud>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let sort = format!("{method} {}", Address::parse(uri.path()).kind);
    let Fate { latency, mishap, operation_fails } = cloud.state().mishaps.draw(&sort);
    let lost = matches!(mishap, Some(Mishap::ReplyLost));
    let segments: Vec<_> = uri.path().split('/').filter(|segment| !segment.is_empty()).collect();
    let reply = match (mishap, method.as_str(), segments.as_slice()) {
        (Some(Mishap::Refused(refusal)), ..) => refusal,
        (_, "GET", ["metadata", "endpoints"]) => login::endpoints(&cloud),
        (_, "GET", [tenant, "v2.0", ".well-known", "openid-configuration"]) => {
            login::openid_configuration(&cloud, tenant)
        }
        (_, "GET", ["api", "retail", "prices"]) => prices::list(&cloud, &uri),
        (_, "POST", [tenant, "oauth2", "v2.0", "token"]) => login::token(&cloud, tenant, &body),
        _ => manage(&cloud, method, &uri, headers, &body, operation_fails)
            .unwrap_or_else(Reply::from),
    };
    let latency = latency + reply.latency;
    if !latency.is_zero() {
        tokio::time::sleep(latency).await;
    }
    if lost { Extension(HangUp).into_response() } else { encode(reply) }
}

fn manage(
    cloud: &Arc<Cloud>,
    method: Method,
    uri: &Uri,
    headers: HeaderMap,
    body: &[u8],
    operation_fails: bool,
) -> Outcome {
    let principal = login::authenticate(cloud, &headers)?;
    let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let call = Call {
        cloud,
        principal: &principal,
        address: Address::parse(&percent_decode_str(uri.path()).decode_utf8_lossy()),
        query: query.into_owned().collect(),
        body: decode(&method, &headers, body)?,
        method,
        headers,
        operation_fails,
    };
    match call.address.path.as_str() {
        "/v1.0/servicePrincipals" => return directory::service_principals(&call, &cloud.state()),
        "/v1.0/directoryObjects/getByIds" => {
            return directory::objects_by_id(&call, &cloud.state());
        }
        _ => {}
    }
    if call.parameter("api-version").is_none_or(str::is_empty) {
        let message = "Every request needs the query parameter api-version.";
        return Err(Fault::bad_request("MissingApiVersionParameter", message).at_gateway());
    }
    cloud.answer(&call)
}

fn decode(method: &Method, headers: &HeaderMap, body: &[u8]) -> Result<Value, Fault> {
    let has_body = match *method {
        Method::PUT | Method::PATCH => true,
        Method::POST => !matches!(body.trim_ascii(), b"" | b"null"),
        _ => false,
    };
    if !has_body {
        return Ok(Value::Null);
    }
    let content_type = headers.get("content-type").map(HeaderValue::as_bytes);
    if !content_type.is_some_and(|it| it.starts_with(b"application/json")) {
        let status = StatusCode::UNSUPPORTED_MEDIA_TYPE;
        return Err(Fault::new(
            status,
            "UnsupportedMediaType",
            "The body must be application/json.",
        ));
    }
    let invalid = |problem: String| Fault::bad_request("InvalidRequestContent", problem);
    let body: Value = serde_json::from_slice(body)
        .map_err(|error| invalid(format!("The body is not JSON: {error}.")))?;
    let object_or_absent = |field| body[field].is_object() || body[field].is_null();
    if !body.is_object() || !["properties", "tags"].into_iter().all(object_or_absent) {
        return Err(invalid("The body, its properties and its tags must be objects.".to_owned()));
    }
    Ok(body)
}

fn encode(Reply { status, headers, body, .. }: Reply) -> Response {
    let mut response = match body {
        Value::Null => status.into_response(),
        body => (status, Json(body)).into_response(),
    };
    let tracing = ["x-ms-request-id", "x-ms-correlation-request-id"]
        .map(|name| (name, Uuid::new_v4().to_string()));
    for (name, value) in headers.into_iter().chain(tracing) {
        if let Ok(value) = HeaderValue::try_from(value) {
            response.headers_mut().insert(name, value);
        }
    }
    response
}
