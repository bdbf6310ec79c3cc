//! Which blob, and by what right.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::Diagnostic;
use url::Url;

/// Follows the key in the names of the blobs of its history.
pub(super) const HISTORY: &str = ".history/";
/// Azure's limit, less the room that those names need.
const LONGEST_KEY: usize = 900;

/// It holds no secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlobAddress {
    endpoint: Url,
    container: String,
    key: String,
}

pub enum BlobAccess {
    /// A shared access signature: the query of a URL.
    Signature(String),
    Entra(Arc<dyn TokenSource>),
}

#[async_trait]
pub trait TokenSource: Send + Sync {
    /// Asked before every request, so it should keep its tokens.
    async fn token(&self, scope: &str) -> Result<String, Diagnostic>;
}

impl BlobAddress {
    /// An error names the backend's argument that is at fault, and does not quote it.
    pub fn new(endpoint: &str, container: &str, key: &str) -> Result<Self, Diagnostic> {
        let invalid = |name: &str, rule: &str| {
            Err(Diagnostic::error(format!("invalid `{name}`")).detail(rule).argument(name))
        };
        let is_bare = |url: &Url| {
            url.has_host() && !url.authority().contains('@') && !endpoint.contains(['?', '#'])
        };
        let Some(endpoint) = Url::parse(endpoint.trim_end_matches('/')).ok().filter(is_bare) else {
            return invalid("blob_endpoint", "It must be a URL with no user, query or signature.");
        };
        let address = Self { endpoint, container: container.to_owned(), key: key.to_owned() };
        let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if !matches!(
            (address.endpoint.scheme(), address.is_loopback()),
            ("https", _) | ("http", true)
        ) {
            invalid("blob_endpoint", "It must use https, unless it is on this machine.")
        } else if !(3..=63).contains(&container.len()) || !container.chars().all(is_name) {
            invalid("container_name", "It must be 3 to 63 lower-case letters, digits and hyphens.")
        } else if key.split('/').any(|part| part.is_empty() || part.ends_with('.'))
            || key.contains(|c: char| c.is_control() || c == '\\')
            || key.len() > LONGEST_KEY
        {
            let rule = format!(
                "It must be a path of up to {LONGEST_KEY} bytes, with no backslash, and no part \
                 that is empty or ends in a dot."
            );
            invalid("key", &rule)
        } else if key.contains(HISTORY) {
            invalid("key", "It is in the history of another state.")
        } else {
            Ok(address)
        }
    }

    /// The account's blob service.
    pub fn endpoint(&self) -> &Url {
        &self.endpoint
    }

    pub fn container(&self) -> &str {
        &self.container
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn is_loopback(&self) -> bool {
        hullform_net::is_loopback(&self.endpoint)
    }
}

impl fmt::Display for BlobAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { endpoint, container, key } = self;
        write!(f, "{}/{container}/{key}", endpoint.as_str().trim_end_matches('/'))
    }
}
