//! The reasons for a change that callers tell apart.

pub const REQUESTED: &str = "-replace asks for it";
/// How the reason ends.
pub const TRIGGERED: &str = "`replace_triggered_by` names it";
pub const ARGUMENTS_UNKNOWN: &str = "its arguments are not known yet";
pub const TAINTED: &str = "it is tainted";
