//! A plan, for a reviewer.

use std::fmt::Write;

use hullform_core::Authors;
use hullform_model::plan::{Action, Change, Goal, Plan};
use hullform_model::provider::{Author, FieldChange, Note, NoteKind, Part, PartAction, Providers};
use hullform_model::{InstanceAddress, Mode, ObjectAddress, Resource};

use super::diff::{Diff, Pair};
use super::{
    ADDED, CHANGED, FAINT, READ, REMOVED, STRONG, conceal, drift, forecast, paint, printable,
    summary, value,
};

const PAGE_BYTES: usize = 64 << 10;

/// Hands the text to `print` in pages of whole lines, since it can run to many megabytes.
pub(crate) fn pages<E>(
    plan: &Plan,
    providers: &Providers,
    print: impl Fn(&str) -> Result<(), E>,
) -> Result<(), E> {
    let (plan, mut out) = (&conceal::plan(plan, providers), String::new());
    drift::section(&mut out, &plan.drift, &Authors::new(), providers);
    let visible = in_order_of_apply(plan);
    if !visible.is_empty() {
        let _ = writeln!(out, "{}\n", paint(STRONG, "Hullform will do this:"));
    }
    for position in visible {
        change(&mut out, plan, position, providers);
        if out.len() >= PAGE_BYTES {
            print(&out)?;
            out.clear();
        }
    }
    doubts_about_unchanged(&mut out, plan);
    outputs(&mut out, plan);
    forecast::section(&mut out, plan);
    let _ = writeln!(out, "{}", paint(STRONG, headline(plan)));
    out.extend(caveats(plan).map(|caveat| paint(CHANGED, caveat) + "\n"));
    print(&out)
}

pub(super) fn outputs(out: &mut String, plan: &Plan) {
    let outputs: Vec<_> =
        plan.outputs.iter().filter(|output| output.action != Action::Keep).collect();
    if !outputs.is_empty() {
        let _ = writeln!(out, "{}", paint(STRONG, "Changes to outputs:"));
        let hidden = hullform_model::Value::unknown(Default::default()).sensitive();
        let entries = outputs.iter().map(|output| {
            let Pair(before, after) = Pair::of(&output.before, &output.after);
            (
                output.name.as_str(),
                Pair(before, after.map(|after| if output.sensitive { &hidden } else { after })),
            )
        });
        Diff::new(out).entries(entries.collect(), "output", 4);
        out.push('\n');
    }
}

pub(super) fn caveats(plan: &Plan) -> impl Iterator<Item = &'static str> {
    let offline = "This plan is offline: it looked at nothing that exists, and cannot be applied.";
    let targeted = "This plan covers only its targets and what they depend on.";
    plan.offline.then_some(offline).into_iter().chain(plan.targeted.then_some(targeted))
}

pub(super) fn headline(plan: &Plan) -> String {
    match plan.goal {
        Goal::Refresh if plan.has_changes() => {
            "Plan: update the state, and change nothing else.".to_owned()
        }
        _ if plan.has_changes() => {
            format!("Plan: {}.", summary::Counts::planned(plan).planned_text())
        }
        Goal::Converge => "No changes. What exists matches the configuration.".to_owned(),
        Goal::Destroy => "No changes. There is nothing to destroy.".to_owned(),
        Goal::Refresh => "No changes. The state matches what exists.".to_owned(),
    }
}

/// The changes to show: by how many steps must precede each, and then by address.
pub(super) fn in_order_of_apply(plan: &Plan) -> Vec<usize> {
    let mut depth_of_change = vec![0; plan.changes.len()];
    let mut depths: Vec<usize> = Vec::new();
    for step in &plan.steps {
        let before = step.after.iter().map(|earlier| depths[*earlier]).max().unwrap_or(0);
        depths.push(before + usize::from(step.work.is_some()));
        step.work.iter().for_each(|work| depth_of_change[work.change] = before);
    }
    let mut visible: Vec<_> =
        (0..plan.changes.len()).filter(|at| plan.changes[*at].is_visible()).collect();
    visible.sort_by_key(|at| depth_of_change[*at]);
    visible
}

pub(super) fn change(out: &mut String, plan: &Plan, position: usize, providers: &Providers) {
    let change = &plan.changes[position];
    let (create, delete) = (paint(ADDED, '+'), paint(REMOVED, '-'));
    let (symbol, fate) = match change.action {
        Action::Create => (format!("  {create}"), "will be created"),
        Action::Update => (format!("  {}", paint(CHANGED, '~')), "will be updated in place"),
        Action::Replace if change.create_before_destroy => {
            (format!("{create}/{delete}"), "must be replaced")
        }
        Action::Replace => (format!("{delete}/{create}"), "must be replaced"),
        Action::Delete => (format!("  {delete}"), "will be destroyed"),
        Action::Forget => {
            (format!("  {}", paint(REMOVED, '.')), "will leave the state, and not be destroyed")
        }
        Action::Read => (format!(" {}", paint(READ, "<=")), "will be read during apply"),
        Action::Keep if change.import_id.is_some() => ("   ".to_owned(), "will be imported"),
        Action::Keep => ("   ".to_owned(), "has moved"),
    };
    let _ = writeln!(out, "  {}", paint(STRONG, format!("# {} {fate}", change.address)));
    for (style, remark) in remarks(plan, position) {
        let _ = writeln!(out, "  {}", paint(style, format!("# {}", printable(&remark))));
    }
    let pair = match change.action {
        Action::Forget => Pair::of(&change.before, &change.before),
        _ => Pair::of(&change.before, &change.after),
    };
    block(out, &symbol, &change.address, providers, |diff, schema| {
        diff.forcing = change.replace.iter().filter_map(|cause| cause.path.clone()).collect();
        diff.whole = change.import_id.is_some();
        diff.body(pair, schema, 8);
    });
    parts(out, &change.parts);
    out.push('\n');
}

fn remarks(plan: &Plan, position: usize) -> Vec<(anstyle::Style, String)> {
    let (change, plain) = (&plan.changes[position], anstyle::Style::new());
    let mut remarks = Vec::new();
    remarks.extend(change.moved_from.iter().map(|from| (plain, format!("moved from {from}"))));
    remarks.extend(change.import_id.iter().map(|id| (plain, format!("imported from {id}"))));
    remarks
        .extend(change.replace.iter().map(|cause| (REMOVED, format!("because {}", cause.reason))));
    remarks.extend(change.reason.iter().map(|reason| (plain, format!("because {reason}"))));
    remarks.extend(
        change
            .loss
            .iter()
            .map(|loss| (REMOVED, format!("this destroys {loss}, and needs -allow-loss"))),
    );
    if change.action != Action::Keep {
        let word = if change.action == Action::Delete { "before" } else { "after" };
        let dependencies = &change.dependencies;
        // An update does not wait for what stays as it is.
        let is_idle = |address: &InstanceAddress| {
            let other = Change::find(&plan.changes, &address.current());
            change.action == Action::Update
                && other.is_some_and(|other| other.action == Action::Keep)
        };
        let inferred = (dependencies.inferred.iter())
            .filter(|edge| !dependencies.is_written(&edge.after.block) && !is_idle(&edge.after));
        remarks.extend(
            inferred.map(|edge| (FAINT, format!("{word} {}: {}", edge.after, edge.reason))),
        );
    }
    remarks.extend(change.notes.iter().map(remark));
    if !change.phases.is_empty() {
        remarks.push((plain, format!("in phases: {}", change.phases.join(", then "))));
    }
    remarks
}

fn remark(note: &Note) -> (anstyle::Style, String) {
    match note.kind {
        NoteKind::Info => (READ, format!("note: {}", note.text)),
        NoteKind::Unchecked => (CHANGED, format!("not checked: {}", note.text)),
        NoteKind::Warning => (REMOVED, format!("warning: {}", note.text)),
        NoteKind::Disruption => (REMOVED, format!("disruption: {}", note.text)),
    }
}

/// "No changes" must not hide a warning, or that something could not be looked at.
fn doubts_about_unchanged(out: &mut String, plan: &Plan) {
    for change in plan.changes.iter().filter(|change| !change.is_visible()) {
        let mut doubts = change.notes.iter().filter(|note| note.kind != NoteKind::Info).peekable();
        if doubts.peek().is_some() {
            let _ =
                writeln!(out, "  {}", paint(STRONG, format!("# {} is unchanged", change.address)));
            for (style, remark) in doubts.map(remark) {
                let _ = writeln!(out, "  {}", paint(style, format!("# {}", printable(&remark))));
            }
            out.push('\n');
        }
    }
}

pub(super) fn parts(out: &mut String, parts: &[Part]) {
    for part in parts {
        let symbol = match part.action {
            PartAction::Create => paint(ADDED, '+'),
            PartAction::Update => paint(CHANGED, '~'),
            PartAction::Delete => paint(REMOVED, '-'),
        };
        let _ = writeln!(out, "      {symbol} {}", printable(&part.name));
        for changed in &part.fields {
            let _ = writeln!(out, "          {}", field(changed));
        }
        if let Some(summary) = &part.summary {
            let _ = writeln!(out, "          {}", paint(FAINT, printable(summary)));
        }
    }
}

fn field(FieldChange { path, before, after, author }: &FieldChange) -> String {
    let (path, shown) = (printable(path), |side| value::brief(side, 10));
    let change = match (before.is_null(), after.is_null()) {
        (true, _) => format!("{} {path} = {}", paint(ADDED, '+'), shown(after)),
        (_, true) => format!("{} {path} = {}", paint(REMOVED, '-'), shown(before)),
        _ => format!("{} {path} = {} -> {}", paint(CHANGED, '~'), shown(before), shown(after)),
    };
    let Some(Author { name, time }) = author else { return change };
    let when = time.as_ref().map(|time| format!(" at {time}")).unwrap_or_default();
    format!("{change} {}", paint(FAINT, printable(&format!("# by {name}{when}"))))
}

/// `resource "TYPE" "NAME" { … }` behind a symbol that is three columns wide.
pub(super) fn block(
    out: &mut String,
    symbol: &str,
    address: &ObjectAddress,
    providers: &Providers,
    body: impl FnOnce(&mut Diff<'_>, &hullform_model::schema::Block),
) {
    let resource @ Resource { mode, type_name, name } = &address.instance.block.resource;
    let kind = if *mode == Mode::Data { "data" } else { "resource" };
    let _ = writeln!(out, "{symbol} {kind} \"{type_name}\" \"{name}\" {{");
    if let Ok((_, schema)) = providers.serving(resource) {
        body(&mut Diff::new(out), &schema.block);
    }
    out.push_str("    }\n");
}
