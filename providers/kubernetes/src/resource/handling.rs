//! How the user wants an object written and deleted, apart from what it holds.

use hullform_model::{Diagnostic, Diagnostics, Path, Value};

use crate::cluster::MANAGER;
use crate::field::parse_path;

#[derive(Clone, Debug)]
pub struct Handling {
    pub(crate) manager: String,
    /// Whether fields are taken from other managers.
    pub(crate) force: bool,
    /// How the user turns `force` on.
    pub(crate) force_argument: &'static str,
    /// Declared fields that others may change, as the user wrote their paths.
    pub(crate) ceded: Vec<String>,
    /// An argument of which any change replaces the object.
    pub(crate) replaced_by: Option<&'static str>,
    /// Whether the plan holds the object to its schema.
    pub(crate) validates: bool,
    pub(crate) deletion: Deletion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deletion {
    Awaited,
    Requested,
    Never,
}

impl Handling {
    /// From the `field_manager` block.
    pub(crate) fn of(value: &Value) -> Self {
        let field_manager = value.get("field_manager").item(0);
        Self {
            manager: field_manager.get("name").as_str().unwrap_or(MANAGER).to_owned(),
            force: field_manager.get("force_conflicts").as_bool() == Some(true),
            force_argument: "field_manager { force_conflicts = true }",
            ceded: Vec::new(),
            replaced_by: None,
            validates: true,
            deletion: Deletion::Awaited,
        }
    }

    /// The known strings of a list of field paths.
    pub(crate) fn paths(list: &Value) -> Vec<String> {
        list.children().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub(crate) fn validate_paths(config: &Value, argument: &str) -> Diagnostics {
        let is_invalid = |path: &Value| path.as_str().is_some_and(|t| parse_path(t).is_none());
        let paths = config.get(argument).children().enumerate();
        let invalid = paths.filter(|(_, path)| is_invalid(path));
        invalid.map(|(at, _)| invalid_path().path(Path::attribute(argument).index(at))).collect()
    }
}

pub(crate) fn invalid_path() -> Diagnostic {
    Diagnostic::error("invalid field path").hint("write it like `status.ports[0].name`")
}
