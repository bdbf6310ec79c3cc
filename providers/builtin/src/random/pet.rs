//! `random_pet`: a name that people can say, such as `gently-brave-heron`.

use hullform_model::provider::Planned;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Type, Value};
use rand::seq::IteratorRandom;

use super::{check_count, count, plan_with_keepers, schema_with_keepers};
use crate::resource::{Resource, text};

const ADVERBS: &str = include_str!("words/adverbs.txt");
const ADJECTIVES: &str = include_str!("words/adjectives.txt");
const ANIMALS: &str = include_str!("words/animals.txt");

pub(super) struct Pet;

impl Resource for Pet {
    fn name(&self) -> &'static str {
        "random_pet"
    }

    fn schema(&self) -> Block {
        schema_with_keepers()
            .attribute("length", Attribute::defaulted(2_i64))
            .attribute("prefix", Attribute::optional(Type::String))
            .attribute("separator", Attribute::defaulted("-"))
            .attribute("id", Attribute::computed(Type::String))
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        check_count(config, "length", 1).into_iter().collect()
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        plan_with_keepers(prior, proposed)
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        let words = (0..count(&planned, "length")).rev().filter_map(|words_after| {
            let list = match words_after {
                0 => ANIMALS,
                1 => ADJECTIVES,
                _ => ADVERBS,
            };
            list.split_ascii_whitespace().choose(&mut rand::rng())
        });
        let prefix = Some(text(&planned, "prefix")).filter(|prefix| !prefix.is_empty());
        let name = prefix.into_iter().chain(words).collect::<Vec<_>>();
        let name = name.join(text(&planned, "separator"));
        Ok(planned.with("id", name))
    }
}
