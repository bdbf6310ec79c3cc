//! Changing the state by hand: `state mv`, `state rm` and `untaint`.

use std::collections::BTreeSet;
use std::sync::Arc;

use hullform_model::store::{Caveats, Entry, State, StoredObject};
use hullform_model::{Diagnostic, InstanceAddress, ObjectAddress, Selector};

use crate::plan::moves::{Renames, follow};
use crate::plan::recover::{relocated, rewritten};

/// The entries that drop what `selectors` name, and the addresses that they drop.
pub fn forget(
    state: &State,
    selectors: &[Selector],
) -> Result<(Vec<Entry>, BTreeSet<ObjectAddress>), Diagnostic> {
    let mut dropped = BTreeSet::new();
    for selector in selectors {
        let known = state.objects.keys().chain(state.intents.keys());
        let mut named = known.filter(|address| selector.contains(&address.instance)).peekable();
        named.peek().ok_or_else(|| nothing_at(state, selector))?;
        dropped.extend(named.cloned());
    }
    let entries = dropped
        .iter()
        .flat_map(|a| [Entry::Object(a.clone(), None), Entry::Intent(a.clone(), None)]);
    Ok((entries.collect(), dropped))
}

/// The entries that give new addresses to what `from` names, and each old address with its new.
pub fn rename(
    state: &State,
    from: &Selector,
    to: &Selector,
) -> Result<(Vec<Entry>, Renames), Diagnostic> {
    let invalid = |detail: String| Diagnostic::error("cannot move").detail(detail);
    // A resource that is moved to a module keeps its name there.
    let to = match (&from.resource, &to.resource) {
        (Some(_), None) => Selector { module: to.module.clone(), ..from.clone() },
        (Some(a), Some(b)) if (a.mode, &a.type_name) == (b.mode, &b.type_name) => to.clone(),
        (None, None) => to.clone(),
        _ => return Err(invalid(format!("{from} and {to} are not of one type."))),
    };
    let instances: BTreeSet<&InstanceAddress> =
        state.occupied().map(|address| &address.instance).collect();
    let renames: Renames = instances
        .iter()
        .filter_map(|old| Some(((*old).clone(), from.relocate(&to, 0, old)?)))
        .collect();
    if renames.is_empty() {
        return Err(nothing_at(state, from));
    } else if let Some(taken) = renames.values().find(|new| instances.contains(new)) {
        return Err(invalid(format!("{taken} already has an object.")));
    }

    let mut entries = Vec::new();
    for (address, stored) in &state.objects {
        let mut object = StoredObject::clone(stored);
        follow(&renames, state, &mut object.dependencies);
        if let Some(instance) = renames.get(&address.instance) {
            let new = ObjectAddress { instance: instance.clone(), deposed: address.deposed };
            entries.push(Entry::Object(address.clone(), None));
            entries.push(Entry::Object(new, Some(Arc::new(object))));
        } else if object != **stored {
            entries.push(Entry::Object(address.clone(), Some(Arc::new(object))));
        }
    }
    entries.extend(rewritten(state, &relocated(state, &renames)));
    Ok((entries, renames))
}

/// The entry that keeps an object from being replaced for a command that failed.
pub fn untaint(state: &State, address: &InstanceAddress) -> Result<Entry, Diagnostic> {
    let stored = state.objects.get(&address.current());
    let stored = stored.ok_or_else(|| nothing_at(state, &address.clone().into()))?;
    if !stored.caveats.tainted {
        return Err(Diagnostic::error("the object is not tainted").about(address));
    }
    let caveats = Caveats { tainted: false, ..stored.caveats };
    let object = StoredObject { caveats, ..StoredObject::clone(stored) };
    Ok(Entry::Object(address.current(), Some(Arc::new(object))))
}

/// The error for an address that the state does not have.
pub fn nothing_at(state: &State, selector: &Selector) -> Diagnostic {
    Diagnostic::error("no such object")
        .detail(format!("The state has nothing at {selector}."))
        .hint("`hullform state list` shows what it has")
        .suggest(
            &selector.to_string(),
            state.objects.keys().map(|address| address.instance.to_string()),
        )
}
