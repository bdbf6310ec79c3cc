//! Small pieces of text handling that both providers need.

use hullform_model::{Diagnostic, InstanceAddress, Json, Value};
use sha2::{Digest, Sha256};

/// Hiding anything shorter would garble the message, and so give the secret away.
const SHORTEST_SECRET: usize = 4;
const MOST_LISTED: usize = 10;

/// The sensitive strings in `value`, and its sensitive numbers as text: a PIN is a secret too.
pub fn secrets_in(value: &Value) -> Vec<String> {
    fn spelt_out(value: &Value) -> Value {
        match value.as_number() {
            Some(number) => Value::from(number.to_string()).marked(value.marks()),
            None => value.map_children(|_, child| spelt_out(child)),
        }
    }
    spelt_out(value).secrets()
}

/// `text` without `secrets`. Servers and programs quote the values that they dislike.
pub fn scrub(text: &str, secrets: &[String]) -> String {
    let mut secrets: Vec<_> = secrets.iter().filter(|s| s.len() >= SHORTEST_SECRET).collect();
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, "(sensitive)"))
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
    fn a_secret_that_contains_another_is_hidden_whole() {
        let secrets = ["pass".to_owned(), "password1".to_owned(), "a".to_owned()];
        assert_eq!(scrub("bad value password1", &secrets), "bad value (sensitive)");
    }

    #[test]
    fn a_number_inside_a_secret_is_one() {
        let secret = Value::object([("pin", 1234_i64.into())]).sensitive();
        assert_eq!(secrets_in(&Value::tuple([secret, 80_i64.into()])), ["1234"]);
    }

    #[test]
    fn labels() {
        assert!(is_dns_label("phi-4"));
        for bad in ["", "-a", "a-", "Phi", "a.b", &"a".repeat(64)] {
            assert!(!is_dns_label(bad), "{bad}");
        }
    }
}
