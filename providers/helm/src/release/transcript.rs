//! The configuration of an imported release.

use hullform_model::provider::Transcript;
use hullform_model::{PathStep, Value};

use super::{Release, Releases};

/// No lookup can succeed there, and none is made until the release changes.
const UNKNOWN_REPOSITORY: &str = "https://repository.invalid";

/// How the names of secrets end, in lower case and without punctuation.
const SECRET_ENDINGS: [&str; 13] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "accountkey",
    "sharedkey",
    "secretkey",
    "privatekey",
    "credentials",
    "connectionstring",
];

impl Releases {
    pub(crate) fn transcript(&self, imported: &Value) -> Transcript {
        let text = |name| Release(imported).text(name).unwrap_or_default();
        let values = with_secrets_marked(&imported.get("values").clone().unmarked());
        let value = imported.clone().with("values", values);
        let mut remarks = Vec::new();
        let value = match self.platforms.chart_home(text("chart"), text("version")) {
            Some(url) if url.ends_with(".tgz") => value.with("chart", url),
            Some(url) => value.with("repository", url),
            None => {
                let remark =
                    "A release does not record where its chart came from: set `repository`.";
                remarks.push(remark.to_owned());
                value.with("repository", UNKNOWN_REPOSITORY)
            }
        };
        Transcript { value, remarks }
    }
}

/// Nothing says which values are secrets, so it goes by their names, as in `env` lists too.
fn with_secrets_marked(values: &Value) -> Value {
    values.map_children(|step, part| {
        let name = match &step {
            PathStep::Key(key) if key == "value" => values.get("name").as_str(),
            PathStep::Key(key) => Some(key.as_str()),
            PathStep::Index(_) => None,
        };
        match part.as_str() {
            None | Some("") => with_secrets_marked(part),
            Some(text) if name.is_some_and(names_a_secret) || looks_secret(text) => {
                part.clone().sensitive()
            }
            Some(_) => part.clone(),
        }
    })
}

/// A key, a URL with a password, or a connection string.
fn looks_secret(text: &str) -> bool {
    let mut settings = text.split([';', '&', '?']).filter_map(|part| part.split_once('='));
    text.contains("PRIVATE KEY")
        || url::Url::parse(text).is_ok_and(|url| url.password().is_some())
        || settings.any(|(name, value)| names_a_secret(name) && !value.is_empty())
}

fn names_a_secret(name: &str) -> bool {
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    SECRET_ENDINGS.iter().any(|ending| letters.ends_with(ending))
}
