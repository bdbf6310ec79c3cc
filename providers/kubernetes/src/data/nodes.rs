//! `kubernetes_nodes`.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Json, Type, Value};

use super::shape;
use crate::Cluster;
use crate::text::{digest, label_selector};

pub(super) fn block() -> Block {
    let metadata = Block::new().attribute("labels", Attribute::required(Type::map(Type::String)));
    Block::new()
        .attribute("id", Attribute::computed(Type::String))
        .attribute("nodes", Attribute::computed(nodes()))
        .block("metadata", NestedBlock::at_most_one(metadata))
}

pub(super) async fn read(cluster: &Cluster, value: Value) -> Result<Value, Diagnostic> {
    let labels = value.get("metadata").item(0).get("labels").to_json();
    let found = cluster.list("v1", "Node", None, &label_selector(&labels)).await?;
    let id = digest(&found.iter().map(|node| node["metadata"]["name"].clone()).collect());
    Ok(value.with("id", id).with("nodes", shape::read(&nodes(), &Json::Array(found))))
}

fn nodes() -> Type {
    use shape::block;

    let map = || Type::map(Type::String);
    let metadata = block(
        &["name", "resource_version", "uid"],
        [("annotations", map()), ("labels", map()), ("generation", Type::Number)],
    );
    let spec = block(
        &["pod_cidr", "provider_id"],
        [
            ("pod_cidrs", Type::list(Type::String)),
            ("taints", block(&["effect", "key", "value"], [])),
            ("unschedulable", Type::Bool),
        ],
    );
    let condition =
        ["last_heartbeat_time", "last_transition_time", "message", "reason", "status", "type"];
    let info = [
        "architecture",
        "boot_id",
        "container_runtime_version",
        "kernel_version",
        "kube_proxy_version",
        "kubelet_version",
        "machine_id",
        "operating_system",
        "os_image",
        "system_uuid",
    ];
    let status = block(
        &[],
        [
            ("addresses", block(&["address", "type"], [])),
            ("allocatable", map()),
            ("capacity", map()),
            ("conditions", block(&condition, [])),
            ("node_info", block(&info, [])),
        ],
    );
    block(&[], [("metadata", metadata), ("spec", spec), ("status", status)])
}
