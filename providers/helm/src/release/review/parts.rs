//! Putting together what an upgrade changes and what undoing drift changes.

use hullform_model::provider::{FieldChange, Part, PartAction};
use hullform_model::value::{Holes, Piece};

use crate::release::diff;
use crate::release::read::HISTORY;

/// `parts` lead on from what we last wrote. With the `drift` undone, they lead on from what is live.
pub(super) fn add_repairs(parts: &mut Vec<Part>, drift: &[Part]) {
    for found in drift.iter().filter(|found| !found.name.starts_with(HISTORY)) {
        let undone = found.fields.iter().map(|FieldChange { path, before, after, .. }| {
            diff::field(path.clone(), [after.clone(), before.clone()], false)
        });
        let at = parts.iter().position(|part| part.name == found.name);
        match (found.action, at.map(|at| &mut parts[at])) {
            (PartAction::Update, Some(part)) if part.action == PartAction::Update => {
                undone.for_each(|undone| merge(&mut part.fields, undone));
            }
            (PartAction::Update, None) => {
                parts.push(Part { fields: undone.collect(), ..found.clone() });
            }
            (PartAction::Delete, Some(part)) if part.action == PartAction::Update => {
                *part = Part::new(PartAction::Create, &found.name);
            }
            (PartAction::Delete, None) => parts.push(Part::new(PartAction::Create, &found.name)),
            (PartAction::Create, None) => parts.push(Part::new(PartAction::Delete, &found.name)),
            _ => {}
        }
    }
}

fn merge(fields: &mut Vec<FieldChange>, undone: FieldChange) {
    match fields.iter().position(|field| field.path == undone.path) {
        Some(at) if fields[at].after == undone.before => drop(fields.remove(at)),
        Some(at) => {
            let is_secret = fields[at].before.is_sensitive();
            fields[at] =
                diff::field(undone.path, [undone.before, fields[at].after.clone()], is_secret);
        }
        None => fields.push(undone),
    }
}

/// A name that may hold placeholders.
pub(super) fn shown(name: &str, holes: &Holes) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Hole(_) => "(known after apply)".to_owned(),
    };
    let restored = holes.restore(name);
    restored.as_unknown().map_or(name.to_owned(), |it| it.pieces().iter().map(text).collect())
}
