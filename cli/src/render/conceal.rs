//! Hiding the copies of a secret that carry no mark.
//!
//! A value is stored unmarked until it becomes sensitive, and servers build IDs from names. Marking
//! such copies in the engine would make errors of outputs that Terraform accepts, so they are
//! marked only to be shown.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use hullform_model::plan::{Action, Drift, Plan};
use hullform_model::provider::Providers;
use hullform_model::schema::Presence;
use hullform_model::secrets::Secrets;
use hullform_model::{ObjectAddress, PathStep, Value};

use super::state::Listed;

/// For each object, the values that it has had or will have. The first is what was declared last.
type Versions<'a> = BTreeMap<&'a ObjectAddress, Vec<&'a mut Value>>;

pub(super) fn plan<'a>(plan: &'a Plan, providers: &Providers) -> Cow<'a, Plan> {
    let changes = plan.changes.iter().flat_map(|it| [&it.before, &it.after]);
    let drift = plan.drift.iter().flat_map(|it| it.after.iter().chain([&it.before]));
    let outputs = plan.outputs.iter().flat_map(|it| [&it.before, &it.after]);
    if !changes.chain(drift).chain(outputs).chain(plan.variables.values()).any(Value::has_sensitive)
    {
        return Cow::Borrowed(plan);
    }
    let mut plan = plan.clone();
    let mut objects = Versions::new();
    for change in &mut plan.changes {
        if change.action == Action::Update && change.before == change.after {
            change.reason.get_or_insert_with(|| "what is sensitive in it changes".to_owned());
        }
        if let Some(id) = &mut change.import_id {
            Secrets::of([&change.before, &change.after]).scrub(id);
        }
        objects.insert(&change.address, vec![&mut change.after, &mut change.before]);
    }
    add_drift(&mut objects, &mut plan.drift);
    let variables: Vec<_> = plan.variables.values().flat_map(Value::secrets).collect();
    conceal(objects, &variables, providers);
    let variables = Secrets::new(variables);
    for output in plan.outputs.iter_mut().filter(|output| output.action != Action::Keep) {
        level(&mut [&mut output.before, &mut output.after]);
        output.before = hidden(&output.before, &variables);
    }
    Cow::Owned(plan)
}

/// A variable that is not sensitive may still be given to an argument that is.
pub(super) fn variables(mut plan: Plan) -> Plan {
    let secrets = Secrets::of(plan.changes.iter().flat_map(|it| [&it.before, &it.after]));
    plan.variables.values_mut().for_each(|value| *value = hidden(value, &secrets));
    plan
}

pub(super) fn drift(drift: &[Drift], providers: &Providers) -> Vec<Drift> {
    let (mut drift, mut objects) = (drift.to_vec(), Versions::new());
    add_drift(&mut objects, &mut drift);
    conceal(objects, &[], providers);
    drift
}

pub(crate) fn state(listed: &mut [Listed<'_>], providers: &Providers) {
    let objects = listed.iter_mut().map(|it| (it.address, vec![&mut it.value]));
    conceal(objects.collect(), &[], providers);
}

fn add_drift<'a>(objects: &mut Versions<'a>, drift: &'a mut [Drift]) {
    for Drift { address, before, after, .. } in drift {
        objects.entry(address).or_default().extend([before].into_iter().chain(after));
    }
}

fn conceal(mut objects: Versions<'_>, variables: &[String], providers: &Providers) {
    let (mut shared, any_variable) = (BTreeSet::new(), Secrets::new(variables));
    for (address, versions) in &mut objects {
        level(versions);
        if address.instance.type_name() == "terraform_data" {
            versions.iter_mut().for_each(|version| hide_copied_input(version));
            // Other objects read its `output`, which has no mark.
            shared.extend(versions.iter().flat_map(|version| version.secrets()));
        }
        let shows_one = versions.iter().any(|version| is_bare(version, &any_variable));
        let variables = if shows_one { variables } else { &[] };
        let echoed = echoed(address, versions, variables, providers);
        let is_in_id = |secret: &&String| {
            let secret = Secrets::new([secret]);
            versions.iter().any(|version| is_bare(version.get("id"), &secret))
        };
        shared.extend(echoed.iter().filter(is_in_id).cloned());
        let secrets = Secrets::new(echoed);
        versions.iter_mut().for_each(|version| **version = hidden(version, &secrets));
    }
    // Other objects have copies of an ID, or of an output.
    let secrets = Secrets::new(shared);
    objects.into_values().flatten().for_each(|version| *version = hidden(version, &secrets));
}

/// The secrets that an object shows unmarked, unless its own arguments spell them out anyway.
fn echoed(
    address: &ObjectAddress,
    versions: &[&mut Value],
    variables: &[String],
    providers: &Providers,
) -> Vec<String> {
    let own: BTreeSet<_> = versions.iter().flat_map(|version| version.secrets()).collect();
    let shows = |secrets: &Secrets| versions.iter().any(|version| is_bare(version, secrets));
    if !shows(&Secrets::new(own.iter().chain(variables))) {
        return Vec::new();
    }
    let schema = providers.serving(&address.instance.block.resource).ok().map(|(_, it)| &it.block);
    let is_argument = |name: &String| {
        schema.and_then(|schema| schema.attributes.get(name)).is_none_or(|it| {
            it.restates_arguments || matches!(it.presence, Presence::Required | Presence::Optional)
        })
    };
    let is_echoed = |secret: &&String| {
        // Of an object that is deleted, only the state's marks say what was declared openly.
        let mut declared = versions.iter().filter(|it| !it.is_null() || !own.contains(*secret));
        let entries = declared.next().and_then(|it| it.entries()).into_iter().flatten();
        let secret = Secrets::new([secret]);
        let mut arguments = entries.filter(|(name, _)| is_argument(name));
        shows(&secret) && !arguments.any(|(_, argument)| is_bare(argument, &secret))
    };
    own.iter().chain(variables).filter(is_echoed).cloned().collect()
}

/// Whether a string that would be printed gives one of `secrets` away.
fn is_bare(value: &Value, secrets: &Secrets) -> bool {
    !secrets.is_empty()
        && !value.is_sensitive()
        && (value.as_str().is_some_and(|text| secrets.are_in(text))
            || value.children().any(|child| is_bare(child, secrets)))
}

pub(super) fn hidden(value: &Value, secrets: &Secrets) -> Value {
    match value.as_str() {
        _ if !is_bare(value, secrets) => value.clone(),
        Some(_) => value.clone().sensitive(),
        None => value.map_children(|_, child| hidden(child, secrets)),
    }
}

/// What is a secret in one version is one in all: it is the same, or the one before or after.
fn level(versions: &mut [&mut Value]) {
    let marked: Vec<_> =
        versions.iter().filter(|it| it.has_sensitive()).map(|it| Value::clone(it)).collect();
    for version in versions {
        **version = marked.iter().fold(version.clone(), |value, other| marked_like(&value, other));
    }
}

fn marked_like(value: &Value, other: &Value) -> Value {
    if value.is_null() || value.is_unknown() || !other.has_sensitive() {
        return value.clone();
    } else if other.is_sensitive() {
        return value.clone().sensitive();
    }
    value.map_children(|step, child| match step {
        PathStep::Key(key) => marked_like(child, other.get(&key)),
        PathStep::Index(index) => {
            let (beside, mut others) = (other.item(index), other.children());
            // An item that has only moved is no counterpart of the one that took its place.
            match others.find(|it| *it == child) {
                _ if beside == child => marked_like(child, beside),
                Some(moved) => marked_like(child, moved),
                None if value.children().any(|it| it == beside) => child.clone(),
                None => marked_like(child, beside),
            }
        }
    })
}

/// As in Terraform, `terraform_data` copies a secret without its mark, however short it is.
fn hide_copied_input(object: &mut Value) {
    let output = marked_like(object.get("output"), object.get("input"));
    *object = object.clone().with("output", output);
}
