//! What the state records of the objects in a release, and how the live ones differ from that.

use futures::future::try_join_all;
use hullform_kubernetes::compare::{self, Baseline, Difference, seal};
use hullform_kubernetes::readiness::is_terminating;
use hullform_kubernetes::{ApiError, Cluster, ObjectRef};
use hullform_model::provider::{FieldChange, Part, PartAction};
use hullform_model::{Json, Path, Value};
use serde::{Deserialize, Serialize};

use super::diff::{self, concealed};
use crate::record::HELM;
use crate::rendering::placed;

/// One object. Not `Debug`: it may hold what was made from a secret.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    /// As it was rendered, and [`sealed`].
    pub(super) manifest: Json,
    /// The fields that were made from a sensitive value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) secret: Vec<Path>,
    baseline: Baseline,
}

/// Terraform's provider has helm built in, and writes under its own name.
fn is_helm(manager: &str) -> bool {
    manager == HELM || manager.starts_with("terraform-provider-helm")
}

/// `manifest` with digests in place of a Secret's data, and of a CRD's bulky schemas.
pub(super) fn sealed(manifest: &Json) -> Json {
    let mut manifest = manifest.clone();
    let seal_in_place = |json: &mut Json| *json = seal(json);
    match ObjectRef::of(&manifest) {
        Some(object) if object.group_kind() == "/Secret" => {
            let fields = manifest.as_object_mut().into_iter().flatten();
            let maps = fields.filter(|(name, _)| matches!(name.as_str(), "data" | "stringData"));
            let data = maps.filter_map(|(_, map)| map.as_object_mut()).flat_map(|m| m.values_mut());
            data.filter(|text| !text.is_null() && **text != "").for_each(seal_in_place);
        }
        Some(object) if object.is_crd() => {
            let versions = manifest.pointer_mut("/spec/versions").and_then(Json::as_array_mut);
            let schemas = versions.into_iter().flatten().filter_map(|it| it.get_mut("schema"));
            schemas.for_each(seal_in_place);
        }
        _ => {}
    }
    manifest
}

impl Entry {
    /// `written` is the object just after `manifest` was applied, if it could be read.
    pub(super) fn new(manifest: &Json, secret: Vec<Path>, written: Option<&Json>) -> Self {
        let manifest = sealed(manifest);
        let nothing = Baseline::default();
        let found = written.map(|live| compare::differences(&manifest, live, Some(&nothing)));
        let is_helms = |found: &Difference| found.holders.iter().all(|it| is_helm(&it.name));
        let respelt = found.iter().flatten().filter(|found| !found.is_by_hand() || is_helms(found));
        Self { baseline: Baseline::accepting(respelt), manifest, secret }
    }

    /// For an object that helm wrote before our time. Nothing says which of its fields are secret.
    pub(super) fn inherited(manifest: &Json, has_secrets: bool, live: Option<&Json>) -> Self {
        let manifest = sealed(manifest);
        let baseline = live.map(|live| Baseline::inherited(&manifest, live, is_helm));
        let secret = Vec::from_iter(has_secrets.then(Path::default));
        Self { baseline: baseline.unwrap_or_default(), manifest, secret }
    }

    pub(super) fn value(&self) -> Value {
        concealed(&self.manifest).with_sensitive_paths(&self.secret)
    }

    /// What somebody has done to the object. `live` is `None` if it is gone.
    pub(super) fn drift(&self, live: Option<&Json>) -> Option<Part> {
        let object = ObjectRef::of(&self.manifest)?;
        let part = |action| Part::new(action, object.to_string());
        let Some(live) = live else {
            let expires = self.manifest["spec"]["ttlSecondsAfterFinished"].is_number();
            return (!expires).then(|| part(PartAction::Delete));
        };
        if is_terminating(live) {
            return Some(part(PartAction::Delete).summarised("it is being deleted"));
        }
        let found = edits(&self.manifest, live, Some(&self.baseline));
        if found.is_empty() {
            None
        } else if object.is_crd() {
            let paths: Vec<_> = found.into_iter().map(|found| found.path).collect();
            Some(part(PartAction::Update).summarised(format!("differs in {}", paths.join(", "))))
        } else {
            let fields = found.iter().map(|found| self.field(found, &object)).collect();
            Some(Part { fields, ..part(PartAction::Update) })
        }
    }

    fn field(&self, found: &Difference, object: &ObjectRef) -> FieldChange {
        let (at, is_data) = (&found.declared_at.0, !found.path.starts_with("metadata"));
        let is_secret = (object.kind == "Secret" && is_data)
            || self.secret.iter().any(|path| at.starts_with(&path.0) || path.0.starts_with(at));
        let sides = [&found.declared, &found.live].map(concealed);
        FieldChange { author: found.author(), ..diff::field(found.path.clone(), sides, is_secret) }
    }
}

/// The differences that are not a controller's own business.
pub(super) fn edits(declared: &Json, live: &Json, baseline: Option<&Baseline>) -> Vec<Difference> {
    let mut found = compare::differences(declared, live, baseline);
    found.retain(|found| !found.is_a_controllers_business(HELM));
    found
}

/// What reading one object found.
pub(super) enum Sighting {
    Live(Json),
    Gone,
    /// A Secret that this identity may not read.
    Hidden,
}

impl Sighting {
    pub(super) fn live(&self) -> Option<&Json> {
        if let Self::Live(live) = self { Some(live) } else { None }
    }
}

/// Reads the objects of a release in `namespace`, side by side.
pub(super) async fn look(
    cluster: &Cluster,
    manifests: Vec<&Json>,
    namespace: &str,
) -> Result<Vec<Sighting>, ApiError> {
    look_with(|object| async move { cluster.get(&object).await }, manifests, namespace).await
}

/// Like [`look`], for a plan. See [`Cluster::observe`].
pub(super) async fn observe(
    cluster: &Cluster,
    manifests: Vec<&Json>,
    namespace: &str,
) -> Result<Vec<Sighting>, ApiError> {
    look_with(|object| async move { cluster.observe(&object).await }, manifests, namespace).await
}

async fn look_with<F: Future<Output = Result<Option<Json>, ApiError>>>(
    get: impl Fn(ObjectRef) -> F,
    manifests: Vec<&Json>,
    namespace: &str,
) -> Result<Vec<Sighting>, ApiError> {
    let get = &get;
    let read = |manifest| async move {
        let Some(object) = placed(manifest, namespace) else { return Ok(Sighting::Gone) };
        let is_secret = object.kind == "Secret";
        match get(object).await {
            Err(error) if error.has_code(403) && is_secret => Ok(Sighting::Hidden),
            found => Ok(found?.map_or(Sighting::Gone, Sighting::Live)),
        }
    };
    try_join_all(manifests.into_iter().map(read)).await
}

pub(super) fn manifests<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<&'a Json> {
    entries.into_iter().map(|entry| &entry.manifest).collect()
}
