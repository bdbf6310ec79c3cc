//! How a request to the API server fails.

use hullform_model::Diagnostic;
use hullform_model::diagnostic::error_chain;
use kube::client::AuthError;
use kube::core::Status;
use kube::core::response::StatusCause;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the cluster does not serve {kind} in {api_version}")]
    NotServed { api_version: String, kind: String },
    #[error("{}", .0.message)]
    Refused(Box<Status>),
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Credentials(String),
    #[error("{0:?} cannot be a name in Kubernetes")]
    BadName(String),
}

impl ApiError {
    pub fn has_code(&self, code: u16) -> bool {
        matches!(self, Self::Refused(status) if status.code == code)
    }

    /// Whether the same request may well succeed in a moment.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable(_) => true,
            // A misspelt field is a 500 too, so the code alone says nothing.
            Self::Refused(status) if status.code == 500 => {
                ["failed calling webhook", "conversion webhook", "etcdserver:"]
                    .iter()
                    .any(|sign| status.message.contains(sign))
            }
            Self::Refused(status) => matches!(status.code, 429 | 502..=504),
            _ => false,
        }
    }

    pub(crate) fn is_missing_namespace(&self) -> bool {
        let Self::Refused(status) = self else { return false };
        status.code == 404 && status.details.as_ref().is_some_and(|d| d.kind == "namespaces")
    }

    /// What the server has against each field.
    pub(crate) fn causes(&self) -> &[StatusCause] {
        let Self::Refused(status) = self else { return &[] };
        status.details.as_ref().map_or(&[], |details| &details.causes)
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        // kube's own messages quote the plugin's standard output, which is where the token is.
        match error {
            kube::Error::Api(mut status) => {
                status.message =
                    status.message.lines().map(readable).collect::<Vec<_>>().join("\n");
                Self::Refused(status)
            }
            kube::Error::Auth(AuthError::AuthExecRun { cmd, out }) => {
                let said = String::from_utf8_lossy(&out.stderr);
                Self::Credentials(format!("`{cmd}` failed ({}): {}", out.status, said.trim()))
            }
            kube::Error::Auth(AuthError::AuthExecParse(_)) => {
                Self::Credentials("the exec plugin did not print an ExecCredential".to_owned())
            }
            kube::Error::Auth(_) | kube::Error::RustlsTls(_) => {
                Self::Credentials(error_chain(&error))
            }
            _ => Self::Unreachable(error_chain(&error)),
        }
    }
}

/// The server dumps a value of the wrong type in Go's syntax. Its type says enough.
fn readable(line: &str) -> String {
    let Some((expectation, dump)) = line.split_once(", got &") else { return line.to_owned() };
    let value = dump.split_once('{').map_or(dump, |(_, value)| value);
    let value = value.strip_prefix("Value:").unwrap_or(value).trim_end_matches('}');
    let found = match value {
        "true" | "false" => "a bool",
        _ if value.parse::<f64>().is_ok() => "a number",
        _ if value.starts_with("map[") => "a map",
        _ if value.starts_with('[') => "a list",
        _ => "a string",
    };
    format!("{expectation}, got {found}")
}

impl From<ApiError> for Diagnostic {
    fn from(error: ApiError) -> Self {
        let summary = match &error {
            ApiError::NotServed { .. } => "unknown kind",
            ApiError::Refused(_) => "the API server refused the request",
            ApiError::Unreachable(_) => "cannot reach the cluster",
            ApiError::Credentials(_) => "unusable cluster credentials",
            ApiError::BadName(_) => "invalid name",
        };
        Self::error(summary).detail(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_webhook_is_retried_and_a_bad_object_is_not() {
        let transient = |code, message| {
            ApiError::Refused(Status::failure(message, "").with_code(code).boxed()).is_transient()
        };
        assert!(transient(500, "Internal error occurred: failed calling webhook \"a.b\""));
        assert!(!transient(500, ".spec.replica: field not declared in schema"));
        assert!(!transient(400, "admission webhook \"a.b\" denied the request"));
    }
}
