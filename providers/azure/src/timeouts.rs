//! The `timeouts` block, which puts a deadline on every step.

use std::time::Duration;

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Path, Type, Value};

use crate::arm::Result;

pub(crate) const BLOCK: &str = "timeouts";
pub(crate) const ALL_ACTIONS: [&str; 4] = ["create", "read", "update", "delete"];
const READ_LIMIT: Duration = Duration::from_secs(5 * 60);

pub(crate) fn block(actions: &[&str]) -> NestedBlock {
    let add =
        |block: Block, action: &&str| block.attribute(action, Attribute::optional(Type::String));
    NestedBlock::single(actions.iter().fold(Block::new(), add))
}

pub(crate) fn validate(config: &Value) -> Diagnostics {
    ALL_ACTIONS.iter().filter_map(|action| written(config, action).err()).collect()
}

pub(crate) async fn reading<T>(
    value: &Value,
    work: impl Future<Output = Result<T>>,
) -> Result<T, Diagnostic> {
    Ok(limit(value, "read", READ_LIMIT, work).await?)
}

/// Gives `work` as long as `value`'s block allows for `action`, or else `default`.
pub(crate) async fn limit<T>(
    value: &Value,
    action: &str,
    default: Duration,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let limit = written(value, action)?.unwrap_or(default);
    tokio::time::timeout(limit, work).await.map_err(|_| {
        let limit = humantime::format_duration(limit);
        Diagnostic::error("timed out waiting for Azure")
            .detail(format!(
                "The {action} did not finish within {limit}, and may still be running."
            ))
            .hint(format!("run again, or raise `{action}` in a `timeouts` block"))
    })?
}

fn written(value: &Value, action: &str) -> Result<Option<Duration>, Diagnostic> {
    let text = value.get(BLOCK).get(action).as_str();
    text.map(humantime::parse_duration).transpose().map_err(|_| {
        Diagnostic::error("invalid duration")
            .detail(format!("`{action}` must be a duration such as \"45m\" or \"1h30m\"."))
            .path(Path::attribute(BLOCK).key(action))
    })
}
