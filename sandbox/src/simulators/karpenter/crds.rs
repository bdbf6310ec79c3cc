//! Karpenter's kinds, and the stand-in chart's definitions of them.

use serde_json::Value;

use crate::control_plane::api::{Api, ApiError, Kind};
use crate::simulators::kinds::CRD;
use crate::simulators::object::Object;

pub(in crate::simulators) const NODE_POOL: Kind =
    Kind { root: "/apis/karpenter.sh/v1", plural: "nodepools" };
pub(in crate::simulators) const NODE_CLASS: Kind =
    Kind { root: "/apis/karpenter.azure.com/v1beta1", plural: "aksnodeclasses" };

const DEFINITIONS: [(&str, &str); 3] = [
    ("nodeclaims.karpenter.sh", include_str!("../../../charts/common/crds/nodeclaims.yaml")),
    ("nodepools.karpenter.sh", include_str!("../../../charts/karpenter/crds/nodepools.yaml")),
    (
        "aksnodeclasses.karpenter.azure.com",
        include_str!("../../../charts/karpenter/crds/aksnodeclasses.yaml"),
    ),
];

/// Creates those that the cluster lacks.
pub(in crate::simulators) async fn install_crds(api: &Api) -> Result<(), ApiError> {
    for (name, source) in DEFINITIONS {
        if api.get(CRD, "", name).await?.is_null() {
            // The API server refuses an empty definition, and the pass reports that.
            let definition: Value = serde_saphyr::from_str(source).unwrap_or_default();
            api.create(CRD, &definition).await?;
        }
    }
    Ok(())
}

/// The name of the first that the cluster does not serve.
pub(in crate::simulators) async fn missing_crd(
    api: &Api,
) -> Result<Option<&'static str>, ApiError> {
    for (name, _) in DEFINITIONS {
        if !api.get(CRD, "", name).await?.is("Established") {
            return Ok(Some(name));
        }
    }
    Ok(None)
}
