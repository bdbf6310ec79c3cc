//! Who signs in, and whether their roles allow what a configuration does.

use hullform_model::{Diagnostic, Json};

use crate::arm::{Arm, Route};
use crate::document::items;
use crate::id::ResourceId;
use crate::settings::{Proof, Settings};

const API_VERSION: &str = "2022-04-01";
const GROUPS: &str = "Microsoft.Resources/subscriptions/resourceGroups";

pub(crate) fn caller(settings: &Settings) -> String {
    let way = match settings.proof {
        Some(Proof::Secret(_)) => "with a client secret",
        Some(Proof::Federated(_)) => "by OIDC",
        Some(Proof::ManagedIdentity(_)) => "as a managed identity",
        _ => "through the Azure CLI",
    };
    format!(
        "{way}, for the subscription {}",
        settings.subscription_id.as_deref().unwrap_or_default()
    )
}

/// Looks at the roles on the subscription, for the types with these ID templates. A missing
/// right to write is a warning: a plan needs none, and it may be held on a resource group.
pub(crate) async fn check<'a>(
    arm: &Arm,
    templates: impl Iterator<Item = &'a str>,
) -> Result<(), Diagnostic> {
    let scope = format!("/subscriptions/{}", arm.subscription_id);
    let id = ResourceId::parse(&format!("{scope}/providers/Microsoft.Authorization/permissions"))?;
    let grants = arm.list(&Route { id, api_version: API_VERSION.to_owned() }, None).await?;
    let lacks = |action: &String| !grants.iter().any(|grant| allows(grant, action));
    let grant = |role| {
        format!(
            "have an owner run `az role assignment create --assignee ID --role '{role}' --scope {scope}`"
        )
    };
    if lacks(&format!("{GROUPS}/read")) {
        return Err(Diagnostic::error("the caller cannot read the subscription")
            .detail("A plan reads quota, sizes and node resource groups there.")
            .hint(grant("Reader")));
    }
    let missing: Vec<_> = templates.filter_map(write_action).filter(lacks).collect();
    let is_granting = |action: &String| action.starts_with("Microsoft.Authorization/");
    let role = match missing.iter().all(is_granting) {
        _ if missing.is_empty() => return Ok(()),
        true => "Role Based Access Control Administrator",
        false => "Contributor",
    };
    Err(Diagnostic::warning("enough to plan, but apply may be refused")
        .detail(format!("No role on the subscription allows {}.", missing.join(", ")))
        .hint(format!("unless a role on the resource groups does, {}", grant(role))))
}

/// `None` for a template that starts from a parent's ID, and so does not name its whole type.
fn write_action(template: &str) -> Option<String> {
    let Some((_, provided)) = template.split_once("/providers/") else {
        return template.contains("/resourceGroups/").then(|| format!("{GROUPS}/write"));
    };
    let (namespace, path) = provided.split_once('/')?;
    let types: Vec<_> = path.split('/').step_by(2).collect();
    Some(format!("{namespace}/{}/write", types.join("/")))
}

/// What one role excludes, another may still allow.
fn allows(grant: &Json, action: &str) -> bool {
    let lists = |name: &str| {
        let mut patterns = items(&grant[name]).filter_map(Json::as_str);
        patterns.any(|it| matches(&it.to_lowercase(), &action.to_lowercase()))
    };
    lists("actions") && !lists("notActions")
}

/// `*` stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let skip_past = |text: &'_ str, part| text.find(part).map(|at| at + str::len(part));
    between.is_some_and(|text| {
        middle.split('*').try_fold(0, |at, part| Some(at + skip_past(&text[at..], part)?)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_role_allows_what_it_lists_and_does_not_exclude() {
        let role = json!({
            "actions": ["Microsoft.Network/*", "*/read", "A.B/*/c/*/write"],
            "notActions": ["Microsoft.Network/*/Delete"],
        });
        for action in ["microsoft.network/a/write", "A.B/c/read", "A.B/b/c/d/write"] {
            assert!(allows(&role, action), "{action}");
        }
        for action in ["Microsoft.Network/a/delete", "A.B/read/write", "A.B/b/d/write"] {
            assert!(!allows(&role, action), "{action}");
        }
    }

    #[test]
    fn an_action_is_named_after_the_types_in_an_id() {
        let subnet = "/subscriptions/{s}/resourceGroups/{g}/providers/A.B/nets/{n}/subnets/{name}";
        assert_eq!(write_action(subnet).unwrap(), "A.B/nets/subnets/write");
        assert_eq!(write_action("/subscriptions/{s}/providers/{name}"), None);
    }
}
