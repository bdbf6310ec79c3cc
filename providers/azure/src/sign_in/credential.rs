//! Choosing and setting up one of azure_identity's credentials.

use std::sync::Arc;

use azure_core::cloud::CustomConfiguration;
use azure_core::credentials::{AccessToken, Secret, TokenCredential};
use azure_core::http::{ClientOptions, FixedRetryOptions, RetryOptions, Transport};
use azure_core::time;
use azure_identity::{
    AzureCliCredential, AzureCliCredentialOptions, ClientAssertionCredential,
    ClientAssertionCredentialOptions, ClientSecretCredential, ClientSecretCredentialOptions,
    ManagedIdentityCredential, ManagedIdentityCredentialOptions, UserAssignedId,
};
use hullform_model::Diagnostic;
use hullform_model::host::Host;
use url::Url;

use super::adapters::{EntraTransport, HostExecutor, IdentityTransport};
use super::assertion::Issuer;
use super::failure;
use crate::connection::direct_client;
use crate::settings::{Proof, Settings};

const WAYS_IN: &str = "run `az login`, or set ARM_TENANT_ID, ARM_CLIENT_ID and either \
                       ARM_CLIENT_SECRET or ARM_USE_OIDC";

type Made = azure_core::Result<Arc<dyn TokenCredential>>;

pub(super) struct Credential {
    /// Called for each token, so that the SDK's own cache never decides when one is renewed.
    make: Box<dyn Fn() -> Made + Send + Sync>,
    authority: Url,
    host: Host,
    /// What to try if signing in fails.
    hint: &'static str,
}

impl Credential {
    pub(super) fn new(
        settings: &Settings,
        authority: &Url,
        http: &reqwest::Client,
        host: &Host,
    ) -> Result<Self, Diagnostic> {
        let application = || -> Result<_, Diagnostic> {
            let tenant = required(settings.tenant_id.as_deref(), "tenant_id")?;
            Ok((
                tenant,
                required(settings.client_id.as_deref(), "client_id")?,
                entra_options(authority, http),
            ))
        };
        let (make, hint): (Box<dyn Fn() -> Made + Send + Sync>, _) = match settings.proof.clone() {
            Some(Proof::Secret(secret)) => {
                let (tenant, client, options) = application()?;
                let make = move || -> Made {
                    let options = ClientSecretCredentialOptions { client_options: options.clone() };
                    let secret = Secret::new(secret.clone());
                    Ok(ClientSecretCredential::new(&tenant, client.clone(), secret, Some(options))?)
                };
                (Box::new(make), "check the tenant ID, the client ID and the client secret")
            }
            Some(Proof::Federated(assertion)) => {
                let (tenant, client, options) = application()?;
                let issuer = Issuer { assertion, http: http.clone(), host: host.clone() };
                let make = move || -> Made {
                    let options =
                        ClientAssertionCredentialOptions { client_options: options.clone() };
                    Ok(ClientAssertionCredential::new(
                        tenant.clone(),
                        client.clone(),
                        issuer.clone(),
                        Some(options),
                    )?)
                };
                (Box::new(make), "check the OIDC token, and the identity's federated credential")
            }
            Some(Proof::ManagedIdentity(endpoint)) => {
                let options = ManagedIdentityCredentialOptions {
                    user_assigned_id: settings.client_id.clone().map(UserAssignedId::ClientId),
                    client_options: identity_options(endpoint.as_deref(), host)?,
                };
                let make =
                    move || -> Made { Ok(ManagedIdentityCredential::new(Some(options.clone()))?) };
                (Box::new(make), "check that this machine has the identity, and the client ID")
            }
            Some(Proof::Cli) => {
                // The CLI refuses to be given both a tenant and a subscription.
                let tenant_id = settings.tenant_id.clone();
                let options = AzureCliCredentialOptions {
                    subscription: settings.subscription_id.clone().filter(|_| tenant_id.is_none()),
                    tenant_id,
                    executor: Some(Arc::new(HostExecutor(host.clone()))),
                };
                let make = move || -> Made { Ok(AzureCliCredential::new(Some(options.clone()))?) };
                (Box::new(make), WAYS_IN)
            }
            Some(Proof::Unsupported(variable)) => {
                return Err(Diagnostic::error("unsupported Azure credential")
                    .detail(format!("Hullform cannot sign in with {variable}."))
                    .hint(format!("unset it, then {WAYS_IN}")));
            }
            None => {
                return Err(Diagnostic::error("no Azure credential")
                    .detail("The ways of signing in that the provider may use are not set up.")
                    .hint(format!(
                        "{WAYS_IN}; for OIDC, a GitHub job needs `id-token: write`, and an Azure \
                         Pipelines step needs SYSTEM_ACCESSTOKEN and a service connection"
                    )));
            }
        };
        Ok(Self { make, authority: authority.clone(), host: host.clone(), hint })
    }

    pub(super) async fn sign_in(&self, scope: &str) -> Result<AccessToken, Diagnostic> {
        self.host.may_reach(&self.authority)?;
        let credential = (self.make)().map_err(|error| failure(&error, self.hint))?;
        credential.get_token(&[scope], None).await.map_err(|error| failure(&error, self.hint))
    }
}

fn required(setting: Option<&str>, name: &str) -> Result<String, Diagnostic> {
    setting.map(str::to_owned).ok_or_else(|| {
        Diagnostic::error("incomplete Azure credential")
            .detail(format!("A client secret or an OIDC token needs a `{name}` too."))
            .hint(format!("set ARM_{}, or `{name}` in the provider block", name.to_uppercase()))
    })
}

fn entra_options(authority: &Url, http: &reqwest::Client) -> ClientOptions {
    let mut cloud = CustomConfiguration::default();
    cloud.authority_host = authority.to_string();
    ClientOptions {
        cloud: Some(Arc::new(cloud.into())),
        transport: Some(Transport::new(Arc::new(EntraTransport::new(http.clone())))),
        // The SDK's default takes over a minute to report an untrusted certificate.
        retry: RetryOptions::fixed(FixedRetryOptions {
            delay: time::Duration::milliseconds(400),
            max_retries: 5,
            max_total_elapsed: time::Duration::seconds(8),
        }),
        ..ClientOptions::default()
    }
}

fn identity_options(endpoint: Option<&str>, host: &Host) -> Result<ClientOptions, Diagnostic> {
    let endpoint = endpoint.map(Url::parse).transpose().map_err(|error| {
        Diagnostic::error("invalid endpoint").caused_by(&error).argument("msi_endpoint")
    })?;
    let http = EntraTransport::new(direct_client(host)?);
    let transport = IdentityTransport { http, endpoint, host: host.clone() };
    Ok(ClientOptions {
        transport: Some(Transport::new(Arc::new(transport))),
        ..ClientOptions::default()
    })
}
