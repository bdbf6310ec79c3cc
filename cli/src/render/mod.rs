//! From the engine's data to text. Nothing here prints, except [`progress`].
//!
//! Text for people carries colour codes, which the terminal module drops where they do not belong.

pub(crate) mod diagnostic;
mod diff;
pub(crate) mod drift;
mod forecast;
pub(crate) mod graph;
pub(crate) mod json;
pub(crate) mod plan;
pub(crate) mod progress;
pub(crate) mod state;
pub(crate) mod summary;
pub(crate) mod value;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use hullform_model::plan::{Change, Drift, Plan};
use hullform_model::{ObjectAddress, Value};

const ADDED: Style = AnsiColor::Green.on_default();
const CHANGED: Style = AnsiColor::Yellow.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const READ: Style = AnsiColor::Cyan.on_default();
const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// The plan, with its changes as they may be shown.
fn concealed(plan: &Plan) -> Plan {
    let mut plan = plan.clone();
    for Change { address, before, after, .. } in &mut plan.changes {
        [before, after].into_iter().for_each(|value| conceal(address, value));
    }
    plan
}

fn concealed_drift(drift: &Drift) -> Drift {
    let mut drift = drift.clone();
    let values = [&mut drift.before].into_iter().chain(&mut drift.after);
    values.for_each(|value| conceal(&drift.address, value));
    drift
}

/// As in Terraform, `terraform_data` copies a secret without its mark. The copy is not to be shown.
pub(crate) fn conceal(address: &ObjectAddress, object: &mut Value) {
    let output = object.get("output");
    if address.instance.type_name() == "terraform_data" && !output.is_null() && !output.is_unknown()
    {
        let output = output.clone().with_sensitive_paths(&object.get("input").sensitive_paths());
        *object = object.clone().with("output", output);
    }
}

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Text from a user or a server, on one line and unable to steer the terminal.
fn printable(text: &str) -> String {
    let harmless = |c: char| match c {
        '\n' | '\r' | '\t' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(harmless).collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
