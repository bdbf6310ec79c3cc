//! What one resource type has to say for itself.

use std::time::Duration;

use hullform_model::provider::{Operation, Planned, Replacement};
use hullform_model::schema::Block;
use hullform_model::{Diagnostic, Diagnostics, Path, Value};

/// A resource type whose objects exist nowhere but in state.
pub(crate) trait Resource: Sync {
    fn name(&self) -> &'static str;

    fn schema(&self) -> Block;

    /// Checks what the schema cannot. Any part of `config` may be unknown.
    fn validate(&self, _config: &Value) -> Diagnostics {
        Diagnostics::new()
    }

    /// Unless a type knows better, every change replaces the object.
    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        replace_on_change(prior, proposed, |_, before, after| before != after)
    }

    /// Gives the unknown attributes of a new object their values. It may block.
    fn create(&self, planned: Value) -> Result<Value, Diagnostic>;

    fn update(&self, planned: Value) -> Value {
        planned
    }

    /// How long to wait before the operation counts as done.
    fn delay(&self, _operation: Operation<'_>) -> Option<Duration> {
        None
    }

    /// Fills in `blank`, which has defaults and nulls, from an ID that a user gave.
    fn import(&self, _id: &str, _blank: Value) -> Result<Value, Diagnostic> {
        Err(Diagnostic::error("import is not supported")
            .detail(format!("`{}` cannot be imported.", self.name())))
    }
}

/// Plans `proposed`, replacing the object for each attribute whose change `forces` it.
pub(crate) fn replace_on_change(
    prior: Option<&Value>,
    proposed: Value,
    forces: impl Fn(&str, &Value, &Value) -> bool,
) -> Planned {
    let replace = (proposed.entries().into_iter().flatten())
        .filter(|(name, after)| prior.is_some_and(|prior| forces(name, prior.get(name), after)))
        .map(|(name, _)| Replacement::immutable(Path::attribute(name)))
        .collect();
    Planned { replace, ..proposed.into() }
}

/// Blames the argument `name`, which must be as `requirement` says.
pub(crate) fn invalid(name: &str, requirement: &str) -> Diagnostic {
    Diagnostic::error("invalid argument")
        .detail(format!("`{name}` must {requirement}."))
        .argument(name)
}

/// Does not quote the ID, which for some types is the secret itself.
pub(crate) fn invalid_id(form: &str) -> Diagnostic {
    Diagnostic::error("invalid import ID").detail(format!("The ID must be {form}."))
}

/// A string attribute, which is empty if it is not set.
pub(crate) fn text<'a>(object: &'a Value, name: &str) -> &'a str {
    object.get(name).as_str().unwrap_or_default()
}
