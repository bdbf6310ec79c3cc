//! Long-running operations, which carry on whether or not anybody polls them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use serde_json::{Value, json};
use uuid::Uuid;

use super::reply::{Fault, Outcome, Reply};
use super::{Call, Cloud, SUBSCRIPTION, State, durations};
use crate::FinishedOperation;
use crate::json::{Json, merge, now};

const TIME_TO_FAIL: Duration = Duration::from_millis(200);

pub(super) struct Operation {
    /// The resource that it occupies.
    subject: String,
    /// Real poll URLs are signed, so a client that rebuilds one must fail here too.
    signature: String,
    started: String,
    ended: Option<(String, Result<(), Fault>)>,
    finished: Option<FinishedOperation>,
}

/// Names an operation in poll URLs.
pub(super) struct Ticket {
    name: String,
    signature: String,
}

impl Ticket {
    /// `collection` is a path below the subscription.
    pub(super) fn url(&self, cloud: &Cloud, collection: &str) -> String {
        let Self { name, signature } = self;
        let root = &cloud.url;
        format!(
            "{root}/subscriptions/{SUBSCRIPTION}/{collection}/{name}?api-version=2016-03-30&s={signature}"
        )
    }

    /// Adds the poll URLs, which belong to the provider that was called.
    pub(super) fn announce(&self, reply: Reply, call: &Call<'_>, location: &str) -> Reply {
        let root = format!("providers/{}/locations/{location}", call.address.namespace());
        let url = |collection| self.url(call.cloud, &format!("{root}/{collection}"));
        let reply = reply.header("azure-asyncoperation", url("operations"));
        if reply.status == StatusCode::ACCEPTED {
            return reply.header("location", url("operationresults"));
        }
        reply
    }
}

/// Runs `work` in the background, then `finish` on its result. Nobody can see the effects of
/// `finish` while the operation still seems to be running. A doomed operation runs neither.
pub(super) fn begin<T: Send>(
    call: &Call<'_>,
    state: &mut State,
    subject: &str,
    work: impl Future<Output = T> + Send + 'static,
    finish: impl FnOnce(&mut State, T) -> Result<(), Fault> + Send + 'static,
) -> Ticket {
    let ticket =
        Ticket { name: Uuid::new_v4().to_string(), signature: Uuid::new_v4().simple().to_string() };
    let operation = Operation {
        subject: subject.to_lowercase(),
        signature: ticket.signature.clone(),
        started: now(),
        ended: None,
        finished: None,
    };
    state.operations.insert(ticket.name.clone(), operation);

    let (cloud, name) = (Arc::clone(call.cloud), ticket.name.clone());
    let (doomed, target) = (call.operation_fails, call.address.path.clone());
    let percent = state.mishaps.conditions.durations;
    let (start, least) =
        (Instant::now(), durations::typical(&call.address.kind) * percent.into() / 100);
    tokio::spawn(async move {
        let product = if doomed {
            tokio::time::sleep(TIME_TO_FAIL).await;
            None
        } else {
            Some(tokio::join!(work, tokio::time::sleep(least)).0)
        };
        let mut state = cloud.state();
        let result = match product {
            Some(product) => finish(&mut state, product),
            None => Err(fail(&mut state, &target)),
        };
        if let Some(operation) = state.operations.get_mut(&name) {
            operation.ended = Some((now(), result));
            let seconds = start.elapsed().as_secs_f64();
            operation.finished = Some(FinishedOperation { id: target, seconds });
        }
        cloud.changes.send_replace(());
    });
    ticket
}

/// What was being created, updated or deleted stays, as `Failed`.
fn fail(state: &mut State, target: &str) -> Fault {
    let unfinished = |it: &Value| it["properties"]["provisioningState"].text().ends_with("ing");
    state.patch_within(target, unfinished, &json!({"properties": {"provisioningState": "Failed"}}));
    let message = "The sandbox was told to fail this operation.";
    Fault::new(StatusCode::CONFLICT, "InternalOperationError", message)
}

pub(super) fn finished(state: &State) -> Vec<FinishedOperation> {
    let mut all: Vec<_> = state.operations.values().filter_map(|it| it.finished.clone()).collect();
    all.sort_by(|a, b| a.id.cmp(&b.id).then(a.seconds.total_cmp(&b.seconds)));
    all
}

/// The operation that occupies `subject`.
pub(super) fn running(state: &State, subject: &str) -> Option<Ticket> {
    let subject = subject.to_lowercase();
    let mut operations = state.operations.iter();
    let (name, found) = operations.find(|(_, it)| it.ended.is_none() && it.subject == subject)?;
    Some(Ticket { name: name.clone(), signature: found.signature.clone() })
}

pub(super) fn is_busy(state: &State, subject: &str) -> bool {
    running(state, subject).is_some()
}

/// Waits until no operation occupies `subject`.
pub(super) async fn idle(cloud: &Cloud, subject: &str) {
    let mut changes = cloud.changes();
    while is_busy(&cloud.state(), subject) && changes.changed().await.is_ok() {}
}

/// The status document, the target of `Azure-AsyncOperation`.
pub(super) fn status(call: &Call<'_>, state: &mut State) -> Outcome {
    let operation = find(call, state)?;
    let mut document =
        json!({"name": call.address.name, "status": "InProgress", "startTime": operation.started});
    if is_from_aks(call) {
        // AKS attaches this error to operations that are running or have succeeded.
        let message = "A later operation may have been started.";
        merge(&mut document, json!({"error": {"code": "NotLatestOperation", "message": message}}));
    }
    let ending: Value = match &operation.ended {
        None => json!({}),
        Some((time, Ok(()))) => json!({"status": "Succeeded", "endTime": time}),
        Some((time, Err(Fault { code, message, .. }))) => {
            json!({"status": "Failed", "endTime": time, "error": {"code": code, "message": message}})
        }
    };
    merge(&mut document, ending);
    let reply = Reply::ok(document);
    Ok(if is_from_aks(call) { reply } else { reply.header("retry-after", "1") })
}

/// The target of `Location`.
pub(super) fn result(call: &Call<'_>, state: &mut State) -> Outcome {
    let operation = find(call, state)?;
    let from_aks = is_from_aks(call);
    match &operation.ended {
        Some((_, Ok(()))) if from_aks => Ok(Reply::empty(StatusCode::NO_CONTENT)),
        Some((_, Ok(()))) => Ok(Reply::empty(StatusCode::OK)),
        Some((_, Err(fault))) => Err(fault.clone()),
        None => {
            let (root, path, signature) =
                (&call.cloud.url, &call.address.path, &operation.signature);
            let again = format!("{root}{path}?api-version=2016-03-30&s={signature}");
            let running = Reply::empty(StatusCode::ACCEPTED).header("location", again);
            Ok(if from_aks { running } else { running.header("retry-after", "1") })
        }
    }
}

fn is_from_aks(call: &Call<'_>) -> bool {
    call.address.kind.starts_with("microsoft.containerservice")
}

fn find<'a>(call: &Call<'_>, state: &'a State) -> Result<&'a Operation, Fault> {
    let operation = state.operations.get(&call.address.name);
    operation.filter(|it| call.parameter("s") == Some(&it.signature)).ok_or_else(|| {
        Fault::not_found("NotFound", "There is no such operation, or its URL has been altered.")
    })
}
