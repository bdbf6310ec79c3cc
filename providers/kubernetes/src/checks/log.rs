//! What a pod printed, in a form that is safe to store and to show.

use hullform_model::Json;

use crate::readiness::container_statuses;
use crate::text::scrub;
use crate::{Cluster, ObjectRef};

const MOST_LINES: usize = 100;
const MOST_BYTES: usize = 16 * 1024;

/// The end of each started container's log. With several, each has a heading.
pub(super) async fn of(
    cluster: &Cluster,
    object: &ObjectRef,
    pod: &Json,
    secrets: &[String],
) -> String {
    let containers: Vec<_> = container_statuses(pod).collect();
    let has_several = containers.len() > 1;
    let mut all = String::new();
    for container in containers {
        let (Some(name), state) = (container["name"].as_str(), &container["state"]) else {
            continue;
        };
        if state["running"].is_null() && state["terminated"].is_null() {
            continue;
        }
        // The node may be gone already, or the identity may lack `pods/log`.
        let text = cluster.log(object, name, MOST_LINES).await.unwrap_or_else(|error| {
            let last_words = state["terminated"]["message"].as_str();
            last_words.map_or_else(|| format!("(the log cannot be read: {error})"), str::to_owned)
        });
        if has_several && !text.is_empty() {
            all += &format!("==> {name} <==\n{}\n", text.trim_end());
        } else {
            all += &text;
        }
    }
    end_of(&printable(&scrub(&all, secrets)))
}

/// With control characters spelt out, so that the pod cannot drive the user's terminal.
fn printable(text: &str) -> String {
    let mut shown = String::new();
    for c in text.replace("\r\n", "\n").chars() {
        if c.is_control() && !matches!(c, '\n' | '\t') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

fn end_of(text: &str) -> String {
    match text.ceil_char_boundary(text.len().saturating_sub(MOST_BYTES)) {
        0 => text.to_owned(),
        start => format!("…{}", &text[start..]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_stay_text() {
        assert_eq!(printable("\u{1b}[2Ja\rb\r\n\tc\u{9b}"), "\\u{1b}[2Ja\\rb\n\tc\\u{9b}");
    }

    #[test]
    fn a_long_log_keeps_its_end() {
        let end = end_of(&format!("{}the cause", "é".repeat(MOST_BYTES)));
        assert!(end.starts_with("…é") && end.ends_with("the cause"));
        assert!(end.len() <= MOST_BYTES + '…'.len_utf8());
    }
}
