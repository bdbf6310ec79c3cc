//! Entra: cloud metadata, the token endpoint, and the check of bearer tokens.

use std::borrow::Cow;
use std::collections::HashMap;

use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::reply::{Fault, Reply};
use super::{Assertion, Cloud, OWNER_CLIENT, OWNER_PRINCIPAL, State, TENANT, federate};
use crate::json::Json;

const TOKEN_SECONDS: i64 = 3599;

type Form<'a> = HashMap<Cow<'a, str>, Cow<'a, str>>;

/// What an access token stands for.
pub(super) struct Session {
    principal: String,
    audience: String,
    expires: i64,
}

pub(super) fn endpoints(cloud: &Cloud) -> Reply {
    let root = format!("{}/", cloud.url);
    Reply::ok(json!({
        "name": "HullformSandbox",
        "resourceManager": root,
        "microsoftGraphResourceId": root,
        "authentication": {
            "loginEndpoint": cloud.url,
            "audiences": [root],
            "tenant": "common",
            "identityProvider": "AAD",
        },
        "suffixes": {"storage": "storage.invalid", "keyVaultDns": "vault.invalid"},
    }))
}

pub(super) fn openid_configuration(cloud: &Cloud, tenant: &str) -> Reply {
    let root = format!("{}/{tenant}", cloud.url);
    Reply::ok(json!({
        "issuer": format!("{root}/v2.0"),
        "authorization_endpoint": format!("{root}/oauth2/v2.0/authorize"),
        "token_endpoint": format!("{root}/oauth2/v2.0/token"),
    }))
}

pub(super) fn token(cloud: &Cloud, tenant: &str, body: &[u8]) -> Reply {
    let form = url::form_urlencoded::parse(body).collect();
    grant(cloud, tenant, &form).unwrap_or_else(|Fault { status, code, message, .. }| {
        // Entra's descriptions have line breaks, which trip some clients.
        let description = format!("{message}\r\nTrace ID: {}", Uuid::new_v4());
        Reply::new(status, json!({"error": code, "error_description": description}))
    })
}

fn grant(cloud: &Cloud, tenant: &str, form: &Form<'_>) -> Result<Reply, Fault> {
    let field = |name| form.get(name).map_or("", |value| value.as_ref());
    if !tenant.eq_ignore_ascii_case(TENANT) {
        let message = format!("AADSTS90002: There is no tenant '{tenant}'.");
        return Err(Fault::bad_request("invalid_request", message));
    }
    if field("grant_type") != "client_credentials" {
        let message = "AADSTS70003: The sandbox grants client_credentials only.";
        return Err(Fault::bad_request("unsupported_grant_type", message));
    }
    let mut scopes = field("scope").split(' ');
    let Some(audience) = scopes.find_map(|scope| scope.strip_suffix("/.default")) else {
        let message = "AADSTS1002012: The scope must end in /.default.";
        return Err(Fault::bad_request("invalid_scope", message));
    };
    let client = field("client_id");
    let principal = match field("client_assertion").trim() {
        "" => check_secret(cloud, client, field("client_secret"))?,
        assertion => check_assertion(cloud, client, assertion)?,
    };

    let now = Timestamp::now().as_second();
    let expires = now + TOKEN_SECONDS;
    let claims = json!({
        "aud": audience, "iss": format!("https://sts.windows.net/{TENANT}/"),
        "iat": now, "nbf": now, "exp": expires,
        "appid": client, "oid": principal, "sub": principal, "tid": TENANT,
    });
    // Tokens are looked up, not verified, so the signature only has to be unguessable.
    let parts = [json!({"typ": "JWT", "alg": "RS256"}), claims, json!(Uuid::new_v4().to_string())];
    let token = parts.map(|part| BASE64.encode(part.to_string())).join(".");
    let sessions = &mut cloud.state().sessions;
    sessions.retain(|_, session| session.expires > now);
    sessions.insert(token.clone(), Session { principal, audience: audience.to_owned(), expires });
    Ok(Reply::ok(json!({
        "token_type": "Bearer",
        "expires_in": TOKEN_SECONDS,
        "ext_expires_in": TOKEN_SECONDS,
        "access_token": token,
    })))
}

fn check_secret(cloud: &Cloud, client: &str, secret: &str) -> Result<String, Fault> {
    if !client.eq_ignore_ascii_case(OWNER_CLIENT) {
        let message = format!("AADSTS700016: This tenant has no application '{client}'.");
        return Err(Fault::bad_request("unauthorized_client", message));
    }
    if secret != cloud.owner_secret {
        return Err(invalid_client(format!(
            "AADSTS7000215: Invalid client secret for '{client}'."
        )));
    }
    Ok(OWNER_PRINCIPAL.to_owned())
}

/// The claims are checked; the signature is not, since an issuer's keys are out of reach.
fn check_assertion(cloud: &Cloud, client: &str, jwt: &str) -> Result<String, Fault> {
    let claims = jwt.split('.').nth(1).and_then(|part| BASE64.decode(part).ok());
    let Some(claims) = claims.and_then(|json| serde_json::from_slice::<Value>(&json).ok()) else {
        return Err(invalid_client("AADSTS50027: The client assertion is not a JWT.".to_owned()));
    };
    if claims["exp"].as_i64().is_some_and(|expires| expires < Timestamp::now().as_second()) {
        return Err(invalid_client("AADSTS700024: The client assertion has expired.".to_owned()));
    }
    let assertion = Assertion {
        issuer: claims["iss"].text(),
        subject: claims["sub"].text(),
        audience: claims["aud"].items().first().unwrap_or(&claims["aud"]).text(),
    };
    federate(&cloud.state(), client, &assertion).map_err(invalid_client)
}

fn invalid_client(message: String) -> Fault {
    Fault::new(StatusCode::UNAUTHORIZED, "invalid_client", message)
}

/// The principal behind a request to Resource Manager.
pub(super) fn authenticate(cloud: &Cloud, headers: &HeaderMap) -> Result<String, Fault> {
    let token = bearer(headers)
        .ok_or_else(|| refusal("AuthenticationFailed", "The request has no bearer token."))?;
    let ours = [&cloud.url, "https://management.azure.com", "https://management.core.windows.net"];
    principal(&cloud.state(), token, &ours).map(str::to_owned)
}

/// Whose token it is, provided that it is current and for one of these audiences.
pub(super) fn principal<'a>(
    state: &'a State,
    token: &str,
    audiences: &[&str],
) -> Result<&'a str, Fault> {
    let Some(session) = state.sessions.get(token) else {
        return Err(refusal("InvalidAuthenticationToken", "This sandbox did not issue the token."));
    };
    if session.expires < Timestamp::now().as_second() {
        return Err(refusal("ExpiredAuthenticationToken", "The token has expired."));
    }
    if !audiences.contains(&session.audience.trim_end_matches('/')) {
        let message = "The token is for another service.";
        return Err(refusal("InvalidAuthenticationTokenAudience", message));
    }
    Ok(&session.principal)
}

pub(super) fn bearer(headers: &HeaderMap) -> Option<&str> {
    headers.get("authorization")?.to_str().ok()?.strip_prefix("Bearer ")
}

fn refusal(code: &'static str, message: &str) -> Fault {
    Fault::new(StatusCode::UNAUTHORIZED, code, message).at_gateway()
}
