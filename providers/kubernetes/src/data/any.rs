//! `kubernetes_resource` and `kubernetes_resources`: objects of any kind, as the server has them.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Json, Type, Value};

use crate::resource::with_secret_data_marked;
use crate::{Cluster, ObjectRef};

fn kind_block() -> Block {
    Block::new()
        .attribute("api_version", Attribute::required(Type::String))
        .attribute("kind", Attribute::required(Type::String))
}

pub(super) fn one_block() -> Block {
    let metadata = Block::new()
        .attribute("name", Attribute::required(Type::String))
        .attribute("namespace", Attribute::optional(Type::String));
    kind_block()
        .attribute("object", Attribute::computed(Type::Dynamic))
        .block("metadata", NestedBlock::at_most_one(metadata).required())
}

pub(super) fn all_block() -> Block {
    kind_block()
        .attribute("namespace", Attribute::optional(Type::String))
        .attribute("label_selector", Attribute::optional(Type::String))
        .attribute("field_selector", Attribute::optional(Type::String))
        .attribute("limit", Attribute::optional(Type::Number))
        .attribute("objects", Attribute::computed(Type::Dynamic))
}

pub(super) async fn read_one(cluster: &Cluster, value: Value) -> Result<Value, Diagnostic> {
    let (api_version, kind) = served_kind(cluster, &value).await?;
    let metadata = value.get("metadata").item(0);
    let object = ObjectRef::new(
        api_version,
        kind,
        Some(text(metadata, "namespace")),
        text(metadata, "name"),
    );
    let live = cluster.get(&object).await?;
    let shown = live.map_or(Value::NULL, shown);
    Ok(value.with("object", shown))
}

pub(super) async fn read_all(cluster: &Cluster, value: Value) -> Result<Value, Diagnostic> {
    let limit = match value.get("limit").as_i64().map(usize::try_from) {
        Some(Ok(0)) => usize::MAX,
        Some(Ok(limit)) => limit,
        None if value.get("limit").is_null() => usize::MAX,
        _ => {
            let invalid = Diagnostic::error("invalid `limit`").argument("limit");
            return Err(invalid.detail("It must be a whole number from 0."));
        }
    };
    let (api_version, kind) = served_kind(cluster, &value).await?;
    let namespace = value.get("namespace").as_str().filter(|name| !name.is_empty());
    let (labels, fields) = (text(&value, "label_selector"), text(&value, "field_selector"));
    let found = cluster.list_where(api_version, kind, namespace, labels, fields).await?;
    let objects = found.into_iter().take(limit).map(shown);
    let objects = Value::tuple(objects);
    Ok(value.with("objects", objects))
}

fn text<'a>(block: &'a Value, name: &str) -> &'a str {
    block.get(name).as_str().unwrap_or_default()
}

/// A misspelt kind must not pass for one that has no objects.
async fn served_kind<'a>(
    cluster: &Cluster,
    value: &'a Value,
) -> Result<(&'a str, &'a str), Diagnostic> {
    let (api_version, kind) = (text(value, "api_version"), text(value, "kind"));
    match cluster.serves(api_version, kind).await? {
        true => Ok((api_version, kind)),
        false => Err(Diagnostic::error("unknown kind")
            .detail(format!("The cluster does not serve {kind} in {api_version}."))
            .hint("if this run installs its CRD, name what does in `depends_on`")
            .argument("kind")),
    }
}

fn shown(mut live: Json) -> Value {
    if let Some(metadata) = live.get_mut("metadata").and_then(Json::as_object_mut) {
        metadata.remove("managedFields");
    }
    with_secret_data_marked(Value::from_json(&live))
}
