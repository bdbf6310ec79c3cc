//! Our names and types, against those of Terraform's azurerm.

use std::collections::BTreeMap;

use hullform_model::schema::{Block, Presence};
use hullform_model::{Json, Mode, provider::Provider};
use serde_json::json;

use super::files;
use crate::harness::*;

/// Ours that azurerm's lack: a default pool shares its upgrade settings with any other.
const ADDED: [&str; 1] = ["default_node_pool.upgrade_settings.max_unavailable"];

/// The type of each argument, at any depth. Blocks do not count, nor does `timeouts`.
fn ours(block: &Block, at: &str, found: &mut BTreeMap<String, Json>) {
    let arguments = block.attributes.iter().filter(|(_, a)| a.presence != Presence::Computed);
    found.extend(arguments.map(|(name, argument)| (format!("{at}{name}"), argument.ty.to_json())));
    for (name, nested) in block.blocks.iter().filter(|(name, _)| *name != "timeouts") {
        ours(&nested.block, &format!("{at}{name}."), found);
    }
}

fn theirs(block: &Json, at: &str, found: &mut BTreeMap<String, Json>) {
    let entries = |key| block[key].as_object().into_iter().flatten();
    for (name, attribute) in
        entries("attributes").filter(|(name, _)| !at.is_empty() || *name != "id")
    {
        if attribute["optional"] == true || attribute["required"] == true {
            flatten(&attribute["type"], format!("{at}{name}"), found);
        }
    }
    for (name, nested) in entries("block_types").filter(|(name, _)| *name != "timeouts") {
        theirs(&nested["block"], &format!("{at}{name}."), found);
    }
}

/// A collection of objects is written as blocks.
fn flatten(ty: &Json, path: String, found: &mut BTreeMap<String, Json>) {
    match ty[1][1].as_object() {
        Some(attributes) => (attributes.iter().filter(|(name, _)| *name != "id"))
            .for_each(|(name, ty)| flatten(ty, format!("{path}.{name}"), found)),
        None => drop(found.insert(path, json!(ty))),
    }
}

#[test]
fn our_arguments_are_azurerms_and_the_docs_give_the_share_covered() {
    let (_, file) = files("provider-schemas")
        .into_iter()
        .find(|(name, _)| name.starts_with("azurerm"))
        .unwrap();
    let upstream =
        file["provider_schemas"].as_object().and_then(|all| all.values().next()).unwrap_or(&file);
    let azure = Harness::new(host(&[]), None, json!({}));
    let mut table = String::new();
    let (mut covered, mut total) = (0, 0);
    for (name, schema) in azure.azure.schema().types(Mode::Managed) {
        let Some(reference) = upstream["resource_schemas"].get(name) else { continue };
        let (mut we, mut they) = Default::default();
        ours(&schema.block, "", &mut we);
        theirs(&reference["block"], "", &mut they);
        we.retain(|path, _| !ADDED.contains(&path.as_str()));
        for (path, ty) in &we {
            assert_eq!(Some(ty), they.get(path), "{name}: {path}");
        }
        table += &format!("| `{name}` | {} | {} |\n", we.len(), they.len());
        (covered, total) = (covered + we.len(), total + they.len());
    }
    table += &format!("| All | {covered} ({}%) | {total} |\n", 100 * covered / total);
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/azure.md"));
    assert!(manual.unwrap().contains(&table), "docs/azure.md should say:\n{table}");
}
