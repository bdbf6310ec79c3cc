//! Fields that are no longer declared. Server-side apply removes only those that are ours alone.

use hullform_model::provider::Author;
use hullform_model::{Json, Path};

use super::merge::Merge;
use super::place::Place;
use crate::ObjectRef;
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

/// The field of `live` that `declared` rules out: the settings of a rolling update, under another
/// strategy. They are a default, so they stay although nobody declared them.
pub(crate) fn displaced(declared: &Json, live: &Json) -> Option<Abandoned> {
    const ROLLING: &str = "rollingUpdate";
    let name = match ObjectRef::of(declared)?.group_kind().as_str() {
        "apps/Deployment" => "strategy",
        "apps/StatefulSet" => "updateStrategy",
        _ => return None,
    };
    let strategy = &declared["spec"][name];
    let is_displaced = matches!(strategy["type"].as_str(), Some("Recreate" | "OnDelete"))
        && !live["spec"][name][ROLLING].is_null();
    let place = is_displaced.then(|| Place::root(live).field("spec").field(name).field(ROLLING))?;
    Some(Abandoned { holders: place.holders(), path: place.path, live_at: place.live_at })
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
                match kept {
                    // Without a part of its key, it would become another item.
                    Some(kept) => {
                        visit(&place, [&merge.without_key(item), &after[kept], &live[at]], found)
                    }
                    None => visit(&place, [item, &Json::Null, &live[at]], found),
                }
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
