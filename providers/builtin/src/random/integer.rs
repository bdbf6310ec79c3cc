//! `random_integer`.

use aws_lc_rs::digest::{SHA256, digest};
use hullform_model::provider::Planned;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Type, Value};

use super::{plan_with_keepers, schema_with_keepers};
use crate::resource::{Resource, invalid, invalid_id, text};

pub(super) struct Integer;

impl Resource for Integer {
    fn name(&self) -> &'static str {
        "random_integer"
    }

    fn schema(&self) -> Block {
        schema_with_keepers()
            .attribute("min", Attribute::required(Type::Number))
            .attribute("max", Attribute::required(Type::Number))
            .attribute("seed", Attribute::optional(Type::String))
            .attribute("result", Attribute::computed(Type::Number))
            .attribute("id", Attribute::computed(Type::String))
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let inverted = bounds(config).filter(|(min, max)| min > max);
        (["min", "max"].iter())
            .filter(|name| config.get(name).as_number().is_some_and(|n| n.to_i64().is_none()))
            .map(|name| invalid(name, "be a whole number that fits in 64 bits"))
            .chain(inverted.map(|_| invalid("max", "not be less than `min`")))
            .collect()
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        plan_with_keepers(prior, proposed)
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        let (min, max) = bounds(&planned).unwrap_or_default();
        let result = match text(&planned, "seed") {
            "" => rand::random_range(min..=max),
            seed => min.wrapping_add_unsigned(seeded(seed, max.abs_diff(min))),
        };
        Ok(with_result(planned, result))
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        let mut parts = id.splitn(4, ',');
        let mut number = || {
            let number = parts.next().and_then(|part| part.parse::<i64>().ok());
            number.ok_or_else(|| invalid_id("RESULT,MIN,MAX or RESULT,MIN,MAX,SEED"))
        };
        let object = with_result(blank, number()?).with("min", number()?).with("max", number()?);
        Ok(object.with("seed", parts.next().map_or(Value::null(Type::String), Value::from)))
    }
}

fn bounds(object: &Value) -> Option<(i64, i64)> {
    object.get("min").as_i64().zip(object.get("max").as_i64())
}

fn with_result(object: Value, result: i64) -> Value {
    object.with("result", result).with("id", result.to_string())
}

/// A number up to `most`. It comes from a hash, as a library's generator may change by version.
fn seeded(seed: &str, most: u64) -> u64 {
    let choices = u128::from(most) + 1;
    let hash = digest(&SHA256, seed.as_bytes());
    hash.as_ref().iter().fold(0, |rest, byte| (rest * 256 + u128::from(*byte)) % choices) as u64
}
