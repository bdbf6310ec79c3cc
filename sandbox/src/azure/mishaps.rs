//! Decides which requests the [`Conditions`] spoil.

use std::collections::HashMap;
use std::time::Duration;

use axum::http::StatusCode;
use sha2::{Digest, Sha256};

use super::compute;
use super::reply::{Fault, Reply};
use crate::Conditions;

#[derive(Default)]
pub(super) struct Mishaps {
    pub(super) conditions: Conditions,
    pub(super) requests: u64,
    pub(super) disturbed: u64,
    /// Counting by sort of request keeps one's fate apart from how others interleave with it.
    seen: HashMap<String, u64>,
}

/// What happens to one request.
pub(super) struct Fate {
    pub(super) latency: Duration,
    pub(super) mishap: Option<Mishap>,
    pub(super) operation_fails: bool,
}

pub(super) enum Mishap {
    Refused(Reply),
    ReplyLost,
}

impl Mishaps {
    pub(super) fn new(conditions: Conditions) -> Result<Self, String> {
        let Conditions { throttled, server_errors, dropped_replies, failed_operations, .. } =
            conditions;
        if throttled.saturating_add(server_errors).saturating_add(dropped_replies) > 100 {
            return Err("more than 100% of requests cannot fail".to_owned());
        }
        if failed_operations > 100 {
            return Err("more than 100% of operations cannot fail".to_owned());
        }
        conditions.quota.keys().try_for_each(|name| compute::check_quota_name(name))?;
        conditions.restricted.iter().try_for_each(|size| compute::check_size_name(size))?;
        Ok(Self { conditions, ..Self::default() })
    }

    /// `sort` is a method and a type.
    pub(super) fn draw(&mut self, sort: &str) -> Fate {
        let Conditions { seed, latency_ms, throttled, server_errors, dropped_replies, .. } =
            self.conditions;
        let count = self.seen.entry(sort.to_owned()).or_default();
        *count += 1;
        let [a, b, c, d, variety, ..]: [u8; 32] =
            Sha256::digest(format!("{seed} {sort} {count}")).into();
        let below = |bytes, percent: u8| u16::from_le_bytes(bytes) % 100 < percent.into();

        let mishap = if below([a, b], throttled) {
            Some(Mishap::Refused(throttle()))
        } else if below([a, b], throttled + server_errors) {
            Some(Mishap::Refused(server_error(variety)))
        } else {
            below([a, b], throttled + server_errors + dropped_replies).then_some(Mishap::ReplyLost)
        };
        self.requests += 1;
        self.disturbed += u64::from(mishap.is_some());
        Fate {
            latency: Duration::from_millis(latency_ms.into()),
            mishap,
            operation_fails: below([c, d], self.conditions.failed_operations),
        }
    }
}

fn throttle() -> Reply {
    let message = "The sandbox was told to throttle this request.";
    let fault = Fault::new(StatusCode::TOO_MANY_REQUESTS, "TooManyRequests", message);
    Reply::from(fault.at_gateway()).header("retry-after", "1")
}

fn server_error(variety: u8) -> Reply {
    let message = "The sandbox was told to fail this request.";
    match variety % 3 {
        0 => Fault::new(StatusCode::INTERNAL_SERVER_ERROR, "InternalServerError", message).into(),
        1 => Fault::new(StatusCode::SERVICE_UNAVAILABLE, "ServiceUnavailable", message).into(),
        // A proxy's error has no envelope at all.
        _ => Reply::empty(StatusCode::BAD_GATEWAY),
    }
}
