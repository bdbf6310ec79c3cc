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
#[derive(PartialEq, Eq)]
pub(crate) enum Proof {
    Secret(String),
    TokenFile(PathBuf),
    Cli,
}

#[derive(Clone, Copy)]
pub(crate) struct Features {
    pub keep_groups_in_use: bool,
}

const KEEP_GROUPS: &str = "prevent_deletion_if_contains_resources";
const TEXTS: [&str; 8] = [
    "subscription_id",
    "tenant_id",
    "client_id",
    "client_secret",
    "oidc_token_file_path",
    "environment",
    "metadata_host",
    "resource_provider_registrations",
];
const SWITCHES: [&str; 3] = ["use_cli", "use_oidc", "use_aks_workload_identity"];

pub(crate) fn block() -> Block {
    let group = Block::new().attribute(KEEP_GROUPS, Attribute::defaulted(true));
    let features = Block::new().block("resource_group", NestedBlock::at_most_one(group));
    let texts = TEXTS.map(|name| (name, Type::String));
    let switches = SWITCHES.map(|name| (name, Type::Bool));
    let arguments = texts.into_iter().chain(switches);
    arguments
        .fold(Block::new(), |block, (name, ty)| block.attribute(name, Attribute::optional(ty)))
        .attribute("client_secret", Attribute::optional(Type::String).sensitive())
        .block("features", NestedBlock::at_most_one(features))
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
        if TEXTS.iter().chain(&SWITCHES).any(|name| config.get(name).is_unknown()) {
            return Ok(None);
        }
        let sources = Sources { config, host };
        let registrations = "resource_provider_registrations";
        if sources.text(registrations).is_some_and(|wanted| wanted != "none") {
            return Err(Diagnostic::error("unsupported setting")
                .detail(format!("`{registrations}` can only be \"none\"."))
                .hint("register a namespace once, with `az provider register --namespace NAME`")
                .argument(registrations));
        }
        let shared = |name, variable| sources.text(name).or(host.var(variable)).map(str::to_owned);
        Ok(Some(Self {
            cloud: sources.cloud()?,
            subscription_id: shared("subscription_id", "AZURE_SUBSCRIPTION_ID"),
            tenant_id: shared("tenant_id", "AZURE_TENANT_ID"),
            client_id: shared("client_id", "AZURE_CLIENT_ID"),
            proof: sources.proof(),
        }))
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
        let named = self.text("oidc_token_file_path").filter(|_| oidc != Some(false));
        let mounted = self.host.var("AZURE_FEDERATED_TOKEN_FILE");
        let file = named.or(mounted.filter(|_| workload != Some(false)));
        let file = file.map(|path| Proof::TokenFile(path.into()));
        if oidc == Some(true) || workload == Some(true) {
            return file;
        }
        let secret = self.text("client_secret").or(self.host.var("AZURE_CLIENT_SECRET"));
        let cli = (self.switch("use_cli") != Some(false)).then_some(Proof::Cli);
        secret.map(|secret| Proof::Secret(secret.to_owned())).or(file).or(cli)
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
        let environment = self.text("environment").unwrap_or("public");
        let (resource_manager, authority) = match environment.to_lowercase().as_str() {
            "public" => ("management.azure.com", "login.microsoftonline.com"),
            "usgovernment" => ("management.usgovcloudapi.net", "login.microsoftonline.us"),
            "china" => ("management.chinacloudapi.cn", "login.chinacloudapi.cn"),
            _ => {
                return Err(Diagnostic::error("unknown Azure environment")
                    .detail(format!("`{environment}` is not `public`, `usgovernment` or `china`."))
                    .argument("environment"));
            }
        };
        let (resource_manager, authority) = (https(resource_manager)?, https(authority)?);
        Ok(Cloud::Known(Endpoints { resource_manager, authority }))
    }
}

fn https(rest: &str) -> Result<Url, Diagnostic> {
    Url::parse(&format!("https://{rest}"))
        .map_err(|error| Diagnostic::error("invalid endpoint").caused_by(&error))
}
