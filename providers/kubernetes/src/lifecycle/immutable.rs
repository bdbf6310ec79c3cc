//! The fields of built-in kinds that are fixed at creation, for when the server cannot be asked.

use hullform_model::{Json, Path, PathStep, Value};

use crate::compare::{abandoned, differences};
use crate::{ObjectRef, field_path, prune};

/// By `group/Kind`.
fn fixed_fields(group_kind: &str) -> &'static [&'static str] {
    match group_kind {
        "apps/Deployment" | "apps/DaemonSet" | "apps/ReplicaSet" => &["spec.selector"],
        "apps/StatefulSet" => &[
            "spec.selector",
            "spec.serviceName",
            "spec.podManagementPolicy",
            "spec.volumeClaimTemplates",
        ],
        "batch/Job" => &[
            "spec.selector",
            "spec.template",
            "spec.completionMode",
            "spec.podFailurePolicy",
            "spec.backoffLimitPerIndex",
        ],
        "/Pod" => &["spec"],
        "/Service" => &["spec.clusterIP", "spec.loadBalancerClass"],
        "/Secret" => &["type"],
        "/PersistentVolumeClaim" => &[
            "spec.accessModes",
            "spec.storageClassName",
            "spec.volumeMode",
            "spec.volumeName",
            "spec.selector",
            "spec.dataSource",
            "spec.dataSourceRef",
        ],
        "/PersistentVolume" => &[
            "spec.volumeMode",
            "spec.csi",
            "spec.azureDisk",
            "spec.azureFile",
            "spec.hostPath",
            "spec.local",
            "spec.nfs",
        ],
        "rbac.authorization.k8s.io/RoleBinding"
        | "rbac.authorization.k8s.io/ClusterRoleBinding" => &["roleRef"],
        "storage.k8s.io/StorageClass" => {
            &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"]
        }
        "scheduling.k8s.io/PriorityClass" => &["value", "preemptionPolicy"],
        "node.k8s.io/RuntimeClass" => &["handler"],
        "networking.k8s.io/IngressClass" => &["spec.controller"],
        "apiextensions.k8s.io/CustomResourceDefinition" => &["spec.scope", "spec.names.kind"],
        _ => &[],
    }
}

/// What `immutable: true` fixes in a Secret or a ConfigMap.
const SEALED: [&str; 4] = ["data", "stringData", "binaryData", "immutable"];

/// The fixed fields that differ, or may turn out to. `live` tells a default from a change.
pub(super) fn changes(
    object: &ObjectRef,
    before: &Value,
    after: &Value,
    live: Option<&Json>,
) -> Vec<Path> {
    let (before, after) = match object.group_kind().as_str() {
        "/Pod" => (fixed_part(before), fixed_part(after)),
        _ => (before.clone(), after.clone()),
    };
    let (was, will_be) = (before.to_json(), after.to_json());
    let base = live.unwrap_or(&was);
    let (edited, dropped) = (differences(&will_be, base, None), abandoned(&was, &will_be, base));
    let differs = |field: &&str| {
        let path = field_path(field);
        let overlaps = |at: &Path| at.0.starts_with(&path.0) || path.0.starts_with(&at.0);
        let is_inside = |at: &str| {
            at.strip_prefix(field)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        !after.at(&path).is_wholly_known()
            || (before.at(&path) != after.at(&path)
                && (edited.iter().any(|edit| overlaps(&edit.declared_at))
                    || dropped.iter().any(|gone| is_inside(&gone.path))))
    };
    // What is not declared, or was not and cannot be seen, may well be the server's default.
    let is_comparable = |field: &&str| {
        let is_declared = |manifest: &Value| !manifest.at(&field_path(field)).is_null();
        is_declared(&after) && (live.is_some() || is_declared(&before))
    };
    let is_sealed = object.group().is_empty() && base["immutable"] == true;
    let breaks_seal =
        |field: &&str| is_sealed && prune(before.get(field)) != prune(after.get(field));
    let fixed = fixed_fields(&object.group_kind()).iter().copied().filter(is_comparable);
    fixed.filter(differs).chain(SEALED.into_iter().filter(breaks_seal)).map(field_path).collect()
}

/// A Pod without what an update may change.
fn fixed_part(pod: &Value) -> Value {
    const MUTABLE: [&str; 5] = [
        "image",
        "tolerations",
        "activeDeadlineSeconds",
        "terminationGracePeriodSeconds",
        "schedulingGates",
    ];
    pod.map_children(|step, child| match step {
        PathStep::Key(key) if MUTABLE.contains(&key.as_str()) => Value::null(child.ty()),
        _ => fixed_part(child),
    })
}

/// Whether the server refuses a value only because the field had another.
pub(super) fn is_the_cause(message: &str) -> bool {
    const SIGNS: [&str; 7] = [
        " is immutable",
        "may not change once set",
        "cannot change roleRef",
        "updates to statefulset spec for fields other than",
        "pod updates may not",
        "may not be changed in an update",
        "Forbidden: updates to ",
    ];
    SIGNS.iter().any(|sign| message.contains(sign))
}

#[cfg(test)]
mod tests {
    use hullform_model::Type;
    use serde_json::json;

    use super::*;

    fn changed(before: &Json, field: &str, to: Value) -> Vec<String> {
        let (object, before) = (ObjectRef::of(before).unwrap(), Value::from_json(before));
        let path = crate::field::parse_path(field).unwrap();
        let after = before.clone().update_at(&path.0, |_| to);
        changes(&object, &before, &after, None).iter().map(Path::to_string).collect()
    }

    #[test]
    fn a_pod_may_change_its_image_and_nothing_else() {
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"},
            "spec": {"containers": [{"name": "a", "image": "one", "args": ["x"]}]}});
        assert!(changed(&pod, "spec.containers[0].image", Value::unknown(Type::String)).is_empty());
        assert_eq!(changed(&pod, "spec.containers[0].args[0]", "y".into()), ["spec"]);
    }

    #[test]
    fn leaving_a_field_to_the_server_replaces_nothing() {
        let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"},
            "spec": {"clusterIP": "10.0.0.9"}});
        assert!(changed(&service, "spec.clusterIP", Value::NULL).is_empty());
        assert_eq!(changed(&service, "spec.clusterIP", "None".into()), ["spec.clusterIP"]);
    }

    #[test]
    fn data_is_fixed_only_once_it_is_sealed() {
        let map = |immutable: bool| {
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"},
                "immutable": immutable, "data": {"a": "1"}})
        };
        assert!(changed(&map(false), "data.a", "2".into()).is_empty());
        assert_eq!(changed(&map(true), "data.a", "2".into()), ["data"]);
        assert_eq!(changed(&map(true), "data", Value::NULL), ["data"]);
    }
}
