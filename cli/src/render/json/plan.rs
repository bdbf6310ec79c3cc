//! A plan as `terraform show -json` has it.

use hullform_model::plan::{Action, Change, Drift, OutputChange, Plan};
use hullform_model::provider::{FieldChange, NoteKind, Part, PartAction, Providers};
use hullform_model::{Mode, ObjectAddress, PathStep, ProviderAddress, Value};

use super::forecast::forecast;
use super::reasons::Reasons;
use super::{
    Secrets, TERRAFORM_VERSION, configuration, flags, identified, known, modules, output_values,
    present, resource, state_document,
};
use crate::render::conceal;
use crate::render::digest::Digest;

pub(crate) fn plan(plan: &Plan, providers: &Providers, secrets: Secrets) -> String {
    let digest = Digest::of(plan, providers);
    let plan = &match secrets {
        Secrets::Shown => plan.clone(),
        Secrets::Masked => conceal::variables(conceal::plan(plan, providers).into_owned()),
    };
    let listed = plan
        .changes
        .iter()
        .filter(|c| c.action != Action::Keep || c.address.instance.mode() == Mode::Managed);
    let lasting = listed.clone().filter(|change| !change.after.is_null());
    let resources = lasting
        .map(|c| (&c.address.instance.block.module, versioned(c, &c.after, providers, secrets)));
    let config = configuration::of(plan, providers);
    let reasons = Reasons::new(plan, &config);
    let changes = listed.clone().map(|change| {
        let entry = resource_change(change, secrets);
        reasons.of(change).into_iter().fold(entry, |entry, why| entry.with("action_reason", why))
    });
    let outputs =
        plan.outputs.iter().filter(|output| !output.after.is_null()).map(|o| (&o.name, &o.after));
    let variables = plan
        .variables
        .iter()
        .map(|(name, v)| (name.clone(), Value::object([("value", known(v, secrets))])));
    let output_changes =
        plan.outputs.iter().map(|output| (output.name.clone(), output_change(output, secrets)));
    let additions = Value::object([
        ("version", env!("CARGO_PKG_VERSION").into()),
        ("digest", digest.to_string().into()),
        ("offline", plan.offline.into()),
        ("forecast", plan.forecast.as_ref().map_or(Value::NULL, |it| forecast(it, plan))),
    ]);
    let document = Value::object([
        ("format_version", "1.2".into()),
        ("terraform_version", TERRAFORM_VERSION.into()),
        ("timestamp", plan.time.as_str().into()),
        ("applyable", (plan.has_changes() && !plan.offline).into()),
        ("complete", (!plan.targeted).into()),
        ("errored", false.into()),
        ("variables", Value::object(variables)),
        (
            "planned_values",
            Value::object([
                ("outputs", output_values(outputs, secrets)),
                ("root_module", modules(resources)),
            ]),
        ),
        ("resource_drift", Value::tuple(plan.drift.iter().map(|found| drift(found, secrets)))),
        ("resource_changes", Value::tuple(changes)),
        ("output_changes", Value::object(output_changes)),
        ("prior_state", prior_state(plan, providers, secrets)),
        ("configuration", configuration::outline(plan, &config, secrets)),
        ("hullform", additions),
    ]);
    document.to_json_text() + "\n"
}

/// The objects and data sources as the refresh found them, at the addresses that they move to.
fn prior_state(plan: &Plan, providers: &Providers, secrets: Secrets) -> Value {
    let resources = plan.changes.iter().filter(|change| !change.before.is_null()).map(|change| {
        let mut resource = versioned(change, &change.before, providers, secrets);
        if let written @ [_, ..] = change.dependencies.written.as_slice() {
            let blocks = written.iter().map(|block| block.to_string().into());
            resource = resource.with("depends_on", Value::tuple(blocks));
        }
        (&change.address.instance.block.module, resource)
    });
    let outputs = plan.outputs.iter().filter(|output| !output.before.is_null());
    let outputs = output_values(outputs.map(|it| (&it.name, &it.before)), secrets);
    state_document(outputs, modules(resources))
}

fn versioned(change: &Change, value: &Value, providers: &Providers, secrets: Secrets) -> Value {
    let schema = providers.serving(&change.address.instance.block.resource);
    let version = schema.map_or(0, |(_, schema)| schema.version);
    resource(&change.address, &change.provider, value, secrets)
        .with("schema_version", i64::from(version))
}

/// An output is sensitive as a whole, and was so all along.
fn output_change(output: &OutputChange, secrets: Secrets) -> Value {
    let OutputChange { action, before, after, .. } = output;
    let is_secret = output.sensitive || before.has_sensitive() || after.has_sensitive();
    let unknown =
        if after.is_wholly_known() { false.into() } else { flags(after, Value::is_unknown) };
    present([
        ("actions", Some(Value::tuple(actions(*action, false).iter().map(Value::string)))),
        ("before", Some(known(before, secrets))),
        ("after", (!after.is_unknown()).then(|| known(after, secrets))),
        ("after_unknown", Some(unknown)),
        ("before_sensitive", Some(is_secret.into())),
        ("after_sensitive", Some(is_secret.into())),
    ])
}

fn actions(action: Action, create_before_destroy: bool) -> Vec<&'static str> {
    match action {
        Action::Keep => vec!["no-op"],
        Action::Create => vec!["create"],
        Action::Update => vec!["update"],
        Action::Replace if create_before_destroy => vec!["create", "delete"],
        Action::Replace => vec!["delete", "create"],
        Action::Delete => vec!["delete"],
        Action::Forget => vec!["forget"],
        Action::Read => vec!["read"],
    }
}

fn difference(actions: &[&str], before: &Value, after: &Value, secrets: Secrets) -> Value {
    let nothing = Value::object::<String>([]);
    Value::object([
        ("actions", Value::tuple(actions.iter().map(Value::string))),
        ("before", known(before, secrets)),
        ("after", known(after, secrets)),
        ("after_unknown", if after.is_null() { nothing } else { flags(after, Value::is_unknown) }),
        ("before_sensitive", flags(before, Value::is_sensitive)),
        ("after_sensitive", flags(after, Value::is_sensitive)),
    ])
}

fn entry(address: &ObjectAddress, provider: &ProviderAddress, change: Value) -> Value {
    let (entry, module) =
        (identified(address, provider).with("change", change), &address.instance.block.module);
    if module.is_root() { entry } else { entry.with("module_address", module.to_string()) }
}

pub(super) fn drift(found: &Drift, secrets: Secrets) -> Value {
    let Drift { address, provider, before, after, parts } = found;
    let action = if after.is_some() { "update" } else { "delete" };
    entry(
        address,
        provider,
        difference(&[action], before, after.as_ref().unwrap_or(&Value::NULL), secrets),
    )
    .with(
        "hullform",
        Value::object([("parts", Value::tuple(parts.iter().map(|p| part(p, secrets))))]),
    )
}

pub(super) fn part_action(action: PartAction) -> &'static str {
    match action {
        PartAction::Create => "create",
        PartAction::Update => "update",
        PartAction::Delete => "delete",
    }
}

fn part(part: &Part, secrets: Secrets) -> Value {
    present([
        ("action", Some(part_action(part.action).into())),
        ("name", Some(Value::string(&part.name))),
        ("summary", part.summary.as_ref().map(Value::string)),
        ("fields", Some(Value::tuple(part.fields.iter().map(|f| field(f, secrets))))),
    ])
}

fn field(FieldChange { path, before, after, author }: &FieldChange, secrets: Secrets) -> Value {
    present([
        ("path", Some(Value::string(path))),
        ("before", Some(known(before, secrets))),
        ("after", Some(known(after, secrets))),
        ("after_unknown", Some(flags(after, Value::is_unknown))),
        ("before_sensitive", Some(flags(before, Value::is_sensitive))),
        ("after_sensitive", Some(flags(after, Value::is_sensitive))),
        ("author", author.as_ref().map(|author| Value::string(&author.name))),
        ("time", author.as_ref().and_then(|author| author.time.as_ref()).map(Value::string)),
    ])
}

fn resource_change(change: &Change, secrets: Secrets) -> Value {
    let actions = actions(change.action, change.create_before_destroy);
    let mut inner = difference(&actions, &change.before, &change.after, secrets);
    let step = |step: &PathStep| match step {
        PathStep::Key(key) => Value::string(key),
        PathStep::Index(index) => (*index).into(),
    };
    let paths: Vec<_> = change.replace.iter().filter_map(|cause| cause.path.as_ref()).collect();
    if !paths.is_empty() {
        inner = inner.with(
            "replace_paths",
            Value::tuple(paths.iter().map(|path| Value::tuple(path.0.iter().map(step)))),
        );
    }
    if let Some(id) = &change.import_id {
        inner = inner.with("importing", Value::object([("id", Value::string(id))]));
    }
    let entry = entry(&change.address, &change.provider, inner)
        .with("hullform", additions(change, secrets));
    change
        .moved_from
        .iter()
        .fold(entry, |entry, from| entry.with("previous_address", from.to_string()))
}

fn additions(change: &Change, secrets: Secrets) -> Value {
    let pair = |names: [&str; 2], texts: [&str; 2]| {
        Value::object(names.into_iter().zip(texts.map(Value::string)))
    };
    let reasons = change.replace.iter().map(|cause| &cause.reason).chain(&change.reason);
    let inferred = change.dependencies.inferred.iter();
    let notes = change.notes.iter().map(|note| {
        let kind = match note.kind {
            NoteKind::Info => "info",
            NoteKind::Unchecked => "unchecked",
            NoteKind::Disruption => "disruption",
            NoteKind::Warning => "warning",
        };
        pair(["kind", "text"], [kind, &note.text])
    });
    let parts = change.parts.iter().map(|p| part(p, secrets));
    present([
        ("reasons", Some(Value::tuple(reasons.map(Value::string)))),
        (
            "inferred",
            Some(Value::tuple(
                inferred.map(|e| pair(["after", "reason"], [&e.after.to_string(), &e.reason])),
            )),
        ),
        ("notes", Some(Value::tuple(notes))),
        ("parts", Some(Value::tuple(parts))),
        ("phases", Some(Value::tuple(change.phases.iter().map(Value::string)))),
        ("loss", change.loss.as_ref().map(Value::string)),
    ])
}
