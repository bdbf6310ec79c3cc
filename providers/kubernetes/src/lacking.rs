//! What to write in place of the `kubernetes` types that Hullform lacks.

use hullform_model::Mode;

/// The built-in kinds, by `apiVersion`. Terraform's names for them are these in snake case.
const KINDS: &[(&str, &str)] = &[
    ("v1", "Endpoints LimitRange PersistentVolume PersistentVolumeClaim Pod ResourceQuota Service"),
    ("apps/v1", "DaemonSet Deployment StatefulSet"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
    ("batch/v1", "CronJob Job"),
    ("networking.k8s.io/v1", "Ingress IngressClass NetworkPolicy"),
    ("node.k8s.io/v1", "RuntimeClass"),
    ("policy/v1", "PodDisruptionBudget"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole ClusterRoleBinding Role RoleBinding"),
    ("scheduling.k8s.io/v1", "PriorityClass"),
    ("storage.k8s.io/v1", "CSIDriver StorageClass"),
];

pub(crate) fn way_out(mode: Mode, type_name: &str) -> Option<String> {
    let noun = type_name.strip_prefix("kubernetes_")?;
    let noun = noun.trim_end_matches("_v1").trim_end_matches("_v2").replace('_', "");
    let (block, version_argument) = match mode {
        Mode::Data => ("data \"kubernetes_resource\"", "api_version"),
        Mode::Managed => ("resource \"kubernetes_manifest\"", "apiVersion"),
    };
    let known = KINDS.iter().find_map(|(version, kinds)| {
        Some((version, kinds.split(' ').find(|kind| kind.eq_ignore_ascii_case(&noun))?))
    });
    Some(match known {
        Some((version, kind)) => format!(
            "write `{block}` with `{version_argument} = \"{version}\"` and `kind = \"{kind}\"`"
        ),
        None => format!("write `{block}`, which takes any kind"),
    })
}
