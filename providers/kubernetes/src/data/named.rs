//! The data sources for one object of a core kind. One that does not exist has null attributes.

use hullform_model::provider::Object;
use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Json, Type, Value};

use super::shape::{self, block};
use crate::connection::guest;
use crate::field::items;
use crate::resource::{LAST_APPLIED, decoded, metadata};
use crate::{Cluster, ObjectRef};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Named {
    ConfigMap,
    Namespace,
    Secret,
    Service,
}

impl Named {
    fn kind(self) -> &'static str {
        match self {
            Self::ConfigMap => "ConfigMap",
            Self::Namespace => "Namespace",
            Self::Secret => "Secret",
            Self::Service => "Service",
        }
    }

    /// The attributes that are fields of the object.
    fn fields(self) -> Vec<(&'static str, Type)> {
        let map = || Type::map(Type::String);
        match self {
            Self::ConfigMap => {
                vec![("data", map()), ("binary_data", map()), ("immutable", Type::Bool)]
            }
            Self::Namespace => {
                vec![("spec", block(&[], [("finalizers", Type::list(Type::String))]))]
            }
            Self::Secret => vec![("type", Type::String), ("immutable", Type::Bool)],
            Self::Service => {
                let ingress = block(&["hostname", "ip", "ip_mode"], []);
                let status = block(&[], [("load_balancer", block(&[], [("ingress", ingress)]))]);
                vec![("spec", service_spec()), ("status", status)]
            }
        }
    }

    pub(super) fn block(self) -> Block {
        let map = || Type::map(Type::String);
        let metadata = metadata::block(self != Self::Namespace)
            .attribute("name", Attribute::required(Type::String))
            .attribute("labels", Attribute::computed(map()))
            .attribute("annotations", Attribute::computed(map()));
        let computed = |block: Block, (name, ty)| block.attribute(name, Attribute::computed(ty));
        let block = (self.fields().into_iter().fold(Block::new(), computed))
            .attribute("id", Attribute::computed(Type::String))
            .block("metadata", NestedBlock::at_most_one(metadata).required());
        if self != Self::Secret {
            return block;
        }
        block
            .attribute("data", Attribute::computed(map()).transient())
            .attribute("binary_data", Attribute::optional_computed(map()).transient())
    }

    fn object(self, value: &Value) -> ObjectRef {
        let text = |name: &str| value.at(&metadata::path()).get(name).as_str();
        ObjectRef::new("v1", self.kind(), text("namespace"), text("name").unwrap_or_default())
    }

    pub(super) async fn read(self, cluster: &Cluster, value: Value) -> Result<Object, Diagnostic> {
        let object = self.object(&value);
        // The keys of a Secret that are wanted as Base64. The argument itself is not stored.
        let binary = value.get("binary_data").entries().into_iter().flat_map(|all| all.keys());
        let private = binary.map(String::as_str).collect();
        let live = cluster.get(&object).await?;
        let identity = live.as_ref().and_then(|live| guest::opened_by(cluster, live));
        let value = match live {
            Some(live) => self.with_live(value, &live),
            None => value.with("id", object.qualified_name()),
        };
        Ok(Object { private, identity, ..value.unknowns_as_null().into() })
    }

    fn with_live(self, value: Value, live: &Json) -> Value {
        let fields = self.fields().into_iter().map(|(name, ty)| (name.to_owned(), ty));
        let fields = shape::read(&Type::object(fields), live);
        let value = (fields.entries().into_iter().flatten())
            .fold(value, |value, (name, field)| value.with(name, field.clone()));
        // That annotation would put a Secret's contents in the state.
        let map = |name: &str| {
            let entries = metadata::entries(&live["metadata"][name]);
            Value::map(Type::String, entries.filter(|(key, _)| key != LAST_APPLIED))
        };
        metadata::with_live(value, live).update_at(&metadata::path().0, |metadata| {
            metadata.with("labels", map("labels")).with("annotations", map("annotations"))
        })
    }
}

pub(super) async fn open_secret(
    cluster: Option<&Cluster>,
    stored: &Object,
) -> Result<Value, Diagnostic> {
    let live = match cluster {
        Some(cluster) => cluster.get(&Named::Secret.object(&stored.value)).await?,
        None => None,
    };
    let (mut text, mut binary) = (Vec::new(), Vec::new());
    for (key, encoded) in live.iter().flat_map(|live| metadata::entries(&live["data"])) {
        let wants_binary = items(&stored.private).iter().any(|wanted| *wanted == *key);
        match decoded(&encoded).filter(|_| !wants_binary) {
            Some(plain) => text.push((key, plain)),
            None => binary.push((key, encoded)),
        }
    }
    let map = |entries| match live {
        Some(_) => Value::map(Type::String, entries),
        None => Value::null(Type::map(Type::String)),
    };
    Ok(Value::object([("data", map(text)), ("binary_data", map(binary))]))
}

fn service_spec() -> Type {
    let port = block(
        &["app_protocol", "name", "protocol", "target_port"],
        [("node_port", Type::Number), ("port", Type::Number)],
    );
    let client_ip = block(&[], [("timeout_seconds", Type::Number)]);
    block(
        &[
            "cluster_ip",
            "external_name",
            "external_traffic_policy",
            "internal_traffic_policy",
            "ip_family_policy",
            "load_balancer_class",
            "load_balancer_ip",
            "session_affinity",
            "type",
        ],
        [
            ("allocate_load_balancer_node_ports", Type::Bool),
            ("cluster_ips", Type::list(Type::String)),
            ("external_ips", Type::set(Type::String)),
            ("health_check_node_port", Type::Number),
            ("ip_families", Type::list(Type::String)),
            ("load_balancer_source_ranges", Type::set(Type::String)),
            ("port", port),
            ("publish_not_ready_addresses", Type::Bool),
            ("selector", Type::map(Type::String)),
            ("session_affinity_config", block(&[], [("client_ip", client_ip)])),
        ],
    )
}
