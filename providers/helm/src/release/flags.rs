//! A release's arguments as the flags of Helm 3 and of Helm 4.

use hullform_model::Diagnostic;
use semver::Version;

use super::Release;

const FIRST_TO_TAKE_OWNERSHIP: Version = Version::new(3, 17, 0);

/// The arguments that are a plain switch in both versions.
const SWITCHES: [(&str, &str); 7] = [
    ("create_namespace", "--create-namespace"),
    ("wait_for_jobs", "--wait-for-jobs"),
    ("cleanup_on_fail", "--cleanup-on-fail"),
    ("skip_crds", "--skip-crds"),
    ("take_ownership", "--take-ownership"),
    ("disable_webhooks", "--no-hooks"),
    ("disable_openapi_validation", "--disable-openapi-validation"),
];

pub(super) fn check_support(release: Release<'_>, helm: &Version) -> Result<(), Diagnostic> {
    if release.is_on("take_ownership") && *helm < FIRST_TO_TAKE_OWNERSHIP {
        return Err(Diagnostic::error("helm is too old")
            .detail(format!(
                "`take_ownership` needs Helm {FIRST_TO_TAKE_OWNERSHIP}, and this is {helm}."
            ))
            .argument("take_ownership"));
    }
    Ok(())
}

pub(super) fn upgrade(release: Release<'_>, helm: &Version) -> Vec<String> {
    // Given no values at all, helm would reuse those of the last revision.
    let mut words = vec!["--install", "--values=-", "--reset-values"];
    words.extend(
        SWITCHES.iter().filter(|(argument, _)| release.is_on(argument)).map(|(_, flag)| flag),
    );
    if release.is_on("atomic") {
        words.push(if helm.major < 4 { "--atomic" } else { "--rollback-on-failure" });
    }
    if helm.major >= 4 {
        // Its server-side apply fails on any field that a controller or a person has set since.
        words.push("--server-side=false");
    }
    let mut flags = common(release, helm);
    flags.extend(words.into_iter().map(str::to_owned));
    flags.extend(release.0.get("max_history").as_i64().map(|most| format!("--history-max={most}")));
    flags.extend(release.text("description").map(|text| format!("--description={text}")));
    flags
}

pub(super) fn uninstall(release: Release<'_>, helm: &Version) -> Vec<String> {
    let mut flags = common(release, helm);
    flags.extend(release.is_on("disable_webhooks").then(|| "--no-hooks".to_owned()));
    flags
}

fn common(release: Release<'_>, helm: &Version) -> Vec<String> {
    let mut flags = vec![
        format!("--namespace={}", release.namespace()),
        format!("--timeout={}s", release.timeout().as_secs()),
    ];
    if release.is_on("wait") || release.is_on("atomic") {
        // Helm 4's own wait includes custom resources, which may be waiting for a later step.
        flags.push(if helm.major < 4 { "--wait" } else { "--wait=legacy" }.to_owned());
    }
    flags
}
