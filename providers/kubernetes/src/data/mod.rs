//! The data sources that read objects from a cluster.

mod any;
mod named;
mod nodes;
mod shape;

use std::collections::BTreeMap;

use hullform_model::provider::Object;
use hullform_model::schema::{Block, ResourceSchema};
use hullform_model::{Diagnostic, Value};

use self::named::Named;
use crate::Connector;

#[derive(Clone, Copy)]
enum Source {
    Named(Named),
    Resource,
    Resources,
    Nodes,
}

const SOURCES: [(&str, Source); 11] = [
    ("kubernetes_config_map", Source::Named(Named::ConfigMap)),
    ("kubernetes_config_map_v1", Source::Named(Named::ConfigMap)),
    ("kubernetes_namespace", Source::Named(Named::Namespace)),
    ("kubernetes_namespace_v1", Source::Named(Named::Namespace)),
    ("kubernetes_nodes", Source::Nodes),
    ("kubernetes_resource", Source::Resource),
    ("kubernetes_resources", Source::Resources),
    ("kubernetes_secret", Source::Named(Named::Secret)),
    ("kubernetes_secret_v1", Source::Named(Named::Secret)),
    ("kubernetes_service", Source::Named(Named::Service)),
    ("kubernetes_service_v1", Source::Named(Named::Service)),
];

impl Source {
    fn named(type_name: &str) -> Result<Self, Diagnostic> {
        let found = SOURCES.iter().find(|(name, _)| *name == type_name);
        found.map(|(_, source)| *source).ok_or_else(|| {
            Diagnostic::error("unknown data source").detail(format!("`{type_name}` is none."))
        })
    }

    fn block(self) -> Block {
        match self {
            Self::Named(named) => named.block(),
            Self::Resource => any::one_block(),
            Self::Resources => any::all_block(),
            Self::Nodes => nodes::block(),
        }
    }
}

pub(crate) fn schemas() -> BTreeMap<String, ResourceSchema> {
    SOURCES.iter().map(|(name, source)| ((*name).to_owned(), source.block().into())).collect()
}

/// A result's identity names the cluster that its secrets open, so most have none.
pub(crate) async fn read(
    connector: &Connector,
    type_name: &str,
    config: &Value,
) -> Result<Object, Diagnostic> {
    let (source, cluster) = (Source::named(type_name)?, connector.current().await?);
    let value = source.block().propose(config, None);
    let object = match source {
        Source::Named(named) => named.read(&cluster, value).await?,
        Source::Resource => any::read_one(&cluster, value).await?.into(),
        Source::Resources => any::read_all(&cluster, value).await?.into(),
        Source::Nodes => nodes::read(&cluster, value).await?.into(),
    };
    Ok(Object { target: Some(cluster.target().clone()), ..object })
}

/// The contents of a Secret, which are the only transient attributes.
pub(crate) async fn open(
    connector: &Connector,
    type_name: &str,
    stored: &Object,
) -> Result<Value, Diagnostic> {
    match Source::named(type_name)? {
        Source::Resource | Source::Resources => any::open(connector, stored).await,
        _ => named::open_secret(connector.holder(stored).await?.as_deref(), stored).await,
    }
}
