//! Getting tokens from Entra ID, and keeping them until they are nearly spent.

mod adapters;

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use azure_core::cloud::CustomConfiguration;
use azure_core::credentials::{AccessToken, Secret, TokenCredential};
use azure_core::http::{ClientOptions, FixedRetryOptions, RetryOptions, Transport};
use azure_core::time::{self, OffsetDateTime};
use azure_identity::{
    AzureCliCredential, AzureCliCredentialOptions, ClientAssertionCredential,
    ClientAssertionCredentialOptions, ClientSecretCredential, ClientSecretCredentialOptions,
};
use hullform_model::Diagnostic;
use hullform_model::host::Host;
use tokio::sync::Mutex;
use url::Url;

use crate::settings::{Proof, Settings};
use adapters::{EntraTransport, HostExecutor, TokenFile};

const SIGN_IN_LIMIT: Duration = Duration::from_secs(30);
const RENEWAL_MARGIN: Duration = Duration::from_secs(5 * 60);
const WAYS_IN: &str = "run `az login`, or set ARM_TENANT_ID, ARM_CLIENT_ID and either \
                       ARM_CLIENT_SECRET or ARM_OIDC_TOKEN_FILE_PATH";

pub(crate) struct Tokens {
    credential: Arc<dyn TokenCredential>,
    authority: Url,
    host: Host,
    /// What to try if signing in fails.
    hint: &'static str,
    /// By scope. Without it, the CLI's credential would start a program for each request.
    cache: Mutex<BTreeMap<String, AccessToken>>,
}

impl Tokens {
    pub(crate) fn new(
        settings: &Settings,
        authority: &Url,
        http: &reqwest::Client,
        host: &Host,
    ) -> Result<Self, Diagnostic> {
        let tenant = || required(settings.tenant_id.as_deref(), "tenant_id");
        let client = || required(settings.client_id.as_deref(), "client_id");
        let client_options = client_options(authority, http);
        let (credential, hint) = match &settings.proof {
            Some(Proof::Secret(secret)) => {
                let options = Some(ClientSecretCredentialOptions { client_options });
                let secret = Secret::new(secret.clone());
                let made = ClientSecretCredential::new(&tenant()?, client()?, secret, options);
                (erase(made), "check the tenant ID, the client ID and the client secret")
            }
            Some(Proof::TokenFile(path)) => {
                let options = Some(ClientAssertionCredentialOptions { client_options });
                let file = TokenFile(path.clone());
                let made = ClientAssertionCredential::new(tenant()?, client()?, file, options);
                (erase(made), "check the token file, and the identity's federated credential")
            }
            Some(Proof::Cli) => {
                // The CLI refuses to be given both a tenant and a subscription.
                let tenant_id = settings.tenant_id.clone();
                let options = AzureCliCredentialOptions {
                    subscription: settings.subscription_id.clone().filter(|_| tenant_id.is_none()),
                    tenant_id,
                    executor: Some(Arc::new(HostExecutor(host.clone()))),
                };
                (erase(AzureCliCredential::new(Some(options))), WAYS_IN)
            }
            None => {
                return Err(Diagnostic::error("no Azure credential")
                    .detail("The ways of signing in that the provider may use are not set up.")
                    .hint(WAYS_IN));
            }
        };
        Ok(Self {
            credential: credential.map_err(|error| failure(&error, hint))?,
            authority: authority.clone(),
            host: host.clone(),
            hint,
            cache: Mutex::default(),
        })
    }

    pub(crate) async fn get(&self, scope: &str) -> Result<Secret, Diagnostic> {
        let mut cache = self.cache.lock().await;
        let needed_until = OffsetDateTime::now_utc() + RENEWAL_MARGIN;
        if let Some(cached) = cache.get(scope).filter(|token| token.expires_on > needed_until) {
            return Ok(cached.token.clone());
        }
        self.host.may_reach(&self.authority)?;
        let fresh = tokio::time::timeout(SIGN_IN_LIMIT, self.credential.get_token(&[scope], None))
            .await
            .map_err(|elapsed| failure(&elapsed, "check the network and any proxy"))?
            .map_err(|error| failure(&error, self.hint))?;
        let token = fresh.token.clone();
        cache.insert(scope.to_owned(), fresh);
        Ok(token)
    }
}

fn erase<C: TokenCredential + 'static>(
    made: azure_core::Result<Arc<C>>,
) -> azure_core::Result<Arc<dyn TokenCredential>> {
    Ok(made?)
}

fn required(setting: Option<&str>, name: &str) -> Result<String, Diagnostic> {
    setting.map(str::to_owned).ok_or_else(|| {
        Diagnostic::error("incomplete Azure credential")
            .detail(format!("A client secret or token file needs a `{name}` too."))
            .hint(format!("set ARM_{}, or `{name}` in the provider block", name.to_uppercase()))
    })
}

fn client_options(authority: &Url, http: &reqwest::Client) -> ClientOptions {
    let mut cloud = CustomConfiguration::default();
    cloud.authority_host = authority.to_string();
    ClientOptions {
        cloud: Some(Arc::new(cloud.into())),
        transport: Some(Transport::new(Arc::new(EntraTransport(http.clone())))),
        // The SDK's default takes over a minute to report an untrusted certificate.
        retry: RetryOptions::fixed(FixedRetryOptions {
            delay: time::Duration::milliseconds(400),
            max_retries: 5,
            max_total_elapsed: time::Duration::seconds(8),
        }),
        ..ClientOptions::default()
    }
}

/// The SDK's layers each repeat the one below, so only the innermost cause is shown.
fn failure(error: &(dyn Error + 'static), hint: &str) -> Diagnostic {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    Diagnostic::error("cannot sign in to Azure").detail(cause.to_string().trim()).hint(hint)
}
