//! Writes, and the long-running operations that they start. Callers set the deadline.

use hullform_model::provider::StepContext;
use hullform_model::{Diagnostic, Json};
use reqwest::{Method, StatusCode};

use super::{Arm, ArmError, Backoff, Payload, Reply, Result, Route};

const STATUS_LINK: &str = "azure-asyncoperation";

/// How far an operation has come, or the last one on a resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Running,
    Succeeded,
    Failed,
}

impl Progress {
    /// A resource that has no provisioning state is always ready.
    pub(crate) fn of_resource(document: &Json) -> Self {
        provisioning_state(document).map_or(Self::Succeeded, Self::named)
    }

    pub(crate) fn named(status: &str) -> Self {
        match status.to_lowercase().as_str() {
            "succeeded" => Self::Succeeded,
            "failed" | "canceled" => Self::Failed,
            _ => Self::Running,
        }
    }
}

pub(crate) fn provisioning_state(document: &Json) -> Option<&str> {
    document["properties"]["provisioningState"].as_str()
}

/// An operation goes on while Azure is not answering, so only the step's deadline ends the wait.
async fn patiently<T, F: Future<Output = Result<T>>>(
    context: &dyn StepContext,
    poll: impl Fn() -> F,
) -> Result<T> {
    loop {
        match poll().await {
            Err(error) if error.is_outage() => {
                context.progress(&format!("waiting out an error ({})", Diagnostic::from(error)));
            }
            answer => return answer,
        }
    }
}

impl Arm {
    /// Returns when the write has taken effect.
    pub(crate) async fn put(
        &self,
        route: &Route,
        payload: Payload<'_>,
        context: &dyn StepContext,
    ) -> Result<()> {
        self.write(Method::PUT, route, payload, context).await
    }

    pub(crate) async fn patch(
        &self,
        route: &Route,
        document: &Json,
        context: &dyn StepContext,
    ) -> Result<()> {
        self.write(Method::PATCH, route, Payload { document, condition: None }, context).await
    }

    /// Calls an action that may take a while, and returns its result.
    pub(crate) async fn act(
        &self,
        route: &Route,
        document: &Json,
        context: &dyn StepContext,
    ) -> Result<Json> {
        let payload = Some(Payload { document, condition: None });
        let reply = self.send(Method::POST, &self.url(route), payload).await?;
        // A status document says only how it went. The result is at `Location`.
        let result = reply.header("location").filter(|_| reply.header(STATUS_LINK).is_some());
        match (self.follow(&reply, context).await?, result) {
            (Some(_), Some(link)) => {
                self.send(Method::GET, &self.link(link)?, None).await?.object()
            }
            (Some(last), None) if reply.status == StatusCode::ACCEPTED => last.object(),
            _ => reply.object(),
        }
    }

    async fn write(
        &self,
        method: Method,
        route: &Route,
        payload: Payload<'_>,
        context: &dyn StepContext,
    ) -> Result<()> {
        let reply = self.send(method, &self.url(route), Some(payload)).await?;
        // The write was accepted, so whatever is refused from here on may follow its effect.
        self.conclude(route, reply, context).await.map_err(|error| error.after_doubt(true))
    }

    async fn conclude(&self, route: &Route, reply: Reply, context: &dyn StepContext) -> Result<()> {
        if self.follow(&reply, context).await?.is_some() {
            return Ok(());
        }
        let is_running = Progress::of_resource(&reply.body) == Progress::Running;
        let document = match is_running || reply.status == StatusCode::ACCEPTED {
            true => patiently(context, || self.settled(route, context)).await?.unwrap_or_default(),
            false => reply.body,
        };
        match provisioning_state(&document) {
            Some(state) if Progress::named(state) == Progress::Failed => {
                let detail = format!("{} ended in state {state}.", route.id);
                Err(Diagnostic::error("operation failed in Azure").detail(detail).into())
            }
            _ => Ok(()),
        }
    }

    /// Returns when the resource is gone.
    pub(crate) async fn delete(&self, route: &Route, context: &dyn StepContext) -> Result<()> {
        let reply = match self.send(Method::DELETE, &self.url(route), None).await {
            Err(error) if error.is_gone() => return Ok(()),
            sent => sent?,
        };
        match self.follow(&reply, context).await {
            Ok(None) if reply.status != StatusCode::ACCEPTED => return Ok(()),
            // An operation's record may vanish with its resource, so the resource has the last word.
            Err(error) if !error.has_status(404) => return Err(error),
            _ => {}
        }
        let mut backoff = Backoff::attentive();
        while patiently(context, || self.get(route)).await?.is_some() {
            context.progress("waiting for Azure to remove it");
            context.stand_by();
            backoff.pause().await;
        }
        Ok(())
    }

    /// The resource once no operation is running on it, whoever started one.
    pub(crate) async fn settled(
        &self,
        route: &Route,
        context: &dyn StepContext,
    ) -> Result<Option<Json>> {
        let mut backoff = Backoff::attentive();
        loop {
            let document = self.get(route).await?;
            match document.as_ref().and_then(provisioning_state) {
                Some(state) if Progress::named(state) == Progress::Running => {
                    context.progress(&format!("waiting for Azure ({state})"));
                    context.stand_by();
                    backoff.pause().await;
                }
                _ => return Ok(document),
            }
        }
    }

    /// Waits for the operation that `reply` names, if it names one, and returns the last poll.
    async fn follow(&self, reply: &Reply, context: &dyn StepContext) -> Result<Option<Reply>> {
        // With any other status, `Location` is just the resource's own address.
        let location = reply.header("location").filter(|_| reply.status == StatusCode::ACCEPTED);
        let status_link = reply.header(STATUS_LINK);
        let Some(link) = status_link.or(location) else { return Ok(None) };
        context.progress(&match provisioning_state(&reply.body) {
            Some(state) => format!("waiting for Azure ({state})"),
            None => "waiting for Azure".to_owned(),
        });
        context.stand_by();
        let (mut url, mut wait, mut backoff) =
            (self.link(link)?, reply.retry_after(), Backoff::attentive());
        loop {
            backoff.pause_for(wait).await;
            let poll = patiently(context, || self.send(Method::GET, &url, None)).await?;
            wait = poll.retry_after();
            if status_link.is_some() {
                // Only `status` counts: AKS also sends an `error` with operations that go well.
                match poll.body["status"].as_str().map(Progress::named) {
                    Some(Progress::Succeeded) => return Ok(Some(poll)),
                    Some(Progress::Failed) => return Err(ArmError::refusal(&poll)),
                    Some(Progress::Running) | None => {}
                }
            } else if poll.status != StatusCode::ACCEPTED {
                return Ok(Some(poll));
            } else if let Some(next) = poll.header("location") {
                url = self.link(next)?;
            }
        }
    }
}
