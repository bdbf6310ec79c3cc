//! Fields that were added inside a value which the server treats as one, and whose meaning they
//! change: a selector with one more key selects something else.

use hullform_model::{Json, PathStep};

use super::{Difference, is_blank, is_custom, yields};
use crate::object::group_of;

/// Whether `addition` is somebody's edit, and not a default. A baseline has the defaults of our
/// last write, but not those that a custom resource's controller fills in later.
pub(super) fn is_edit(addition: &Difference, declared: &Json, has_baseline: bool) -> bool {
    if is_custom(declared) {
        has_baseline && addition.holders.iter().any(|holder| yields(&holder.name))
    } else {
        has_baseline || (has_no_defaults(addition, declared) && !is_blank(&addition.live))
    }
}

/// The server adds nothing inside a selector, or to a role's rules.
fn has_no_defaults(addition: &Difference, declared: &Json) -> bool {
    let is_selector = |step: &PathStep| matches!(step, PathStep::Key(key) if key == "selector" || key.ends_with("Selector"));
    let is_rbac =
        declared["apiVersion"].as_str().map(group_of) == Some("rbac.authorization.k8s.io");
    addition.declared_at.0.iter().any(is_selector)
        || (is_rbac && addition.path.starts_with("rules["))
}
