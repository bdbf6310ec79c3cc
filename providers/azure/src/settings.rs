//! The provider block and the environment: which cloud to reach, and as whom.

use std::path::PathBuf;

use hullform_model::host::Host;
use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Type, Value};
use url::Url;

/// Endpoints and a credential that the program fixes, whatever the configuration says.
#[derive(Clone)]
pub struct Pinned {
    pub resource_manager: Url,
    pub authority: Url,
    pub subscription_id: String,
    pub tenant_id: String,
    pub client_id: String,
    pub client_secret: String,
}

/// What is missing here is no error until a connection is needed. No `Debug`: it holds a secret.
#[derive(PartialEq, Eq)]
pub(crate) struct Settings {
    pub cloud: Cloud,
    pub subscription_id: Option<String>,
    pub tenant_id: Option<String>,
    pub client_id: Option<String>,
    pub proof: Option<Proof>,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Cloud {
    Known(Endpoints),
    /// The URL of a document that names the endpoints.
    Described(Url),
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Endpoints {
    pub resource_manager: Url,
    pub authority: Url,
}

/// How the caller proves who it is.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Proof {
    Secret(String),
    Federated(Assertion),
    /// With an endpoint in place of the machine's own.
    ManagedIdentity(Option<String>),
    Cli,
    /// The variable asks for a way that we lack. To go on as the CLI's user would be a surprise.
    Unsupported(&'static str),
}

/// Where another issuer's token comes from.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Assertion {
    Given(String),
    File(PathBuf),
    /// From Azure Pipelines if there is a service connection, and else from GitHub Actions.
    Requested {
        url: String,
        token: String,
        service_connection: Option<String>,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub keep_groups_in_use: bool,
}

const KEEP_GROUPS: &str = "prevent_deletion_if_contains_resources";
/// Each with the domain of its storage, and the hosts of its Resource Manager and its sign-in.
const CLOUDS: [(&str, &str, &str, &str); 3] = [
    ("public", "core.windows.net", "management.azure.com", "login.microsoftonline.com"),
    (
        "usgovernment",
        "core.usgovcloudapi.net",
        "management.usgovcloudapi.net",
        "login.microsoftonline.us",
    ),
    ("china", "core.chinacloudapi.cn", "management.chinacloudapi.cn", "login.chinacloudapi.cn"),
];
const REGISTRATIONS: &str = "resource_provider_registrations";
const TEXTS: [&str; 10] = [
    "subscription_id",
    "tenant_id",
    "client_id",
    "oidc_token_file_path",
    "oidc_request_url",
    "ado_pipeline_service_connection_id",
    "oidc_azure_service_connection_id",
    "msi_endpoint",
    "environment",
    "metadata_host",
];
/// Those of [`TEXTS`] that say who signs in, or are new with each run of a pipeline.
const CALLER: [&str; 5] = [
    "client_id",
    "oidc_token_file_path",
    "oidc_request_url",
    "ado_pipeline_service_connection_id",
    "oidc_azure_service_connection_id",
];
const SECRETS: [&str; 3] = ["client_secret", "oidc_token", "oidc_request_token"];
const UNSUPPORTED: [&str; 4] = [
    "ARM_CLIENT_CERTIFICATE",
    "ARM_CLIENT_CERTIFICATE_PATH",
    "ARM_CLIENT_SECRET_FILE_PATH",
    "AZURE_CLIENT_CERTIFICATE_PATH",
];
/// The blocks of `features` that are about types that Hullform lacks.
const OTHER_FEATURES: [&str; 18] = [
    "api_management",
    "app_configuration",
    "application_insights",
    "cognitive_account",
    "databricks_workspace",
    "key_vault",
    "log_analytics_workspace",
    "machine_learning",
    "managed_disk",
    "netapp",
    "postgresql_flexible_server",
    "recovery_service",
    "recovery_services_vaults",
    "storage",
    "subscription",
    "template_deployment",
    "virtual_machine",
    "virtual_machine_scale_set",
];
const SWITCHES: [&str; 4] = ["use_cli", "use_oidc", "use_aks_workload_identity", "use_msi"];

/// The `azurerm` block.
pub(crate) fn block() -> Block {
    let group = Block::new().attribute(KEEP_GROUPS, Attribute::defaulted(true));
    let features = Block { ignored: OTHER_FEATURES.map(str::to_owned).into(), ..Block::new() };
    let features = features.block("resource_group", NestedBlock::at_most_one(group));
    let mut block = sign_in_block()
        .attribute(REGISTRATIONS, Attribute::optional(Type::String))
        .block("features", NestedBlock::at_most_one(features));
    let advice = format!("write `{REGISTRATIONS} = \"none\"`");
    block.renamed.insert("skip_provider_registration".to_owned(), advice);
    block.ignored.push("storage_use_azuread".to_owned());
    block
}

/// The arguments that `azurerm` and `azapi` share.
pub(crate) fn sign_in_block() -> Block {
    let text =
        |name| Attribute { signs_in: CALLER.contains(&name), ..Attribute::optional(Type::String) };
    let texts = TEXTS.map(|name| (name, text(name)));
    let secrets = SECRETS.map(|name| (name, Attribute::optional(Type::String).sensitive()));
    let switches = SWITCHES.map(|name| (name, Attribute::optional(Type::Bool)));
    let arguments = texts.into_iter().chain(secrets).chain(switches);
    arguments.fold(Block::new(), |block, (name, attribute)| block.attribute(name, attribute))
}

pub(crate) fn features(config: &Value) -> Features {
    let group = config.get("features").item(0).get("resource_group").item(0);
    Features { keep_groups_in_use: group.get(KEEP_GROUPS).as_bool() != Some(false) }
}

impl Pinned {
    pub(crate) fn settings(&self) -> Settings {
        Settings {
            cloud: Cloud::Known(Endpoints {
                resource_manager: self.resource_manager.clone(),
                authority: self.authority.clone(),
            }),
            subscription_id: Some(self.subscription_id.clone()),
            tenant_id: Some(self.tenant_id.clone()),
            client_id: Some(self.client_id.clone()),
            proof: Some(Proof::Secret(self.client_secret.clone())),
        }
    }
}

impl Settings {
    /// `None` while an argument is unknown: the environment must not stand in for it.
    pub(crate) fn resolve(config: &Value, host: &Host) -> Result<Option<Self>, Diagnostic> {
        if TEXTS.iter().chain(&SECRETS).chain(&SWITCHES).any(|name| config.get(name).is_unknown()) {
            return Ok(None);
        }
        let sources = Sources { config, host };
        if sources.text(REGISTRATIONS).is_some_and(|wanted| wanted != "none") {
            return Err(Diagnostic::error("unsupported setting")
                .detail(format!("`{REGISTRATIONS}` can only be \"none\"."))
                .hint("register a namespace with an `azurerm_resource_provider_registration`")
                .argument(REGISTRATIONS));
        }
        Self::of_identity(config, host).map(Some)
    }

    /// From the arguments of [`sign_in_block`], which must be known.
    pub(crate) fn of_identity(config: &Value, host: &Host) -> Result<Self, Diagnostic> {
        let sources = Sources { config, host };
        let shared = |name, variable| sources.text(name).or(host.var(variable)).map(str::to_owned);
        Ok(Self {
            cloud: sources.cloud()?,
            subscription_id: shared("subscription_id", "AZURE_SUBSCRIPTION_ID"),
            tenant_id: shared("tenant_id", "AZURE_TENANT_ID"),
            client_id: shared("client_id", "AZURE_CLIENT_ID"),
            proof: sources.proof(),
        })
    }
}

impl Cloud {
    pub(crate) fn storage_domain(&self) -> Option<&'static str> {
        let Self::Known(Endpoints { authority, .. }) = self else { return None };
        let found = CLOUDS.iter().find(|(.., host)| authority.host_str() == Some(host));
        found.map(|(_, domain, ..)| *domain)
    }
}

/// Each argument falls back on the `ARM_` variable of its name.
struct Sources<'a> {
    config: &'a Value,
    host: &'a Host,
}

impl Sources<'_> {
    fn text(&self, name: &str) -> Option<&str> {
        let written = self.config.get(name).as_str().filter(|text| !text.is_empty());
        written.or_else(|| self.host.var(&format!("ARM_{}", name.to_uppercase())))
    }

    fn switch(&self, name: &str) -> Option<bool> {
        let is_on = |text: &str| text == "1" || text.eq_ignore_ascii_case("true");
        self.config.get(name).as_bool().or_else(|| self.text(name).map(is_on))
    }

    fn proof(&self) -> Option<Proof> {
        let (oidc, workload) = (self.switch("use_oidc"), self.switch("use_aks_workload_identity"));
        let mounted =
            self.host.var("AZURE_FEDERATED_TOKEN_FILE").filter(|_| workload != Some(false));
        let mounted = mounted.map(|path| Assertion::File(path.into()));
        let named = (oidc != Some(false)).then(|| self.assertion(oidc == Some(true))).flatten();
        let federated = named.or(mounted).map(Proof::Federated);
        if oidc == Some(true) || workload == Some(true) {
            return federated;
        }
        if self.switch("use_msi") == Some(true) {
            return Some(Proof::ManagedIdentity(self.text("msi_endpoint").map(str::to_owned)));
        }
        let secret = self.text("client_secret").or(self.host.var("AZURE_CLIENT_SECRET"));
        let cli = (self.switch("use_cli") != Some(false)).then_some(Proof::Cli);
        let unsupported = UNSUPPORTED.into_iter().find(|name| self.host.var(name).is_some());
        let secret = secret.map(|secret| Proof::Secret(secret.to_owned()));
        secret.or(federated).or(unsupported.map(Proof::Unsupported)).or(cli)
    }

    /// A pipeline sets its own variables for every job, so they count only if OIDC is asked for.
    /// Its service comes before a given token, which cannot outlast a long apply.
    fn assertion(&self, is_asked_for: bool) -> Option<Assertion> {
        let setting = |name, variable| {
            let ambient = self.host.var(variable).filter(|_| is_asked_for);
            self.text(name).or(ambient).map(str::to_owned)
        };
        let service_connection = self.text("oidc_azure_service_connection_id").map(str::to_owned);
        let service_connection = service_connection.or_else(|| {
            setting("ado_pipeline_service_connection_id", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID")
        });
        let (url, token) = match service_connection {
            Some(_) => ("SYSTEM_OIDCREQUESTURI", "SYSTEM_ACCESSTOKEN"),
            None => ("ACTIONS_ID_TOKEN_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_TOKEN"),
        };
        let service = setting("oidc_request_url", url).zip(setting("oidc_request_token", token));
        let file = self.text("oidc_token_file_path").map(|path| Assertion::File(path.into()));
        file.or(service.map(|(url, token)| Assertion::Requested { url, token, service_connection }))
            .or(self.text("oidc_token").map(|token| Assertion::Given(token.to_owned())))
    }

    fn cloud(&self) -> Result<Cloud, Diagnostic> {
        if let Some(host) = self.text("metadata_host").or(self.host.var("ARM_METADATA_HOSTNAME")) {
            return match https(&format!("{host}/metadata/endpoints?api-version=2022-09-01")) {
                Ok(url) if !host.contains(['/', '?', '#', '@']) => Ok(Cloud::Described(url)),
                _ => Err(Diagnostic::error("invalid metadata host")
                    .detail("It must be a host name and perhaps a port, with no scheme or path.")
                    .argument("metadata_host")),
            };
        }
        let login = self.host.var("AZURE_AUTHORITY_HOST").unwrap_or_default();
        let implied = CLOUDS.iter().find(|(.., authority)| login.contains(authority));
        if implied.is_none() && !login.is_empty() && self.text("environment").is_none() {
            return Err(Diagnostic::error("unknown Azure environment")
                .detail("AZURE_AUTHORITY_HOST is not that of the public, US or Chinese cloud.")
                .hint("set `metadata_host`, or `environment`"));
        }
        let environment =
            self.text("environment").or(implied.map(|(name, ..)| *name)).unwrap_or("public");
        let found = CLOUDS.iter().find(|(name, ..)| name.eq_ignore_ascii_case(environment));
        let (.., resource_manager, authority) = found.ok_or_else(|| {
            Diagnostic::error("unknown Azure environment")
                .detail(format!("`{environment}` is not `public`, `usgovernment` or `china`."))
                .argument("environment")
        })?;
        let (resource_manager, authority) = (https(resource_manager)?, https(authority)?);
        Ok(Cloud::Known(Endpoints { resource_manager, authority }))
    }
}

fn https(rest: &str) -> Result<Url, Diagnostic> {
    Url::parse(&format!("https://{rest}"))
        .map_err(|error| Diagnostic::error("invalid endpoint").caused_by(&error))
}
