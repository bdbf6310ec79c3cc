//! Signing in on behalf of a state store, in all the ways that the provider can.

use hullform_model::host::Host;
use hullform_model::schema::Block;
use hullform_model::{Diagnostic, Value};
use tokio::sync::OnceCell;

use crate::connection::{direct_client, endpoints, http_client};
use crate::settings::{self, Pinned, Settings};
use crate::sign_in::Tokens;

/// Nothing is contacted until a token is asked for.
pub struct StorageSignIn {
    host: Host,
    settings: Settings,
    tokens: OnceCell<Tokens>,
}

impl StorageSignIn {
    /// The arguments that it shares with the provider's block.
    pub fn block() -> Block {
        settings::sign_in_block()
    }

    /// `pinned` wins over `config` and the environment.
    pub fn new(config: &Value, host: &Host, pinned: Option<&Pinned>) -> Result<Self, Diagnostic> {
        let settings = match pinned {
            Some(pinned) => pinned.settings(),
            None => Settings::of_identity(config, host)?,
        };
        Ok(Self { host: host.clone(), settings, tokens: OnceCell::new() })
    }

    /// What follows an account's name in the host of its blob service, if its cloud is a known one.
    pub fn blob_domain(config: &Value, host: &Host) -> Result<Option<String>, Diagnostic> {
        let cloud = Settings::of_identity(config, host)?.cloud;
        Ok(cloud.storage_domain().map(|domain| format!("blob.{domain}")))
    }

    /// A client for the blob service. Only one on this machine is reached without TLS or a proxy.
    pub fn http_client(&self, is_loopback: bool) -> Result<reqwest::Client, Diagnostic> {
        if is_loopback { direct_client(&self.host) } else { http_client(&self.host) }
    }

    pub async fn token(&self, scope: &str) -> Result<String, Diagnostic> {
        let sign_in = || async {
            let http = self.http_client(false)?;
            let authority = endpoints(&self.settings.cloud, &http, &self.host).await?.authority;
            Tokens::new(&self.settings, &authority, &http, &self.host)
        };
        Ok(self.tokens.get_or_try_init(sign_in).await?.get(scope).await?.secret().to_owned())
    }
}
