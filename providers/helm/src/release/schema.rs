//! The arguments of `helm_release`.

use std::time::Duration;

use hullform_kubernetes::text::is_dns_label;
use hullform_kubernetes::written_timeout;
use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Type, Value};

use crate::chart::{Access, Registry, Source};
use crate::values::{Values, as_set};

const LONGEST_NAME: usize = 53;
const OPERATIONS: [&str; 4] = ["create", "read", "update", "delete"];

/// They have no default, so that a plan shows only those that are written.
const RARE_SWITCHES: [&str; 12] = [
    "dependency_update",
    "devel",
    "disable_crd_hooks",
    "force_update",
    "lint",
    "pass_credentials",
    "recreate_pods",
    "replace",
    "reset_values",
    "reuse_values",
    "upgrade_install",
    "verify",
];

pub(crate) fn block() -> Block {
    let text = || Attribute::optional(Type::String);
    let set = |value| {
        Block::new().attribute("name", Attribute::required(Type::String)).attribute("value", value)
    };
    let blocks = |block| NestedBlock::list(block).assignable();
    let secret = Attribute::required(Type::String).sensitive();
    let post_renderer = Block::new()
        .attribute("binary_path", Attribute::required(Type::String))
        .attribute("args", Attribute::optional(Type::list(Type::String)));
    let timeouts =
        OPERATIONS.iter().fold(Block::new(), |block, name| block.attribute(name, text()));
    let mut block = Block::new();
    for name in RARE_SWITCHES {
        block = block.attribute(name, Attribute::optional(Type::Bool));
    }
    for name in ["username", "ca_file", "cert_file", "key_file"] {
        block = block.attribute(&format!("repository_{name}"), text());
    }
    for name in ["set_wo", "set_wo_revision"] {
        block.renamed.insert(name.to_owned(), "use `set_sensitive`".to_owned());
    }
    block
        .attribute("repository_password", text().sensitive())
        .attribute("keyring", text().assuming("/.gnupg/pubring.gpg"))
        .attribute("render_subchart_notes", Attribute::optional(Type::Bool).assuming(true))
        .attribute("helm_major_version", Attribute::optional(Type::Number))
        .attribute("own_crds", Attribute::optional(Type::set(Type::String)))
        .block("postrender", NestedBlock::single(post_renderer).assignable())
        .block("timeouts", NestedBlock::single(timeouts).assignable())
        .attribute("name", Attribute::required(Type::String))
        .attribute("namespace", Attribute::defaulted("default"))
        .attribute("create_namespace", Attribute::defaulted(false))
        .attribute("repository", text())
        .attribute("chart", Attribute::required(Type::String))
        .attribute("version", Attribute::optional_computed(Type::String))
        .attribute("values", Attribute::optional(Type::Dynamic))
        .block("set", blocks(set(text()).attribute("type", text())))
        .block("set_list", blocks(set(Attribute::required(Type::list(Type::String)))))
        .block("set_sensitive", blocks(set(secret).attribute("type", text())))
        .attribute("wait", Attribute::defaulted(true))
        .attribute("wait_for_jobs", Attribute::defaulted(false))
        .attribute("timeout", Attribute::defaulted(300_i64))
        .attribute("atomic", Attribute::defaulted(false))
        .attribute("cleanup_on_fail", Attribute::defaulted(false))
        .attribute("skip_crds", Attribute::defaulted(false))
        .attribute("take_ownership", Attribute::defaulted(false))
        .attribute("disable_webhooks", Attribute::defaulted(false))
        .attribute("disable_openapi_validation", Attribute::defaulted(false))
        .attribute("max_history", Attribute::defaulted(0_i64))
        .attribute("description", text())
        .attribute("id", Attribute::computed(Type::String))
        .attribute("status", Attribute::computed(Type::String))
        .attribute("metadata", Attribute::computed(metadata_type()))
}

pub(super) fn metadata_type() -> Type {
    let texts =
        ["name", "namespace", "chart", "version", "app_version"].map(|name| (name, Type::String));
    Type::object(texts.into_iter().chain([("revision", Type::Number)]))
}

pub(crate) fn validate(config: &Value) -> Diagnostics {
    let mut problems = Diagnostics::new();
    let mut demand = |argument: &str, rule: &str, holds: &dyn Fn(&Value) -> bool| {
        let value = config.get(argument);
        if !value.is_null() && !value.is_unknown() && !holds(value) {
            let detail = format!("`{argument}` must be {rule}.");
            problems.push(Diagnostic::error("invalid value").detail(detail).argument(argument));
        }
    };
    let is_count = |value: &Value, least| {
        value.as_i64().is_some_and(|n| (least..=i32::MAX.into()).contains(&n))
    };
    demand("name", "at most 53 lower-case letters, digits, and inner hyphens and dots", &|name| {
        name.as_str().is_some_and(is_release_name)
    });
    demand("namespace", "at most 63 lower-case letters, digits and inner hyphens", &|name| {
        name.as_str().is_some_and(is_dns_label)
    });
    demand("chart", "a name, a path or a URL", &|chart| chart.as_str() != Some(""));
    demand("timeout", "a positive whole number of seconds", &|value| is_count(value, 1));
    demand("max_history", "a whole number, or 0 for no limit", &|value| is_count(value, 0));
    demand("helm_major_version", "3 or 4", &|major| matches!(major.as_i64(), Some(3 | 4)));
    demand("disable_crd_hooks", "false: only Helm 2 had such hooks. See `skip_crds`", &|on| {
        on.as_bool() == Some(false)
    });
    for operation in OPERATIONS {
        problems.keep(written_timeout(config, operation));
    }
    problems.extend(on_the_command_line(config));
    problems.keep(Release(config).source());
    problems.keep(Values::of(config));
    problems
}

/// The sensitive values that helm could take only as arguments, which anyone on the machine can read.
fn on_the_command_line(config: &Value) -> impl Iterator<Item = Diagnostic> {
    let is_pulled = matches!(Release(config).source(), Ok(Some(Source::Oci(_))));
    let address = ["repository", "chart", "version"].into_iter().filter(move |_| is_pulled);
    // A name is often sensitive only for having passed through something that is.
    let names = ["name", "namespace"].into_iter().chain(address);
    let names = names.map(|name| (name, Diagnostic::warning as fn(String) -> Diagnostic));
    let texts = ["description", "postrender"]
        .map(|name| (name, Diagnostic::error as fn(String) -> Diagnostic));
    let is_secret = |name| config.get(name).has_sensitive() && !config.get(name).is_null();
    names.chain(texts).filter(move |(name, _)| is_secret(name)).map(|(name, severity)| {
        severity(format!("`{name}` is sensitive, and goes on helm's command line"))
            .detail("Every user of the machine can read that.")
            .hint("keep the secret out of it, or use nonsensitive() if it is none")
            .argument(name)
    })
}

pub(super) fn is_release_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME && name.split('.').all(is_dns_label)
}

/// A value of [`block`], any part of which may be unknown.
#[derive(Clone, Copy)]
pub(super) struct Release<'a>(pub(super) &'a Value);

impl<'a> Release<'a> {
    pub(super) fn text(self, argument: &str) -> Option<&'a str> {
        self.0.get(argument).as_str().filter(|text| !text.is_empty())
    }

    pub(super) fn is_on(self, argument: &str) -> bool {
        self.0.get(argument).as_bool() == Some(true)
    }

    pub(super) fn name(self) -> &'a str {
        self.text("name").unwrap_or_default()
    }

    pub(super) fn namespace(self) -> &'a str {
        self.text("namespace").unwrap_or_default()
    }

    /// `namespace/name`, which is also what `import` takes.
    pub(super) fn qualified_name(self) -> Option<String> {
        Some(format!("{}/{}", self.text("namespace")?, self.text("name")?))
    }

    pub(super) fn identity(self, host: &str) -> Option<String> {
        Some(format!("{host}#helm/{}", self.qualified_name()?))
    }

    /// What helm allows for each hook and for its wait.
    pub(super) fn timeout(self) -> Duration {
        Duration::from_secs(self.0.get("timeout").as_i64().unwrap_or_default().unsigned_abs())
    }

    /// When to give up a whole operation. helm's own timeout applies afresh to each hook, to the
    /// wait and to a rollback.
    pub(super) fn limit(self, operation: &str) -> Duration {
        let written = written_timeout(self.0, operation).ok().flatten();
        written.unwrap_or(self.timeout().saturating_mul(6) + Duration::from_secs(5 * 60))
    }

    pub(super) fn waits(self) -> bool {
        self.is_on("wait") || self.is_on("atomic")
    }

    pub(super) fn reuses_values(self) -> bool {
        self.is_on("reuse_values") && !self.is_on("reset_values")
    }

    pub(super) fn has_post_renderer(self) -> bool {
        !self.0.get("postrender").is_null()
    }

    pub(super) fn demanded_major(self) -> Option<u64> {
        self.0.get("helm_major_version").as_i64().map(i64::unsigned_abs)
    }

    pub(super) fn claims_crd(self, name: &str) -> bool {
        self.0.get("own_crds").children().any(|claimed| claimed.as_str() == Some(name))
    }

    pub(super) fn access(self, registries: &'a [Registry]) -> Access<'a> {
        Access {
            username: self.text("repository_username"),
            password: self.text("repository_password"),
            ca_file: self.text("repository_ca_file"),
            cert_file: self.text("repository_cert_file"),
            key_file: self.text("repository_key_file"),
            pass_credentials: self.is_on("pass_credentials"),
            devel: self.is_on("devel"),
            dependency_update: self.is_on("dependency_update"),
            keyring: self.is_on("verify").then(|| self.text("keyring").unwrap_or_default()),
            registries,
        }
    }

    /// `None` while it is unknown.
    pub(super) fn source(self) -> Result<Option<Source>, Diagnostic> {
        let chart = self.text("chart").filter(|_| !self.0.get("repository").is_unknown());
        chart.map(|chart| Source::parse(self.text("repository"), chart)).transpose()
    }

    /// What must not be repeated from helm's output.
    pub(super) fn secrets(self) -> Vec<String> {
        let mut secrets = block().mark_sensitive(self.0.clone()).secrets();
        // Templates get one value at a time, and never a whole document or list.
        let documents = self.0.get("values").secrets();
        let documents = documents.iter().filter_map(|text| crate::yaml::parse(text).ok());
        let parsed: Vec<_> = documents.chain(secrets.iter().map(|text| as_set(text))).collect();
        secrets.extend(parsed.iter().flat_map(|json| Value::from_json(json).sensitive().secrets()));
        secrets
    }
}
