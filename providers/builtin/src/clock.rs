//! `time_sleep` and `time_static`.

use std::time::Duration;

use hullform_model::provider::{Operation, Planned};
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Type, Value};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::resource::{Resource, invalid, invalid_id, replace_on_change, text};

const DURATIONS: [&str; 2] = ["create_duration", "destroy_duration"];

pub(crate) struct Sleep;

impl Resource for Sleep {
    fn name(&self) -> &'static str {
        "time_sleep"
    }

    fn schema(&self) -> Block {
        DURATIONS.iter().fold(common_schema(), |block, name| {
            block.attribute(name, Attribute::optional(Type::String))
        })
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        if DURATIONS.iter().all(|name| config.get(name).is_null()) {
            return invalid("create_duration", "be set, unless `destroy_duration` is").into();
        }
        (DURATIONS.iter())
            .filter(|name| config.get(name).as_str().is_some_and(|text| duration(text).is_none()))
            .map(|name| invalid(name, "be a number followed by ms, s, m or h, such as \"30s\""))
            .collect()
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        replace_on_change(prior, proposed, |name, before, after| {
            name == "triggers" && before != after
        })
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        Ok(planned.with("id", rfc3339(OffsetDateTime::now_utc())))
    }

    fn delay(&self, operation: Operation<'_>) -> Option<Duration> {
        match operation {
            Operation::Create { config, .. } => duration(text(config, "create_duration")),
            Operation::Update { .. } => None,
            Operation::Delete { prior, .. } => duration(text(&prior.value, "destroy_duration")),
        }
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        let malformed = || invalid_id("CREATE_DURATION,DESTROY_DURATION; one of them may be empty");
        let (create, destroy) = id.split_once(',').ok_or_else(malformed)?;
        let written = DURATIONS.iter().zip([create, destroy]).filter(|(_, text)| !text.is_empty());
        let object = written.fold(blank, |object, (name, text)| object.with(name, text));
        if self.validate(&object).has_errors() { Err(malformed()) } else { self.create(object) }
    }
}

fn duration(text: &str) -> Option<Duration> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let seconds = match unit {
        "ms" => 0.001,
        "s" => 1.0,
        "m" => 60.0,
        "h" => 3600.0,
        _ => return None,
    };
    if number.split('.').any(str::is_empty) {
        return None;
    }
    Duration::try_from_secs_f64(number.parse::<f64>().ok()? * seconds).ok()
}

pub(crate) struct Static;

impl Resource for Static {
    fn name(&self) -> &'static str {
        "time_static"
    }

    fn schema(&self) -> Block {
        let block =
            common_schema().attribute("rfc3339", Attribute::optional_computed(Type::String));
        (parts(OffsetDateTime::UNIX_EPOCH).iter()).fold(block, |block, (name, _)| {
            block.attribute(name, Attribute::computed(Type::Number))
        })
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        match config.get("rfc3339").as_str() {
            Some(written) if instant(written).is_none() => {
                invalid("rfc3339", "be a timestamp such as \"2030-01-02T15:04:05Z\"").into()
            }
            _ => Diagnostics::new(),
        }
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        let proposed = if prior.is_none() { with_parts(proposed) } else { proposed };
        replace_on_change(prior, proposed, |_, before, after| before != after)
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        if !planned.get("rfc3339").is_unknown() {
            return Ok(planned);
        }
        Ok(with_parts(planned.with("rfc3339", rfc3339(OffsetDateTime::now_utc()))))
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        instant(id).ok_or_else(|| invalid_id("an RFC 3339 timestamp"))?;
        Ok(with_parts(blank.with("rfc3339", id)))
    }
}

/// Fills in all that follows from `rfc3339`, if that is known.
fn with_parts(object: Value) -> Value {
    let Some(at) = instant(text(&object, "rfc3339")) else { return object };
    let object = object.with("id", rfc3339(at));
    parts(at).into_iter().fold(object, |object, (name, part)| object.with(name, part))
}

fn parts(at: OffsetDateTime) -> [(&'static str, i64); 7] {
    [
        ("year", at.year().into()),
        ("month", u8::from(at.month()).into()),
        ("day", at.day().into()),
        ("hour", at.hour().into()),
        ("minute", at.minute().into()),
        ("second", at.second().into()),
        ("unix", at.unix_timestamp()),
    ]
}

fn instant(text: &str) -> Option<OffsetDateTime> {
    // The parser would take any character between the date and the time.
    OffsetDateTime::parse(text, &Rfc3339).ok().filter(|_| text.contains('T'))
}

fn rfc3339(at: OffsetDateTime) -> String {
    at.truncate_to_second().format(&Rfc3339).unwrap_or_default()
}

fn common_schema() -> Block {
    Block::new()
        .attribute("triggers", Attribute::optional(Type::map(Type::String)))
        .attribute("id", Attribute::computed(Type::String))
}
