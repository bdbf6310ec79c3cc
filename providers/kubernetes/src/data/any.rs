//! `kubernetes_resource` and `kubernetes_resources`: objects of any kind, as the server has them.

use hullform_model::provider::Object;
use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Json, Type, Value};

use crate::field::remove_at;
use crate::resource::{LAST_APPLIED, with_secret_data_marked};
use crate::{Cluster, Connector, ObjectRef, field_path};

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
        .attribute("object", Attribute::computed(Type::Dynamic).partly_transient())
        .block("metadata", NestedBlock::at_most_one(metadata).required())
}

pub(super) fn all_block() -> Block {
    kind_block()
        .attribute("namespace", Attribute::optional(Type::String))
        .attribute("label_selector", Attribute::optional(Type::String))
        .attribute("field_selector", Attribute::optional(Type::String))
        .attribute("limit", Attribute::optional(Type::Number))
        .attribute("objects", Attribute::computed(Type::Dynamic).partly_transient())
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

/// What was `stored`, with the contents of its Secrets as they are now.
pub(super) async fn open(connector: &Connector, stored: &Object) -> Result<Value, Diagnostic> {
    let (value, nothing) = (&stored.value, Value::object::<String>([]));
    if (text(value, "api_version"), text(value, "kind")) != ("v1", "Secret") {
        return Ok(nothing);
    }
    let Some(cluster) = connector.holder(stored).await? else { return Ok(nothing) };
    let whole = async |secret: &Value| {
        let Some(object) = ObjectRef::of(&secret.to_json()) else { return Ok(secret.clone()) };
        let live = cluster.get(&object).await?.map(|mut live| {
            remove_at(&mut live, &field_path("metadata.managedFields"));
            with_secret_data_marked(Value::from_json(&live))
        });
        Ok::<_, Diagnostic>(live.unwrap_or_else(|| secret.clone()))
    };
    let Some(found) = value.get("objects").items() else {
        return Ok(nothing.with("object", whole(value.get("object")).await?));
    };
    let mut objects = Vec::new();
    for secret in found {
        objects.push(whole(secret).await?);
    }
    Ok(nothing.with("objects", Value::tuple(objects)))
}

/// The result is stored, so a Secret comes without its contents.
fn shown(mut live: Json) -> Value {
    remove_at(&mut live, &field_path("metadata.managedFields"));
    if live["apiVersion"] == "v1" && live["kind"] == "Secret" {
        remove_at(&mut live, &field_path("data"));
        if let Some(Json::Object(annotations)) = live.pointer_mut("/metadata/annotations") {
            annotations.remove(LAST_APPLIED);
        }
    }
    Value::from_json(&live)
}
