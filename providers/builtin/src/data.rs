//! `terraform_data`: holds a value, and gives provisioners and `replace_triggered_by` an anchor.

use hullform_model::provider::Planned;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Type, Value};
use uuid::Uuid;

use crate::resource::{Resource, replace_on_change};

pub(crate) struct TerraformData;

impl Resource for TerraformData {
    fn name(&self) -> &'static str {
        "terraform_data"
    }

    fn schema(&self) -> Block {
        Block::new()
            .attribute("input", Attribute::optional(Type::Dynamic))
            .attribute("triggers_replace", Attribute::optional(Type::Dynamic))
            .attribute("output", Attribute::computed(Type::Dynamic))
            .attribute("id", Attribute::computed(Type::String))
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        let input = proposed.get("input");
        let output = match prior {
            None if input.is_null() => Value::null(input.ty()),
            Some(prior) if is_same(prior.get("input"), input) => prior.get("output").clone(),
            _ => Value::unknown(input.ty()),
        };
        let id = proposed.get("id").clone().never_null();
        replace_on_change(
            prior,
            proposed.with("output", output).with("id", id),
            |name, before, after| name == "triggers_replace" && !is_same(before, after),
        )
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        Ok(self.update(planned).with("id", Uuid::new_v4().to_string()))
    }

    /// As in Terraform, a sensitive `input` does not make `output` sensitive.
    fn update(&self, planned: Value) -> Value {
        let output = planned.get("input").clone().unmarked();
        planned.with("output", output)
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        Ok(blank.with("id", id))
    }
}

/// Even a null that changes its type is a change.
fn is_same(before: &Value, after: &Value) -> bool {
    before == after && before.has_type_of(after)
}
