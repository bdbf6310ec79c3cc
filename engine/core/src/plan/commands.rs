//! Telling the reviewer which commands a change is going to run.

use hullform_lang::Scope;
use hullform_lang::config::When;
use hullform_model::address::quote;
use hullform_model::plan::Action;
use hullform_model::provider::{Note, NoteKind};
use hullform_model::store::Caveats;
use hullform_model::value::Piece;
use hullform_model::{Data, Diagnostics, Value};

use super::{Draft, Planner};
use crate::objects::exposed;
use crate::provision::{Provisioning, arguments};
use crate::secrets::Secrets;

pub(super) const UNPROVISIONED: &str = "its provisioners have yet to run to their end";

impl Planner<'_> {
    /// `seen` is the object that the change gives, and `caveats` are those of the one there is.
    pub(super) fn announce_at_create(
        &self,
        draft: &mut Draft,
        scope: Scope<'_>,
        seen: &Value,
        caveats: Caveats,
    ) -> Result<(), Diagnostics> {
        let address = &draft.change.address.instance;
        let is_due = matches!(draft.change.action, Action::Create | Action::Replace)
            || caveats.unprovisioned;
        let due = is_due.then(|| Provisioning::at_create(&self.project.config, address));
        let Some(provisioning) = due.flatten() else { return Ok(()) };
        // They may call their object by its name.
        self.world.set(address, seen.clone());
        announce(draft, &provisioning, &scope.of(seen.clone()))
    }

    pub(super) fn announce_at_destroy(
        &self,
        draft: &mut Draft,
        caveats: Caveats,
    ) -> Result<(), Diagnostics> {
        let (config, change) = (&self.project.config, &draft.change);
        let is_due = change.action == Action::Delete
            || (change.action == Action::Replace && !change.create_before_destroy);
        let due = is_due.then(|| Provisioning::at_destroy(config, &change.address, caveats));
        let Some(provisioning) = due.flatten() else { return Ok(()) };
        let address = &change.address.instance;
        let (_, schema) = config.providers.serving(&address.block.resource)?;
        let this = exposed(change.before.clone(), &schema.block, None, None);
        let scope = provisioning.parting_scope(self.world, address).of(this);
        announce(draft, &provisioning, &scope)
    }
}

fn announce(
    draft: &mut Draft,
    provisioning: &Provisioning<'_>,
    scope: &Scope<'_>,
) -> Result<(), Diagnostics> {
    for provisioner in &provisioning.provisioners {
        let arguments = arguments(provisioner, scope)?;
        let secrets = Secrets::of([&draft.change.before, &draft.change.after, &arguments]);
        let arguments = arguments.map_children(|_, argument| concealed(argument, &secrets));
        let moment = match provisioner.when {
            When::Create => "once it is created",
            When::Destroy => "before it is deleted",
        };
        let mut text = format!("runs {} {moment}", shown(arguments.get("command")));
        for name in ["interpreter", "working_dir", "environment"] {
            if !arguments.get(name).is_null() {
                text += &format!(", with {name} = {}", shown(arguments.get(name)));
            }
        }
        if provisioner.continues_on_failure {
            text += ", and goes on if that fails";
        }
        let address = &draft.change.address;
        draft.commands.push(format!("{address} {text} {}", arguments.outline()));
        draft.change.notes.push(Note::new(NoteKind::Warning, text));
    }
    Ok(())
}

/// A resource may have copied a secret without its mark.
fn concealed(value: &Value, secrets: &Secrets) -> Value {
    match value.as_str() {
        Some(text) if secrets.are_in(text) => value.clone().sensitive(),
        _ => value.map_children(|_, part| concealed(part, secrets)),
    }
}

fn shown(value: &Value) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => text.to_string(),
        Piece::Hole(Some(origin)) => format!("({origin})"),
        Piece::Hole(None) => "(known after apply)".to_owned(),
    };
    match (value.data(), value.entries()) {
        _ if value.is_sensitive() => "(sensitive value)".to_owned(),
        (Data::Unknown(unknown), _) => {
            quote(&unknown.pieces().iter().map(piece).collect::<String>())
        }
        (Data::String(text), _) => quote(text),
        (Data::Null(_), _) => "null".to_owned(),
        (_, Some(entries)) => {
            let entries = entries.iter().map(|(name, value)| format!("{name} = {}", shown(value)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => format!("[{}]", value.children().map(shown).collect::<Vec<_>>().join(", ")),
    }
}
