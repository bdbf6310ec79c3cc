//! The state, for people.

use std::collections::BTreeMap;
use std::fmt::Write;

use hullform_model::provider::Providers;
use hullform_model::store::StoredObject;
use hullform_model::{ObjectAddress, Value};

use super::diff::Pair;
use super::{STRONG, paint, plan, value};

pub(crate) struct Listed<'a> {
    pub(crate) address: &'a ObjectAddress,
    pub(crate) stored: &'a StoredObject,
    pub(crate) value: Value,
}

pub(crate) fn whole(
    listed: &[Listed<'_>],
    values: &BTreeMap<String, Value>,
    providers: &Providers,
) -> String {
    match (listed.is_empty(), values.is_empty()) {
        (true, true) => "The state is empty.\n".to_owned(),
        (_, true) => objects(listed, providers),
        _ => format!("{}Outputs:\n\n{}", objects(listed, providers), outputs(values)),
    }
}

pub(crate) fn objects(listed: &[Listed<'_>], providers: &Providers) -> String {
    let mut out = String::new();
    for Listed { address, value, .. } in listed {
        let _ = writeln!(out, "  {}", paint(STRONG, format!("# {address}")));
        plan::block(&mut out, "   ", address, providers, |diff, schema| {
            diff.whole = true;
            diff.body(Pair::of(value, value), schema, 8);
        });
        out.push('\n');
    }
    out
}

pub(crate) fn outputs(values: &BTreeMap<String, Value>) -> String {
    values.iter().map(|(name, output)| format!("{name} = {}\n", value::text(output, 0))).collect()
}
