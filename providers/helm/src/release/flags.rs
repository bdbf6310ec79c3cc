//! A release's arguments as the flags of Helm 3 and of Helm 4.

use std::ffi::OsString;
use std::fs;

use hullform_model::{Diagnostic, Value};
use semver::Version;
use serde_json::json;

use super::Release;
use crate::program::Scratch;

/// The arguments that are a plain switch, with their flag in Helm 3 and in Helm 4.
const SWITCHES: [(&str, &str, &str); 10] = [
    ("create_namespace", "--create-namespace", "--create-namespace"),
    ("wait_for_jobs", "--wait-for-jobs", "--wait-for-jobs"),
    ("cleanup_on_fail", "--cleanup-on-fail", "--cleanup-on-fail"),
    ("skip_crds", "--skip-crds", "--skip-crds"),
    ("take_ownership", "--take-ownership", "--take-ownership"),
    ("disable_webhooks", "--no-hooks", "--no-hooks"),
    ("disable_openapi_validation", "--disable-openapi-validation", "--disable-openapi-validation"),
    ("atomic", "--atomic", "--rollback-on-failure"),
    ("force_update", "--force", "--force-replace"),
    ("recreate_pods", "--recreate-pods", "--recreate-pods"),
];

/// `settings` is the provider's block.
pub(super) fn check_support(
    release: Release<'_>,
    settings: &Value,
    helm: &Version,
) -> Result<(), Diagnostic> {
    let (argument, needed) = match (helm.major, helm.minor) {
        (3, ..17) if release.is_on("take_ownership") => ("take_ownership", "3.17 or later"),
        (3, ..14) if !settings.get("qps").is_null() => ("qps", "3.14 or later"),
        (4.., _) if release.is_on("recreate_pods") => ("recreate_pods", "3"),
        _ => return Ok(()),
    };
    Err(Diagnostic::error("wrong helm version")
        .detail(format!("`{argument}` needs Helm {needed}, and this is {helm}."))
        .argument(argument))
}

pub(super) fn upgrade(release: Release<'_>, settings: &Value, helm: &Version) -> Vec<String> {
    // Given no values at all, helm would reuse those of the last revision.
    let mut words = vec!["--install", "--values=-", "--reset-values"];
    let switches = SWITCHES.iter().filter(|(argument, ..)| release.is_on(argument));
    words.extend(switches.map(|&(_, three, four)| if helm.major < 4 { three } else { four }));
    if release.0.get("render_subchart_notes").as_bool() != Some(false) {
        words.push("--render-subchart-notes");
    }
    if helm.major >= 4 {
        // Its server-side apply fails on any field that a controller or a person has set since.
        words.push("--server-side=false");
    }
    let mut flags = common(release, settings, helm);
    flags.extend(words.into_iter().map(str::to_owned));
    flags.extend(release.0.get("max_history").as_i64().map(|most| format!("--history-max={most}")));
    flags.extend(release.text("description").map(|text| format!("--description={text}")));
    flags
}

pub(super) fn uninstall(release: Release<'_>, settings: &Value, helm: &Version) -> Vec<String> {
    let mut flags = common(release, settings, helm);
    flags.extend(release.is_on("disable_webhooks").then(|| "--no-hooks".to_owned()));
    flags
}

fn common(release: Release<'_>, settings: &Value, helm: &Version) -> Vec<String> {
    let mut flags = vec![
        format!("--namespace={}", release.namespace()),
        format!("--timeout={}s", release.timeout().as_secs()),
    ];
    if release.waits() {
        // Helm 4's own wait includes custom resources, which may be waiting for a later step.
        flags.push(if helm.major < 4 { "--wait" } else { "--wait=legacy" }.to_owned());
    }
    for (argument, flag) in [("burst_limit", "--burst-limit"), ("qps", "--qps")] {
        flags.extend(settings.get(argument).as_number().map(|limit| format!("{flag}={limit}")));
    }
    flags
}

/// Adds the post-renderer to `flags`, and returns the environment that helm needs for it.
/// Helm 4 runs only plugins, so one is made in `scratch`.
pub(super) fn post_renderer(
    release: Release<'_>,
    helm: &Version,
    scratch: &Scratch,
    flags: &mut Vec<String>,
) -> Result<Vec<(&'static str, OsString)>, Diagnostic> {
    let block = release.0.get("postrender");
    let Some(program) = block.get("binary_path").as_str() else { return Ok(Vec::new()) };
    let arguments = block.get("args").children().filter_map(Value::as_str);
    flags.extend(arguments.map(|argument| format!("--post-renderer-args={argument}")));
    if helm.major < 4 {
        flags.push(format!("--post-renderer={program}"));
        return Ok(Vec::new());
    }
    // helm splits a plugin's command at spaces, and expands `$` in its arguments just once.
    let plugin = json!({
        "apiVersion": "v1", "type": "postrenderer/v1", "name": "hullform", "version": "1.0.0",
        "runtime": "subprocess",
        "runtimeConfig": {"platformCommand": [{"command": "/usr/bin/env", "args": ["--", "$RENDERER"]}]},
    });
    fs::create_dir(scratch.path().join("plugin"))
        .map_err(|error| Diagnostic::error("cannot write a temporary file").caused_by(&error))?;
    scratch.write("plugin/plugin.yaml", plugin.to_string().as_bytes())?;
    flags.push("--post-renderer=hullform".to_owned());
    Ok(vec![("HELM_PLUGINS", scratch.path().into()), ("RENDERER", program.into())])
}
