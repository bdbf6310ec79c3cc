//! One create, update or delete.

use std::time::Duration;

use hullform_model::provider::{Applied, ApplyRequest, Object, Operation, StepContext};
use hullform_model::{Diagnostic, InstanceAddress, Json, PathStep, Value};
use hullform_schemas::JsonPath;
use serde_json::json;

use crate::arm::{Arm, ArmError, Backoff, Payload, Progress, Result, Route, provisioning_state};
use crate::catalog::ResourceType;
use crate::id::ResourceId;
use crate::settings::Features;
use crate::timeouts;

/// The key of the checkpoint which says that an ID was free just before we wrote to it.
const ABSENT: &str = "absent";
/// Reads can lag behind a write. This many pauses come to about a minute and a half.
const READ_BACK_PAUSES: u32 = 16;
const ETAGS: [&str; 3] = ["etag", "eTag", "properties.eTag"];
const READ_ONLY: [&str; 5] = ["id", "name", "type", "systemData", "properties.provisioningState"];

pub(crate) struct Job<'a> {
    pub arm: &'a Arm,
    pub ty: &'a ResourceType,
    pub features: Features,
    pub context: &'a dyn StepContext,
    pub address: &'a InstanceAddress,
    pub route: Route,
}

impl Job<'_> {
    pub(crate) async fn run(&self, request: ApplyRequest<'_>) -> Result<Applied> {
        let quirks = self.ty.quirks;
        match request.operation {
            Operation::Create { config, planned } => {
                self.create(config, &planned.value, request.resume).await
            }
            Operation::Update { config, planned, .. } => {
                self.limit(config, "update", quirks.update(self, config)).await?;
                self.read_back(&planned.value).await
            }
            Operation::Delete { prior } => {
                self.limit(&prior.value, "delete", quirks.delete(self)).await?;
                Ok(Applied::Deleted)
            }
        }
    }

    async fn create(
        &self,
        config: &Value,
        planned: &Value,
        resume: Option<&Json>,
    ) -> Result<Applied> {
        let exists = self.limit(config, "create", self.claim(resume)).await?;
        let quirks = self.ty.quirks;
        let write = if exists { quirks.update(self, config) } else { quirks.create(self, config) };
        let Err(error) = self.limit(config, "create", write).await else {
            return self.read_back(planned).await;
        };
        match timeouts::reading(config, self.ty.read(self.arm, &self.route, planned)).await {
            Ok(Some(object)) => Ok(Applied::Partial(object, error.into())),
            Ok(None) if error.is_rejection() => {
                // Whatever takes this name from now on is not ours.
                self.context.checkpoint(json!({})).await?;
                Err(error)
            }
            Ok(None) | Err(_) => Err(error),
        }
    }

    /// Makes sure that the ID is ours to write, since a PUT would take over anything that has it.
    /// Says whether an earlier run of this step has made the resource already.
    async fn claim(&self, resume: Option<&Json>) -> Result<bool> {
        let identity = self.route.id.identity();
        let mut found = self.arm.get(&self.route).await?;
        let state = found.as_ref().and_then(provisioning_state);
        if state.is_some_and(|state| state.eq_ignore_ascii_case("deleting")) {
            found = self.arm.settled(&self.route, self.context).await?;
        }
        if found.is_none() {
            self.context.checkpoint(json!({ ABSENT: identity })).await?;
            Ok(false)
        } else if resume.is_some_and(|note| note[ABSENT] == identity) {
            Ok(true)
        } else {
            Err(self.in_use(&self.route.id).into())
        }
    }

    pub(crate) fn in_use(&self, id: &ResourceId) -> Diagnostic {
        let (to, quoted) = (self.address, id.as_str());
        Diagnostic::error("resource already exists")
            .detail(format!("{id} exists in Azure but not in the state."))
            .hint(format!("to manage it, add:\n\nimport {{\n  to = {to}\n  id = {quoted:?}\n}}"))
    }

    /// The document that creates what `config` describes.
    pub(crate) fn new_document(&self, config: &Value) -> Json {
        let mut document = self.ty.file.base.clone();
        merge(&mut document, self.ty.file.fields.to_json(config));
        document
    }

    pub(crate) async fn put_new(&self, document: &Json) -> Result<()> {
        let payload = Payload { document, etag: None };
        self.in_turn(|| self.arm.put(&self.route, payload, self.context)).await
    }

    /// Edits a fresh copy of the resource, so that all that we do not manage survives. Nothing is
    /// sent if the edit changes nothing, unless the resource's last operation failed.
    pub(crate) async fn modify(
        &self,
        route: &Route,
        edit: impl Fn(&mut Json) + Sync,
    ) -> Result<()> {
        self.in_turn(|| async {
            let live =
                self.arm.settled(route, self.context).await?.ok_or_else(|| vanished(route))?;
            let mut edited = live.clone();
            edit(&mut edited);
            let document = writable(edited);
            if document == writable(live.clone())
                && Progress::of_resource(&live) != Progress::Failed
            {
                return Ok(());
            }
            let etag = ETAGS.iter().find_map(|path| JsonPath::from(*path).get(&live).as_str());
            self.arm.put(route, Payload { document: &document, etag }, self.context).await
        })
        .await
    }

    pub(crate) async fn delete(&self) -> Result<()> {
        self.in_turn(|| self.arm.delete(&self.route, self.context)).await
    }

    /// Repeats `write` for as long as other operations get in its way.
    async fn in_turn<F: Future<Output = Result<()>>>(&self, write: impl Fn() -> F) -> Result<()> {
        let mut backoff = Backoff::new();
        loop {
            match write().await {
                Err(error) if error.is_conflict() => {
                    self.context.progress("waiting for another operation to finish");
                    backoff.pause().await;
                    self.ty.quirks.await_turn(self).await?;
                }
                done => return done,
            }
        }
    }

    /// A write's own reply lacks what Azure fills in late.
    async fn read_back(&self, planned: &Value) -> Result<Applied> {
        let read = async {
            let mut backoff = Backoff::limited(READ_BACK_PAUSES);
            loop {
                if let Some(object) = self.ty.read(self.arm, &self.route, planned).await? {
                    return Ok(object);
                }
                self.context.progress("waiting for Azure to show it");
                if !backoff.pause().await {
                    return Err(vanished(&self.route));
                }
            }
        };
        let object = timeouts::reading(planned, read).await?;
        Ok(Applied::Written(Object { value: fulfil(planned, &object.value), ..object }))
    }

    async fn limit<T>(
        &self,
        value: &Value,
        action: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let default = Duration::from_secs(60 * self.ty.file.timeout_minutes);
        timeouts::limit(value, action, default, work).await
    }
}

fn vanished(route: &Route) -> ArmError {
    Diagnostic::error("resource has disappeared")
        .detail(format!("Azure no longer has {}.", route.id))
        .hint("plan again")
        .into()
}

/// `planned` with its unknowns filled in. Anything else that differs is drift, for the next read.
fn fulfil(planned: &Value, found: &Value) -> Value {
    match (planned.is_unknown(), found.is_null()) {
        (true, true) => Value::null(planned.ty()),
        (true, false) => found.clone(),
        (false, _) => planned.map_children(|step, part| match step {
            PathStep::Key(key) => fulfil(part, found.get(&key)),
            PathStep::Index(index) => fulfil(part, found.item(index)),
        }),
    }
}

fn merge(document: &mut Json, added: Json) {
    match (document, added) {
        (Json::Object(entries), Json::Object(added)) => {
            for (key, value) in added {
                merge(entries.entry(key).or_insert(Json::Null), value);
            }
        }
        (document, added) => *document = added,
    }
}

fn writable(mut document: Json) -> Json {
    for path in READ_ONLY.into_iter().chain(ETAGS) {
        JsonPath::from(path).remove(&mut document);
    }
    drop_nulls(&mut document);
    document
}

fn drop_nulls(json: &mut Json) {
    if let Json::Object(entries) = json {
        entries.retain(|_, value| !value.is_null());
        entries.values_mut().for_each(drop_nulls);
    }
}
