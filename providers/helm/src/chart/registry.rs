//! Pulling a chart from an OCI registry. helm does it, so that `helm registry login` applies.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use hullform_model::Diagnostic;
use hullform_net::is_loopback;
use semver::Version;
use serde_json::json;
use url::Url;

use super::http::failed;
use super::{Chart, Charts, parse_version};
use crate::program::{Invocation, Scratch};

/// An older helm has no `--plain-http`.
const PLAIN_HTTP_SINCE: Version = Version::new(3, 13, 0);
/// What Go says of a server that does not speak TLS.
const NO_TLS: &str = "server gave HTTP response to HTTPS client";

pub(super) async fn pull(
    charts: &Charts<'_>,
    reference: &Url,
    wanted: Option<&str>,
) -> Result<Chart, Diagnostic> {
    let chart = match attempt(charts, reference, wanted, false).await {
        Err(error)
            if error.detail.contains(NO_TLS)
                && is_loopback(reference)
                && *charts.program.version().await? >= PLAIN_HTTP_SINCE =>
        {
            attempt(charts, reference, wanted, true).await
        }
        outcome => outcome,
    }?;
    Ok(match wanted.filter(|version| parse_version(version).is_some()) {
        Some(tag) => chart.found_as(tag),
        None => chart,
    })
}

async fn attempt(
    charts: &Charts<'_>,
    reference: &Url,
    wanted: Option<&str>,
    plain_http: bool,
) -> Result<Chart, Diagnostic> {
    let (access, scratch) = (charts.access, Scratch::new()?);
    let (operand, version) = operand_and_version(reference, wanted);
    let mut pull = Invocation::new("pull");
    pull.operands.push(operand.into());
    pull.flags.push(format!("--destination={}", scratch.path().display()));
    let valued = [
        ("version", version),
        ("ca-file", access.ca_file),
        ("cert-file", access.cert_file),
        ("key-file", access.key_file),
    ];
    pull.flags
        .extend(valued.iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", (*value)?))));
    pull.flags.extend(plain_http.then(|| "--plain-http".to_owned()));
    pull.flags.extend(access.keyring.map(|_| "--prov".to_owned()));

    let (mut secrets, mut logins) = (Vec::new(), None);
    if let Some((username, password)) = access.registry_login(reference) {
        let login = BASE64_STANDARD.encode(format!("{username}:{password}"));
        let config = json!({"auths": {config_key(reference): {"auth": login}}});
        logins = Some(scratch.confide("config.json", &config.to_string())?);
        secrets = vec![login, password.to_owned()];
    }
    pull.flags.extend(logins.iter().map(|it| format!("--registry-config={}", it.path.display())));
    charts.program.run(pull).await.map_err(|error| {
        // helm repeats what the registry says, and a registry may repeat what it was sent.
        let secrets = secrets.iter().filter(|secret| !secret.is_empty());
        failed(reference, &secrets.fold(error.detail.clone(), |said, secret| said.replace(secret, "(sensitive)")))
            .hint("check the address, and the login in `repository_username` and `repository_password` or in the provider's `registries`")
    })?;
    let mut saved =
        fs::read_dir(scratch.path()).into_iter().flatten().flatten().map(|file| file.path());
    let archive = saved.find(|path| path.extension().is_some_and(|extension| extension == "tgz"));
    Chart::open(&archive.ok_or_else(|| failed(reference, "helm saved nothing"))?)
}

/// Not every helm takes a version as part of the reference, and none takes two that differ.
fn operand_and_version<'a>(
    reference: &'a Url,
    wanted: Option<&'a str>,
) -> (&'a str, Option<&'a str>) {
    let (text, path) = (reference.as_str(), reference.path());
    match text.rsplit_once(':') {
        _ if !path.contains(':') => (text, wanted),
        Some((untagged, tag)) if parse_version(tag).is_some() => (untagged, Some(tag)),
        _ => (text, None),
    }
}

/// Docker Hub's login is filed under its first address.
fn config_key(reference: &Url) -> &str {
    match reference.authority() {
        "docker.io" | "registry-1.docker.io" => "https://index.docker.io/v1/",
        other => other,
    }
}
