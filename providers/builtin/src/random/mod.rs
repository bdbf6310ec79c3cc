//! The `random_*` types. All draw on a cryptographic generator that the operating system seeds.

mod bytes;
mod integer;
mod pet;
mod string;

use hullform_model::provider::Planned;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Type, Value};

use crate::resource::{Resource, invalid, replace_on_change};

pub(crate) const RESOURCES: &[&dyn Resource] = &[
    &bytes::Bytes,
    &bytes::Id,
    &bytes::Uuid,
    &integer::Integer,
    &pet::Pet,
    &string::Characters { secret: false },
    &string::Characters { secret: true },
];

/// The most bytes, characters or words in one result.
const MAX_LENGTH: i64 = 65_536;

fn schema_with_keepers() -> Block {
    Block::new().attribute("keepers", Attribute::optional(Type::map(Type::String)))
}

/// Every change draws a new result, except for adding or removing a keeper that is null.
fn plan_with_keepers(prior: Option<&Value>, proposed: Value) -> Planned {
    fn set(keepers: &Value) -> impl Iterator<Item = (&String, &Value)> {
        keepers.entries().into_iter().flatten().filter(|(_, keeper)| !keeper.is_null())
    }
    replace_on_change(prior, proposed, |name, before, after| match name {
        "keepers" => after.is_unknown() || set(before).ne(set(after)),
        _ => before != after,
    })
}

fn check_count(config: &Value, name: &str, least: i64) -> Option<Diagnostic> {
    let count = config.get(name).as_number()?.to_i64();
    let fits = count.is_some_and(|count| (least..=MAX_LENGTH).contains(&count));
    (!fits).then(|| invalid(name, &format!("be a whole number from {least} to {MAX_LENGTH}")))
}

/// An argument that [`check_count`] has passed, or zero if it is null or unknown.
fn count(object: &Value, name: &str) -> usize {
    object.get(name).as_i64().and_then(|count| count.try_into().ok()).unwrap_or_default()
}
