//! Checks over a whole plan.

pub(crate) mod loss;
