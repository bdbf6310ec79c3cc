//! A cluster's credentials, which are fetched on use and never stored.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hullform_model::{Json, Value};
use serde_json::json;

use crate::arm::{Arm, ArmError, Result, Route};
use crate::quirks::text;

/// The application that every AKS API server accepts Entra tokens for.
const AKS_SCOPE: &str = "6dae42f8-4368-4678-94ff-3960e28e3630/.default";
const USER: &str = "/users/0/user";

#[derive(Clone, Copy)]
pub(crate) enum Access {
    User,
    Admin,
}

/// One cluster and one user. No `Debug`: it is a credential.
#[derive(Clone)]
pub(crate) struct Kubeconfig {
    pub text: String,
    document: Json,
}

/// `None` if the cluster is gone.
pub(crate) async fn fetch(
    arm: &Arm,
    cluster: &Route,
    access: Access,
) -> Result<Option<Kubeconfig>> {
    let action = cluster.child(match access {
        Access::User => "listClusterUserCredential",
        Access::Admin => "listClusterAdminCredential",
    })?;
    let Some(reply) = arm.post(&action).await? else { return Ok(None) };
    // The parser's own error is dropped, as it would quote the file.
    let found = Kubeconfig::from_reply(&reply);
    found.map(Some).ok_or_else(|| ArmError::garbled("It holds no readable kubeconfig."))
}

impl Kubeconfig {
    fn from_reply(reply: &Json) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(reply["kubeconfigs"][0]["value"].as_str()?).ok()?;
        let text = String::from_utf8(bytes).ok()?;
        Some(Self { document: serde_saphyr::from_str(&text).ok()?, text })
    }

    pub(crate) fn uses_entra(&self) -> bool {
        let has = |key| self.document.pointer(USER).is_some_and(|user| user[key].is_object());
        has("exec") || has("auth-provider")
    }

    /// Puts the caller's own token in place of kubelogin, which would ask a person to sign in.
    pub(crate) async fn with_token(mut self, arm: &Arm) -> Result<Self> {
        if self.uses_entra()
            && let Some(user) = self.document.pointer_mut(USER)
        {
            *user = json!({ "token": arm.tokens.get(AKS_SCOPE).await?.secret() });
            self.text = format!("{:#}\n", self.document);
        }
        Ok(self)
    }

    /// The value of a `kube_config` attribute.
    pub(crate) fn parts(&self) -> Value {
        let pointers = [
            ("host", "/clusters/0/cluster/server"),
            ("cluster_ca_certificate", "/clusters/0/cluster/certificate-authority-data"),
            ("username", "/users/0/name"),
            ("password", "/users/0/user/token"),
            ("client_certificate", "/users/0/user/client-certificate-data"),
            ("client_key", "/users/0/user/client-key-data"),
        ];
        let parts = Value::object(
            pointers
                .map(|(name, at)| (name, text(self.document.pointer(at).unwrap_or(&Json::Null)))),
        );
        Value::list(parts.ty(), [parts])
    }
}
