//! Fields that are no longer declared. Server-side apply removes only those that are ours alone.

use hullform_model::provider::Author;
use hullform_model::{Json, Path};

use super::place::{Merge, Place};
use crate::field::{items, remove_at};

/// A field that was declared, is not any more, and is in the cluster.
pub struct Abandoned {
    pub path: String,
    pub holders: Vec<Author>,
    live_at: Path,
}

/// `before` and `after` are as they are sent, so with `stringData` encoded.
pub fn abandoned(before: &Json, after: &Json, live: &Json) -> Vec<Abandoned> {
    let mut found = Vec::new();
    visit(&Place::root(live), [before, after, live], &mut found);
    found.retain(|field| field.path != "metadata.namespace" && !field.path.starts_with("status."));
    found
}

pub fn remove(live: &mut Json, mut fields: Vec<Abandoned>) {
    // From the last, since removing an item moves those after it.
    fields.sort_by(|a, b| b.live_at.cmp(&a.live_at));
    fields.iter().for_each(|field| remove_at(live, &field.live_at));
}

fn visit(place: &Place<'_>, [before, after, live]: [&Json; 3], found: &mut Vec<Abandoned>) {
    match before {
        _ if before.is_null() || live.is_null() || before == after => {}
        Json::Object(fields) if !after.is_null() || place.is_shared_map() => {
            for (name, field) in fields {
                visit(&place.field(name), [field, &after[name], &live[name]], found);
            }
        }
        Json::Array(before) if place.merge() != Merge::Atomic => {
            let (merge, after, live) = (place.merge(), items(after), items(live));
            let pairs = merge.pair(before, after).into_iter().zip(merge.pair(before, live));
            for (index, (item, (kept, at))) in before.iter().zip(pairs).enumerate() {
                let Some(at) = at else { continue };
                let place = place.item(&merge, (index, item), Some((at, &live[at])));
                visit(&place, [item, kept.map_or(&Json::Null, |k| &after[k]), &live[at]], found);
            }
        }
        _ if after.is_null() => found.push(Abandoned {
            path: place.path.clone(),
            holders: place.holders(),
            live_at: place.live_at.clone(),
        }),
        _ => {}
    }
}
