//! Small pieces of text handling that both providers need.

use hullform_model::secrets::Secrets;
use hullform_model::{Diagnostic, InstanceAddress, Json};
use sha2::{Digest, Sha256};

const MOST_LISTED: usize = 10;

/// `text` without `secrets`. Servers and programs quote the values that they dislike.
pub fn scrub(text: &str, secrets: &[String]) -> String {
    let mut text = text.to_owned();
    Secrets::new(secrets).scrub(&mut text);
    text
}

/// The tokens and passwords in a kubeconfig in JSON. A proxy's error page may repeat its request.
pub fn credentials_in(kubeconfig: &str) -> Secrets {
    let kubeconfig: Json = serde_json::from_str(kubeconfig).unwrap_or_default();
    let users = crate::items(&kubeconfig["users"]).iter().map(|named| &named["user"]);
    Secrets::new(
        users.flat_map(|user| [&user["token"], &user["password"]]).filter_map(Json::as_str),
    )
}

/// A SHA-256 that does not depend on the order of keys.
pub fn digest(json: &Json) -> String {
    let mut sorted = json.clone();
    sorted.sort_all_objects();
    hex::encode(Sha256::digest(sorted.to_string()))
}

/// The first few of `names`, and how many more there are.
pub fn listed(names: &[String]) -> String {
    match names.split_at_checked(MOST_LISTED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// Whether `name` is an RFC 1123 label, as the names of namespaces are.
pub fn is_dns_label(name: &str) -> bool {
    (1..=63).contains(&name.len())
        && name.bytes().all(|c| matches!(c, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && !name.starts_with('-')
        && !name.ends_with('-')
}

/// The selector of the objects that have all of these `labels`.
pub(crate) fn label_selector(labels: &Json) -> String {
    let labels = labels.as_object().into_iter().flatten();
    let terms = labels.filter_map(|(key, value)| Some(format!("{key}={}", value.as_str()?)));
    terms.collect::<Vec<_>>().join(",")
}

/// The refusal to create `what`, which someone else has made.
pub fn already_exists(what: &str, address: &InstanceAddress, import_id: &str) -> Diagnostic {
    Diagnostic::error("already exists")
        .detail(format!("{what} is in the cluster, and this configuration did not create it."))
        .hint(format!(
            "to manage it, add:\n\nimport {{\n  to = {address}\n  id = {import_id:?}\n}}"
        ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels() {
        assert!(is_dns_label("phi-4"));
        for bad in ["", "-a", "a-", "Phi", "a.b", &"a".repeat(64)] {
            assert!(!is_dns_label(bad), "{bad}");
        }
    }
}
