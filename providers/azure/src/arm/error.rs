//! What Azure refused, in a form that callers can tell apart.

use hullform_model::diagnostic::error_chain;
use hullform_model::{Diagnostic, Json};
use url::Url;

use super::Reply;
use crate::document::items;

pub(crate) type Result<T, E = ArmError> = std::result::Result<T, E>;

pub(crate) enum ArmError {
    Refused(Refusal),
    Unanswered(Diagnostic),
    /// Somebody else made the resource that we were about to.
    Taken(Diagnostic),
    Other(Diagnostic),
}

/// An error reply, or the status of an operation that failed.
pub(crate) struct Refusal {
    status: u16,
    code: String,
    message: String,
    correlation_id: Option<String>,
    /// An earlier try of the same request may have taken effect.
    after_doubt: bool,
}

/// Codes that mean "somebody else got there first": read again, and retry.
const CONFLICTS: [&str; 8] = [
    "AKSOperationPreempted",
    "AnotherOperationInProgress",
    "CanceledAndSupersededDueToAnotherOperation",
    "ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity",
    "EtagMismatch",
    "OriginalEtagNotExpect",
    "ReferencedResourceNotProvisioned",
    "RetryableError",
];

impl ArmError {
    pub(super) fn refusal(reply: &Reply) -> Self {
        // AKS leaves out the `error` wrapper.
        let error = reply.body.get("error").filter(|error| error.is_object());
        let error = error.unwrap_or(&reply.body);
        let code = error["code"].as_str().or(reply.body["status"].as_str());
        let id = reply.header("x-ms-correlation-request-id").or(reply.header("x-ms-request-id"));
        Self::Refused(Refusal {
            status: reply.status.as_u16(),
            code: code.unwrap_or_default().to_owned(),
            message: messages(error).join(" "),
            correlation_id: id.map(str::to_owned),
            after_doubt: false,
        })
    }

    pub(super) fn after_doubt(self, after_doubt: bool) -> Self {
        match self {
            Self::Refused(refusal) => Self::Refused(Refusal { after_doubt, ..refusal }),
            other => other,
        }
    }

    pub(super) fn unreachable(url: &Url, error: reqwest::Error) -> Self {
        let (origin, cause) =
            (url.origin().ascii_serialization(), error_chain(&error.without_url()));
        let mut problem =
            Diagnostic::error("cannot reach Azure").detail(format!("{origin}: {cause}"));
        problem.hint = hullform_net::advice(&cause).map(str::to_owned);
        Self::Unanswered(problem)
    }

    pub(crate) fn garbled(detail: &str) -> Self {
        Diagnostic::error("unexpected reply from Azure").detail(detail).into()
    }

    pub(crate) fn has_code(&self, code: &str) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.code.eq_ignore_ascii_case(code))
    }

    pub(crate) fn has_status(&self, status: u16) -> bool {
        matches!(self, Self::Refused(refusal) if refusal.status == status)
    }

    /// Whether the subscription's own limit was hit, as opposed to one of a single service.
    pub(super) fn is_subscription_throttled(&self) -> bool {
        self.has_code("SubscriptionRequestsThrottled") || self.has_code("TenantRequestsThrottled")
    }

    /// Whether the request was turned down, as opposed to lost or only partly carried out.
    pub(crate) fn is_rejection(&self) -> bool {
        matches!(self, Self::Refused(Refusal { status: 400..500, .. }))
    }

    /// Whether it is certain that no try of the request changed anything.
    pub(crate) fn had_no_effect(&self) -> bool {
        matches!(self, Self::Refused(Refusal { status: 400..500, after_doubt: false, .. }))
    }

    pub(super) fn is_outage(&self) -> bool {
        matches!(
            self,
            Self::Unanswered(_) | Self::Refused(Refusal { status: 408 | 429 | 500.., .. })
        )
    }

    /// A bare 404 may be a proxy's, and a subscription that we cannot see may still exist.
    pub(super) fn is_gone(&self) -> bool {
        let Self::Refused(Refusal { status: 404, code, .. }) = self else { return false };
        let code = code.to_lowercase();
        (code.ends_with("notfound") || code.ends_with("doesnotexist"))
            && !code.contains("subscription")
    }

    pub(crate) fn is_conflict(&self) -> bool {
        let Self::Refused(refusal) = self else { return false };
        // The same code also reports a lack of quota, which is final.
        let is_busy = self.has_code("OperationNotAllowed")
            && refusal.message.to_lowercase().replace('-', " ").contains("in progress");
        is_busy || refusal.status == 412 || CONFLICTS.iter().any(|code| self.has_code(code))
    }
}

fn messages(error: &Json) -> Vec<&str> {
    let details = items(&error["details"]).flat_map(messages);
    error["message"].as_str().into_iter().chain(details).collect()
}

impl From<Diagnostic> for ArmError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Other(diagnostic)
    }
}

impl From<ArmError> for Diagnostic {
    fn from(error: ArmError) -> Self {
        let Refusal { status, code, message, correlation_id, .. } = match error {
            ArmError::Refused(refusal) => refusal,
            ArmError::Unanswered(other) | ArmError::Taken(other) | ArmError::Other(other) => {
                return other;
            }
        };
        let summary =
            if status < 300 { "operation failed in Azure" } else { "request refused by Azure" };
        let facts = [
            Some(code.clone()).filter(|code| !code.is_empty()),
            (status >= 300).then(|| format!("HTTP {status}")),
            correlation_id.map(|id| format!("correlation ID {id}")),
        ];
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let mut diagnostic = Self::error(summary).detail(format!("{message} ({facts})").trim());
        diagnostic.hint = hint(&code).map(str::to_owned);
        diagnostic
    }
}

fn hint(code: &str) -> Option<&'static str> {
    Some(match code {
        "AuthorizationFailed" => "give the caller a role that allows this; new roles take minutes",
        "MissingSubscriptionRegistration" => {
            "add an `azurerm_resource_provider_registration`, or run `az provider register --namespace NAME`"
        }
        "PrincipalNotFound" => "`principal_id` takes an object ID, not a client ID",
        "SubscriptionNotFound" => "check the subscription ID, and that the caller has a role in it",
        _ => return None,
    })
}
