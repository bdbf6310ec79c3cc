//! AKS moves a pool between its Linux images in place. Any other image takes a new pool.

use hullform_model::provider::{Note, NoteKind, Planned};
use hullform_model::{Path, Value};

pub(super) const OS_SKU: &str = "os_sku";
const FAMILIES: [&str; 2] = ["ubuntu", "azurelinux"];

/// `prior` is the whole object, in which the pool is at `pool`.
pub(in crate::quirks) fn allow_change(prior: &Value, pool: &Path, planned: &mut Planned) {
    let path = pool.clone().key(OS_SKU);
    let is_movable = |object: &Value| {
        let sku = object.at(&path).as_str().unwrap_or_default().to_lowercase();
        FAMILIES.iter().any(|family| sku.starts_with(family))
    };
    let cause = planned.replace.iter().position(|cause| cause.path.as_ref() == Some(&path));
    if let Some(cause) = cause.filter(|_| is_movable(prior) && is_movable(&planned.value)) {
        planned.replace.remove(cause);
        let text = "Changing the image reimages every node of the pool.";
        planned.notes.push(Note::new(NoteKind::Warning, text));
    }
}
