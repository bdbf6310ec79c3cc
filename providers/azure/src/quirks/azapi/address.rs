//! Between an ID and azapi's `type`, `parent_id` and `name`.

use hullform_model::{Diagnostic, Value};

use crate::id::ResourceId;

const GROUPS: &str = "Microsoft.Resources/resourceGroups";

/// The type's name and its API version.
pub(super) fn split_type(value: &Value) -> Option<(&str, &str)> {
    value.get("type").as_str()?.split_once('@')
}

pub(super) fn is_group(value: &Value) -> bool {
    split_type(value).is_some_and(|(name, _)| name.eq_ignore_ascii_case(GROUPS))
}

pub(super) fn compose(subscription: Option<&str>, value: &Value) -> Result<ResourceId, Diagnostic> {
    let missing = |name: &str| {
        Diagnostic::error("incomplete address")
            .detail(format!("`{name}` is needed to tell which resource is meant."))
            .argument(name)
    };
    let (kind, _) = split_type(value).ok_or_else(|| missing("type"))?;
    let id = match value.get("resource_id").as_str() {
        Some(id) => id.to_owned(),
        None => {
            let name = value.get("name").as_str().ok_or_else(|| missing("name"))?;
            let default =
                subscription.filter(|_| is_group(value)).map(|id| format!("/subscriptions/{id}"));
            let parent = value.get("parent_id").as_str().or(default.as_deref());
            let parent = parent.ok_or_else(|| missing("parent_id"))?.trim_end_matches('/');
            match kind.rsplit_once('/') {
                Some((outer, last)) if outer.contains('/') || is_group(value) => {
                    format!("{parent}/{last}/{name}")
                }
                _ => format!("{parent}/providers/{kind}/{name}"),
            }
        }
    };
    let id = ResourceId::parse(&id)?;
    match decompose(&id) {
        Some(parts) if parts.kind.eq_ignore_ascii_case(kind) => Ok(id),
        _ => Err(Diagnostic::error("the ID does not fit the type")
            .detail(format!("{id} is not the ID of a `{kind}`."))
            .hint("`parent_id` must be the ID of what directly holds the resource")
            .argument("type")),
    }
}

pub(super) struct Parts {
    pub kind: String,
    pub parent: String,
}

pub(super) fn decompose(id: &ResourceId) -> Option<Parts> {
    let segments: Vec<&str> = id.segments().collect();
    let (pairs, []) = segments.as_chunks::<2>() else { return None };
    let namespace = pairs.iter().rposition(|[key, _]| key.eq_ignore_ascii_case("providers"));
    let (kind, parent) = match namespace {
        Some(at) => {
            let types = pairs[at + 1..].iter().map(|[key, _]| *key);
            let kind: Vec<_> = [pairs[at][1]].into_iter().chain(types).collect();
            (kind.join("/"), if kind.len() > 2 { pairs.len() - 1 } else { at })
        }
        None => (format!("Microsoft.Resources/{}", pairs.last()?[0]), pairs.len() - 1),
    };
    Some(Parts { kind, parent: format!("/{}", pairs[..parent].as_flattened().join("/")) })
}
