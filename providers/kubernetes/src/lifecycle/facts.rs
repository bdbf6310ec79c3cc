//! What an object's plan tells the reviews.

use std::sync::Arc;

use hullform_model::provider::{Note, NoteKind, Object, Planned};
use hullform_model::{Diagnostic, Value};

use super::Lifecycle;
use crate::facts::{
    CrdContent, Evicted, PlannedCrd, PlannedObject, Removal, Resident, Source, Venue,
};
use crate::object::{group_of, is_custom_group};
use crate::resource::Deletion;
use crate::{ObjectRef, field_path};

/// What a plan does to an object that will exist.
pub(super) struct Fate {
    pub(super) is_written: bool,
    pub(super) is_kept: bool,
    pub(super) refusal: Option<String>,
}

impl Lifecycle<'_> {
    pub(super) async fn add_facts(
        &self,
        planned: &mut Planned,
        prior: Option<&Object>,
        fate: Fate,
    ) -> Result<(), Diagnostic> {
        let Fate { is_written, is_kept, refusal } = fate;
        let manifest = self.ty.manifest(&planned.value);
        self.add_resident(planned, prior, Some(manifest.clone())).await?;
        if let Some(group_kind) = defined_kind(&manifest) {
            let content = match manifest.is_wholly_known() {
                true => CrdContent::Known { manifest: Arc::new(manifest.to_json()), is_written },
                false => CrdContent::Unknown,
            };
            planned.facts.add(PlannedCrd {
                cluster: self.connector.subject()?,
                group_kind,
                content,
            });
        }
        if !manifest.get("apiVersion").as_str().map(group_of).is_some_and(is_custom_group) {
            return Ok(());
        }
        let handling = self.ty.handling(&planned.value);
        if handling.validates {
            let venue = self.venue().await?;
            let source = Source::Arguments { ty: self.ty.clone(), manager: handling.manager };
            planned.facts.add(PlannedObject {
                venue,
                manifest,
                is_written,
                is_kept,
                source,
                refusal,
            });
        } else if is_written {
            planned
                .notes
                .push(Note::new(NoteKind::Unchecked, "its schema, as `validate_schema` is off"));
        }
        Ok(())
    }

    async fn add_resident(
        &self,
        planned: &mut Planned,
        prior: Option<&Object>,
        after: Option<Value>,
    ) -> Result<(), Diagnostic> {
        let before = prior.map(|prior| self.ty.manifest(&prior.value));
        if before.iter().chain(&after).any(Resident::covers) {
            let manager = self.ty.handling(&planned.value).manager;
            let source = Source::Arguments { ty: self.ty.clone(), manager };
            planned.facts.add(Resident { venue: self.venue().await?, before, after, source });
        }
        Ok(())
    }

    async fn venue(&self) -> Result<Venue, Diagnostic> {
        let cluster = self.connector.for_plan().await.ok();
        Ok(Venue { subject: self.connector.subject()?, cluster })
    }

    pub(crate) async fn plan_delete(&self, prior: &Object) -> Result<Planned, Diagnostic> {
        let (holder, mut planned) = (self.stored_ref(prior)?, Planned::from(Value::NULL));
        if self.ty.handling(&prior.value).deletion == Deletion::Never {
            let text = format!("{holder} stays in the cluster, as `apply_only` is set");
            planned.notes.push(Note::new(NoteKind::Info, text));
            return Ok(planned);
        }
        self.add_resident(&mut planned, Some(prior), None).await?;
        if let Some(cluster) = self.connector.holder(prior).await? {
            planned.facts.add(Evicted { cluster: cluster.clone(), namespace: None });
            if holder.is_crd() || holder.is_namespace() {
                planned.facts.add(Removal { cluster, holder });
            }
        }
        Ok(planned)
    }
}

/// The `group/Kind` that `manifest` defines, if it is a CRD.
fn defined_kind(manifest: &Value) -> Option<String> {
    let text = |field: &str| manifest.at(&field_path(field)).as_str();
    let is_crd = ObjectRef::new(text("apiVersion")?, text("kind")?, None, "").is_crd();
    is_crd.then_some(format!("{}/{}", text("spec.group")?, text("spec.names.kind")?))
}
