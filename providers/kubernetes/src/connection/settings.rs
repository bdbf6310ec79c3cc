//! The arguments that say which cluster to use, and the kubeconfig that they amount to.

use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hullform_model::host::Host;
use hullform_model::provider::Subject;
use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::value::Piece;
use hullform_model::{Diagnostic, Json, Mode, Type, Value};
use kube::config::{Kubeconfig, KubeconfigError};
use serde_json::json;

use super::context::choose;
use crate::prune;
use crate::text::digest;

/// The arguments that choose among the entries of a kubeconfig.
const CONTEXT: [&str; 3] = ["config_context", "config_context_cluster", "config_context_auth_info"];

/// Each way of naming a cluster: its argument, and the other arguments that go with it.
const FORMS: [(Form, &str, &[&str]); 5] = [
    (Form::Managed, "cluster_id", &[]),
    (Form::File, "config_path", &CONTEXT),
    (Form::File, "config_paths", &CONTEXT),
    (Form::Inline, "kubeconfig", &CONTEXT),
    (
        Form::Direct,
        "host",
        &[
            "cluster_ca_certificate",
            "client_certificate",
            "client_key",
            "token",
            "username",
            "password",
            "insecure",
            "tls_server_name",
            "proxy_url",
            "exec",
        ],
    ),
];

/// The body of `provider "kubernetes"`.
pub fn connection_block() -> Block {
    let text = || Attribute::optional(Type::String);
    Block::new()
        .attribute("cluster_id", text())
        .attribute("config_path", text())
        .attribute("config_paths", Attribute::optional(Type::list(Type::String)))
        .attribute("config_context", text())
        .attribute("config_context_cluster", text())
        .attribute("config_context_auth_info", text())
        .attribute("kubeconfig", text().sensitive())
        .attribute("host", text())
        .attribute("cluster_ca_certificate", text())
        .attribute("client_certificate", text().signs_in())
        .attribute("client_key", text().sensitive())
        .attribute("token", text().sensitive())
        .attribute("username", text().signs_in())
        .attribute("password", text().sensitive())
        .attribute("insecure", Attribute::optional(Type::Bool))
        .attribute("tls_server_name", text())
        .attribute("proxy_url", text())
        .block("exec", NestedBlock::single(exec_block()).assignable())
}

fn exec_block() -> Block {
    Block::new()
        .attribute("api_version", Attribute::required(Type::String))
        .attribute("command", Attribute::required(Type::String))
        .attribute("args", Attribute::optional(Type::list(Type::String)).signs_in())
        .attribute("env", Attribute::optional(Type::map(Type::String)).signs_in())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Managed,
    File,
    Inline,
    Direct,
}

/// A value of [`connection_block`] that names a cluster in exactly one way.
pub(super) struct Settings {
    pub(super) form: Form,
    /// The argument that names the cluster.
    pub(super) argument: &'static str,
    config: Value,
    managed_id: Option<String>,
}

impl Settings {
    /// `None` if no cluster is named.
    pub(super) fn parse(config: &Value) -> Result<Option<Self>, Diagnostic> {
        let is_written = |name: &str| !config.get(name).is_null();
        let Some(&(form, argument, companions)) = FORMS.iter().find(|form| is_written(form.1))
        else {
            return Ok(None);
        };
        let mut names = config.entries().into_iter().flatten().map(|(name, _)| name.as_str());
        match names.find(|name| is_written(name) && *name != argument && !companions.contains(name))
        {
            Some(stray) => Err(Diagnostic::error("conflicting connection arguments")
                .detail(format!("`{stray}` cannot be used with `{argument}`."))
                .argument(stray)),
            None => {
                let managed_id = managed_id(form, config.get(argument));
                Ok(Some(Self { form, argument, config: config.clone(), managed_id }))
            }
        }
    }

    fn naming(&self) -> &Value {
        self.config.get(self.argument)
    }

    pub(super) fn is_known(&self) -> bool {
        self.config.is_wholly_known()
    }

    /// The values that say which cluster is meant, and not just how to sign in to it.
    fn choosing(&self) -> [&Value; 3] {
        [
            self.naming(),
            self.config.get("config_context"),
            self.config.get("config_context_cluster"),
        ]
    }

    pub(super) fn is_address_known(&self) -> bool {
        self.choosing().into_iter().all(Value::is_wholly_known)
    }

    /// Credentials that were not fetched still say which cluster they are for.
    pub(super) fn is_cluster_unknown(&self) -> bool {
        self.managed_id.is_none() && !self.is_address_known()
    }

    /// Whether the cluster is unknown because a resource that names it is yet to be made. A data
    /// source that waits for apply mostly finds what it found before.
    pub(super) fn is_cluster_new(&self) -> bool {
        let is_from_resource = |piece: &Piece| matches!(piece, Piece::Hole(Some(origin)) if origin.address.mode() == Mode::Managed);
        let awaits_resource = |value: &Value| {
            value.as_unknown().is_some_and(|unknown| unknown.pieces().iter().any(is_from_resource))
        };
        self.is_cluster_unknown() && self.choosing().iter().any(|value| value.any(&awaits_resource))
    }

    pub(super) fn managed_id(&self) -> Option<String> {
        self.managed_id.clone()
    }

    /// The cluster, as links name it.
    pub(super) fn subject(&self) -> Option<Subject> {
        if let Some(id) = self.managed_id() {
            return Some(Subject::Named(id));
        }
        match self.form {
            // A subject may be shown and stored, and a kubeconfig is a secret.
            Form::File | Form::Inline if self.naming().is_wholly_known() => {
                Some(Subject::Named(digest(&self.choosing().map(Value::to_json).into())))
            }
            _ => Subject::of(self.naming()),
        }
    }

    /// The kubeconfig of any form but [`Form::Managed`]. Unknown credentials are left out.
    pub(super) fn kubeconfig(&self, host: &Host) -> Result<Kubeconfig, Diagnostic> {
        let name = self.naming().as_str().unwrap_or_default();
        let mut kubeconfig = match self.form {
            Form::File => {
                let paths = self.naming().items().unwrap_or(std::slice::from_ref(self.naming()));
                // Of two files with one entry, the first wins.
                paths
                    .iter()
                    .filter_map(Value::as_str)
                    .try_fold(Kubeconfig::default(), |all, path| {
                        all.merge(read_kubeconfig(path, host)?).map_err(unusable)
                    })
            }
            Form::Direct => parse_kubeconfig(&self.direct(name).to_string()),
            Form::Inline | Form::Managed => parse_kubeconfig(name),
        }?;
        let [context, cluster, user] = CONTEXT.map(|name| self.config.get(name).as_str());
        choose(&mut kubeconfig, context, cluster, user)?;
        Ok(kubeconfig)
    }

    fn direct(&self, host: &str) -> Json {
        let get = |name: &str| self.config.get(name).as_str().filter(|text| !text.is_empty());
        let encoded = |name: &str| get(name).map(|pem| BASE64_STANDARD.encode(pem));
        let without_nulls = |json: Json| prune(&Value::from_json(&json)).to_json();
        let exec = self.config.get("exec");
        let variable = |(name, value): (&String, &Value)| {
            Some(json!({"name": name, "value": value.as_str()?}))
        };
        let env = exec.get("env").entries().map(|env| env.iter().filter_map(variable));
        let args = exec.get("args").items().map(|args| args.iter().filter_map(Value::as_str));
        let cluster = without_nulls(json!({
            "server": if host.contains("://") { host.to_owned() } else { format!("https://{host}") },
            "certificate-authority-data": encoded("cluster_ca_certificate"),
            "insecure-skip-tls-verify": self.config.get("insecure").as_bool(),
            "tls-server-name": get("tls_server_name"),
            "proxy-url": get("proxy_url"),
        }));
        // AKS yields a user name and a password beside its certificate, and the password is a token.
        let basic = |name: &str| get(name).filter(|_| get("client_certificate").is_none());
        let user = without_nulls(json!({
            "client-certificate-data": encoded("client_certificate"),
            "client-key-data": encoded("client_key"),
            "token": get("token"),
            "username": basic("username"),
            "password": basic("password"),
            "exec": {
                "apiVersion": exec.get("api_version").as_str(),
                "command": exec.get("command").as_str(),
                "args": args.map(Iterator::collect::<Vec<_>>),
                "env": env.map(Iterator::collect::<Vec<_>>),
            },
        }));
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "main",
            "contexts": [{"name": "main", "context": {"cluster": "main", "user": "main"}}],
            "clusters": [{"name": "main", "cluster": cluster}],
            "users": [{"name": "main", "user": if user.is_null() { json!({}) } else { user }}],
        })
    }
}

/// The managed or [guest](super::guest) cluster that is meant: by its ID, or by a host or
/// kubeconfig that was read from it.
fn managed_id(form: Form, naming: &Value) -> Option<String> {
    // What was fetched from something with no identity, such as most Secrets, has an empty mark.
    let source = naming.marks().transient.as_deref().filter(|source| !source.is_empty()).cloned();
    let has_several = |text| parse_kubeconfig(text).is_ok_and(|config| config.clusters.len() > 1);
    match form {
        Form::Managed => naming.as_str().map(str::to_lowercase),
        Form::Direct => source,
        Form::Inline => source.filter(|_| !naming.as_str().is_some_and(has_several)),
        Form::File => None,
    }
}

pub(super) fn parse_kubeconfig(text: &str) -> Result<Kubeconfig, Diagnostic> {
    Kubeconfig::from_yaml(text).map_err(unusable)
}

fn read_kubeconfig(path: &str, host: &Host) -> Result<Kubeconfig, Diagnostic> {
    let path = match (path.strip_prefix("~/"), host.var("HOME").or(host.var("USERPROFILE"))) {
        (Some(rest), Some(home)) => PathBuf::from(home).join(rest),
        _ => PathBuf::from(path),
    };
    // The files that it refers to must be found from a copy in another folder too.
    Kubeconfig::read_from(std::path::absolute(&path).unwrap_or(path)).map_err(unusable)
}

pub(super) fn unusable(error: KubeconfigError) -> Diagnostic {
    let diagnostic = Diagnostic::error("unusable kubeconfig");
    match error {
        // The parser quotes the lines around the mistake, keys and tokens among them.
        KubeconfigError::Parse(_) => diagnostic.detail("It is not the YAML of a kubeconfig."),
        _ => diagnostic.caused_by(&error),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use hullform_model::Marks;

    use super::*;

    fn parse(written: &[(&str, Value)]) -> Result<Option<Settings>, Diagnostic> {
        let write = |config: Value, (name, value): &(&str, Value)| config.with(name, value.clone());
        Settings::parse(&written.iter().fold(connection_block().empty(), write))
    }

    #[test]
    fn an_argument_that_would_be_ignored_is_refused() {
        let error = parse(&[("cluster_id", "/a".into()), ("token", "t".into())]).err().unwrap();
        assert_eq!(error.detail, "`token` cannot be used with `cluster_id`.");
    }

    #[test]
    fn a_host_read_from_a_cluster_names_it_as_its_id_does() {
        let marks = Marks { transient: Some(Arc::new("/clusters/a".into())), ..Marks::SENSITIVE };
        let by_host = parse(&[("host", Value::from("https://a").marked(&marks))]);
        let by_id = parse(&[("cluster_id", "/Clusters/A".into())]);
        for settings in [by_host, by_id] {
            assert_eq!(settings.unwrap().unwrap().managed_id().unwrap(), "/clusters/a");
        }
    }

    #[test]
    fn a_broken_kubeconfig_is_not_quoted() {
        let error = parse_kubeconfig("users: [{token: hunter2").unwrap_err();
        assert!(!format!("{error:?}").contains("hunter2"));
    }
}
