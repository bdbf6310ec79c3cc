//! Waiting, always with a deadline.

use std::time::Duration;

use hullform_model::{Diagnostic, Path, Value};
use tokio::time::{Instant, sleep};

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// Paces a loop that looks again and again at something slow.
#[derive(Clone, Copy, Debug)]
pub struct Poll {
    started: Instant,
    timeout: Duration,
}

impl Poll {
    pub fn new(timeout: Duration) -> Self {
        Self { started: Instant::now(), timeout }
    }

    /// Pauses before the next look, or returns `false` because time is up.
    ///
    /// A pause is a twentieth of the wait so far, so a result is never noticed much later than it came.
    pub async fn again(&self) -> bool {
        let elapsed = self.started.elapsed();
        let Some(left) = self.timeout.checked_sub(elapsed) else { return false };
        sleep((elapsed / 20).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(left)).await;
        true
    }

    /// The same wait, given up after `timeout` at the latest.
    #[must_use]
    pub fn at_most(self, timeout: Duration) -> Self {
        Self { timeout: self.timeout.min(timeout), ..self }
    }
}

/// What the `timeouts` block of a resource's `value` allows for `operation`.
pub fn written_timeout(value: &Value, operation: &str) -> Result<Option<Duration>, Diagnostic> {
    let path = Path::attribute("timeouts").key(operation);
    let Some(text) = value.at(&path).as_str() else { return Ok(None) };
    let invalid = Diagnostic::error("invalid duration").hint("write it like \"90s\" or \"1h30m\"");
    parse_duration(text).map(Some).ok_or_else(|| invalid.path(path))
}

/// Reads a duration such as `90s` or `1h30m`.
pub(crate) fn parse_duration(text: &str) -> Option<Duration> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut seconds) = (text, 0.0);
    loop {
        let (number, tail) = rest.split_at(rest.find(|c| !is_digit(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_digit).unwrap_or(tail.len()));
        let unit = match unit {
            "ms" => 0.001,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return None,
        };
        seconds += number.parse::<f64>().ok()? * unit;
        rest = tail;
        if rest.is_empty() {
            return Duration::try_from_secs_f64(seconds).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations() {
        assert_eq!(parse_duration("1h30m"), Some(Duration::from_secs(5400)));
        assert_eq!(parse_duration("1.5s"), Some(Duration::from_millis(1500)));
        for bad in ["", "10", "m", "-1s", "1d", "1m30", "99999999999999999999999h"] {
            assert_eq!(parse_duration(bad), None, "{bad}");
        }
    }
}
