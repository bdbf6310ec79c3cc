//! `null_resource`: does nothing, and is replaced when its triggers change.

use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Type, Value};

use crate::resource::Resource;

pub(crate) struct NullResource;

impl Resource for NullResource {
    fn name(&self) -> &'static str {
        "null_resource"
    }

    fn schema(&self) -> Block {
        Block::new()
            .attribute("triggers", Attribute::optional(Type::map(Type::String)))
            .attribute("id", Attribute::computed(Type::String))
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        Ok(planned.with("id", rand::random_range(0..=i64::MAX).to_string()))
    }
}
