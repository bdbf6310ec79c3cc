//! `random_string`, and `random_password`, which keeps its result secret.

use hullform_model::provider::Planned;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Type, Value};
use rand::seq::{IndexedRandom, SliceRandom};

use super::{check_count, count, plan_with_keepers, schema_with_keepers};
use crate::resource::{Resource, invalid, text};

const BCRYPT_COST: u32 = 10;

/// A kind of character, with the arguments that allow it and that demand some of it.
struct Class {
    switch: &'static str,
    minimum: &'static str,
    characters: &'static str,
}

const CLASSES: [Class; 4] = [
    Class { switch: "upper", minimum: "min_upper", characters: "ABCDEFGHIJKLMNOPQRSTUVWXYZ" },
    Class { switch: "lower", minimum: "min_lower", characters: "abcdefghijklmnopqrstuvwxyz" },
    Class { switch: "numeric", minimum: "min_numeric", characters: "0123456789" },
    Class { switch: "special", minimum: "min_special", characters: "!@#$%&*()-_=+[]{}<>:?" },
];

impl Class {
    fn alphabet(&self, object: &Value) -> Vec<char> {
        match text(object, "override_special") {
            chosen if self.switch == "special" && !chosen.is_empty() => chosen.chars().collect(),
            _ => self.characters.chars().collect(),
        }
    }
}

pub(super) struct Characters {
    pub(super) secret: bool,
}

impl Resource for Characters {
    fn name(&self) -> &'static str {
        if self.secret { "random_password" } else { "random_string" }
    }

    fn schema(&self) -> Block {
        let computed = Attribute::computed(Type::String);
        let block = schema_with_keepers()
            .attribute("length", Attribute::required(Type::Number))
            .attribute("override_special", Attribute::optional(Type::String))
            .attribute("result", Attribute { sensitive: self.secret, ..computed.clone() })
            .attribute("id", computed.clone());
        let block = CLASSES.iter().fold(block, |block, class| {
            block
                .attribute(class.switch, Attribute::defaulted(true))
                .attribute(class.minimum, Attribute::defaulted(0_i64))
        });
        // Two names for one switch: each follows the other, so neither has a fixed default.
        let block = block
            .attribute("numeric", Attribute::optional_computed(Type::Bool))
            .attribute("number", Attribute::optional_computed(Type::Bool));
        if self.secret { block.attribute("bcrypt_hash", computed.sensitive()) } else { block }
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let minimums = CLASSES.iter().filter_map(|class| check_count(config, class.minimum, 0));
        let mut problems: Diagnostics = minimums.chain(check_count(config, "length", 1)).collect();
        if problems.has_errors() {
            return problems;
        }
        let demanded: usize = CLASSES.iter().map(|class| count(config, class.minimum)).sum();
        if (1..demanded).contains(&count(config, "length")) {
            problems.push(invalid("length", "be at least the sum of the `min_*` arguments"));
        }
        if let Some(number) = config.get("number").as_bool() {
            problems.push(match config.get("numeric").as_bool() {
                Some(numeric) if numeric != number => invalid("number", "agree with `numeric`"),
                _ => Diagnostic::warning("deprecated argument")
                    .hint("write `numeric` in place of `number`")
                    .argument("number"),
            });
        }
        let config = config.clone().with("numeric", numeric(config));
        if CLASSES.iter().all(|class| config.get(class.switch).as_bool() == Some(false)) {
            problems.push(invalid("numeric", "be true if `upper`, `lower` and `special` are not"));
        }
        problems
    }

    fn plan(&self, prior: Option<&Value>, config: &Value, proposed: Value) -> Planned {
        let proposed = proposed.with("numeric", numeric(config)).with("number", numeric(config));
        plan_with_keepers(prior, proposed)
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        let result = draw(&planned);
        self.with_result(planned, &result)
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        let object = blank.with("numeric", true).with("number", true);
        self.with_result(object.with("length", id.chars().count()), id)
    }
}

impl Characters {
    fn with_result(&self, object: Value, result: &str) -> Result<Value, Diagnostic> {
        let object = object.with("result", result);
        if !self.secret {
            return Ok(object.with("id", result));
        }
        let hash = bcrypt::hash_with_result(result, BCRYPT_COST)
            .map_err(|error| Diagnostic::error("cannot hash the password").caused_by(&error))?;
        let hash = hash.format_for_version(bcrypt::Version::TwoA);
        Ok(object.with("id", "none").with("bcrypt_hash", hash))
    }
}

/// Whether digits are allowed, under either name.
fn numeric(config: &Value) -> Value {
    let written = [config.get("numeric"), config.get("number")].into_iter().find(|v| !v.is_null());
    written.map_or(true.into(), Value::clone)
}

/// As in Terraform, a minimum holds even for a class that is switched off.
fn draw(object: &Value) -> String {
    let mut rng = rand::rng();
    let (mut allowed, mut result) = (Vec::new(), Vec::<char>::new());
    for class in &CLASSES {
        let alphabet = class.alphabet(object);
        result.extend((0..count(object, class.minimum)).filter_map(|_| alphabet.choose(&mut rng)));
        if object.get(class.switch).as_bool() == Some(true) {
            allowed.extend(alphabet);
        }
    }
    let remaining = result.len()..count(object, "length");
    result.extend(remaining.filter_map(|_| allowed.choose(&mut rng)));
    result.shuffle(&mut rng);
    result.into_iter().collect()
}
