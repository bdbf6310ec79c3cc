//! `HULLFORM_LOG`, which turns on the trace of requests.

use hullform_net::trace::{self, Names};

use crate::terminal::note;

/// Any of `TF_LOG`'s levels will do. There is only one.
pub(crate) fn start_if_asked() {
    let wanted = std::env::var("HULLFORM_LOG").unwrap_or_default().to_ascii_lowercase();
    match wanted.as_str() {
        "" | "0" | "off" | "false" => {}
        "names" => trace::start(Names::Shown, note),
        _ => trace::start(Names::Numbered, note),
    }
}
