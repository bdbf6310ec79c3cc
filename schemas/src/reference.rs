//! The pages of `docs/resources`, made from the schema files.

use std::collections::BTreeMap;

use hullform_model::schema::Presence;
use hullform_model::{Diagnostic, Json};

use crate::azure::{self, AzureType};
use crate::kinds::{self, Kind};
use crate::{Change, Field, Fields, Shape};

const NOTICE: &str = "<!-- Made from schemas/ by scripts/generate-docs. Do not edit. -->";
const INTRODUCTION: &str = "\
Every type also has an `id`, and takes a `timeouts` block. [The Azure provider](../azure.md) covers
sign-in and behaviour, and [Platforms](../platforms.md) covers the Kubernetes kinds.

| Note | Meaning |
|---|---|
| replaces | A change replaces the resource, or in a node pool may rotate it |
| Azure decides | If it is not written, Azure's choice is kept |
| kept until written | If it has never been written, Azure's value is kept. Removing it later restores the default |
| resets to | What removing it sets it to |
";

/// Each page's text, by its file name.
pub fn pages() -> Result<BTreeMap<String, String>, Diagnostic> {
    let resources = azure::load()?;
    let sources = azure::data_sources(&resources)?;
    let mut pages = BTreeMap::new();
    let mut index = format!("{NOTICE}\n\n# Resource types\n\n{INTRODUCTION}");
    for (heading, prefix, types) in
        [("Azure resources", "", &resources), ("Azure data sources", "data.", &sources)]
    {
        index += &format!("\n## {heading}\n\n| Type | Description |\n|---|---|\n");
        for (name, ty) in types {
            let file = format!("{prefix}{name}.md");
            index += &format!("| [`{name}`]({file}) | {} |\n", summary(ty));
            pages.insert(file, page(name, ty, prefix.is_empty()));
        }
    }
    index += "\n## Kubernetes kinds\n\n| Type | Kind |\n|---|---|\n";
    for (name, Kind { description, api_version, kind, namespaced, fields, .. }) in kinds::load()? {
        index += &format!("| [`{name}`]({name}.md) | `{api_version}` {kind} |\n");
        let id = if namespaced { "namespace/name" } else { "name" };
        let head = format!("{NOTICE}\n\n# `{name}`\n\n{description}\n\n- Import ID: `{id}`\n");
        pages.insert(format!("{name}.md"), head + &section("", &fields, true, &mut Vec::new()));
    }
    pages.insert("README.md".to_owned(), index);
    Ok(pages)
}

fn summary(ty: &AzureType) -> &str {
    ty.description.split_inclusive(". ").next().unwrap_or_default().trim_end()
}

fn page(name: &str, ty: &AzureType, is_resource: bool) -> String {
    let mut page = match is_resource {
        true => format!("{NOTICE}\n\n# `{name}`\n\n{}\n\n", ty.description),
        false => format!("{NOTICE}\n\n# `data.{name}`\n\n{}\n\n", summary(ty)),
    };
    if is_resource {
        page += &format!("- Import ID: `{}`\n", ty.id);
        page += &format!("- Default timeout: {} minutes\n", ty.timeout_minutes);
    }
    page += &match ty.api_version.as_str() {
        "" => "- API version: the one in `type`\n".to_owned(),
        version => format!("- API version: {version}\n"),
    };
    let mut retired = Vec::from_iter(ty.retired.clone());
    page += &section("", &ty.fields, is_resource, &mut retired);
    if is_resource && !retired.is_empty() {
        page += "\n## Earlier names\n\n| Name | Now |\n|---|---|\n";
        page.extend(retired.iter().map(|(name, advice)| format!("| `{name}` | {advice} |\n")));
    }
    page
}

/// The table of a block's fields, and then those of the blocks inside it. Only what can be
/// written has notes, so `is_writable` is false throughout a data source or a computed block.
fn section(
    path: &str,
    fields: &Fields,
    is_writable: bool,
    retired: &mut Vec<(String, String)>,
) -> String {
    let mut text = match path.strip_suffix('.') {
        Some(block) => format!("\n## `{block}`\n"),
        None => String::new(),
    };
    text += "\n| Name | Type | Notes | Description |\n|---|---|---|---|\n";
    let is_own = |field: &Field| is_writable && field.presence != Presence::Computed;
    for field in fields.iter() {
        let notes = notes(field, is_writable, path.is_empty()).join("; ");
        let Field { name, description, .. } = field;
        text += &format!("| `{name}` | {} | {notes} | {description} |\n", shape(field));
        retired
            .extend(field.formerly.iter().map(|old| (format!("{path}{old}"), format!("`{name}`"))));
        retired.extend(
            field.retired.iter().map(|(old, now)| (format!("{path}{name}.{old}"), now.clone())),
        );
    }
    for block in fields.iter().filter(|field| field.is_block()) {
        text += &section(&format!("{path}{}.", block.name), &block.fields, is_own(block), retired);
    }
    text
}

fn notes(field: &Field, is_writable: bool, is_top: bool) -> Vec<String> {
    let mut notes = Vec::new();
    let mut note = |applies: bool, text: &str| notes.extend(applies.then(|| text.to_owned()));
    let is_argument = field.presence != Presence::Computed && (is_writable || is_top);
    note(!is_argument, "read-only");
    note(is_argument && field.presence == Presence::Required, "**required**");
    note(field.sensitive, "sensitive");
    note(field.transient, "never stored");
    if !is_argument || !is_writable {
        return notes;
    }
    note(field.change == Change::Replace, "replaces");
    note(field.presence == Presence::OptionalComputed, "Azure decides");
    note(field.sticky, "kept until written");
    let literal = |json: &Json| format!("`{json}`");
    notes.extend(field.default.iter().map(|value| format!("default {}", literal(value))));
    notes.extend(field.reset.iter().map(|value| format!("resets to {}", literal(value))));
    notes.extend(match (field.min, field.max) {
        (Some(min), Some(max)) => Some(format!("{min} to {max}")),
        (min, max) => min.map(|n| format!("at least {n}")).or(max.map(|n| format!("at most {n}"))),
    });
    for (words, lead) in [(&field.one_of, "one of"), (&field.conflicts, "not with")] {
        notes.extend((!words.is_empty()).then(|| format!("{lead} `{}`", words.join("`, `"))));
    }
    notes
}

fn shape(field: &Field) -> String {
    match &field.shape {
        Shape::Attribute(ty) => ty.as_written(),
        Shape::Integer => "number".to_owned(),
        Shape::Block => "block".to_owned(),
        Shape::Blocks => "blocks".to_owned(),
    }
}
