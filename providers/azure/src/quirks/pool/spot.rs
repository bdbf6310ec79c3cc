//! AKS gives every spot pool a taint and a label, whether or not the user writes them.

use hullform_model::{Type, Value};

use crate::quirks::is_word;

const KEY: &str = "kubernetes.azure.com/scalesetpriority";
pub(crate) const TAINT: &str = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule";

/// `pool`, with the taints and labels of `like` where the two differ only by those marks.
pub(super) fn respell(pool: Value, like: &Value) -> Value {
    if !is_spot(&pool) || like.get("priority").is_null() {
        return pool;
    }
    let (new, old) = (marked(pool.clone()), marked(like.clone()));
    ["node_taints", "node_labels"].into_iter().fold(pool, |pool, name| {
        let is_known = pool.get(name).is_wholly_known() && like.get(name).is_wholly_known();
        match is_known && new.get(name) == old.get(name) {
            true => pool.with(name, like.get(name).clone()),
            false => pool,
        }
    })
}

/// `config` with the marks, since AKS refuses an update that removes them.
pub(super) fn with_marks(config: &Value, planned: &Value) -> Value {
    match (is_spot(planned), config.get("node_labels")) {
        (false, _) => config.clone(),
        (true, labels) if labels.is_null() => {
            marked(config.clone()).with("node_labels", labels.clone())
        }
        (true, _) => marked(config.clone()),
    }
}

pub(crate) fn is_spot(pool: &Value) -> bool {
    is_word(pool.get("priority"), "Spot")
}

fn marked(pool: Value) -> Value {
    let taints = pool.get("node_taints").children().cloned().chain([TAINT.into()]);
    let taints = Value::list(Type::String, Value::set(Type::String, taints).children().cloned());
    let labels = pool.get("node_labels").entries().cloned().unwrap_or_default();
    let labels = Value::map(Type::String, labels).with(KEY, "spot");
    pool.with("node_taints", taints).with("node_labels", labels)
}
