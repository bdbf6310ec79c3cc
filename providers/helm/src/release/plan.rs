//! Deciding what a release will be.

use hullform_kubernetes::text::scrub;
use hullform_kubernetes::{Cluster, Facility, Footprint, ObjectRef};
use hullform_model::provider::{
    Note, NoteKind, Object, Part, PartAction, PlanRequest, Planned, Replacement,
};
use hullform_model::value::{Holes, Piece};
use hullform_model::{Diagnostic, Path, Type, Value};
use serde_json::json;

use super::render::Inputs;
use super::schema::metadata_type;
use super::{Memo, Pin, Release, Releases, flags};
use crate::chart::{Chart, Source};
use crate::record::{DEPLOYED, Record};
use crate::rendering::{Rendering, named};
use crate::values::Values;

impl Releases {
    pub(crate) async fn plan_release(
        &self,
        request: PlanRequest<'_>,
    ) -> Result<Planned, Diagnostic> {
        let (cluster, release) = (self.connector.subject()?, Release(request.proposed));
        let mut planned = Planned::from(request.proposed.clone());
        let mut values = Values::of(request.proposed)?;
        let named =
            ["name", "namespace"].into_iter().fold(request.proposed.clone(), |value, argument| {
                value.with(argument, values.holes.fill(request.proposed.get(argument)))
            });

        if let Some(prior) = request.prior {
            planned.replace = self.replacements(prior, release).await;
            planned.repair = self.repair(prior, release).await;
        }
        let kept = request.prior.filter(|_| planned.replace.is_empty());
        planned.identity = match kept {
            Some(prior) => prior.identity.clone(),
            None => self.connector.host().and_then(|host| release.identity(&host)),
        };
        let mut footprint = match request.prior {
            // The engine plans the new release of a replacement by itself.
            Some(prior)
                if kept.is_none() || (prior.value == planned.value && planned.repair.is_none()) =>
            {
                let memo = Memo::of(prior);
                planned.private = json!(memo.pin);
                memo.footprint
            }
            _ => self.plan_change(request, Release(&named), &values, &mut planned).await?,
        };

        let namespace = Release(&named).namespace();
        footprint.need_namespace(namespace);
        if release.is_on("create_namespace") {
            footprint.provides.insert(Facility::ImpliedNamespace(namespace.to_owned()));
        }
        planned.links = footprint.links(&cluster, &values.holes);
        Ok(planned)
    }

    async fn replacements(&self, prior: &Object, release: Release<'_>) -> Vec<Replacement> {
        let changed =
            ["name", "namespace"].into_iter().filter(|a| prior.value.get(a) != release.0.get(a));
        let half_gone = (Release(&prior.value).text("status") == Some("uninstalling"))
            .then(|| Replacement { path: None, reason: "it is partly uninstalled".to_owned() });
        let relocation = self.connector.relocation(prior).await;
        let changed = changed.map(|argument| Replacement::immutable(Path::attribute(argument)));
        relocation.into_iter().chain(half_gone).chain(changed).collect()
    }

    async fn repair(&self, prior: &Object, release: Release<'_>) -> Option<String> {
        let memo = Memo::of(prior);
        if let Some(status) =
            Release(&prior.value).text("status").filter(|status| *status != DEPLOYED)
        {
            return Some(format!("the release is {status}"));
        }
        if memo.drift.is_some() {
            return memo.drift;
        }
        if memo.unready {
            return Some("it never became ready".to_owned());
        }
        // A published version stands for its contents. A chart on disk changes under its version.
        let source = release.source().ok()?.filter(|source| matches!(source, Source::Local(_)))?;
        let now = self.charts().find(&source, None).await.ok().map(|chart| chart.digest);
        (now != memo.pin?.digest).then(|| "the chart's files have changed".to_owned())
    }

    /// Fills in `planned` for an install or an upgrade. `release` has placeholders in its names.
    async fn plan_change(
        &self,
        request: PlanRequest<'_>,
        release: Release<'_>,
        values: &Values,
        planned: &mut Planned,
    ) -> Result<Footprint, Diagnostic> {
        let (cluster, note) = match self.connector.for_plan().await {
            Ok(cluster) => (Some(cluster), None),
            Err(note) => (None, Some(note)),
        };
        planned.notes.extend(note);
        let chart = self.choose_chart(request).await?;
        planned.value = results(request, chart.as_ref().ok());

        let rendering = match &chart {
            Ok(chart) => {
                planned.private = json!(Pin {
                    version: chart.version.clone(),
                    digest: Some(chart.digest.clone())
                });
                planned
                    .notes
                    .extend(chart.note.as_ref().map(|note| Note::new(NoteKind::Info, note)));
                let is_upgrade = request.prior.is_some();
                let inputs = Inputs {
                    release,
                    values: &values.json,
                    cluster: cluster.as_deref(),
                    is_upgrade,
                };
                let (rendering, version) =
                    tokio::join!(self.render(chart, inputs), self.program.version());
                if !self.connector.is_offline() {
                    flags::check_support(release, version?)?;
                }
                if values.is_complete {
                    rendering
                } else {
                    Err("some of its values are known only after apply".to_owned())
                }
            }
            Err(why) => Err(why.clone()),
        };
        match rendering {
            Ok(rendering) => {
                let changes = self.changes(&rendering, request.prior, cluster.as_deref()).await;
                planned.parts = parts(changes, &values.holes, &release.secrets());
                Ok(self.footprint(&rendering.crds, &rendering.templated, release.namespace()))
            }
            Err(why) => {
                let source = release.source()?;
                let spelt =
                    source.as_ref().map_or("(known after apply)", |s| s.name_and_version().0);
                let name = chart.as_ref().map_or(spelt, |chart| &chart.metadata.name);
                // It is no error, because a chart may ask the cluster for what an earlier step brings.
                let had_everything = chart.is_ok() && values.is_complete && values.holes.is_empty();
                planned.notes.push(if had_everything && !self.connector.is_offline() {
                    Note::new(
                        NoteKind::Warning,
                        format!(
                            "chart {name} does not render, so the step will probably fail: {why}"
                        ),
                    )
                } else {
                    Note::new(
                        NoteKind::Unchecked,
                        format!(
                            "chart {name} was not rendered, so its objects are not listed: {why}"
                        ),
                    )
                });
                let known = self.platforms.chart(name, &values.json);
                Ok(known
                    .or_else(|| request.prior.map(|prior| Memo::of(prior).footprint))
                    .unwrap_or_default())
            }
        }
    }

    /// The inner error is why a plan must do without the chart.
    async fn choose_chart(
        &self,
        request: PlanRequest<'_>,
    ) -> Result<Result<Chart, String>, Diagnostic> {
        let source = Release(request.proposed).source()?;
        let Some(source) = source.filter(|_| !request.config.get("version").is_unknown()) else {
            return Ok(Err("which chart it is will be known only after apply".to_owned()));
        };
        // A range, or no version at all, stays where it is until the user edits the chart's arguments.
        let is_settled = |prior: &&Object| {
            let same =
                |argument: &&str| prior.value.get(argument) == request.proposed.get(argument);
            !matches!(source, Source::Local(_))
                && ["repository", "chart", "version"].iter().all(same)
        };
        let reviewed = request.reviewed.and_then(Pin::from_json);
        let pin = reviewed.clone().or_else(|| Memo::of(request.prior.filter(is_settled)?).pin);
        let wanted = pin
            .as_ref()
            .map(|pin| pin.version.as_str())
            .or(Release(request.config).text("version"));
        match self.charts().find(&source, wanted).await {
            Ok(chart) => reviewed.map_or(Ok(()), |pin| pin.check(&chart)).map(|()| Ok(chart)),
            Err(error) if self.connector.is_offline() => {
                Ok(Err(error.detail.trim_end_matches('.').to_owned()))
            }
            Err(error) => Err(error),
        }
    }

    async fn changes(
        &self,
        rendering: &Rendering,
        prior: Option<&Object>,
        cluster: Option<&Cluster>,
    ) -> Vec<(PartAction, ObjectRef)> {
        let had = prior.map(|prior| Memo::of(prior).footprint.provides).unwrap_or_default();
        let new_crds = named(&rendering.crds)
            .filter(|(_, crd)| {
                !self.footprint(std::slice::from_ref(crd), &[], "").provides.is_subset(&had)
            })
            .map(|(crd, _)| (PartAction::Create, crd));
        let mut changes: Vec<_> = new_crds.collect();
        let before = match prior {
            Some(prior) => installed(Release(&prior.value), cluster).await,
            None => Some(Rendering::default()),
        };
        match before {
            Some(before) => changes.extend(rendering.changes_from(&before)),
            // With nothing to compare with, any object may change.
            None => changes.extend(
                named(&rendering.templated).map(|(object, _)| (PartAction::Update, object)),
            ),
        }
        changes
    }
}

impl Pin {
    pub(super) fn check(&self, chart: &Chart) -> Result<(), Diagnostic> {
        match &self.digest {
            Some(digest) if *digest != chart.digest => {
                Err(Diagnostic::error("the chart changed after the plan")
                    .detail(format!(
                        "{} {} was {digest} and is now {}.",
                        chart.metadata.name, self.version, chart.digest
                    ))
                    .hint("plan again")
                    .argument("chart"))
            }
            _ => Ok(()),
        }
    }
}

/// The proposed value with what an install or upgrade makes of its computed attributes.
fn results(request: PlanRequest<'_>, chart: Option<&Chart>) -> Value {
    let version = match (request.config.get("version"), chart) {
        (written, _) if !written.is_null() => written.clone(),
        (_, Some(chart)) => chart.version.as_str().into(),
        (_, None) => Value::unknown(Type::String),
    };
    let value = request.proposed.clone().with("id", request.proposed.get("name").clone());
    value
        .with("version", version)
        .with("status", DEPLOYED)
        .with("metadata", Value::unknown(metadata_type()))
}

/// The objects of the release in the cluster, if they are certainly all there.
async fn installed(release: Release<'_>, cluster: Option<&Cluster>) -> Option<Rendering> {
    let record = Record::latest(cluster?, release.namespace(), release.name()).await.ok()??;
    Rendering::parse(&record.manifest).ok().filter(|_| record.status() == DEPLOYED)
}

/// CRDs come first, as what matters most to a reviewer.
fn parts(
    mut changes: Vec<(PartAction, ObjectRef)>,
    holes: &Holes,
    secrets: &[String],
) -> Vec<Part> {
    changes.sort_by_key(|(_, object)| !object.is_crd());
    let part = |(action, object): (PartAction, ObjectRef)| {
        let name = scrub(&object.to_string(), secrets);
        let restored = holes.restore(&name);
        let name = restored
            .as_unknown()
            .map_or(name, |unknown| unknown.pieces().iter().map(shown).collect());
        Part::new(action, name)
    };
    changes.into_iter().map(part).collect()
}

fn shown(piece: &Piece) -> &str {
    match piece {
        Piece::Text(text) => text,
        Piece::Hole(_) => "(known after apply)",
    }
}
