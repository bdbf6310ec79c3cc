//! No remote object may have two owners. Writes are upserts, so the servers would not object.

use std::collections::HashMap;

use hullform_lang::Config;
use hullform_model::plan::Action;
use hullform_model::{Diagnostic, Diagnostics, Mode};

use super::Draft;

pub(super) fn check(config: &Config, drafts: &[Draft]) -> Result<(), Diagnostics> {
    let mut problems = Diagnostics::new();
    let blame = |summary: &str, draft: &Draft| {
        let address = &draft.change.address;
        Diagnostic::error(summary).or_at(config.span_of(&address.instance.block)).about(address)
    };
    let managed =
        || drafts.iter().filter(|draft| draft.change.address.instance.mode() == Mode::Managed);
    let mut owners: HashMap<&str, &Draft> = HashMap::new();
    for draft in managed() {
        if let Some(first) =
            draft.identity.as_deref().and_then(|identity| owners.insert(identity, draft))
        {
            let error = blame("two addresses claim one object", draft);
            let detail = format!("{} means the same remote object.", first.change.address);
            problems.push(error.detail(detail).hint("give them different names, or remove one"));
        }
    }
    for draft in
        managed().filter(|draft| matches!(draft.change.action, Action::Delete | Action::Replace))
    {
        let Some(owner) = draft.prior_identity.as_deref().and_then(|identity| owners.get(identity))
        else {
            continue;
        };
        let is_itself = owner.change.address == draft.change.address;
        if is_itself && draft.change.create_before_destroy {
            let error = blame("`create_before_destroy` would delete the new object", draft)
                .detail("The replacement has the same name as the old object, so both cannot exist at once.");
            problems.push(error.hint("change the name too, or remove `create_before_destroy` here and from what depends on it"));
        } else if matches!(owner.change.action, Action::Keep | Action::Update) {
            let error =
                blame("the plan would delete an object that it keeps", owner).detail(format!(
                    "{} is the same remote object, and would be deleted.",
                    draft.change.address
                ));
            problems.push(
                error.hint("use a `moved` block, or a `removed` block with `destroy = false`"),
            );
        }
    }
    problems.into_result(())
}
