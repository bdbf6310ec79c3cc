//! Getting tokens from Entra ID, and keeping them until they are nearly spent.

mod adapters;
mod assertion;
mod credential;

use std::collections::BTreeMap;
use std::error::Error;
use std::time::{Duration, SystemTime};

use azure_core::credentials::{AccessToken, Secret};
use hullform_model::Diagnostic;
use hullform_model::diagnostic::error_chain;
use hullform_model::host::Host;
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::Url;

use crate::settings::Settings;
use credential::Credential;

const SIGN_IN_LIMIT: Duration = Duration::from_secs(30);
const RENEWAL_MARGIN: Duration = Duration::from_secs(5 * 60);

pub(crate) struct Tokens {
    credential: Credential,
    /// By scope.
    cache: Mutex<BTreeMap<String, Cached>>,
}

/// A token is renewed when either clock says so: one stops in a suspend, and one can be set back.
struct Cached {
    token: Secret,
    since: (Instant, SystemTime),
    lifetime: Duration,
}

impl Tokens {
    pub(crate) fn new(
        settings: &Settings,
        authority: &Url,
        http: &reqwest::Client,
        host: &Host,
    ) -> Result<Self, Diagnostic> {
        let credential = Credential::new(settings, authority, http, host)?;
        Ok(Self { credential, cache: Mutex::default() })
    }

    pub(crate) async fn get(&self, scope: &str) -> Result<Secret, Diagnostic> {
        let mut cache = self.cache.lock().await;
        if let Some(cached) = cache.get(scope).filter(|cached| cached.is_fresh()) {
            return Ok(cached.token.clone());
        }
        let renewed = tokio::time::timeout(SIGN_IN_LIMIT, self.credential.sign_in(scope))
            .await
            .unwrap_or_else(|elapsed| Err(failure(&elapsed, "check the network and any proxy")));
        match (renewed, cache.get(scope)) {
            (Ok(fresh), _) => {
                let token = fresh.token.clone();
                cache.insert(scope.to_owned(), fresh.into());
                Ok(token)
            }
            (Err(_), Some(old)) if old.age() < old.lifetime => Ok(old.token.clone()),
            (Err(error), _) => Err(error),
        }
    }

    pub(crate) async fn forget(&self) {
        self.cache.lock().await.clear();
    }
}

impl From<AccessToken> for Cached {
    fn from(AccessToken { token, expires_on }: AccessToken) -> Self {
        let now = SystemTime::now();
        let lifetime = SystemTime::from(expires_on).duration_since(now).unwrap_or_default();
        Self { token, since: (Instant::now(), now), lifetime }
    }
}

impl Cached {
    fn age(&self) -> Duration {
        self.since.0.elapsed().max(self.since.1.elapsed().unwrap_or_default())
    }

    fn is_fresh(&self) -> bool {
        self.age() + RENEWAL_MARGIN.min(self.lifetime / 2) < self.lifetime
    }
}

/// The SDK's layers each repeat the one below, so only the innermost cause is shown.
fn failure(error: &(dyn Error + 'static), hint: &str) -> Diagnostic {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    let hint = hullform_net::advice(&error_chain(error)).unwrap_or(hint);
    Diagnostic::error("cannot sign in to Azure").detail(cause.to_string().trim()).hint(hint)
}
