//! Format 4 of the state of Terraform and OpenTofu.

use std::collections::BTreeSet;

use hullform_model::address::{is_identifier, quote};
use hullform_model::{
    BlockAddress, Diagnostic, InstanceAddress, Json, ModulePath, ObjectAddress, Path, PathStep,
    ProviderAddress, Type, Value,
};

pub(super) struct Foreign<'a> {
    pub(super) address: ObjectAddress,
    pub(super) attributes: &'a Json,
    pub(super) sensitive: Vec<Path>,
    pub(super) dependencies: Vec<BlockAddress>,
    pub(super) create_before_destroy: bool,
    pub(super) is_tainted: bool,
    /// Such as `module.a.provider["registry.terraform.io/hashicorp/azurerm"].hub`.
    provider: &'a str,
}

impl Foreign<'_> {
    /// The address of its provider's block, for a provider that is called `name` here.
    pub(super) fn provider_called(&self, name: &str) -> Result<ProviderAddress, Diagnostic> {
        let parse = || {
            // Before Terraform 0.13, it was `provider.azurerm.hub`.
            let (module, alias) = match self.provider.split_once("provider[\"") {
                Some((module, rest)) => (module, rest.split_once("\"]")?.1),
                None => {
                    let (module, rest) = self.provider.rsplit_once("provider.")?;
                    (module, rest.trim_start_matches(|c| c != '.'))
                }
            };
            let module = match module.strip_suffix('.') {
                Some(module) => module.parse().ok()?,
                None => ModulePath::root(),
            };
            let alias = Some(alias.trim_start_matches('.')).filter(|alias| !alias.is_empty());
            let address =
                ProviderAddress { module, name: name.into(), alias: alias.map(Into::into) };
            alias.is_none_or(is_identifier).then_some(address)
        };
        parse().ok_or_else(|| {
            Diagnostic::error("its provider has no counterpart")
                .detail(format!("It was made with {}.", quote(self.provider)))
                .hint("adopt it with an `import` block")
        })
    }
}

pub(super) fn objects(document: &Json) -> Result<Vec<Foreign<'_>>, Diagnostic> {
    check_format(document)?;
    let (mut found, mut addresses) = (Vec::new(), BTreeSet::new());
    for (position, resource) in items(&document["resources"]).iter().enumerate() {
        let damaged = |what: &str| refusal(&format!("Entry {position} of `resources` has {what}."));
        for instance in items(&resource["instances"]) {
            let address = address(resource, instance).ok_or_else(|| damaged("no valid address"))?;
            let address = match instance["deposed"].is_string() {
                true => address.current().aside(|it| addresses.contains(it)),
                false => address.current(),
            };
            if !addresses.insert(address.clone()) {
                return Err(damaged(&format!("{address} a second time")));
            }
            let dependencies = items(&instance["dependencies"]).iter();
            let provider = instance["provider"].as_str().or(resource["provider"].as_str());
            found.push(Foreign {
                address,
                attributes: &instance["attributes"],
                sensitive: items(&instance["sensitive_attributes"]).iter().map(path).collect(),
                dependencies: dependencies.filter_map(|it| it.as_str()?.parse().ok()).collect(),
                create_before_destroy: instance["create_before_destroy"] == true,
                is_tainted: instance["status"] == "tainted",
                provider: provider.unwrap_or_default(),
            });
        }
    }
    Ok(found)
}

pub(super) fn outputs(document: &Json) -> impl Iterator<Item = (&str, Value)> {
    document["outputs"].as_object().into_iter().flatten().filter_map(|(name, output)| {
        let value = Value::from_stored(&output.into(), &Type::Dynamic).ok()?;
        Some((name.as_str(), if output["sensitive"] == true { value.sensitive() } else { value }))
    })
}

fn check_format(document: &Json) -> Result<(), Diagnostic> {
    const PULL: &str =
        "save the output of `terraform state pull`, or `tofu state pull`, and give that";
    let why = match document["version"].as_u64() {
        _ if document["encrypted_data"].is_string() => "It is encrypted.".to_owned(),
        _ if document["backend"].is_object() => "It only says where the state is.".to_owned(),
        Some(4) if document["resources"].is_array() => return Ok(()),
        Some(4) => "It has no list of `resources`.".to_owned(),
        Some(other) => format!("It has format {other}, and only format 4 can be read."),
        None => "It is not a state of Terraform or OpenTofu.".to_owned(),
    };
    Err(refusal(&why).hint(PULL))
}

fn refusal(why: &str) -> Diagnostic {
    Diagnostic::error("cannot adopt this file").detail(why)
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn address(resource: &Json, instance: &Json) -> Option<InstanceAddress> {
    let name = |member: &str| resource[member].as_str().filter(|name| is_identifier(name));
    let module = resource["module"].as_str().filter(|module| !module.is_empty());
    let module = module.map(|module| format!("{module}.")).unwrap_or_default();
    let mode = if resource["mode"] == "data" { "data." } else { "" };
    let key = match &instance["index_key"] {
        Json::Null => String::new(),
        Json::String(key) => format!("[{}]", quote(key)),
        index => format!("[{}]", index.as_u64()?),
    };
    format!("{module}{mode}{}.{}{key}", name("type")?, name("name")?).parse().ok()
}

/// It ends at a step that cannot be read, so that more is hidden and never less.
fn path(steps: &Json) -> Path {
    let step = |step: &Json| match step["value"].get("value").unwrap_or(&step["value"]) {
        Json::String(key) => Some(PathStep::Key(key.clone())),
        index => Some(PathStep::Index(index.as_u64()?.try_into().ok()?)),
    };
    Path(items(steps).iter().map_while(step).collect())
}
