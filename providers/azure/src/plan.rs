//! Saying what an object will be, with no connection.

use hullform_model::provider::{Object, PlanRequest, Planned};
use hullform_model::{Diagnostics, Value};

use crate::arm::Progress;
use crate::catalog::{ResourceType, STATE};

pub(crate) fn plan(
    ty: &ResourceType,
    subscription_id: Option<&str>,
    request: PlanRequest<'_>,
) -> Result<Planned, Diagnostics> {
    // Values that were unknown when the configuration was validated may be known now.
    ty.validate(request.config).into_result(())?;
    let mut planned = match request.prior {
        Some(prior) => plan_update(ty, prior, request.proposed),
        None => Planned::from(request.proposed.clone()),
    };
    ty.quirks.plan(request, &mut planned)?;

    planned.identity = match planned.value.get("id").as_str() {
        Some(id) => Some(id.to_lowercase()),
        None => ty.template().render(subscription_id, &planned.value).ok().map(|id| id.identity()),
    };
    let id = planned.identity.as_deref().map_or(Value::NULL, Value::string);
    let named = planned.value.clone().with("id", id);
    let aliases = ["id"].into_iter().chain(ty.file.aliases.iter().map(String::as_str));
    planned.links.aliases =
        aliases.filter_map(|name| named.get(name).as_str()).map(str::to_lowercase).collect();
    planned.links.locks = ty.locks(&named);
    Ok(planned)
}

fn plan_update(ty: &ResourceType, prior: &Object, proposed: &Value) -> Planned {
    let fields = &ty.file.fields;
    let mut planned = Planned::from(fields.respell(proposed, &prior.value));
    planned.replace = fields.replacements(&prior.value, &planned.value);

    let needs_repair = |state: &&str| {
        Progress::named(state) == Progress::Failed || state.eq_ignore_ascii_case("creating")
    };
    if let Some(state) = prior.private[STATE].as_str().filter(needs_repair) {
        planned.repair = Some(format!("its provisioning state is {state}"));
        // Azure fills in some attributes only once provisioning succeeds.
        for field in fields.iter().filter(|field| field.is_computed() && !field.transient) {
            let value = planned.value.get(&field.name);
            if value.is_null() || field.is_block() && value.items() == Some(&[]) {
                planned.value = planned.value.with(&field.name, Value::unknown(field.ty()));
            }
        }
    }
    planned
}
