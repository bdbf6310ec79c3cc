//! Holding apply to what was reviewed.

use hullform_model::plan::{Action, Change};
use hullform_model::provider::Planned;
use hullform_model::{Data, Diagnostic, Path, PathStep, Value};

/// A step may fill in unknowns and may do less. It may not change a known value or do more.
pub(super) fn stay_within(reviewed: &Change, planned: &Planned) -> Result<(), Diagnostic> {
    let beyond = |detail: String| {
        Diagnostic::error("this step would go beyond the plan")
            .detail(detail)
            .hint("nothing was changed for it; plan again")
    };
    if let Some(replacement) = planned.replace.first().filter(|_| reviewed.action == Action::Update)
    {
        return Err(beyond(format!("It now needs a replacement, because {}.", replacement.reason)));
    } else if let Some(path) = first_difference(&reviewed.after, &planned.value) {
        return Err(beyond(format!("`{path}` is no longer what the plan showed.")).path(path));
    }
    match planned.phases.iter().find(|phase| !reviewed.phases.contains(&phase.name)) {
        Some(phase) => Err(beyond(format!("It now needs the phase `{}`.", phase.name))),
        None => Ok(()),
    }
}

/// Where `actual` is not what `promised` said, if anywhere.
pub(super) fn first_difference(promised: &Value, actual: &Value) -> Option<Path> {
    let within = |step: PathStep, (promised, actual): (&Value, &Value)| {
        let mut path = first_difference(promised, actual)?;
        path.0.insert(0, step);
        Some(path)
    };
    match (
        promised.data(),
        promised.items().zip(actual.items()),
        promised.entries().zip(actual.entries()),
    ) {
        (Data::Unknown(_), ..) => None,
        // Unknown elements have no place in a set yet, and may turn out equal to others.
        (Data::Set(_, items), Some((_, found)), _) if !promised.is_wholly_known() => {
            let is_missing = |item: &Value| item.is_wholly_known() && !found.contains(item);
            (found.len() > items.len() || items.iter().any(is_missing)).then(Path::default)
        }
        (_, Some((a, b)), _) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .enumerate()
            .find_map(|(index, pair)| within(PathStep::Index(index), pair)),
        (_, _, Some((a, b))) if a.keys().eq(b.keys()) => a
            .keys()
            .zip(a.values().zip(b.values()))
            .find_map(|(key, pair)| within(PathStep::Key(key.clone()), pair)),
        _ => (promised != actual).then(Path::default),
    }
}
