//! The keys and certificates of one control plane.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::KeyPair;
use serde_json::{Value, json};
use uuid::Uuid;

use super::egress;
use crate::pki::{Authority, LOOPBACK, Leaf};
use crate::{Error, files};

pub(super) const CA: &str = "ca.crt";
pub(super) const SERVER_CERTIFICATE: &str = "server.crt";
pub(super) const SERVER_KEY: &str = "server.key";
pub(super) const ACCOUNTS_KEY: &str = "accounts.key";
pub(super) const ACCOUNTS_PUBLIC_KEY: &str = "accounts.pub";
pub(super) const TOKENS: &str = "tokens.csv";
pub(super) const KUBECONFIG: &str = "kubeconfig";
pub(super) const REVIEWER: &str = "reviewer.kubeconfig";

/// Who the simulators are, so that an admission policy can tell them from users.
pub(crate) const SIMULATORS_USER: &str = "hullform-sandbox";

/// The administrator's. Like an AKS local account, it has both a certificate and a token.
pub(crate) struct Credentials {
    pub(super) ca_pem: String,
    pub(super) token: String,
    client: Leaf,
    pub(super) simulators_token: String,
}

impl Credentials {
    pub(crate) fn issue(authority: &Authority) -> Result<Self, Error> {
        let [token, simulators_token] = [(); 2].map(|()| Uuid::new_v4().simple().to_string());
        let client = authority.client("masterclient", "system:masters")?;
        Ok(Self { ca_pem: authority.pem(), token, client, simulators_token })
    }

    /// Writes the servers' own files into `dir`.
    pub(super) fn write_files(&self, authority: &Authority, dir: &Path) -> Result<(), Error> {
        let (server, accounts) = (authority.server(&LOOPBACK)?, KeyPair::generate()?);
        let reviewer = format!("https://{}", egress::REVIEWER);
        let tokens = [(&self.token, "masterclient"), (&self.simulators_token, SIMULATORS_USER)]
            .map(|(token, user)| format!("{token},{user},{user},system:masters\n"));
        let files = [
            (CA, authority.pem()),
            (SERVER_CERTIFICATE, server.certificate.pem()),
            (SERVER_KEY, server.key.serialize_pem()),
            (ACCOUNTS_KEY, accounts.serialize_pem()),
            (ACCOUNTS_PUBLIC_KEY, accounts.public_key_pem()),
            (TOKENS, tokens.concat()),
            (REVIEWER, self.kubeconfig(&reviewer, "entra", "apiserver", &json!({}))),
        ];
        files.into_iter().try_for_each(|(name, contents)| files::write(&dir.join(name), contents))
    }

    /// The `user` of a kubeconfig.
    pub(crate) fn local_account(&self) -> Value {
        json!({
            "client-certificate-data": BASE64_STANDARD.encode(self.client.certificate.pem()),
            "client-key-data": BASE64_STANDARD.encode(self.client.key.serialize_pem()),
            "token": self.token,
        })
    }

    pub(crate) fn kubeconfig(
        &self,
        server: &str,
        cluster: &str,
        user: &str,
        proof: &Value,
    ) -> String {
        let ca = BASE64_STANDARD.encode(&self.ca_pem);
        // JSON is YAML, and quotes whatever needs it.
        let (cluster, user) = (json!(cluster), json!(user));
        format!(
            "\
apiVersion: v1
kind: Config
current-context: {cluster}
contexts:
- name: {cluster}
  context:
    cluster: {cluster}
    user: {user}
clusters:
- name: {cluster}
  cluster:
    server: {server}
    certificate-authority-data: {ca}
users:
- name: {user}
  user: {proof}
"
        )
    }
}
