//! The keys and certificates of one control plane.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::KeyPair;
use serde_json::json;
use uuid::Uuid;

use crate::pki::{Authority, LOOPBACK, Leaf};
use crate::{Error, files};

pub(super) const CA: &str = "ca.crt";
pub(super) const SERVER_CERTIFICATE: &str = "server.crt";
pub(super) const SERVER_KEY: &str = "server.key";
pub(super) const ACCOUNTS_KEY: &str = "accounts.key";
pub(super) const ACCOUNTS_PUBLIC_KEY: &str = "accounts.pub";
pub(super) const TOKENS: &str = "tokens.csv";
pub(super) const KUBECONFIG: &str = "kubeconfig";

/// The administrator's. Like an AKS local account, it has both a certificate and a token.
pub(super) struct Credentials {
    pub(super) ca_pem: String,
    pub(super) token: String,
    client: Leaf,
}

impl Credentials {
    /// Also writes the servers' own files into `dir`.
    pub(super) fn issue(authority: &Authority, dir: &Path) -> Result<Self, Error> {
        let (server, accounts) = (authority.server(&LOOPBACK)?, KeyPair::generate()?);
        let token = Uuid::new_v4().simple().to_string();
        for (name, contents) in [
            (CA, authority.pem()),
            (SERVER_CERTIFICATE, server.certificate.pem()),
            (SERVER_KEY, server.key.serialize_pem()),
            (ACCOUNTS_KEY, accounts.serialize_pem()),
            (ACCOUNTS_PUBLIC_KEY, accounts.public_key_pem()),
            (TOKENS, format!("{token},masterclient,masterclient,system:masters\n")),
        ] {
            files::write(&dir.join(name), contents)?;
        }
        let client = authority.client("masterclient", "system:masters")?;
        Ok(Self { ca_pem: authority.pem(), token, client })
    }

    pub(super) fn kubeconfig(&self, server: &str, cluster: &str, user: &str) -> String {
        let [ca, certificate, key] =
            [&self.ca_pem, &self.client.certificate.pem(), &self.client.key.serialize_pem()]
                .map(|pem| BASE64_STANDARD.encode(pem));
        // A JSON string is a quoted YAML one.
        let (cluster, user, token) = (json!(cluster), json!(user), json!(self.token));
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
  user:
    client-certificate-data: {certificate}
    client-key-data: {key}
    token: {token}
"
        )
    }
}
