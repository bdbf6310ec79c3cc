//! Generates an AKSNodeClass from each OpenShiftAzureNodeClass.

use serde_json::{Value, json};

use super::{Verdict, judged};
use crate::control_plane::api::{Api, ApiError, Kind};
use crate::json::{Json, merged};
use crate::simulators::karpenter::NODE_CLASS;
use crate::simulators::object::{Object, add_finalizer, remove_finalizer, set_status};
use crate::simulators::report;

pub(super) const OPENSHIFT_CLASS: Kind = Kind {
    root: "/apis/karpenter.hypershift.openshift.io/v1alpha1",
    plural: "openshiftazurenodeclasses",
};
/// The platform's own class, which has no spec.
pub(super) const DEFAULT: &str = "default";

const FINALIZER: &str = "hypershift.openshift.io/azure-nodeclass-finalizer";
const DEFAULT_DISK_GIB: u64 = 120;

pub(super) async fn reconcile(api: &Api, hosted: &Value) -> Result<(), ApiError> {
    let classes = api.list(OPENSHIFT_CLASS).await?;
    for class in &classes {
        report(tend(api, hosted, class).await);
    }
    if classes.iter().any(|class| class.name() == DEFAULT) {
        return Ok(());
    }
    let default = json!({
        "apiVersion": "karpenter.hypershift.openshift.io/v1alpha1",
        "kind": "OpenShiftAzureNodeClass",
        "metadata": {"name": DEFAULT},
    });
    api.create(OPENSHIFT_CLASS, &default).await
}

async fn tend(api: &Api, hosted: &Value, class: &Value) -> Result<(), ApiError> {
    let generated = api.get(NODE_CLASS, "", class.name()).await?;
    match (class.is_terminating(), class.has_finalizer(FINALIZER)) {
        (false, false) => add_finalizer(api, OPENSHIFT_CLASS, class, FINALIZER).await,
        (false, true) if class.name() == DEFAULT && class["spec"].is_object() => {
            api.patch(OPENSHIFT_CLASS, class, json!({"spec": null})).await
        }
        (false, true) => generate(api, hosted, class, generated).await,
        (true, true) if generated.is_null() => {
            remove_finalizer(api, OPENSHIFT_CLASS, class, FINALIZER).await
        }
        (true, true) if !generated.is_terminating() => api.delete(NODE_CLASS, &generated).await,
        (true, _) => Ok(()),
    }
}

async fn generate(
    api: &Api,
    hosted: &Value,
    class: &Value,
    mut generated: Value,
) -> Result<(), ApiError> {
    let spec = &class["spec"];
    let wanted = json!({
        "osDiskSizeGB": spec["osDiskSizeGiB"].as_u64().unwrap_or(DEFAULT_DISK_GIB),
        "maxPods": spec["kubelet"]["maxPods"],
        "tags": spec["tags"],
        "vnetSubnetID": spec["vnetSubnetID"],
    });
    if generated.is_null() {
        let new = json!({
            "apiVersion": "karpenter.azure.com/v1beta1",
            "kind": "AKSNodeClass",
            "metadata": {"name": class.name()},
        });
        return api.create(NODE_CLASS, &merged(new, json!({"spec": wanted}))).await;
    } else if wanted.fields().any(|(field, value)| generated["spec"][field] != *value) {
        generated.extract("spec");
        return api.replace(NODE_CLASS, &merged(generated, json!({"spec": wanted}))).await;
    }
    let (version, theirs) = (version(hosted, class), generated.condition("Ready"));
    let is_current = theirs["observedGeneration"] == generated["metadata"]["generation"];
    let ready = version.clone().and_then(|()| match generated.is("Ready") && is_current {
        true => Ok(()),
        false => Err(("AKSNodeClassNotReady", theirs["message"].text().to_owned())),
    });
    let conditions = [judged(class, "VersionResolved", &version), judged(class, "Ready", &ready)];
    set_status(api, OPENSHIFT_CLASS, class, json!({"conditions": conditions})).await
}

/// The control plane's version is read from its image's tag, where that has one.
fn version(hosted: &Value, class: &Value) -> Verdict {
    let minor = |version: &str| {
        let mut numbers = version.split('.').map(str::parse::<u32>);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    };
    let wanted = class["spec"]["version"].text();
    let tag = hosted["spec"]["release"]["image"].text().rsplit(':').next().unwrap_or_default();
    if minor(wanted).zip(minor(tag)).is_some_and(|(wanted, newest)| wanted > newest) {
        return Err((
            "ResolutionFailed",
            format!("{wanted} is newer than the control plane's {tag}"),
        ));
    }
    Ok(())
}
